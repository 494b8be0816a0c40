import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/common/time.ts';
import type { ResourceRow } from '../../src/protocol/panel-data.ts';
import { formatCountdown } from '../../webview/format.ts';
import { histogram } from '../../webview/overview/histogram.ts';
import { filterRows, SPARED } from '../../webview/resources/filter.ts';
import { NO_FILTERS } from '../../webview/state/choices.ts';
import { nextSort, sortRows } from '../../webview/table/column.ts';
import { indexAfter, select, selectedAmong } from '../../webview/table/selection.ts';
import { COST_COLUMN } from '../../webview/table/shared-columns.ts';

function row(name: string, more: Partial<ResourceRow> = {}): ResourceRow {
  return {
    id: `/groups/one/${name}`,
    name,
    kind: 'azure-nic',
    verdict: 'orphan',
    reason: 'Its VM is gone.',
    holds: [],
    ...more,
  };
}

const ROWS = [
  row('free', { holds: [{ subnet: 'nodes-a', addresses: 30 }], cause: 'cause/x/0' }),
  row('unpriced', { cost: { sku: 'odd', monthlyUsd: null }, kind: 'azure-vm' }),
  row('cheap.(1)', { cost: { sku: 'ip', monthlyUsd: 3.65 }, verdict: 'in-use', reason: 'A Service uses it.' }),
  row('Dear', { cost: { sku: 'vm', monthlyUsd: 140 }, verdict: 'review', namespace: 'shop' }),
];
const names = (rows: readonly ResourceRow[]) => rows.map(({ name }) => name);

test.each([
  [{ search: ' dEAR  gone ' }, ['Dear']],
  [{ search: '.(1' }, ['cheap.(1)']],
  [{ search: '.*' }, []],
  [{ search: 'groups' }, []],
  [{ search: '/GROUPS/one/free' }, ['free']],
  [{ verdict: SPARED }, ['cheap.(1)', 'Dear']],
  [{ verdict: 'orphan', kind: 'azure-vm' }, ['unpriced']],
  [{ subnet: 'nodes-a' }, ['free']],
  [{ subnet: 'nodes' }, []],
  [{ namespace: 'shop' }, ['Dear']],
  [{ cause: 'cause/x/0' }, ['free']],
])('the filter %j leaves %j', (filters, expected) => {
  expect(names(filterRows(ROWS, { ...NO_FILTERS, ...filters }))).toEqual(expected);
});

test('cost sorts both ways with unknown after every price, then goes back to the report’s order', () => {
  const first = nextSort(undefined, COST_COLUMN);
  const second = nextSort(first, COST_COLUMN);
  expect(names(sortRows(ROWS, [COST_COLUMN], first))).toEqual(['Dear', 'cheap.(1)', 'unpriced', 'free']);
  expect(names(sortRows(ROWS, [COST_COLUMN], second))).toEqual(['cheap.(1)', 'Dear', 'unpriced', 'free']);
  expect(nextSort(second, COST_COLUMN)).toBeUndefined();
  expect(ROWS.map((each) => COST_COLUMN.cell(each))).toEqual(['', 'unknown', '$3.65', '$140.00']);
});

describe('selection', () => {
  const rows = ['a', 'b', 'c', 'd'].map((id) => ({ id }));

  test.each([
    ['only', 3, ['d']],
    ['move', 3, ['b']],
    ['toggle', 3, ['b', 'd']],
    ['toggle', 1, []],
    ['range', 3, ['b', 'c', 'd']],
    ['range', 0, ['a', 'b']],
  ] as const)('%s to row %i selects %j', (gesture, index, selected) => {
    const next = select({ focus: 'b', selected: ['b'] }, rows, { index, anchor: 'b', gesture });
    expect(next).toEqual({ focus: rows[index].id, selected });
  });

  test('keys stay within the rows', () => {
    const size = { rows: 4, page: 10 };
    const keys = ['ArrowUp', 'ArrowDown', 'PageDown', 'Home', 'End', 'x'];
    expect(keys.map((key) => indexAfter(key, -1, size))).toEqual([0, 0, 3, 0, 3, undefined]);
  });

  test('a selected row that a filter hides is not acted on', () => {
    expect(selectedAmong(rows.slice(0, 2), ['b', 'd'])).toEqual([{ id: 'b' }]);
  });
});

test.each([0, 20 * MINUTE, 9 * HOUR, 30 * DAY, 9000 * DAY])(
  'a chart of %i ms counts every leak in few bars',
  (span) => {
    const now = Date.parse('2026-06-01T12:34:56Z');
    const { buckets } = histogram([now - span, now - span, now - span, now + 1], now);
    expect(buckets.length).toBeLessThanOrEqual(61);
    expect(buckets[0].count).toBeGreaterThanOrEqual(3);
    expect(buckets.reduce((total, { count }) => total + count, 0)).toBe(4);
  },
);

test('a countdown ends at now', () => {
  const until = '2026-06-01T12:00:00Z';
  const left = [125_000, 400, 0, -5000].map((ms) => formatCountdown(until, Date.parse(until) - ms));
  expect(left).toEqual(['in 2:05', 'in 0:01', 'now', 'now']);
});
