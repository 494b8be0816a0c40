import { expect, test } from 'vitest';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { PlanBoard } from '../../src/extension/panel/plan-board.ts';
import { sendPlan } from '../../src/extension/panel/target-messages.ts';
import type { SweepState } from '../../src/extension/sweeps.ts';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { addLeakedNic, addMachine, azureId, nodeClaim } from '../../src/sandbox/index.ts';
import { offersFor } from '../../webview/plan/offers.ts';
import { emptySandbox, openSession, scanAndPlan } from '../support/session.ts';
import { boardOf, linkedPage, prepare, running } from './support.ts';

const names = ({ items }: Plan) => items.map(({ name }) => name.replace('aks-leak-', ''));

/** A board that follows real dry runs and sweeps of three leaked NICs, and a page that mirrors it. */
async function threeLeaks() {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  for (const name of ['a', 'b', 'c']) addLeakedNic(sandbox, `leak-${name}`);
  const session = await openSession(sandbox.env);
  const prepared = prepare(session, await scanAndPlan(session));
  const { store, outbox, settle } = linkedPage();
  const board = boardOf(running(prepared, prepared.plan, true));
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
  const rows = () => board.entries.map((entry, index) => board.rowOf(entry, index));
  const offers = (keep: (row: PlanRow) => boolean = () => true, selected: string[] = []) =>
    offersFor(board.header, rows().filter(keep), selected).map(({ label, ids }) => [
      label,
      ...ids.map((id) => id.at(-1)),
    ]);
  const rescan = async () => board.reconsider((await session.scan()).report);
  return {
    sandbox,
    session,
    store,
    outbox,
    rows,
    offers,
    rescan,
    prepared,
    board,
    run,
    follow,
    settle,
    shown,
    ids: { a, b, c },
  };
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
});

test.each([false, true])('a tick set to %s outlasts the rows that were on their way to the page', async (isTicked) => {
  const { prepared, board, run, store, outbox, settle, ids } = await threeLeaks();
  board.tick([ids.b], !isTicked);
  await run('dryRun', prepared.plan);
  store.tick(prepared.planId, [ids.b], isTicked);
  sendPlan(outbox, board, 'all');
  await settle();
  sendPlan(outbox, board, { ids: board.tick([ids.b], isTicked), isTicked });
  await settle();
  expect(store.data.planRows?.map((row) => row.isTicked)).toEqual([true, isTicked, true]);
});

test('a tick also reaches the item that would take it along', async () => {
  const { prepared, ids } = await threeLeaks();
  const [a, b, c] = prepared.plan.items;
  const plan = { ...prepared.plan, items: [{ ...a, takes: [b] }, b, c] };
  const board = boardOf(running({ ...prepared, plan }, plan, true));
  expect(board.tick([ids.b], false)).toEqual([ids.b, ids.a]);
  expect(board.tick([ids.a], true)).toEqual([ids.a, ids.b]);
});

test('what asking for a snapshot spared is not resumed', async () => {
  const { prepared, board, follow, ids } = await threeLeaks();
  const sweep = { ...running(prepared, prepared.plan, false), kept: [ids.b] };
  follow(sweep);
  const results = prepared.plan.items.map((item) => ({
    ...item,
    verdict: undefined,
    outcome: 'skipped',
    fix: 'Later.',
  }));
  follow(Object.assign(sweep, { status: 'ended', report: { results } }));
  expect(names(board.due())).toEqual(['a', 'c']);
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
  expect(shown()).toEqual(['finished', 'deleted', 'skipped', 'deleted']);
  expect(names(board.notDeleted())).toEqual(['b']);
});

test('when the server dies, no row is left running, and one that was being sent says so', async () => {
  const { prepared, board, follow, settle, shown, rows, ids } = await threeLeaks();
  const sweep = running(prepared, prepared.plan, false);
  follow(sweep);
  follow(sweep, { type: 'writing', id: ids.a });
  sweep.failure = { kind: 'unavailable', message: 'The server did not answer.', fix: 'Restart it.' };
  sweep.status = 'ended';
  follow(sweep);
  await settle();
  expect(shown()).toEqual(['finished', 'failed', 'failed', 'failed']);
  expect(board.header.error).toBe('The server did not answer. Restart it.');
  expect(rows().map(({ state }) => state.reason?.includes('may have been sent'))).toEqual([true, false, false]);
});

test('Resume offers only what the stopped sweep had set out to delete', async () => {
  const { prepared, board, run, offers, ids } = await threeLeaks();
  await run('dryRun', prepared.plan);
  board.tick([ids.c], false);
  expect(offers(undefined, [ids.a, ids.c])).toEqual([
    ['Delete 1 Selected…', 'a'],
    ['Delete 2…', 'a', 'b'],
  ]);

  await run('apply', board.due([ids.a]), AbortSignal.abort());
  expect(offers()).toEqual([
    ['Delete 1…', 'b'],
    ['Resume 1…', 'a'],
  ]);
  expect(offers(({ state }) => state.status === 'skipped')).toEqual([['Resume 1…', 'a']]);
});

test('a sweep that starts elsewhere ticks nothing', async () => {
  const { prepared, board, follow, rows, ids } = await threeLeaks();
  board.tick([ids.b], false);
  follow(running(prepared, prepared.plan, false));
  expect(rows().map(({ isTicked }) => isTicked)).toEqual([true, false, true]);
});

test('a newer scan takes out what is protected, in use or gone, and brings back what is unprotected', async () => {
  const { sandbox, session, prepared, board, run, rescan, rows, ids } = await threeLeaks();
  await run('dryRun', prepared.plan);
  expect(await rescan()).toBe(false);

  await session.api.protectIds([ids.a]);
  sandbox.cluster.put(nodeClaim('leak-b'));
  sandbox.azure.remove(ids.c);
  expect(await rescan()).toBe(true);
  expect(names(board.due())).toEqual([]);
  expect(rows().map(({ state }) => state)).toMatchObject([
    { status: 'skipped', reason: expect.stringContaining('policy.yaml') },
    { status: 'skipped', reason: expect.stringContaining('leak-b') },
    { status: 'skipped', reason: 'The last scan does not list it.' },
  ]);

  await session.api.unprotect([ids.a]);
  await rescan();
  expect(names(board.due())).toEqual(['a']);
});

test('a failure keeps its cause through a later scan, until the resource is protected', async () => {
  const { sandbox, session, prepared, board, run, rescan, rows, ids } = await threeLeaks();
  await run('dryRun', prepared.plan);
  sandbox.azure.lock(ids.a);
  await run('apply', board.due());
  const statuses = () => rows().map(({ state }) => state.status);
  await rescan();
  expect(statuses()).toEqual(['failed', 'deleted', 'deleted']);

  await session.api.protectIds([ids.a]);
  await rescan();
  expect(statuses()).toEqual(['skipped', 'deleted', 'deleted']);
});
