import type { KindInfo } from '../../engine/model/kind.ts';
import type { PlanItem } from '../../engine/sweep/plan.ts';
import { holdingsOf } from '../../engine/scan/summary.ts';
import { formatNumber } from '../../common/text.ts';
import { countByKind, describeSavings, formatCost } from '../../report/wording.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, foldAlike, formatHolds, toned } from './common.ts';

export function drawPlanItems(page: Page, items: readonly PlanItem[]): void {
  const rows = foldAlike(items, page.format.alikeRows, ({ verdict, kind, name, holds, cost, reason }) => ({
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

/** What deleting the items takes along, leaves behind, frees and saves. */
export function drawEffects(page: Page, items: readonly PlanItem[], kinds: readonly KindInfo[]): void {
  const taken = items.flatMap((item) => item.takes);
  if (taken.length > 0) {
    page.text(`Takes along ${countByKind(taken, kinds)}:`, { indent: 2 });
    const lines = items
      .filter(({ takes }) => takes.length > 0)
      .map(({ name, takes }) => `${name} takes ${takes.map((each) => `${each.kind} ${each.name}`).join(', ')}.`);
    drawSome(page, lines, 4);
  }
  const notes = items.flatMap((item) => item.notes.map((note) => `${item.name}: ${note}`));
  drawSome(page, notes, 2);
  for (const line of describeSavings(holdingsOf(items))) page.text(line, { indent: 2 });
}

function drawSome(page: Page, lines: readonly string[], indent: number): void {
  const shown = lines.slice(0, page.format.alikeRows);
  for (const line of shown) page.text(line, { indent });
  const rest = lines.length - shown.length;
  if (rest > 0) page.text(`+ ${formatNumber(rest)} more: --rows all lists them.`, { indent });
}
