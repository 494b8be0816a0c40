// A restored cluster takes over what the retired one made, and the retired one's marks stay on it.
import { expect, test } from 'vitest';
import { planTargeted } from '../../src/engine/sweep/plan.ts';
import { idOf } from '../../src/sandbox/aws/resources.ts';
import { gceVolumeDisk, gkeClusterId } from '../../src/sandbox/gcp/disks.ts';
import { gkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import { ingressChain, l4Chain } from '../../src/sandbox/gcp/load-balancers.ts';
import { pathOf } from '../../src/sandbox/gcp/resources.ts';
import {
  addLeakedBalancer,
  csiVolume,
  days,
  EKS,
  GKE,
  ingress,
  persistentVolume,
  uuidFor,
} from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { emptySandbox, openSession } from '../support/session.ts';

const DEAD = gkeIdentity(uuidFor('dead'), 'dead');
const OF_EKS = ['--retired-cluster', 'shop', '--region', EKS.region];

test("on Google Cloud, the context's disk and the address that its Ingress asks for stay", async () => {
  const { gcp, cluster, env } = await emptySandbox();
  const site = ingressChain(DEAD, { namespace: 'shop', name: 'www', hasTls: true }).all;
  const [used, unused] = ['used', 'unused'].map((name) => gceVolumeDisk(name, { clusterId: gkeClusterId('dead') }));
  const address = site.find((each) => pathOf(each).includes('/addresses/'))!;
  const rule = site.find((each) => pathOf(each).includes('/forwardingRules/') && each.name === address.name)!;
  gcp.put(...site, ...l4Chain(DEAD, { namespace: 'shop', name: 'ledger' }).all, used!, unused!);
  const annotations = {
    'kubernetes.io/ingress.global-static-ip-name': address.name,
    'ingress.kubernetes.io/forwarding-rule': rule.name,
  };
  cluster.put(ingress('www', { annotations }), persistentVolume('restored', { volumeHandle: pathOf(used!) }));

  const confirmed = [DEAD.uid, used!.name, unused!.name].flatMap((name) => ['--confirm', name]);
  const words = ['teardown', '--retired-cluster', DEAD.uid, '--project', GKE.project, '--yes', ...confirmed];
  const { document } = await commandLine(env).json(words);
  expect([used!, address, unused!, rule].map((each) => gcp.has(each))).toEqual([true, true, false, false]);
  expect(document.results).toContainEqual(
    expect.objectContaining({ name: used!.name, reason: 'PersistentVolume restored of context demo-aks uses it.' }),
  );
  expect(cluster.traffic.writes()).toEqual([]);
});

test("on AWS, the context's volume and the load balancer that its Ingress shows stay, with its groups", async () => {
  const sandbox = await emptySandbox();
  const own = { cluster: 'shop', ageMs: days(9) };
  const volume = csiVolume('data', own);
  sandbox.aws.put(volume);
  const { ids } = addLeakedBalancer(sandbox, 'shop/web', own);
  const { json } = commandLine(sandbox.env);
  const verdicts = async () =>
    Object.fromEntries((await json(['scan', ...OF_EKS])).document.resources.map((each) => [each.kind, each]));
  const before = await verdicts();
  expect([before['aws-volume'].verdict, before['aws-load-balancer'].verdict]).toEqual(['review', 'review']);

  const hostname = /point at (\S+)\.$/.exec(before['aws-load-balancer'].notes[0])![1]!.toUpperCase();
  const volumeHandle = idOf(volume);
  sandbox.cluster.put(ingress('web', { hostname }), persistentVolume('restored', { volumeHandle }));
  const { document } = await json(['teardown', ...OF_EKS, '--yes', '--confirm', 'shop', '--confirm', volumeHandle]);
  expect(document.results.map(({ outcome }) => outcome)).toEqual([volume, ...ids].map(() => 'skipped'));

  sandbox.cluster.forbid('persistentvolumes');
  expect((await verdicts())['aws-volume'].evidence).toContainEqual(
    expect.objectContaining({ found: 'Not checked: context demo-aks did not list its persistentvolumes.' }),
  );
});

test('a volume that the context takes over after the plan was made stays', async () => {
  const { aws, cluster, env } = await emptySandbox();
  const volume = csiVolume('data', { cluster: 'shop', ageMs: days(9) });
  aws.put(volume);
  const session = await openSession(env, { retiredCluster: 'shop', region: EKS.region });
  const { report } = await session.scan();
  const plan = planTargeted(report, report.resources);
  cluster.put(persistentVolume('restored', { volumeHandle: idOf(volume) }));
  const { results } = await session.apply(plan, { approval: { confirmedNames: [idOf(volume)] } });
  expect([plan.items.length, results]).toMatchObject([1, [{ outcome: 'skipped', verdict: 'in-use' }]]);
});
