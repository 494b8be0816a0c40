// What a watch has not seen counts only once its streams have shown that they were alive.
import { describe, expect, test } from 'vitest';
import type { WatchUpdate } from '../../src/app/watch/update.ts';
import type { Request } from '../../src/sandbox/http/messages.ts';
import { addEksMachine, addLeakedInstance, addMachine, node, nodeClaim } from '../../src/sandbox/index.ts';
import { clusterIn } from '../support/clouds.ts';
import { openSession } from '../support/session.ts';
import { gapsIn, watchOf, watchSession, withTiming } from '../watch/support.ts';
import { NEW, RACES, unregistered } from './support.ts';

const racesIn = ({ diagnosis }: Pick<WatchUpdate, 'diagnosis'>) =>
  diagnosis.findings.filter(({ code }) => RACES.includes(code));

const countOf = ({ scanned }: WatchUpdate, source: string) =>
  scanned.report.sources.find(({ name }) => name === source)?.count;

async function afterFailedLaunch(pace = {}) {
  const sandbox = await clusterIn('aws');
  const watching = await watchOf(sandbox.env, pace);
  sandbox.cluster.put(nodeClaim('general-ice01', NEW));
  sandbox.cluster.remove('nodeclaims', 'general-ice01');
  await watching.until(({ scanned }) => scanned.logIndex?.recording.claims.of('general-ice01').length === 2);
  return { sandbox, ...watching };
}

test('a healthy replacement that a stalled stream hides is no launch race', async () => {
  const { sandbox, until, updates, latest } = await afterFailedLaunch();
  const claims = countOf(latest(), 'nodeclaims') ?? 0;
  sandbox.cluster.watches.stall('nodeclaims');
  const { providerID } = addLeakedInstance(sandbox, 'general-good1', NEW);
  sandbox.cluster.put(nodeClaim('general-good1', { ...NEW, providerID, stage: 'launched' }));
  await until((update) => countOf(update, 'nodeclaims') === claims + 1);
  expect(updates.flatMap(racesIn)).toEqual([]);
}, 30_000);

test('nor is one that launches while the link to the cluster is down, then or later', async () => {
  const { sandbox, until, updates, stop, ended, session } = await afterFailedLaunch(withTiming({ slackMs: 1500 }));
  sandbox.cluster.watches.blackOut();
  const { id } = addLeakedInstance(sandbox, 'general-good1', NEW);
  await until((update) => gapsIn(update).includes('nodeclaims'));
  stop.abort();
  await ended;
  sandbox.aws.terminate(id);
  expect([...updates, { diagnosis: await session.diagnose() }].flatMap(racesIn)).toEqual([]);
}, 30_000);

describe('the direct list of claims', () => {
  const LIST = { path: /nodeclaims$/, when: ({ query }: Request) => query.get('limit') === '500' };
  const confidenceIn = (update: WatchUpdate) => racesIn(update)[0]?.confidence;

  test.each([
    ['is answered', 'proven'],
    ['is refused', 'likely'],
    ['hangs', 'likely'],
  ])('that %s leaves the race %s, and is sent once', { timeout: 30_000 }, async (how, confidence) => {
    const { sandbox, until, watch, stop, ended, session } = await afterFailedLaunch(
      how === 'hangs' ? { lookMs: 1000 } : {},
    );
    const { traffic } = sandbox.cluster;
    traffic.clearLog();
    if (how === 'is refused') traffic.fail(LIST, 403);
    if (how === 'hangs') traffic.hang(LIST);
    addLeakedInstance(sandbox, 'general-ice01', NEW);
    expect(confidenceIn(await until(confidenceIn))).toBe(confidence);
    await watch.refresh();
    expect(traffic.requests(LIST)).toHaveLength(1);
    stop.abort();
    await ended;
    traffic.heal();
    expect(racesIn({ diagnosis: await session.diagnose() })).toMatchObject([{ confidence }]);
  });

  test('holds up no round, and no stop', async () => {
    const { sandbox, until, latest, stop, ended } = await afterFailedLaunch({ lookMs: 3_600_000 });
    const { traffic } = sandbox.cluster;
    const count = countOf(latest(), 'nodes') ?? 0;
    traffic.clearLog();
    traffic.hang(LIST);
    addLeakedInstance(sandbox, 'general-ice01', NEW);
    await until(() => traffic.requests(LIST).length);
    sandbox.cluster.put(node('joined', NEW));
    expect(racesIn(await until((update) => countOf(update, 'nodes') === count + 1))).toEqual([]);
    stop.abort();
    expect(await ended).toBeUndefined();
  }, 30_000);
});

