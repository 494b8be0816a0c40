// A watch hears of the cluster at once, and its list of the cloud is older.
import { expect, test } from 'vitest';
import type { WatchUpdate } from '../../src/app/watch/update.ts';
import { systemClock } from '../../src/net/clock.ts';
import {
  addBalancer,
  makeGke,
  minutes,
  negGroup,
  addEksMachine,
  addLeakedInstance,
  addLeakedNic,
  addLeakedVm,
  addMachine,
  EC2_NODE_CLASS,
  hours,
  karpenterNic,
  lease,
  nodeClaim,
  type Machine,
} from '../../src/sandbox/index.ts';
import { emptySandbox, openSession, outcomesOf } from '../support/session.ts';
import { withClock } from '../support/test-session.ts';
import { boundSandbox, verdictIn, watchOf, watchSession } from './support.ts';

type World = Awaited<ReturnType<typeof boundSandbox>>;

const GRAPH = { path: 'Microsoft.ResourceGraph' };

/** With no heartbeat to give it a grace, so that only the watch's own care keeps it from being an orphan. */
function addSilentMachine(sandbox: World, claim: string) {
  const machine = addLeakedVm(sandbox, claim);
  sandbox.cluster.put(machine.claim);
  return machine;
}

function terminate({ azure }: World, { vm, nic }: Machine) {
  azure.remove(vm.id);
  azure.remove(nic.id);
}

test('a machine that is terminated properly is never an orphan, and goes without a new list', async () => {
  const sandbox = await boundSandbox();
  const machine = addSilentMachine(sandbox, 'general-ended');
  const { untilVerdict, historyOf, events } = await watchOf(sandbox.env);
  sandbox.azure.traffic.clearLog();
  terminate(sandbox, machine);
  sandbox.cluster.remove('nodeclaims', 'general-ended');
  await untilVerdict('azure-vm', machine.name, 'gone');
  expect(historyOf('azure-vm', machine.name)).not.toContain('orphan');
  expect(historyOf('azure-nic', machine.name)).not.toContain('orphan');
  expect(events('verdict')).toEqual([]);
  expect(sandbox.azure.traffic.requests(GRAPH)).toEqual([]);
});

test('a machine that stays when its claim goes is an orphan once it has been read again', async () => {
  const sandbox = await boundSandbox();
  const { name } = addSilentMachine(sandbox, 'general-left0');
  const { untilVerdict, historyOf, events } = await watchOf(sandbox.env);
  sandbox.cluster.remove('nodeclaims', 'general-left0');
  await untilVerdict('azure-vm', name, 'orphan');
  expect(historyOf('azure-vm', name)).toEqual(['in-use', 'in-flight', 'orphan']);
  expect(events('verdict').map(({ resource }) => resource.verdict)).toEqual(['orphan']);
});

test('a part that its controller deletes a moment after its owner is no orphan in between', async () => {
  const sandbox = await boundSandbox();
  const nic = addLeakedNic(sandbox, 'general-slow0');
  sandbox.cluster.put(nodeClaim('general-slow0'));
  const { untilVerdict, historyOf } = await watchOf(sandbox.env, { cleanUpMs: 1000 });
  sandbox.azure.traffic.after({ path: nic.id, times: 1 }, () => sandbox.azure.remove(nic.id));
  sandbox.cluster.remove('nodeclaims', 'general-slow0');
  await untilVerdict('azure-nic', nic.name, 'gone');
  expect(historyOf('azure-nic', nic.name)).toEqual(['in-use', 'in-flight', 'gone']);
});

test('a NIC keeps the age that only its list tells, unless it has been made again', async () => {
  const sandbox = await boundSandbox();
  const { azure, cluster } = sandbox;
  const [old, remade] = [addLeakedNic(sandbox, 'general-old00'), addLeakedNic(sandbox, 'general-again')];
  cluster.put(nodeClaim('general-old00'), nodeClaim('general-again'));
  const { untilVerdict, until, historyOf } = await watchOf(sandbox.env);
  azure.remove(remade.id);
  azure.put(karpenterNic(remade.name, { ageMs: 0 }));
  for (const claim of ['general-old00', 'general-again']) cluster.remove('nodeclaims', claim);
  await untilVerdict('azure-nic', old.name, 'orphan');
  await until(({ scanned }) => scanned.report.resources.some(({ name, ripensAt }) => name === remade.name && ripensAt));
  expect(historyOf('azure-nic', remade.name)).not.toContain('orphan');
});

