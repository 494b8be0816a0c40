import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { computeResource } from '../../src/sandbox/gcp/builders.ts';
import { COLLECTIONS, permissionFor } from '../../src/sandbox/gcp/collections.ts';
import { onTheWire } from '../../src/sandbox/gcp/lists.ts';
import { ingressChain, l4Chain, legacyChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { collectionOf, GKE } from '../../src/sandbox/gcp/resources.ts';
import { commandLine } from '../cli/support.ts';
import { openSession, scratchFolder } from '../support/session.ts';
import { balanced, ofType, one, reading, SHOP, type Balanced } from './load-balancer-world.ts';

/** What docs/gke-load-balancers.md says to save, by the name of each file. */
const EXPORTS = {
  'network-endpoint-groups': ['networkEndpointGroups'],
  'forwarding-rules': ['forwardingRules'],
  'target-proxies': ['targetHttpProxies', 'targetHttpsProxies'],
  'url-maps': ['urlMaps'],
  'ssl-certificates': ['sslCertificates'],
  'backend-services': ['backendServices'],
  'target-pools': ['targetPools'],
  'health-checks': ['healthChecks', 'httpHealthChecks'],
  addresses: ['addresses'],
  'firewall-rules': ['firewalls'],
  'instance-groups': ['instanceGroups'],
  'service-attachments': ['serviceAttachments'],
  routes: ['routes'],
};

async function populated() {
  const world = await balanced();
  const live = world.leak(l4Chain(world.ours, { ...SHOP, name: 'live' }));
  world.cluster.put(live.owner);
  const leaked = [legacyChain(world.ours, SHOP), ingressChain(world.ours, { ...SHOP, hasTls: true })].flatMap(
    (chain) => world.leak(chain).parts,
  );
  return { world, live: live.parts, leaked, theirs: world.leak(legacyChain(world.theirs, SHOP)).parts };
}

function exported({ gcp, cluster }: Balanced, leaveOut?: string) {
  const folder = scratchFolder();
  const save = (name: string, text: string) => writeFileSync(join(folder, `all-${name}.json`), text);
  for (const [name, collections] of Object.entries(EXPORTS)) {
    const lists = collections
      .filter((each) => each !== leaveOut)
      .map((each) => gcp.list().filter(({ selfLink }) => collectionOf(selfLink) === each));
    save(name, lists.map((list) => `${JSON.stringify(list.map(onTheWire), null, 2)}\n`).join(''));
  }
  const kubernetes = (name: string, items: object[]) =>
    save(name, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  kubernetes('services', cluster.list());
  for (const name of ['ingresses', 'gateways', 'svcnegs']) kubernetes(name, []);
  return folder;
}

const scanOf = async (path: string) => reading((await (await openSession({}, { from: [path] })).scan()).report);

describe("gcloud's lists", () => {
  it('give the verdicts of a live scan', async () => {
    const { world, live, leaked, theirs } = await populated();
    const { verdicts } = await scanOf(exported(world));
    expect([live, leaked, theirs].map(verdicts)).toEqual([['in-use'], ['orphan'], ['foreign']]);
  });

  it('prove nothing when a link leads to what they lack', async () => {
    const { world, leaked } = await populated();
    const { of } = await scanOf(exported(world, 'targetHttpsProxies'));
    expect(of(one(leaked, 'sslCertificate'))).toMatchObject({
      verdict: 'unknown',
      reason: expect.stringContaining('which no file has'),
    });
  });
});

it("a snapshot gives the verdicts of a live scan, by groups' members too, and holds no key or VM metadata", async () => {
  const { world, leaked } = await populated();
  const internal = world.leak(legacyChain(world.ours, { ...SHOP, name: 'db', isInternal: true }));
  world.drop(ofType(internal.parts, 'firewall'));
  world.edit(one(leaked, 'sslCertificate'), { selfManaged: { privateKey: 'SECRET' } });
  world.edit(world.ours.vms[0]!, { metadata: { items: [{ key: 'kube-env', value: 'SECRET' }] } });
  const path = join(scratchFolder(), 'snapshot.json');
  expect((await commandLine(world.sandbox.env).run(['snapshot', path])).code).toBe(0);

  const verdictsOf = ({ report }: ReturnType<typeof reading>) =>
    report.resources.filter(({ kind }) => kind !== 'node-lease').map(({ id, verdict }) => [id, verdict]);
  const saved = await scanOf(path);
  expect(saved.verdicts(world.left(internal.parts))).toEqual(['orphan']);
  expect(verdictsOf(saved)).toEqual(verdictsOf(await world.scanned()));
  expect(readFileSync(path, 'utf8')).not.toContain('SECRET');
});

it('a script whose roles know only NEGs deletes no part, and exits as it did', async () => {
  const { world } = await populated();
  const lone = world.group({ service: 'lone' }).negs;
  world.gcp.put(...lone, computeResource('firewalls', 'allow-ssh'));
  for (const name of Object.keys(COLLECTIONS).filter((each) => each !== 'networkEndpointGroups')) {
    const verbs = name === 'backendServices' ? ['get', 'delete'] : ['list', 'get', 'delete'];
    for (const scope of ['global', `regions/${GKE.region}`, 'aggregated'])
      for (const verb of verbs) world.gcp.forbid(permissionFor(verb, name, scope));
  }
  const { run, json } = commandLine(world.sandbox.env);
  const { document } = await json(['scan']);
  expect(document.complete).toBe(true);
  expect(document.coverage.notExamined).toContainEqual(
    expect.objectContaining({ type: 'left-out', kinds: expect.arrayContaining(['gce-backend-service']) }),
  );
  for (const words of [['doctor'], ['sweep', '--yes'], ['scan']])
    expect([words, (await run(words)).code]).toEqual([words, 0]);
  expect(world.deletes().map((path) => collectionOf(path))).toEqual(lone.map(() => 'networkEndpointGroups'));
});
