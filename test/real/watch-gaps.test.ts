// A watch that cannot see must say so, and must not take what it cannot see for gone.
import { expect, test } from 'vitest';
import { addLeakedNic, addMachine, lease, nodeClaim } from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { emptySandbox } from '../support/session.ts';
import { startForgetfulProxy } from './support/forgetful-proxy.ts';
import { azureLife, launchRace } from './support/lives.ts';
import { waitUntil } from './support/tools.ts';
import { describeLine, type WatchLines } from './support/watch-lines.ts';
import { startWatch, watchableCluster } from './support/watching.ts';

const SOURCES = ['nodeclaims', 'nodes', 'leases'];

/** A cluster with one finding, two leaked Leases and a leaked NIC. */
async function troubledCluster() {
  const [sandbox, kubernetes] = await Promise.all([emptySandbox(), watchableCluster()]);
  addMachine(sandbox, 'general-bound');
  const { node, name } = addMachine(sandbox, 'general-bare');
  sandbox.cluster.put(merge(node, { metadata: { finalizers: null } }), lease('stays'), lease('goes'));
  addLeakedNic(sandbox, 'general-leaked');
  await kubernetes.load(sandbox.cluster);
  const known = [
    `finding node-missing-finalizer ${name}`,
    'orphan azure-nic aks-general-leaked',
    'orphan node-lease goes',
    'orphan node-lease stays',
  ];
  return { sandbox, kubernetes, known };
}

/** Waits until each list's gap has closed, and checks that it covers this moment. */
async function expectGapsAround(lines: WatchLines, moment: number): Promise<void> {
  for (const name of SOURCES) {
    const closed = await lines.find('gap', ({ source, until }) => source === name && until !== undefined);
    expect(lines.of('gap').find(({ source }) => source === name)).toEqual({
      ...closed,
      ...Object.fromEntries(['at', 'readAt', 'error', 'fix'].map((field) => [field, expect.anything()])),
      until: undefined,
    });
    expect(Date.parse(closed.since), `the gap of ${name} begins`).toBeLessThanOrEqual(moment);
    expect(Date.parse(closed.until ?? ''), `the gap of ${name} ends`).toBeGreaterThanOrEqual(moment);
  }
  await lines.find('scan', ({ complete }) => !complete);
  await waitUntil('the watch sees everything again', () => lines.of('scan').at(-1)?.complete === true);
}

const changesAfter = (lines: WatchLines, count: number): string[] =>
  lines.all
    .slice(count)
    .filter(({ type }) => type !== 'scan' && type !== 'gap')
    .map(describeLine)
    .sort();

test('a restart of the server is a gap, which resolves nothing and hides nothing', async () => {
  const { sandbox, kubernetes, known } = await troubledCluster();
  const { lines, stop } = await startWatch(kubernetes, sandbox.env);
  expect(lines.alarms).toEqual(known);
  const before = lines.all.length;

  await kubernetes.stopApiServer();
  const downAt = Date.now();
  for (const name of SOURCES) await lines.find('gap', ({ source }) => source === name);
  expect(changesAfter(lines, before)).toEqual([]);

  // Straight to etcd, as another replica of the server would write.
  await kubernetes.putBackdated(lease('comes'), nodeClaim('general-leaked', { ageMs: 0 }));
  await kubernetes.removeStored(lease('goes'));
  await kubernetes.startApiServer();
  await expectGapsAround(lines, downAt);
  await lines.verdict('node-lease', 'comes', 'orphan');
  expect(changesAfter(lines, before)).toEqual([
    'gone node-lease goes',
    'in-use azure-nic aks-general-leaked',
    'orphan node-lease comes',
  ]);

  await launchRace(azureLife(kubernetes, sandbox, 'general-later'));
  await lines.proven('launch-terminate-race', 'general-later');
  await stop();
});

test('connections that go silent are a gap, not a quiet cluster', async () => {
  const { sandbox, kubernetes, known } = await troubledCluster();
  const proxy = await startForgetfulProxy(kubernetes);
  const { lines, stop } = await startWatch(kubernetes, sandbox.env, proxy.kubeconfig);
  expect(lines.alarms).toEqual(known);
  const before = lines.all.length;

  proxy.forget();
  await kubernetes.putBackdated(lease('comes'));
  await expectGapsAround(lines, Date.now());
  await lines.verdict('node-lease', 'comes', 'orphan');
  await stop();
  expect(changesAfter(lines, before)).toEqual(['orphan node-lease comes']);
});