test('what cannot be read by itself waits for the next list, and no longer', async () => {
  const sandbox = await boundSandbox();
  const { name, vm } = addSilentMachine(sandbox, 'general-left0');
  const { until, watch, historyOf } = await watchOf(sandbox.env, { cleanUpMs: 0 });
  const refusal = sandbox.azure.traffic.fail({ path: vm.id }, 403);
  sandbox.cluster.remove('nodeclaims', 'general-left0');
  await until(() => refusal.hits > 0);
  expect(historyOf('azure-vm', name)).toEqual(['in-use', 'in-flight']);
  expect(verdictIn(await watch.refresh(), 'azure-vm', name)).toBe('orphan');
});

test('a hundred owners that go are read in batches, and heartbeats start no round', async () => {
  const sandbox = await boundSandbox();
  const { azure, cluster } = sandbox;
  const claims = Array.from({ length: 100 }, (_, index) => `general-${String(index).padStart(5, '0')}`);
  const machines = claims.map((claim) => addSilentMachine(sandbox, claim));
  const { until, untilVerdict, watch, updates } = await watchOf(sandbox.env);
  azure.traffic.clearLog();
  await watch.refresh();
  const queriesOfAList = azure.traffic.requests(GRAPH).length;

  azure.traffic.clearLog();
  for (const machine of machines) {
    terminate(sandbox, machine);
    cluster.remove('nodeclaims', machine.claim.metadata.name);
  }
  await until(({ scanned }) => scanned.report.resources.filter(({ kind }) => kind === 'azure-vm').length === 1);
  expect(azure.traffic.requests(GRAPH).length).toBeLessThanOrEqual(queriesOfAList);
  expect(azure.traffic.requests().length).toBeLessThan(claims.length);

  await watch.refresh();
  const rounds = updates.length;
  for (let beat = 0; beat < 50; beat++) {
    cluster.patch('leases', sandbox.live.name, { spec: { renewTime: new Date().toISOString() } });
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
  cluster.put(lease('last'));
  await untilVerdict('node-lease', 'last', 'orphan');
  expect(updates.length - rounds).toBeLessThan(10);
});

test('a NIC that a failed create left is listed soon after its claim has gone', async () => {
  const sandbox = await boundSandbox();
  const { until } = await watchOf(sandbox.env, { earlyPollMs: 10, pollMs: hours(1) });
  sandbox.cluster.put(nodeClaim('general-fail0', { ageMs: 0 }));
  addLeakedNic(sandbox, 'general-fail0', { ageMs: 0 });
  sandbox.cluster.remove('nodeclaims', 'general-fail0');
  const { scanned } = await until((update) => update.scanned.report.summary.ripening.length > 0);
  expect(scanned.report.summary.ripening).toMatchObject([{ kind: 'azure-nic', count: 1 }]);
});

test('the instance of a claim that went without one is looked for, by name or by a list', async () => {
  const aks = await boundSandbox();
  const onAzure = await watchOf(aks.env);
  aks.cluster.put(nodeClaim('general-raced', { ageMs: 0 }));
  aks.cluster.remove('nodeclaims', 'general-raced');
  await onAzure.until(() => aks.azure.traffic.requests({ path: 'virtualMachines/aks-general-raced' }).length > 0);
  addLeakedVm(aks, 'general-raced', { ageMs: 0 });
  await onAzure.untilVerdict('azure-vm', 'aks-general-raced', 'in-flight');

  const eks = await emptySandbox();
  addEksMachine(eks, 'general-live0');
  const onAws = await watchOf(eks.env);
  eks.cluster.put(nodeClaim('general-raced', { ageMs: 0, nodeClass: EC2_NODE_CLASS }));
  eks.cluster.remove('nodeclaims', 'general-raced');
  addLeakedInstance(eks, 'general-raced', { ageMs: 0 });
  await onAws.until(
    ({ scanned }) => scanned.report.resources.filter(({ kind }) => kind === 'aws-instance').length === 2,
  );
});

test('a delete that was planned from a watch reads everything again, and the watch itself writes nothing', async () => {
  const sandbox = await boundSandbox();
  const { azure, cluster } = sandbox;
  const [taken, left] = [addLeakedNic(sandbox, 'general-taken'), addLeakedNic(sandbox, 'general-left0')];
  const { session, latest, watch } = await watchOf(sandbox.env);
  const { scanned } = latest();
  expect([...azure.traffic.writes(), ...cluster.traffic.writes()]).toEqual([]);

  cluster.watches.blackOut();
  cluster.put(nodeClaim('general-taken'));
  const proposal = await session.api.plan({ type: 'sweep', scanned });
  const report = await session.api.apply(proposal, { approval: {} });
  expect(outcomesOf(report)).toEqual({ [taken.name]: 'skipped', [left.name]: 'deleted' });
  expect(verdictIn(await watch.refresh(), 'azure-nic', left.name)).toBe('gone');
});

test('a watch that goes on believing in live Nodes binds no delete', async () => {
  const sandbox = await boundSandbox();
  const nic = addLeakedNic(sandbox, 'general-left0');
  const { session, latest } = await watchOf(sandbox.env);
  sandbox.cluster.watches.blackOut();
  sandbox.cluster.remove('nodes', sandbox.live.name);
  const proposal = await session.api.plan({ type: 'sweep', scanned: latest().scanned });
  expect(proposal.plan.items).toHaveLength(1);
  await session.api.apply(proposal, { approval: {} }).catch(() => undefined);
  expect(sandbox.azure.has(nic.id)).toBe(true);
});

test('a machine that joins is in use without waiting for the cloud', async () => {
  const sandbox = await boundSandbox();
  const { untilVerdict, events } = await watchOf(sandbox.env);
  const { name } = addMachine(sandbox, 'general-new00', { ageMs: 0 });
  await untilVerdict('node-lease', name, 'in-use');
  expect([...events('verdict'), ...events('finding')]).toEqual([]);
});

test('NEGs that are no longer wanted are left to their controller, which collects on a timer', async () => {
  const sandbox = await emptySandbox();
  makeGke(sandbox.cluster);
  const group = negGroup(sandbox.cluster.uid, { namespace: 'shop', service: 'api' });
  sandbox.gcp.put(...group.negs);
  sandbox.cluster.put(group.service, group.record);
  let passedMs = 0;
  const session = withClock(await openSession(sandbox.env), { ...systemClock, now: () => Date.now() + passedMs });
  const { untilVerdict, watch, events } = await watchSession(session);
  sandbox.cluster.patch('services', 'api', { metadata: { annotations: null } }, 'shop');
  await untilVerdict('svcneg', group.name, 'in-flight');

  // In steps, or the watch would take it for a sleep.
  const pass = async (ms: number) => {
    passedMs += ms;
    sandbox.cluster.watches.sendBookmarks();
    return watch.refresh();
  };
  await pass(minutes(1));
  expect(verdictIn(await pass(minutes(1)), 'svcneg', group.name)).toBe('in-flight');
  expect(events('verdict')).toEqual([]);
  await pass(minutes(1.1));
  await untilVerdict('svcneg', group.name, 'orphan');
});

test('a load balancer that loses its Ingress is told of while it waits out its grace', async () => {
  const sandbox = await emptySandbox();
  addEksMachine(sandbox, 'general-live0');
  const { balancer } = addBalancer(sandbox, 'shop/web');
  const { until, events } = await watchOf(sandbox.env);
  sandbox.cluster.remove('ingresses', 'web', 'shop');
  const told = () => events('verdict').filter(({ resource }) => resource.kind === 'aws-load-balancer');
  await until(() => told().length > 0);
  expect(told()).toMatchObject([{ resource: { name: balancer.LoadBalancerName, verdict: 'in-flight' } }]);
});

test('a subnet’s report follows the verdicts between two lists of the cloud', async () => {
  const sandbox = await boundSandbox();
  addLeakedNic(sandbox, 'general-slow0', { addresses: 30 });
  sandbox.cluster.put(nodeClaim('general-slow0'));
  const { until, updates } = await watchOf(sandbox.env);
  const first = await until(({ subnets }) => subnets);
  sandbox.cluster.remove('nodeclaims', 'general-slow0');
  const held = ({ subnets }: WatchUpdate, type: string) =>
    subnets?.subnets.flatMap((each) => (each.status === 'read' ? each.holders : [])).find((each) => each.type === type);
  const last = await until((update) => held(update, 'orphans'));
  expect([held(last, 'orphans')?.addresses, last.subnets?.readAt]).toEqual([30, first.subnets?.readAt]);
  expect(updates.map((update) => held(update, 'in-grace')?.addresses)).toContain(30);
});
