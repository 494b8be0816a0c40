import { after } from '../../common/next-step.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import type { PastItem } from '../../engine/sweep/history.ts';
import type { Result } from '../../engine/sweep/result.ts';
import type { PlanResults } from '../../report/documents.ts';
import type { ResultsView } from '../../report/views/results.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, drawGaps, drawHeading, toned } from './common.ts';
import { drawRipening } from './held.ts';
import { drawInstructions } from './past.ts';
import { planRows } from './plan-rows.ts';
import { drawEffects } from './plan.ts';

/** What needs attention comes last, where the eye is when the output ends. */
const OUTCOME_ORDER: PastItem['outcome'][] = ['not-reached', 'skipped', 'deferred', 'unconfirmed', 'failed'];

/** `drawMore` adds to them, above what they leave out. */
export function drawResults(
  page: Page,
  report: PlanResults,
  view: ResultsView,
  nouns?: CloudInfo,
  drawMore?: () => void,
): void {
  drawHeading(page, report.dryRun ? 'Dry run' : 'Results', report.target, nouns);
  page.gap();
  drawOutcomes(page, view.results);
  page.gap();
  for (const done of view.done) {
    page.text(done.headline, { tone: 'bold' });
    drawEffects(page, done);
  }
  for (const line of [view.outcomes, view.leftAlone]) if (line) page.text(line);
  drawRipening(page, view.ripening);
  if (view.results.some(({ takes }) => takes !== undefined)) page.suggestion('Plan digest', report.digest);
  if (report.dryRun) page.text('This was a dry run: nothing was changed.');
  for (const lines of view.instructions) drawInstructions(page, lines);
  drawMore?.();
  drawGaps(page, report);
  drawCaveats(page, view);
}

export function drawCaveats(page: Page, { warnings, errors }: ResultsView): void {
  for (const { problem, fix } of warnings) page.warning(problem, fix);
  for (const { problem, fix } of errors) page.error(problem, fix);
  page.gap();
}

export function drawOutcomes(page: Page, results: readonly (PastItem | Result)[]): void {
  const rows = planRows(
    results,
    page.format.alikeRows,
    ({ outcome, kind, reason, fix }, name) => ({
      cells: [toned(outcome), kind, name],
      remark: page.write(after(reason, fix)),
    }),
    (left, right) => OUTCOME_ORDER.indexOf(left.outcome) - OUTCOME_ORDER.indexOf(right.outcome),
  );
  page.table({ headings: ['OUTCOME', 'KIND', 'NAME'], remarkHeading: 'REASON', rows });
  drawFoldHint(page, rows, results);
}
