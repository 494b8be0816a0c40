import { expect, test } from 'vitest';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import { exportableOf } from '../../src/extension/panel/exportable.ts';
import { PlanBoard } from '../../src/extension/panel/plan-board.ts';
import { sendPlan } from '../../src/extension/panel/target-messages.ts';
import type { SweepState } from '../../src/extension/sweeps.ts';
import { addLeakedNic, addMachine, azureId, nodeClaim } from '../../src/sandbox/index.ts';
import { emptySandbox, openSession, scanAndPlan } from '../support/session.ts';
import { linkedPage, prepare, running } from './support.ts';

const names = ({ items }: Plan) => items.map(({ name }) => name.replace('aks-leak-', ''));

/** A board that follows real dry runs and sweeps of three leaked NICs, and a page that mirrors it. */
async function threeLeaks() {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  for (const name of ['a', 'b', 'c']) addLeakedNic(sandbox, `leak-${name}`);
  const session = await openSession(sandbox.env);
  const prepared = prepare(session, await scanAndPlan(session));
  const { store, outbox, settle } = linkedPage();
  const board = new PlanBoard(running(prepared, prepared.plan, true), new Set());
  sendPlan(outbox, board, 'new');

  const follow = (sweep: SweepState, ...events: Parameters<PlanBoard['follow']>[1]) =>
    sendPlan(outbox, board, board.follow(sweep, events));
  async function run(how: 'dryRun' | 'apply', plan: Plan, signal?: AbortSignal) {
    const sweep = running(prepared, plan, how === 'dryRun');
    follow(sweep);
    sweep.report = await session[how](plan, { approval: {}, signal, onEvent: (event) => follow(sweep, event) });
    sweep.status = 'ended';
    follow(sweep);
    await settle();
    expect(store.isOutOfStep).toBe(false);
  }
  const [a = '', b = '', c = ''] = prepared.plan.items.map(({ id }) => id);
  const shown = () => [store.data.plan?.phase, ...(store.data.planRows ?? []).map(({ state }) => state.status)];
  return { sandbox, prepared, board, run, follow, settle, shown, ids: { a, b, c } };
}

test('nothing is due until the dry run has cleared it', async () => {
  const { sandbox, prepared, board, run, shown } = await threeLeaks();
  expect(names(board.due())).toEqual([]);
  sandbox.cluster.put(nodeClaim('leak-b'));
  await run('dryRun', prepared.plan);
  expect(shown()).toEqual(['ready', 'would-delete', 'skipped', 'would-delete']);
  expect(names(board.due())).toEqual(['a', 'c']);
});

test('the ids that a page names can only shrink the plan', async () => {
  const { prepared, board, run, ids } = await threeLeaks();
  await run('dryRun', prepared.plan);
  const live = azureId('nic', 'aks-general-aaaaa');
  board.tick([ids.b], false);
  board.tick([live], true);
  expect(names(board.due([ids.a, ids.b, live]))).toEqual(['a']);
  expect(exportableOf('plan', { board })).toEqual({ type: 'plan', data: board.due(), kinds: prepared.kinds });
});

test('a stopped sweep can be resumed, and a stopped dry run clears nothing', async () => {
  const { prepared, board, run, shown } = await threeLeaks();
  await run('dryRun', prepared.plan, AbortSignal.abort());
  expect(names(board.due())).toEqual([]);
  expect(board.header.warnings).toEqual([expect.stringContaining('stopped')]);

  await run('dryRun', board.notDeleted());
  await run('apply', board.due(), AbortSignal.abort());
  expect(shown()).toEqual(['stopped', 'skipped', 'skipped', 'skipped']);
  await run('apply', board.due());
  expect(shown()).toEqual(['finished', 'deleted', 'deleted', 'deleted']);
  expect(names(board.due())).toEqual([]);
});

test('a failure stays open for a retry, and a resource that came into use does not', async () => {
  const { sandbox, prepared, board, run, shown, ids } = await threeLeaks();
  await run('dryRun', prepared.plan);
  const unlock = sandbox.azure.lock(ids.a);
  sandbox.cluster.put(nodeClaim('leak-b'));
  await run('apply', board.due());
  expect(shown()).toEqual(['finished', 'failed', 'skipped', 'deleted']);
  expect(names(board.due())).toEqual(['a']);

  unlock();
  await run('apply', board.due());
  expect(board.outcome()?.results.map(({ outcome }) => outcome)).toEqual(['deleted', 'skipped', 'deleted']);
  expect(names(board.notDeleted())).toEqual(['b']);
});

test('an export of results never calls an unticked item deleted', async () => {
  const { prepared, board, run, ids } = await threeLeaks();
  await run('dryRun', prepared.plan);
  board.tick([ids.c], false);
  await run('apply', board.due());
  expect(board.outcome()?.results.at(-1)).toMatchObject({
    outcome: 'skipped',
    reason: 'It was left out of the sweep.',
  });
});

test('when the server dies, no row is left running, and one that was being sent says so', async () => {
  const { prepared, board, follow, settle, shown, ids } = await threeLeaks();
  const sweep = running(prepared, prepared.plan, false);
  follow(sweep);
  follow(sweep, { type: 'writing', id: ids.a });
  sweep.failure = { kind: 'unavailable', message: 'The server did not answer.', fix: 'Restart it.' };
  sweep.status = 'ended';
  follow(sweep);
  await settle();
  expect(shown()).toEqual(['finished', 'failed', 'failed', 'failed']);
  expect(board.header.error).toBe('The server did not answer. Restart it.');
  expect(board.outcome()?.results.map(({ reason }) => reason.includes('may have been sent'))).toEqual([
    true,
    false,
    false,
  ]);
});
