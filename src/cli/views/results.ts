import type { AccessCheck, CloudInfo } from '../../providers/cloud.ts';
import type { PastItem } from '../../engine/sweep/history.ts';
import type { Result } from '../../engine/sweep/result.ts';
import { summarize } from '../../engine/scan/summary.ts';
import { listed } from '../../common/text.ts';
import { describeUnsettled } from '../../report/coverage.ts';
import type { ScanBasis } from '../../report/export/plan-sheet.ts';
import { describeEmptyPlan, type PlanResults } from '../../report/export/results-sheet.ts';
import { countByKind, describeOutcomes, describeVerdicts } from '../../report/wording.ts';
import type { Proposal } from '../confirm.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, drawGaps, drawHeading, foldAlike, toned } from './common.ts';
import { drawEffects } from './plan.ts';

/** What `sweep`, `delete` and `repair` print as JSON. */
export interface RunReport extends PlanResults {
  /** The permissions that a real run would lack. Only a dry run looks. */
  missingAccess: AccessCheck[];
}

/** What needs attention comes last, where the eye is when the output ends. */
const OUTCOME_ORDER: PastItem['outcome'][] = ['not-reached', 'skipped', 'deferred', 'unconfirmed', 'failed'];

const HEADLINES: Partial<Record<Result['outcome'], string>> = {
  deleted: 'Deleted',
  'would-delete': 'Would delete',
  repaired: 'Repaired',
  'would-repair': 'Would repair',
};

export function drawResults(
  page: Page,
  report: RunReport,
  { plan, kinds, isRepair, basis }: Proposal & { basis: ScanBasis },
  nouns?: CloudInfo,
): void {
  // What a sweep never meant to touch is counted, so that it cannot bury what the sweep did.
  const spared = new Set(plan.skipped.filter((result) => !result.refused));
  const results = report.results.filter((result) => !spared.has(result));

  drawHeading(page, report.dryRun ? 'Dry run' : 'Results', report.target, nouns);
  page.gap();
  drawOutcomes(page, results);
  page.gap();
  for (const [outcome, headline] of Object.entries(HEADLINES)) {
    const ids = new Set(results.filter((result) => result.outcome === outcome).map((result) => result.id));
    const items = plan.items.filter((item) => ids.has(item.id));
    if (items.length === 0) continue;
    page.text(`${headline} ${isRepair ? listed(items.map(({ name }) => name)) : countByKind(items, kinds)}.`, {
      tone: 'bold',
    });
    drawEffects(page, items, kinds);
  }
  if (results.length === 0) page.text(describeIdle(basis));
  else if (results.some(({ outcome }) => !HEADLINES[outcome])) page.text(`Outcomes: ${describeOutcomes(results)}.`);
  if (spared.size > 0) {
    const { verdicts } = summarize([...spared].flatMap(({ kind, verdict }) => (verdict ? [{ kind, verdict }] : [])));
    page.text(`Left alone: ${describeVerdicts(verdicts)}.`);
  }
  if (plan.items.length > 0) page.suggestion('Plan digest', report.digest);
  if (report.dryRun) page.text('This was a dry run: nothing was changed.');
  drawGaps(page, report);
  drawCaveats(page, report);
}

function describeIdle(basis: ScanBasis): string {
  const { orphan } = basis.summary.verdicts;
  const isClean = orphan === 0 && describeUnsettled(basis).length === 0;
  return `${isClean ? 'Nothing to do. ' : ''}${describeEmptyPlan(basis)}`;
}

export function drawCaveats(page: Page, { stopped, journalError, missingAccess }: RunReport): void {
  for (const { found, fix } of missingAccess) page.warning(`The real run would be refused. ${found}`, fix);
  if (stopped)
    page.warning('Stopped before the end. The results include all that was sent.', 'Running it again is safe.');
  if (journalError) page.error(journalError);
  page.gap();
}

export function drawOutcomes(page: Page, results: readonly PastItem[]): void {
  const ordered = results.toSorted(
    (left, right) => OUTCOME_ORDER.indexOf(left.outcome) - OUTCOME_ORDER.indexOf(right.outcome),
  );
  const rows = foldAlike(ordered, page.format.alikeRows, ({ outcome, kind, name, reason, fix }) => ({
    cells: [toned(outcome), kind, name],
    remark: fix ? `${reason} ${fix}` : reason,
  }));
  page.table({ headings: ['OUTCOME', 'KIND', 'NAME'], remarkHeading: 'REASON', rows });
  drawFoldHint(page, rows, results);
}
