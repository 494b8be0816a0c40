import type { CloudInfo } from '../../providers/cloud.ts';
import type { Plan, PlanItem } from '../../engine/sweep/plan.ts';
import type { Result, SweepReport } from '../../engine/sweep/result.ts';
import { holdingsOf } from '../../engine/scan/summary.ts';
import { counted } from '../../common/text.ts';
import { ENDING, HOLDINGS } from './columns.ts';
import { describeCoverage, describeNoOrphans } from '../coverage.ts';
import { describeTaken, pinColumns, TAKES_ALONG, warningsOf, type ScanBasis } from './plan-sheet.ts';
import { tableOf, type Sheet } from './sheet.ts';
import { describeOutcomes, describeSavings, describeTarget } from '../wording.ts';

/** `takes` and `holds` are set for what the plan would touch. */
export type PlannedResult = Result & Partial<Pick<PlanItem, 'takes' | 'holds' | 'notes' | 'cost'>>;

/** A sweep or dry run as it is exported. The sources and coverage are those of the scan behind its plan. */
export interface PlanResults extends SweepReport, Pick<Plan, 'target'>, Partial<Omit<ScanBasis, 'summary' | 'target'>> {
  digest: string;
  results: PlannedResult[];
}

export function resultsOf(report: SweepReport, plan: Plan, digest: string, basis?: ScanBasis): PlanResults {
  const items = new Map(plan.items.map((item) => [item.id, item]));
  const results = report.results.map((result): PlannedResult => {
    const item = items.get(result.id);
    if (!item) return result;
    const { takes, holds, notes, cost } = item;
    return { ...result, notes: notes.length > 0 ? notes : undefined, takes, holds, cost };
  });
  const { complete, sources, coverage, notices } = basis ?? {};
  return { ...report, results, complete, sources, coverage, notices, target: plan.target, digest };
}

/** Why a plan that holds nothing does not mean that all is well, if it does not. */
export function describeEmptyPlan(scan: ScanBasis): string {
  const { orphan } = scan.summary.verdicts;
  return orphan > 0 ? `The plan leaves out the scan's ${counted(orphan, 'orphan')}.` : describeNoOrphans(scan);
}

export function resultsSheet(report: PlanResults, nouns?: CloudInfo, basis?: ScanBasis): Sheet {
  const { dryRun, target, digest, coverage } = report;
  const rows = report.results.map((result) => ({ ...result, takes: result.takes ?? [], holds: result.holds ?? [] }));
  const done = rows.filter(({ outcome }) => ['deleted', 'would-delete', 'repaired', 'would-repair'].includes(outcome));
  const planned = report.results.filter(({ takes }) => takes !== undefined).length;
  // The digest covers these too, so an approver must not take them for left out.
  const heldBack = dryRun ? planned - done.length : 0;
  return {
    title: `${dryRun ? 'Dry run' : 'Results'} for ${describeTarget(target, nouns)}`,
    warnings: [
      ...warningsOf(report),
      ...(report.stopped ? ['It was stopped before it had finished.'] : []),
      ...(report.journalError ? [report.journalError] : []),
      ...(heldBack > 0
        ? [`The plan also holds ${counted(heldBack, 'resource')} that this dry run did not clear, and a later run may.`]
        : []),
    ],
    summary: [
      ...(rows.length > 0 ? [`${describeOutcomes(rows)}.`] : []),
      ...(planned === 0 && basis ? [describeEmptyPlan(basis)] : []),
      ...describeTaken(done),
      ...describeSavings(holdingsOf(done)),
      `Plan digest: ${digest}`,
      ...(coverage ? describeCoverage(coverage) : []),
    ],
    table: tableOf(rows, [...ENDING, TAKES_ALONG, ...HOLDINGS, ...pinColumns(target, digest)]),
  };
}
