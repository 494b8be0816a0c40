// A time in which a watch could not look for a lost claim's instance is a gap of its recording.
import { expect, test, vi } from 'vitest';
import { PACE } from '../../src/app/watch/pace.ts';
import { nodeClaim, type Sandbox } from '../../src/sandbox/index.ts';
import { clusterIn } from '../support/clouds.ts';
import { openSession } from '../support/session.ts';
import { boundSandbox, watchOf } from '../watch/support.ts';
import { NEW } from './support.ts';

const LOOK = { path: 'virtualMachines/aks-general-lost' };
const PATIENCE = { timeout: 20_000, interval: 10 };
/** A look that a stop cuts short is a gap once it has run for `directReadMs`, so that must be the real time. */
const REAL_LOOKS = { partingMs: 5000, directReadMs: PACE.directReadMs };

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function loseClaim({ cluster }: Pick<Sandbox, 'cluster'>) {
  cluster.put(nodeClaim('general-lost', NEW));
  cluster.remove('nodeclaims', 'general-lost');
}

/** Stops the watch, and gives the gaps that a later diagnosis finds. */
async function recordedGaps({ stop, ended, session }: Awaited<ReturnType<typeof watchOf>>) {
  stop.abort();
  await ended;
  const { recording } = await (await openSession(session.host.env)).diagnose();
  return recording!.gaps;
}

test('looks that find nothing are no gap', async () => {
  const sandbox = await boundSandbox();
  const watch = await watchOf(sandbox.env, REAL_LOOKS);
  loseClaim(sandbox);
  await vi.waitUntil(() => sandbox.azure.traffic.requests(LOOK).length >= 2, PATIENCE);
  expect(await recordedGaps(watch)).toEqual([]);
});

test.each([
  ['azure', LOOK],
  ['aws', { body: 'DescribeInstances' }],
] as const)('a look that fails on %s is a gap until one is answered', async (side, look) => {
  const sandbox = await clusterIn(side);
  const { traffic } = sandbox[side];
  const watch = await watchOf(sandbox.env, REAL_LOOKS);
  traffic.clearLog();
  traffic.fail({ ...look, times: 1 }, 403);
  loseClaim(sandbox);
  await vi.waitUntil(() => traffic.requests(look).length >= 3, PATIENCE);
  const answeredBy = Date.now();
  const gaps = await recordedGaps(watch);
  expect(gaps).toMatchObject([{ source: watch.session.connection.cloud!.machines!.source.name }]);
  expect(Date.parse(gaps[0]!.until)).toBeLessThanOrEqual(answeredBy);
});

test('a look that hangs when the watch stops is a gap from when it began', async () => {
  const sandbox = await boundSandbox();
  const watch = await watchOf(sandbox.env, { partingMs: 5000 });
  sandbox.azure.traffic.hang({ ...LOOK, times: 1 });
  loseClaim(sandbox);
  await vi.waitUntil(() => sandbox.azure.traffic.requests(LOOK).length > 0, PATIENCE);
  const askedBy = Date.now();
  await pause(50);
  const gaps = await recordedGaps(watch);
  expect(gaps).toHaveLength(1);
  expect(Date.parse(gaps[0]!.since)).toBeLessThanOrEqual(askedBy);
});

test('a look that is overdue brings lists forward', async () => {
  const sandbox = await boundSandbox();
  const { traffic } = sandbox.azure;
  const watch = await watchOf(sandbox.env, { partingMs: 5000, earlyPollMs: 0, earlyPollParts: 0, lookMs: 1000 });
  traffic.hang(LOOK);
  loseClaim(sandbox);
  await vi.waitUntil(() => traffic.requests(LOOK).length > 0, PATIENCE);
  // The claim's end asks for an earlier list of its own.
  const after = Date.now() + 500;
  await watch.until(({ status }) => Date.parse(status.cloudReadAt!) > after);
  expect(await recordedGaps(watch)).toHaveLength(1);
});

test('the gap of a list begins when it was asked for, and not when it failed', async () => {
  const sandbox = await boundSandbox();
  const { traffic } = sandbox.azure;
  const { watch, session } = await watchOf(sandbox.env);
  let askedBy = Infinity;
  traffic.before({}, async () => {
    askedBy = Math.min(askedBy, Date.now());
    await pause(50);
  });
  traffic.fail({}, 403);
  const { status } = await watch.refresh();
  const { name } = session.connection.cloud!.machines!.source;
  expect(Date.parse(status.gaps.find(({ source }) => source === name)!.since)).toBeLessThanOrEqual(askedBy);
});
