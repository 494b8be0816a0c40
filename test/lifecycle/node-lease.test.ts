import { expect, test } from 'vitest';
import { kubeObject, lease, microTimeAgo, minutes, node } from '../../src/sandbox/index.ts';
import { emptySandbox, openSession, outcomesOf, scanAndPlan, sweep, verdictsOf } from '../support/session.ts';

/** No Karpenter, and no cloud. */
async function bareCluster() {
  const sandbox = await emptySandbox();
  sandbox.cluster.serveKarpenter([]);
  return { cluster: sandbox.cluster, open: () => openSession(sandbox.env) };
}

test('only the stale, ownerless Lease of a missing Node is swept', async () => {
  const { cluster, open } = await bareCluster();
  cluster.put(
    lease('leaked'),
    node('not-ready', { ready: false }),
    lease('not-ready'),
    lease('live-machine', { renewedAgoMs: 0 }),
    lease('recent', { renewedAgoMs: minutes(5) }),
    lease('awaiting-collection', { owner: node('awaiting-collection'), renewedAgoMs: minutes(60) }),
    lease('other-holder', { holder: 'operator' }),
    lease('other-owner', { owner: kubeObject('apps/v1', 'Deployment', 'agent'), renewedAgoMs: minutes(60) }),
    lease('held', { finalizers: ['example.com/hold'] }),
    lease('kept', { annotations: { 'flotsam-keep': '' } }),
    lease('leader', { namespace: 'kube-system' }),
  );
  const session = await open();
  expect(verdictsOf((await session.scan()).report, 'node-lease')).toEqual({
    leaked: 'orphan',
    'not-ready': 'in-use',
    'live-machine': 'in-use',
    recent: 'in-flight',
    'awaiting-collection': 'in-flight',
    'other-holder': 'foreign',
    'other-owner': 'foreign',
    held: 'blocked',
    kept: 'protected',
  });
  const before = cluster.names('leases');
  await sweep(session);
  expect(cluster.names('leases')).toEqual(before.filter((name) => name !== 'leaked'));
});

test('a dry run sends no write, and the delete pins the uid and the version', async () => {
  const { cluster, open } = await bareCluster();
  cluster.put(lease('leaked'));
  const { uid, resourceVersion } = cluster.get('leases', 'leaked')!.metadata;
  const session = await open();
  expect(outcomesOf(await session.dryRun(await scanAndPlan(session), { approval: {} }))).toEqual({
    leaked: 'would-delete',
  });
  expect(cluster.traffic.writes()).toEqual([]);
  await sweep(session);
  expect(cluster.traffic.writes().map(({ body }) => JSON.parse(body) as unknown)).toMatchObject([
    { preconditions: { uid, resourceVersion } },
  ]);
});

test('a Lease that comes back to life after the plan, even during its delete, survives', async () => {
  const { cluster, open } = await bareCluster();
  const names = ['rejoined', 'renewed', 'renewed-at-the-last-moment'];
  cluster.put(...names.map((name) => lease(name)));
  const renew = (name: string) => cluster.patch('leases', name, { spec: { renewTime: microTimeAgo(0) } });
  const session = await open();
  const plan = await scanAndPlan(session);
  cluster.put(node('rejoined'));
  renew('renewed');
  cluster.traffic.before({ method: 'DELETE' }, () => renew('renewed-at-the-last-moment'));
  expect(Object.values(outcomesOf(await session.apply(plan, { approval: {} })))).toEqual([
    'skipped',
    'skipped',
    'skipped',
  ]);
  expect(cluster.names('leases').sort()).toEqual(names);
});

test('without the Nodes, no Lease can be judged', async () => {
  const { cluster, open } = await bareCluster();
  cluster.put(lease('leaked'));
  const session = await open();
  cluster.forbid('nodes');
  expect(verdictsOf((await session.scan()).report, 'node-lease')).toEqual({ leaked: 'unknown' });
});

test('388 Leases for 9 Nodes are one cause, which is not Karpenter', async () => {
  const { cluster, open } = await bareCluster();
  const live = Array.from({ length: 9 }, (_, index) => node(`live-${index}`));
  cluster.put(...live, ...live.map((owner) => lease(owner.metadata.name, { owner })));
  cluster.put(
    ...Array.from({ length: 379 }, (_, index) => lease(`dead-${index}`, { ageMs: minutes(600 * (index + 1)) })),
  );
  const session = await open();
  const { causes, findings } = await session.diagnose();
  expect(findings).toEqual([]);
  expect(causes).toMatchObject([
    {
      summary: expect.stringMatching(/^379 node leases/),
      explanation: expect.stringContaining('Karpenter is not installed'),
    },
  ]);
  await sweep(session);
  expect(cluster.names('leases').sort()).toEqual(live.map(({ metadata }) => metadata.name));
});

test('without logs, a leaked Lease is not blamed on the registration race', async () => {
  const sandbox = await emptySandbox();
  sandbox.cluster.put(node('live', { kubeletVersion: 'v1.27.4' }), lease('ip-10-0-0-1'));
  const { causes, findings } = await (await openSession(sandbox.env)).diagnose();
  expect(causes).toMatchObject([{ code: 'node-deleted-while-running', confidence: 'likely' }]);
  expect(findings.map(({ code }) => code)).toEqual(['vulnerable-version']);
});
