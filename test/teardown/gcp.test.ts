import { expect, test } from 'vitest';
import { connect } from '../../src/app/index.ts';
import { gceVolumeDisk, gkeClusterId } from '../../src/sandbox/gcp/disks.ts';
import { gkeIdentity, networkLink } from '../../src/sandbox/gcp/identity.ts';
import { ingressChain, instanceGroups, l4Chain, legacyChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { pathOf, type ComputeResource } from '../../src/sandbox/gcp/resources.ts';
import { computeResource, GKE, uuidFor } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { emptySandbox } from '../support/session.ts';

const DEAD = gkeIdentity(uuidFor('dead'), 'dead');
const NEIGHBOUR = gkeIdentity(uuidFor('neighbour'), 'neighbour');
const TEARDOWN = ['teardown', '--retired-cluster', DEAD.uid, '--project', GKE.project];
const CONFIRMED = [...TEARDOWN, '--yes', '--confirm', DEAD.uid];

const chainsOf = (cluster: typeof DEAD) => ({
  site: ingressChain(cluster, { namespace: 'shop', name: 'www', hasTls: true }),
  ledger: l4Chain(cluster, { namespace: 'shop', name: 'ledger', isInternal: true }),
  broker: legacyChain(cluster, { namespace: 'shop', name: 'mqtt' }),
});

/** A deleted cluster and a live one, with Services of the same names in one network. */
async function retired() {
  const sandbox = await emptySandbox();
  const { gcp } = sandbox;
  const chains = chainsOf(DEAD);
  const own = Object.values(chains).flatMap(({ all }) => all);
  const theirs = [...Object.values(chainsOf(NEIGHBOUR)).flatMap(({ all }) => all), ...NEIGHBOUR.vms];
  gcp.put(...own, ...theirs);
  const existing = (resources: ComputeResource[]) => resources.filter((each) => gcp.has(each)).map(pathOf);
  return { ...commandLine(sandbox.env), gcp, chains, own, theirs, existing };
}

type World = Awaited<ReturnType<typeof retired>>;

test("one name takes every chain and NEG, and a neighbour's are listed as holding the network", async () => {
  const { json, gcp, own, theirs, existing } = await retired();
  const route = { ...computeResource('routes', 'to-office'), network: networkLink(), description: 'By Terraform' };
  gcp.put(route, { ...computeResource('routes', 'default-route-1a2b'), network: networkLink() });
  const dry = await json([...TEARDOWN, '--dry-run']);
  expect([dry.code, gcp.traffic.writes()]).toEqual([0, []]);

  const { code, document } = await json(CONFIRMED);
  expect([code, existing(own), existing(theirs)]).toEqual([0, [], theirs.map(pathOf)]);
  const { network } = document;
  expect(network).toEqual(dry.document.network);
  expect(network.ids).toEqual([pathOf(networkLink())]);
  const inNetwork = [...theirs, route].filter((each) => each.network ?? each.networkInterfaces);
  const whose = new Map<string, string>(
    network.holders.map((each: { id: string; whose: string }) => [each.id, each.whose]),
  );
  expect([...whose.keys()].sort()).toEqual(inNetwork.map(pathOf).sort());
  expect(whose.get(pathOf(NEIGHBOUR.vms[0]!))).toContain('node of GKE cluster neighbour');
  expect(whose.get(pathOf(route))).toContain('By Terraform');
  expect((await json(CONFIRMED)).document.network).toEqual(network);
});

const SIGNS: [name: string, plant: (world: World) => unknown, told: string][] = [
  ['a VM with its node tag', ({ gcp }) => gcp.put(DEAD.vms[0]!), DEAD.nodeTag],
  [
    "GKE's own firewall rule",
    ({ gcp }) => gcp.put(computeResource('firewalls', DEAD.nodeTag.replace(/node$/, 'vms'))),
    "GKE's own firewall rules",
  ],
  ['an endpoint', ({ gcp, chains }) => gcp.put({ ...chains.site.negs[0]!, size: 2 }), 'has 2 endpoints'],
  [
    "a member of its instance group, whatever that VM's tags",
    ({ gcp }) => gcp.put(...instanceGroups(DEAD), { ...DEAD.vms[0]!, tags: {} }),
    'has VMs that exist',
  ],
  ['a list of VMs that is forbidden', ({ gcp }) => gcp.forbid('compute.instances.list'), 'Cannot tell whether'],
  ['a zone that is left out', ({ gcp }) => gcp.makeUnreachable(`zones/${GKE.zones[0]}`), 'Cannot tell whether'],
];

test.each(SIGNS)('%s refuses it, and its dry run', async (_, plant, told) => {
  const world = await retired();
  plant(world);
  for (const words of [CONFIRMED, [...TEARDOWN, '--dry-run']])
    expect(await world.run(words)).toMatchObject({ code: 1, stderr: expect.stringContaining(told) });
  expect(world.gcp.traffic.writes()).toEqual([]);
});

test('a disk needs its own name, and until then the rule that proves it stays too', async () => {
  const { run, gcp, own, existing } = await retired();
  const disk = gceVolumeDisk('data', { clusterId: gkeClusterId('dead') });
  gcp.put(disk);
  expect((await run(CONFIRMED)).code).toBe(1);
  expect(existing([disk, ...own])).toEqual([pathOf(disk), expect.stringContaining('/firewalls/k8s2-')]);
  const { code, stdout } = await run([...CONFIRMED, '--confirm', disk.name, '--snapshot-first']);
  expect([code, existing([disk, ...own])], stdout).toEqual([0, []]);
});

test('a chain that is held from outside keeps its proof until a later teardown can take it', async () => {
  const { run, gcp, chains, own, existing } = await retired();
  const holder = { ...computeResource('routes', 'by-hand'), nextHopIlb: chains.broker.parts[0]?.selfLink };
  gcp.put(holder);
  expect((await run(CONFIRMED)).stdout).toContain('It proves whose');
  expect(existing([...chains.broker.parts, ...chains.site.parts])).toEqual(chains.broker.parts.map(pathOf));
  gcp.remove(holder);
  expect([(await run(CONFIRMED)).code, existing(own)]).toEqual([0, []]);
});

test('a live cluster is seen when only its Ingress names it, and that is served by instance groups', async () => {
  const { gcp, env } = await emptySandbox();
  const groups = instanceGroups(DEAD);
  const backends = groups.map(({ selfLink }) => ({ group: selfLink }));
  const { all, negs } = ingressChain(DEAD, { namespace: 'shop', name: 'www' });
  const parts = all.filter((part) => !negs.includes(part) && !pathOf(part).includes('/networkEndpointGroups/'));
  gcp.put(...parts.map((part) => (part.backends ? { ...part, backends } : part)), ...groups, ...DEAD.vms);
  const { code, stderr } = await commandLine(env).run(CONFIRMED);
  expect([code, stderr, gcp.traffic.writes()]).toEqual([1, expect.stringContaining('has VMs that exist'), []]);
});

test('members that are gone are no sign of life', async () => {
  const { run, gcp, existing } = await retired();
  const groups = instanceGroups(DEAD);
  gcp.put(...groups);
  expect([(await run(CONFIRMED)).code, existing(groups)]).toEqual([0, []]);
});

test.each(['site', 'ledger', 'broker'] as const)(
  'a teardown that could not finish the chain %s keeps what proves it, so the next one does',
  async (name) => {
    const { run, gcp, chains, own, existing } = await retired();
    gcp.endDeleteWith(chains[name].parts[0]!, 'INTERNAL_ERROR');
    expect((await run(CONFIRMED)).code).toBe(1);
    expect([(await run(CONFIRMED)).code, existing(own)]).toEqual([0, []]);
  },
);

test.each([1, 12, 22, 26])('one that is stopped after %i deletes is finished by the next', async (count) => {
  const { run, env, own, theirs, existing } = await retired();
  const session = await connect({ retiredCluster: DEAD.uid, project: GKE.project }, { face: 'cli', env });
  const proposal = await session.plan({ type: 'teardown', scanned: await session.scan() });
  const stop = new AbortController();
  let finished = 0;
  const { stopped } = await session.apply(proposal, {
    approval: { confirmedCluster: DEAD.uid },
    signal: stop.signal,
    onEvent: ({ type }) => type === 'finished' && ++finished === count && stop.abort(),
  });
  await session.close();
  const { code, stdout } = await run(CONFIRMED);
  expect([stopped, code, existing(own), existing(theirs)], stdout).toEqual([true, 0, [], theirs.map(pathOf)]);
});

test('declared by its node tag, a live cluster is refused, and a dead one leaves only its NEGs', async () => {
  const { run, chains, own, existing } = await retired();
  const byTag = ({ nodeTag }: typeof DEAD) =>
    run(['teardown', '--retired-cluster', nodeTag, '--project', GKE.project, '--yes', '--confirm', nodeTag]);
  expect(await byTag(NEIGHBOUR)).toMatchObject({ code: 1, stderr: expect.stringContaining('looks alive') });
  const mistyped = { ...NEIGHBOUR, nodeTag: NEIGHBOUR.nodeTag.replace('neighbour', 'other') };
  expect(await byTag(mistyped)).toMatchObject({ code: 1, stderr: expect.stringContaining('looks alive') });
  const { code, stdout } = await byTag(DEAD);
  const negs = Object.values(chains).flatMap((chain) => chain.negs);
  expect([code, existing(own)], stdout).toEqual([0, negs.map(pathOf)]);
  expect(stdout).toContain(`It belongs to cluster ${DEAD.uid}`);
});
