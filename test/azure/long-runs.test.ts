import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { planSweep } from '../../src/engine/sweep/plan.ts';
import { systemClock } from '../../src/net/clock.ts';
import { addLeakedNic, addMachine, azureId, minutes } from '../../src/sandbox/index.ts';
import { emptySandbox, openSession, outcomesOf, scanAndPlan } from '../support/session.ts';
import { withClock } from '../support/test-session.ts';

const NIC = 'aks-general-leak0';

/** One live Node and one leaked NIC, in a session whose clock can skip. */
async function leaky() {
  const sandbox = await emptySandbox();
  const live = addMachine(sandbox, 'general-live0');
  addLeakedNic(sandbox, 'general-leak0');

  let skippedMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + skippedMs };
  const session = withClock(await openSession(sandbox.env), clock);
  const skip = (ms: number) => void (skippedMs += ms);
  const loseNode = () => sandbox.cluster.patch('nodes', live.name, { spec: { providerID: 'kind://elsewhere' } });
  return { ...sandbox, session, skip, loseNode };
}

test('a round leaves nothing on the signal that outlives it', async () => {
  const { session } = await leaky();
  const { signal } = new AbortController();
  const { report } = await session.scan({ signal });
  const plan = planSweep(report, report.resources);
  await session.dryRun(plan, { approval: {}, signal });
  expect(outcomesOf(await session.apply(plan, { approval: {}, signal }))).toEqual({ [NIC]: 'deleted' });
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test.each([
  [false, 'deleted'],
  [true, 'skipped'],
])('a plan confirmed minutes after its scan, with the binding lost %s, is %s', async (isLost, outcome) => {
  const { session, skip, loseNode } = await leaky();
  const plan = await scanAndPlan(session);
  if (isLost) loseNode();
  skip(minutes(3));
  expect(outcomesOf(await session.apply(plan, { approval: {} }))).toEqual({ [NIC]: outcome });
});

test.each([
  [false, 'deleted'],
  [true, 'skipped'],
])('a sweep that waited minutes, with the binding lost meanwhile %s, ends %s', async (isLost, outcome) => {
  const { session, azure, skip, loseNode } = await leaky();
  azure.reserveNic(azureId('nic', NIC));
  const plan = await scanAndPlan(session);
  const report = await session.apply(plan, {
    approval: {},
    wait: true,
    onEvent({ type }) {
      if (type !== 'waiting') return;
      azure.reserveNic(azureId('nic', NIC), 0);
      if (isLost) loseNode();
      skip(minutes(3));
    },
  });
  expect(outcomesOf(report)).toEqual({ [NIC]: outcome });
  expect(azure.has(azureId('nic', NIC))).toBe(isLost);
});

test.each([
  ['its reply was lost', 'deleted'],
  ['it was throttled and another hand removed the NIC', 'already-gone'],
])('a delete of which %s is %s', async (_, outcome) => {
  const { session, azure } = await leaky();
  if (outcome === 'deleted') azure.traffic.dropReply({ method: 'DELETE' });
  else azure.traffic.fail({ method: 'DELETE' }, { status: 429, headers: { 'retry-after': '1' } });
  const onEvent = ({ type }: { type: string }) =>
    type === 'waiting' && outcome !== 'deleted' && azure.remove(azureId('nic', NIC));
  const report = await session.apply(await scanAndPlan(session), { approval: {}, onEvent });
  expect(outcomesOf(report)).toEqual({ [NIC]: outcome });
});
