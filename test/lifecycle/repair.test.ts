import { describe, expect, test } from 'vitest';
import { readHistory } from '../../src/app/index.ts';
import {
  addMachine,
  hours,
  kubernetesError,
  microTimeAgo,
  minutes,
  node,
  nodeClaim,
  registeredNode,
  type MachineOptions,
} from '../../src/sandbox/index.ts';
import { karpenterInstallation, pod, volumeAttachment } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { silenceKubelet } from '../support/kubelet.ts';
import { emptySandbox, openSession } from '../support/session.ts';
import { deletedAgo, FINALIZER } from './support.ts';

const CLAIM = 'general-bbbbb';
const NODE = `aks-${CLAIM}`;
const KEEP = { tags: { 'flotsam-keep': 'yes' } };
const DATA_DISK = { dataDisks: [{ name: 'data', deleteOption: 'Delete' as const }] };

async function setUp(options: MachineOptions = {}, stoppedAgoMs?: number) {
  const sandbox = await emptySandbox();
  const { cluster, azure } = sandbox;
  addMachine(sandbox, 'general-aaaaa');
  cluster.put(...karpenterInstallation('1.8.0', { stoppedAgoMs }));
  const built = addMachine(sandbox, CLAIM, options);
  const session = await openSession(sandbox.env);

  const writes: string[] = [];
  for (const [side, method] of [
    [cluster, 'PATCH'],
    [cluster, 'DELETE'],
    [azure, 'DELETE'],
  ] as const) {
    side.traffic.before(
      { method, times: Infinity },
      ({ path }) => void writes.push(`${method} ${path.split('/').at(-2)}`),
    );
  }
  /** `meanwhile` runs between the plan and the repair. */
  const repair = async (name: string, meanwhile = () => {}) => {
    const plan = await session.planRepair(name);
    meanwhile();
    return (await session.apply(plan, { approval: {} })).results[0];
  };
  return { cluster, azure, built, session, writes, repair };
}

type Scene = Awaited<ReturnType<typeof setUp>>;

const renewLease = ({ cluster }: Scene) => cluster.patch('leases', NODE, { spec: { renewTime: microTimeAgo(0) } });

describe('restoring a Node’s finalizer', () => {
  async function unprotected() {
    const scene = await setUp();
    scene.cluster.patch('nodes', NODE, { metadata: { finalizers: ['other.example/x'] } });
    return scene;
  }

  test('keeps the others, has a dry run, and is journaled', async () => {
    const { cluster, session, writes, repair } = await unprotected();
    const dryRun = await session.dryRun(await session.planRepair(NODE), { approval: {} });
    expect([dryRun.results[0]?.outcome, writes]).toEqual(['would-repair', []]);
    expect(await repair(NODE)).toMatchObject({ outcome: 'repaired' });
    expect(cluster.get('nodes', NODE)?.metadata.finalizers).toEqual(['other.example/x', FINALIZER]);
    expect(JSON.stringify(await readHistory(session.host.env))).toContain('repaired');
    await expect(session.planRepair(NODE)).rejects.toThrow('nothing to repair');
  });

  test.each<[string, (scene: Scene) => void]>([
    ['a duplicate Node', ({ cluster, built }) => cluster.put(node('twin', { providerID: built.providerID }))],
    ['a lost claim', ({ cluster }) => cluster.remove('nodeclaims', CLAIM)],
    ['a lost class label', ({ cluster }) => cluster.patch('nodes', NODE, { metadata: { labels: null } })],
    ['unreadable claims', ({ cluster }) => void cluster.forbid('nodeclaims')],
  ])('is stopped by %s', async (_, change) => {
    const scene = await unprotected();
    expect(await scene.repair(NODE, () => change(scene))).toMatchObject({ outcome: 'skipped' });
    expect(scene.writes).toEqual([]);
  });
});

