import { formatNumber } from '../../common/text.ts';
import type { PlanItem } from '../../engine/sweep/plan.ts';
import type { PlanView } from '../../report/views/plan.ts';
import { formatCost } from '../../report/wording.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, formatHolds, toned } from './common.ts';
import { planRows } from './plan-rows.ts';

export function drawPlanItems(page: Page, items: readonly PlanItem[]): void {
  const rows = planRows(items, page.format.alikeRows, ({ verdict, kind, holds, cost, reason }, name) => ({
    cells: [toned(verdict), kind, name, formatHolds(holds), formatCost(cost)],
    remark: reason,
  }));
  page.table({
    headings: ['VERDICT', 'KIND', 'NAME', 'ADDRESSES', 'EST/MONTH'],
    alignRight: ['EST/MONTH'],
    remarkHeading: 'REASON',
    rows,
  });
  drawFoldHint(page, rows, items);
}

/** What else goes with the items, what they leave behind, and what deleting them frees and saves. */
export function drawEffects(page: Page, { alsoDeletes, alsoDeletesByItem, notes, gains, prices }: PlanView): void {
  if (alsoDeletes) page.text(`${alsoDeletes}:`, { indent: 2 });
  drawSome(page, alsoDeletesByItem, 4);
  drawSome(page, notes, 2);
  for (const line of gains) page.text(line, { indent: 2 });
  if (prices) page.text(prices, { indent: 2, tone: 'dim' });
}

function drawSome(page: Page, lines: readonly string[], indent: number): void {
  const shown = lines.slice(0, page.format.alikeRows);
  for (const line of shown) page.text(line, { indent });
  const rest = lines.length - shown.length;
  if (rest > 0) page.text(`+ ${formatNumber(rest)} more: --rows all lists them.`, { indent });
}
