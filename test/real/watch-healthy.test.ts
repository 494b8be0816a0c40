// A watch hears at once that an owner has gone, while its list of the cloud is minutes old and Resource Graph is behind.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { addLeakedNic, addMachine, seconds, type Sandbox } from '../../src/sandbox/index.ts';
import { KARPENTER_POD, karpenterInstallation, LEADER_LEASE } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { emptySandbox } from '../support/session.ts';
import { azureLife, HEALTHY_ORDERS, inTurn, retire, type Pause } from './support/lives.ts';
import { startWatch, verbsOfWatcher, watchableCluster } from './support/watching.ts';

type Order = (life: ReturnType<typeof azureLife>, pause: Pause) => Promise<void>;

/** Steps that fall into one round of the watch, and steps that each have a round of their own. */
const PAUSES: Record<string, Pause> = { quick: () => {}, paced: () => sleep(seconds(2)) };
const GRAPH_LAG_MS = seconds(20);
const slowly = (): Promise<void> => sleep(seconds(5));
const WITH_DISK = { osDisk: 'managed' } as const;

const NEW_CLAIMS: Record<string, Order> = {
  ...HEALTHY_ORDERS,
  /** Karpenter does not wait for its clean-up. */
  'create-fails': (life, pause) =>
    inTurn(
      pause,
      life.createClaim,
      life.createNic,
      () => life.createInstance('Creating'),
      () => life.createInstance('Failed'),
      life.deleteClaim,
      life.finalize,
      life.acceptDelete,
      life.terminateInstance,
    ),
};

/** Machines that are days old, so their age earns them no grace. */
const OLD_MACHINES: Record<string, Order> = {
  consolidated: retire,
  'node-first': (life, pause) =>
    inTurn(pause, life.deleteNode, life.deleteClaim, life.terminateInstance, life.releaseNode, life.finalize),
  evicted: (life, pause) =>
    inTurn(pause, life.terminateInstance, life.deleteClaim, life.deleteNode, life.releaseNode, life.finalize),
  /** The claim goes with the VM, and the NIC and the disk only afterwards. */
  async 'parts-linger'(life, pause) {
    await inTurn(pause, life.deleteClaim, life.deleteNode, life.acceptDelete, life.removeVm);
    await inTurn(pause, life.releaseNode, life.finalize);
    await inTurn(slowly, life.terminateInstance);
  },
  /** Before v1.0, the finalizers went as soon as the cloud had accepted the delete. */
  async 'slow-delete'(life, pause) {
    await inTurn(pause, life.deleteClaim, life.deleteNode, life.acceptDelete, life.releaseNode, life.finalize);
    await inTurn(slowly, life.removeVm, life.terminateInstance);
  },
};

function castOf(orders: Record<string, Order>) {
  return Object.entries(orders).flatMap(([pool, play]) =>
    Object.entries(PAUSES).map(([suffix, pause]) => ({ claim: `${pool}-${suffix}`, play, pause })),
  );
}

function installKarpenter({ cluster }: Sandbox): void {
  cluster.put(...karpenterInstallation('1.8.0'));
  cluster.keepRenewing(LEADER_LEASE, KARPENTER_POD.namespace);
}

test('a busy, healthy cluster raises no finding and no orphan', async () => {
  const [sandbox, kubernetes] = await Promise.all([
    emptySandbox({ throttle: true }),
    watchableCluster(['garbagecollector']),
  ]);
  const [fresh, old] = [castOf(NEW_CLAIMS), castOf(OLD_MACHINES)];
  installKarpenter(sandbox);
  for (const claim of ['general-bound', ...old.map((each) => each.claim)]) addMachine(sandbox, claim, WITH_DISK);
  await kubernetes.load(sandbox.cluster);
  const leaks = azureLife(kubernetes, sandbox, 'general-leaks');
  addLeakedNic(sandbox, leaks.claimName);
  await leaks.createClaim();
  sandbox.azure.graph.lagMs = GRAPH_LAG_MS;
  const watch = await startWatch(kubernetes, sandbox.env);

  await Promise.all([
    ...fresh.map(({ claim, play, pause }) => play(azureLife(kubernetes, sandbox, claim), pause)),
    ...old.map(({ claim, play, pause }) => play(azureLife(kubernetes, sandbox, claim, WITH_DISK), pause)),
  ]);

  // One NIC really leaks, last of all. When the watch says so, it has made up its mind about the others.
  expect(watch.lines.alarms).toEqual([]);
  await leaks.deleteClaim();
  await leaks.finalize();
  await watch.lines.verdict('azure-nic', leaks.nodeName, 'orphan');
  await watch.stop();

  expect(watch.lines.alarms).toEqual([`orphan azure-nic ${leaks.nodeName}`]);
  expect(watch.lines.of('gap')).toEqual([]);
  expect(Math.max(...watch.lines.of('scan').map(({ summary }) => summary.verdicts.orphan))).toBe(1);
  expect(await watch.diagnose()).toEqual([]);
  expect(await verbsOfWatcher(kubernetes)).toEqual(['get', 'list', 'watch']);
  expect([sandbox.azure.traffic.writes(), sandbox.azure.throttledCount]).toEqual([[], 0]);
});
