import { expect, test } from 'vitest';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import type { Plan, PlanItem } from '../../src/engine/sweep/plan.ts';
import type { PreparedPlan } from '../../src/protocol/messages.ts';
import { withoutChains } from '../../src/report/documents.ts';
import { isBehindUnticked } from '../../webview/plan/ticks.ts';
import { boardOf, running } from './support.ts';

const item = (id: string, ...after: string[]): PlanItem => ({
  ...{ kind: 'thing', id, name: id, uid: id, verdict: 'orphan', reason: '', takes: [], holds: [], notes: [] },
  ...(after.length > 0 && { after }),
});
const plan: Plan = {
  version: 1,
  createdAt: '',
  target: { mode: 'live', cluster: { name: 'a', server: 'https://a', uid: 'a' } },
  items: [item('http'), item('proxy', 'http'), item('https'), item('map', 'proxy', 'https'), item('other')],
  skipped: [],
};

/** After a dry run that cleared every row. */
function cleared() {
  const sweep = running({ plan } as PreparedPlan, plan, true);
  const results = plan.items.map((each) => ({ ...each, outcome: 'would-delete' as const }));
  const board = boardOf({ ...sweep, status: 'ended', report: { version: 1, dryRun: true, stopped: false, results } });
  const rows = () => board.entries.map((entry, index) => board.rowOf(entry, index));
  return { board, rows, due: () => board.due().items.map(({ id }) => id) };
}

test('unticking a holder drops all that follows it, and ticking it brings back only what was not unticked itself', () => {
  const { board, rows, due } = cleared();
  expect(board.tick(['http'], false)).toEqual(['http', 'proxy', 'map']);
  expect(due()).toEqual(['https', 'other']);
  expect(rows().flatMap((row) => (isBehindUnticked(row, rows()) ? row.id : []))).toEqual(['proxy', 'map']);

  board.tick(['map'], false);
  expect(board.tick(['http'], true)).toEqual(['http', 'proxy']);
  expect(due()).toEqual(['http', 'proxy', 'https', 'other']);
});

test('ticking a dependent never ticks its holder', () => {
  const { board, due } = cleared();
  board.tick(['https'], false);
  expect(board.tick(['map'], true)).toEqual([]);
  expect(due()).toEqual(['http', 'proxy', 'other']);
});

test('a newer scan keeps what is blocked only by the plan, and drops what follows a holder that is now protected', () => {
  const { board, due } = cleared();
  const scan = (scannedAt: string, verdicts: Record<string, string>) =>
    ({
      scannedAt,
      complete: true,
      kinds: [{ name: 'thing' }],
      resources: plan.items.map(({ id, after }) =>
        after
          ? { id, verdict: 'blocked', pending: { verdict: 'orphan', heldBy: after } }
          : { id, verdict: verdicts[id] ?? 'orphan' },
      ),
    }) as unknown as ScanReport;
  expect(board.reconsider(scan('3000', {}))).toBe(false);
  board.reconsider(scan('3001', { http: 'protected' }));
  expect(due()).toEqual(['https', 'other']);
});

test('a sweep from the palette leaves out the same', () => {
  expect(withoutChains(plan, ({ id }) => id === 'proxy').items.map(({ id }) => id)).toEqual(['http', 'https', 'other']);
});