test('a Node that a stalled stream hides follows its Lease all the same', async () => {
  const { cluster, env } = await clusterIn('azure');
  const { until, updates, latest } = await watchOf(env);
  const count = countOf(latest(), 'nodes') ?? 0;
  const { claim, node, ownerless, name } = unregistered('general-back');
  cluster.put(claim, node);
  cluster.remove('nodes', name);
  await until(({ scanned }) => scanned.logIndex?.recording.nodes.of(name).length === 2);
  cluster.watches.stall('nodes');
  cluster.put(ownerless, unregistered('general-back').node);
  await until((update) => countOf(update, 'nodes') === count + 1);
  await until(({ scanned }) => scanned.logIndex?.recording.nodes.livesOf(name, 'lease').length);
  expect(updates.flatMap(racesIn)).toEqual([]);
}, 30_000);

test.each([
  ['at its stop', false],
  ['where a stall that it had not noticed began', true],
])('the recording of a quiet watch ends %s', { timeout: 30_000 }, async (_, isStalled) => {
  const { cluster, env } = await clusterIn('azure');
  const { stop, ended, session } = await watchOf(env, { partingMs: isStalled ? 1500 : 20_000 });
  if (isStalled) cluster.watches.blackOut('nodes');
  const stoppedAt = Date.now();
  stop.abort();
  await ended;
  const { recording } = await session.diagnose();
  expect([Date.parse(recording?.to ?? '') < stoppedAt, recording?.gaps]).toEqual([isStalled, []]);
});

test.each([
  ['azure-nic', addMachine, 'azure'],
  ['node-lease', addEksMachine, 'aws'],
] as const)('a watch of the kind %s has a gap of machines, and says so', async (kind, add, side) => {
  const sandbox = await clusterIn(side);
  const { latest, until, stop, ended, session } = await watchSession(await openSession(sandbox.env, { kinds: [kind] }));
  expect(JSON.stringify(latest().diagnosis.notices)).toContain('cannot see a launch race');
  add(sandbox, 'general-later');
  await until(({ diagnosis }) => diagnosis.recording?.gaps.length);
  stop.abort();
  await ended;
  const { recording } = await (await openSession(session.host.env)).diagnose();
  expect(recording?.gaps).toEqual([{ source: 'machines', since: recording?.from, until: recording?.to }]);
});

test('Karpenter’s first Node has claims looked for, and the time before is a gap', async () => {
  const sandbox = await clusterIn('azure');
  sandbox.cluster.serveKarpenter([]);
  const { until, events } = await watchOf(sandbox.env, withTiming({ idleMs: 3_600_000 }));
  sandbox.cluster.serveKarpenter(['v1']);
  addMachine(sandbox, 'general-first');
  await until((update) => countOf(update, 'nodeclaims'));
  expect(events('gap')).toContainEqual(
    expect.objectContaining({ source: 'nodeclaims', error: 'The type was installed between two looks for it.' }),
  );
  const { diagnosis } = await until((update) => update.diagnosis.recording?.gaps.length);
  expect(diagnosis.recording?.gaps.map(({ source }) => source)).toContain('nodeclaims');
}, 30_000);
