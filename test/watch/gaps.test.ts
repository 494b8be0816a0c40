// A stale or broken watch is a gap, never a quiet cluster.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { systemClock } from '../../src/net/clock.ts';
import { addLeakedNic, addMachine, hours, lease, namespace, node, nodeClaim } from '../../src/sandbox/index.ts';
import { openSession } from '../support/session.ts';
import { withClock } from '../support/test-session.ts';
import { boundSandbox, gapsIn, verdictIn, watchOf, watchSession, withTiming } from './support.ts';

const LEASE_LISTS = { method: 'GET', path: '/kube-node-lease/leases' };

test('an outage is a gap from beginning to end, and what changed in it is seen afterwards', async () => {
  const sandbox = await boundSandbox();
  const { cluster } = sandbox;
  addLeakedNic(sandbox, 'general-leak0');
  cluster.put(lease('stays'), lease('goes'), nodeClaim('general-stuck', { ageMs: hours(2) }));
  const { until, events, latest } = await watchOf(sandbox.env);
  const { lastGoodScanAt } = latest().status;
  expect(events('finding').map(({ finding }) => finding.code)).toContain('never-launched');
  const [verdictsBefore, findingsBefore] = [events('verdict').length, events('finding').length];

  const comeBack = cluster.goDown();
  const blind = await until((update) =>
    ['nodes', 'nodeclaims', 'leases'].every((name) => gapsIn(update).includes(name)),
  );
  expect(blind.scanned.report).toMatchObject({ complete: false, summary: { verdicts: { orphan: 0 } } });
  expect(blind.diagnosis.complete).toBe(false);
  expect(blind.status.lastGoodScanAt! >= lastGoodScanAt!).toBe(true);
  cluster.remove('leases', 'goes');
  cluster.put(lease('came'));
  comeBack();

  const healed = await until(({ scanned }) => scanned.report.complete);
  expect(healed.status.gaps).toEqual([]);
  expect(healed.status.lastGoodScanAt! > blind.status.lastGoodScanAt!).toBe(true);
  const ofNodes = events('gap').filter(({ source }) => source === 'nodes');
  expect(ofNodes.map(({ until: end }) => end !== undefined)).toEqual([false, true]);
  // Nothing is said of what only the gap hid.
  const news = events('verdict').slice(verdictsBefore);
  expect(news.map(({ resource, gone }) => `${resource.name} ${gone ? 'gone' : resource.verdict}`).sort()).toEqual([
    'came orphan',
    'goes gone',
  ]);
  expect(events('finding')).toHaveLength(findingsBefore);
  expect(events('resolved')).toEqual([]);
});

test('a connection that is cut is resumed, with no list, no gap and no event lost', async () => {
  const { cluster, env } = await boundSandbox();
  const { untilVerdict, events } = await watchOf(env, withTiming({ shortestMs: 0 }));
  cluster.traffic.clearLog();
  cluster.watches.drop();
  cluster.put(lease('meanwhile'));
  await untilVerdict('node-lease', 'meanwhile', 'orphan');
  expect(events('gap')).toEqual([]);
  const lists = cluster.traffic.requests(LEASE_LISTS).filter(({ query }) => !query.has('watch'));
  expect(lists.map(({ query }) => query.get('limit'))).toEqual(['1']);
});

test('a 410 is followed by a new list, and the changes that it hid are a gap', async () => {
  const { cluster, env } = await boundSandbox();
  const { untilVerdict, events } = await watchOf(env, withTiming({ shortestMs: 0 }));
  cluster.watches.stall('leases');
  cluster.put(lease('unseen'));
  cluster.watches.expireHistory();
  cluster.watches.drop('leases');
  await untilVerdict('node-lease', 'unseen', 'orphan');
  expect(events('gap').at(-1)).toMatchObject({ source: 'leases', until: expect.any(String) });
});

test('a silent drop is a gap for as long as it lasts, although every other request is answered', async () => {
  const { cluster, env } = await boundSandbox();
  const { until, untilVerdict } = await watchOf(env, withTiming({ streamMs: 1000, slackMs: 3000 }));
  const heal = cluster.watches.blackOut('leases');
  cluster.put(lease('unseen'));
  const { status, scanned } = await until((update) => gapsIn(update).includes('leases'));
  expect(status.gaps.find(({ source }) => source === 'leases')?.error).toMatch(/silent|Nothing has been heard/);
  expect(scanned.report.complete).toBe(false);
  heal();
  await untilVerdict('node-lease', 'unseen', 'orphan');
});

test.each([
  ['by its probe', 'aaa-probed', 3_600_000],
  ['for want of a bookmark', 'unseen', 100],
])('a stream that ends properly and leaves events out is found out %s', async (_, name, unprovenMs) => {
  const { cluster, env, live } = await boundSandbox();
  cluster.watches.bookmarks = false;
  cluster.stopRenewing(live.name);
  const { untilVerdict, events } = await watchOf(env, withTiming({ streamMs: 1000, shortestMs: 0, unprovenMs }));
  const isWatch = (request: { query: URLSearchParams }) => request.query.has('watch');
  cluster.traffic.before(LEASE_LISTS, (request) => isWatch(request) && request.query.set('resourceVersion', '999999'));
  cluster.watches.stall('leases');
  cluster.put(lease(name));
  cluster.watches.drop('leases');
  await untilVerdict('node-lease', name, 'orphan');
  expect(events('gap').at(-1)).toMatchObject({ source: 'leases', error: expect.stringContaining('A new list shows') });
});