describe('deleting a claim that has lost its Node', () => {
  async function nodeless(options?: MachineOptions) {
    const scene = await setUp(options);
    silenceKubelet(scene.cluster, NODE);
    scene.cluster.remove('nodes', NODE);
    return scene;
  }

  test('leaves its finalizer, and lists the machine that Karpenter will end', async () => {
    const { cluster, session, writes, repair } = await nodeless();
    expect((await session.planRepair(CLAIM)).items[0]?.takes.map(({ kind }) => kind)).toEqual([
      'azure-vm',
      'azure-nic',
    ]);
    expect(await repair(CLAIM)).toMatchObject({ outcome: 'repaired' });
    expect(writes).toEqual(['DELETE nodeclaims']);
    expect(cluster.get('nodeclaims', CLAIM)?.metadata).toMatchObject({
      deletionTimestamp: expect.any(String),
      finalizers: [FINALIZER],
    });
  });

  test.each<[string, MachineOptions, (scene: Scene) => void, string]>([
    ['a protected VM', KEEP, () => {}, 'flotsam-keep'],
    ['a NIC protected since the plan', {}, ({ azure, built }) => azure.patch(built.nic.id, KEEP), 'flotsam-keep'],
    ['a data disk', DATA_DISK, () => {}, 'data volume data'],
    [
      'a Node that came back',
      {},
      ({ cluster, built }) => cluster.put(registeredNode(NODE, built.claim)),
      'It has Node',
    ],
    ['a kubelet that renews its Lease', {}, renewLease, 'kubelet is alive'],
    [
      'a kubelet that has been silent for less than a machine’s grace',
      {},
      ({ cluster }) => cluster.patch('leases', NODE, { spec: { renewTime: microTimeAgo(minutes(14)) } }),
      'may only be cut off',
    ],
    ['a pod that is still bound', {}, ({ cluster }) => cluster.put(pod('web', { node: NODE })), 'default/web'],
    [
      'a stripped finalizer',
      {},
      ({ cluster }) => cluster.patch('nodeclaims', CLAIM, { metadata: { finalizers: null } }),
      'leak',
    ],
    [
      'an unreadable VM',
      {},
      ({ azure }) => void azure.forbid('Microsoft.Compute/virtualMachines/read'),
      'Could not read',
    ],
  ])('is stopped by %s', async (_, options, change, reason) => {
    const scene = await nodeless(options);
    expect(await scene.repair(CLAIM, () => change(scene))).toMatchObject({
      outcome: 'skipped',
      reason: expect.stringContaining(reason),
    });
    expect(scene.writes).toEqual([]);
  });
});

describe('finishing a claim for an absent controller', () => {
  const FIXED_ORDER = ['DELETE virtualMachines', 'DELETE nodes', 'PATCH nodes', 'PATCH nodeclaims'];

  async function abandoned(options?: MachineOptions) {
    const scene = await setUp(options, hours(2));
    scene.cluster.patch('nodeclaims', CLAIM, deletedAgo(hours(1)));
    silenceKubelet(scene.cluster, NODE);
    scene.cluster.put(pod('agent', { node: NODE, ownerKind: 'DaemonSet' }));
    return scene;
  }

  test('ends the instance first and the claim last, and removes only Karpenter’s finalizer', async () => {
    const { cluster, azure, built, writes, repair } = await abandoned();
    cluster.patch('nodeclaims', CLAIM, { metadata: { finalizers: ['backup.example/hold', FINALIZER] } });
    expect(await repair(CLAIM)).toMatchObject({ outcome: 'repaired' });
    expect(writes).toEqual(FIXED_ORDER);
    expect([azure.has(built.vm.id), cluster.has('nodes', NODE)]).toEqual([false, false]);
    expect(cluster.get('nodeclaims', CLAIM)?.metadata.finalizers).toEqual(['backup.example/hold']);
  });

  test('leaves the Node of an unregistered claim alone', async () => {
    const { cluster, built, writes, repair } = await abandoned();
    cluster.put(nodeClaim(CLAIM, { providerID: built.providerID, stage: 'launched', deletingForMs: hours(1) }));
    cluster.put(node(NODE, { providerID: built.providerID, ready: false }));
    expect(await repair(CLAIM)).toMatchObject({ outcome: 'repaired' });
    expect([writes, cluster.has('nodes', NODE)]).toEqual([['DELETE virtualMachines', 'PATCH nodeclaims'], true]);
  });

  test('touches no finalizer when the cloud refuses, and a second run finishes after any failure', async () => {
    const { cluster, azure, writes, repair } = await abandoned();
    const unlock = azure.forbid('Microsoft.Compute/virtualMachines/delete');
    expect(await repair(CLAIM)).toMatchObject({ outcome: 'failed' });
    expect(writes).toEqual(['DELETE virtualMachines']);
    unlock();
    cluster.traffic.fail({ method: 'PATCH', times: 1 }, kubernetesError(403, 'Forbidden', 'denied'));
    expect(await repair(CLAIM)).toMatchObject({ outcome: 'failed' });
    expect(cluster.has('nodeclaims', CLAIM)).toBe(true);
    expect(await repair(CLAIM)).toMatchObject({ outcome: 'repaired' });
    expect([cluster.has('nodeclaims', CLAIM), cluster.has('nodes', NODE)]).toEqual([false, false]);
  });

  test.each<[string, MachineOptions, (scene: Scene) => void, string]>([
    ['a workload pod', {}, ({ cluster }) => cluster.put(pod('web', { node: NODE })), 'default/web'],
    ['unreadable pods', {}, ({ cluster }) => void cluster.forbid('pods'), 'Could not read pods'],
    ['a Ready Node', {}, ({ cluster, built }) => cluster.put(built.node), 'is Ready'],
    ['a kubelet that renews its Lease', {}, renewLease, 'kubelet is alive'],
    [
      'a renewing Lease, although the cloud lacks the VM',
      {},
      (scene) => {
        scene.azure.remove(scene.built.vm.id);
        renewLease(scene);
      },
      'kubelet is alive',
    ],
    [
      'an attached volume',
      {},
      ({ cluster }) => cluster.put(volumeAttachment('csi-1', { node: NODE, volume: 'pv' })),
      'csi-1',
    ],
    ['a protected VM', KEEP, () => {}, 'flotsam-keep'],
    ['a protected NIC', {}, ({ azure, built }) => azure.patch(built.nic.id, KEEP), 'flotsam-keep'],
    [
      'a protected Node',
      {},
      ({ cluster }) => cluster.patch('nodes', NODE, { metadata: { labels: KEEP.tags } }),
      'flotsam-keep',
    ],
    ['a data disk', DATA_DISK, () => {}, 'data volume data'],
    [
      'a second claim on the instance',
      {},
      ({ cluster, built }) => cluster.put(nodeClaim('copy-1', { providerID: built.providerID })),
      'copy-1',
    ],
    [
      'the controller’s return',
      {},
      ({ cluster }) => cluster.put(...karpenterInstallation('1.8.0')),
      'Karpenter is running',
    ],
    ['an unreadable Deployment', {}, ({ cluster }) => void cluster.forbid('deployments'), 'Could not read'],
    [
      'a lost providerID',
      {},
      ({ cluster }) => cluster.patch('nodeclaims', CLAIM, { status: { providerID: null } }),
      'may still be launching',
    ],
  ])('is stopped by %s', async (_, options, change, reason) => {
    const scene = await abandoned(options);
    expect(await scene.repair(CLAIM, () => change(scene))).toMatchObject({
      outcome: 'skipped',
      reason: expect.stringContaining(reason),
    });
    expect(scene.writes).toEqual([]);
  });

  test('is not offered while the kubelet is alive, and the advice says why', async () => {
    const scene = await abandoned();
    renewLease(scene);
    await expect(scene.session.planRepair(CLAIM)).rejects.toMatchObject({
      kind: 'refused',
      fix: { sentence: expect.stringContaining('its kubelet is alive') },
    });
  });

  test('is not offered for a claim that may still be launching, nor soon after a launch', async () => {
    const { cluster, azure, built, session, writes, repair } = await abandoned();
    cluster.put(nodeClaim('general-ccccc', { deletingForMs: hours(1) }));
    await expect(session.planRepair('general-ccccc')).rejects.toMatchObject({
      kind: 'refused',
      fix: expect.stringContaining('never recorded'),
    });

    azure.remove(built.vm.id);
    cluster.put(nodeClaim(CLAIM, { providerID: built.providerID, ageMs: minutes(2), deletingForMs: minutes(1) }));
    expect([await repair(CLAIM), writes]).toMatchObject([{ outcome: 'skipped', verdict: 'in-flight' }, []]);
  });
});

