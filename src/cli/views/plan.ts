import type { KindInfo } from '../../engine/kind.ts';
import type { PlanItem } from '../../engine/plan.ts';
import { holdingsOf } from '../../engine/summary.ts';
import { counted, listed } from '../../engine/text.ts';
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
    const names = listed([...new Set(taken.map(({ name }) => name))], page.format.alikeRows);
    page.text(`Takes along ${countByKind(taken, kinds)}: ${names}.`, { indent: 2 });
  }
  const notes = items.flatMap((item) => item.notes.map((note) => `${item.name}: ${note}`));
  const shown = notes.slice(0, page.format.alikeRows);
  for (const note of shown) page.text(note, { indent: 2 });
  if (shown.length < notes.length) page.text(`+ ${counted(notes.length - shown.length, 'more note')}`, { indent: 2 });
  for (const line of describeSavings(holdingsOf(items))) page.text(line, { indent: 2 });
}