test('after the machine has slept, old heartbeats make no orphans', async () => {
  const { cluster, env } = await boundSandbox();
  cluster.put(lease('lost-its-node', { renewedAgoMs: 0 }));
  let sleptMs = 0;
  const session = withClock(await openSession(env), { ...systemClock, now: () => Date.now() + sleptMs });
  const { until, historyOf } = await watchSession(session, { tickMs: 50 });
  cluster.watches.blackOut();
  sleptMs = hours(3);
  const { scanned } = await until((update) => gapsIn(update).includes('leases'));
  expect(scanned.report.complete).toBe(false);
  expect(historyOf('node-lease', 'lost-its-node')).toEqual(['in-use', 'gone']);
});

test('a role that may list and not watch is a gap that says so, and costs no further list', async () => {
  const { cluster, env } = await boundSandbox();
  const allow = cluster.forbid('leases', ['watch']);
  const { until, latest } = await watchOf(env);
  expect(latest().status.gaps.find(({ source }) => source === 'leases')?.error).toContain(
    'cannot watch resource "leases"',
  );
  const watches = () => cluster.traffic.requests(LEASE_LISTS).filter(({ query }) => query.has('watch'));
  await until(() => watches().length > 2);
  expect(cluster.traffic.requests(LEASE_LISTS).filter(({ query }) => query.get('limit') === '500')).toHaveLength(1);
  allow();
  await until(({ scanned }) => scanned.report.complete);
});

test('a type that is installed later is watched from then on', async () => {
  const sandbox = await boundSandbox();
  sandbox.cluster.serveKarpenter([]);
  const { until, latest } = await watchOf(sandbox.env);
  const claims = ({ scanned } = latest()) => scanned.report.sources.find(({ name }) => name === 'nodeclaims');
  expect(claims()?.status).toBe('absent');
  sandbox.cluster.serveKarpenter(['v1']);
  await until((update) => claims(update)?.status === 'ok');
  addMachine(sandbox, 'general-later');
  await until((update) => claims(update)?.count === 1);
});

test('another cluster behind the same address ends the watch', async () => {
  const { cluster, env } = await boundSandbox();
  const { ended } = await watchOf(env);
  const comeBack = cluster.goDown();
  cluster.remove('namespaces', 'kube-system');
  cluster.put(namespace('kube-system'));
  comeBack();
  expect(await ended).toMatchObject({ message: 'Another cluster now answers at this address.' });
});

test('a cloud that stops answering is a gap until it answers again', async () => {
  const sandbox = await boundSandbox();
  addLeakedNic(sandbox, 'general-leak0');
  const { watch, events } = await watchOf(sandbox.env);
  const allow = sandbox.azure.forbid('Microsoft.Network/networkInterfaces/read');
  expect(gapsIn(await watch.refresh())).toContain('azure-nics');
  allow();
  const healed = await watch.refresh();
  expect(healed.status.gaps).toEqual([]);
  expect(verdictIn(healed, 'azure-nic', 'aks-general-leak0')).toBe('orphan');
  expect(events('verdict')).toHaveLength(1);
});

test('a policy that breaks is a gap, and one that is mended applies at once', async () => {
  const sandbox = await boundSandbox();
  addLeakedNic(sandbox, 'general-leak0');
  const { session, watch } = await watchOf(sandbox.env);
  const path = session.scanner.policies.userPath;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'protect: [');
  const broken = await watch.refresh();
  expect([broken.scanned.report.complete, gapsIn(broken)]).toEqual([false, ['the policy']]);
  writeFileSync(path, 'protect:\n  - name: aks-general-leak0\n');
  expect(verdictIn(await watch.refresh(), 'azure-nic', 'aks-general-leak0')).toBe('protected');
});

test('a refresh does not answer from a stream that has stalled unnoticed', async () => {
  const { cluster, env } = await boundSandbox();
  const { watch } = await watchOf(env, withTiming({ slackMs: 1000 }));
  cluster.watches.stall();
  cluster.put(lease('unseen'));
  expect(verdictIn(await watch.refresh(), 'node-lease', 'unseen')).toBe('orphan');

  cluster.watches.blackOut();
  expect(gapsIn(await watch.refresh())).toContain('leases');
});

test('a Node that joins between an event and a question about it is no gap', async () => {
  const { cluster, env } = await boundSandbox();
  const { untilVerdict, events } = await watchOf(env, { streamLagMs: 1000 });
  cluster.traffic.before({ method: 'GET', path: '/nodes/joining', times: 1 }, () => cluster.put(node('joining')));
  cluster.put(lease('joining'));
  await untilVerdict('node-lease', 'joining', 'in-use');
  expect([...events('gap'), ...events('verdict')]).toEqual([]);
});