describe('removing a stale Node', () => {
  async function stale() {
    const scene = await setUp();
    const { cluster, azure, built } = scene;
    silenceKubelet(cluster, NODE);
    azure.remove(built.vm.id);
    return scene;
  }

  test('deletes it, and removes only Karpenter’s finalizer', async () => {
    const { cluster, writes, repair } = await stale();
    cluster.patch('nodes', NODE, { metadata: { finalizers: [FINALIZER, 'other.example/x'] } });
    expect(await repair(NODE)).toMatchObject({ outcome: 'repaired' });
    expect(writes).toEqual(['DELETE nodes', 'PATCH nodes']);
    expect(cluster.get('nodes', NODE)?.metadata.finalizers).toEqual(['other.example/x']);
  });

  test.each<[string, (scene: Scene) => void]>([
    ['an instance that exists after all', ({ azure, built }) => azure.put(built.vm)],
    ['a renewed Lease', renewLease],
    ['a Ready Node', ({ cluster, built }) => cluster.put(built.node)],
    ['an unreadable cloud', ({ azure }) => void azure.forbid('Microsoft.Compute/virtualMachines/read')],
  ])('is stopped by %s', async (_, change) => {
    const scene = await stale();
    expect(await scene.repair(NODE, () => change(scene))).toMatchObject({ outcome: 'skipped' });
    expect(scene.writes).toEqual([]);
  });
});

test('a finding without a repair gives its advice', async () => {
  const { cluster, session } = await setUp();
  cluster.remove('nodeclaims', CLAIM);
  await expect(session.planRepair(NODE)).rejects.toMatchObject({
    kind: 'refused',
    fix: { action: { type: 'kubectl', words: ['drain', NODE, '--ignore-daemonsets'] } },
  });
});
