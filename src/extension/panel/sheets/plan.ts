import { formatNumber } from '../../../common/text.ts';
import type { Result } from '../../../engine/sweep/result.ts';
import type { ItemState, PlanRow } from '../../../protocol/panel-plan.ts';
import type { Arrangement } from '../../../protocol/panel.ts';
import { groupTitles, isLeftOut, planGroups, summarizePlan } from '../../../protocol/plan-summary.ts';
import { describeCoverage } from '../../../report/coverage.ts';
import { ALSO_DELETES_COLUMN, HOLDINGS, outcomeColumns, pinColumns } from '../../../report/export/columns.ts';
import { tableOf, warningsOf, type SheetColumn } from '../../../report/export/sheet.ts';
import type { ViewSheet } from '../../../report/export/view-sheet.ts';
import { withWrittenSteps } from '../../../report/export/written-steps.ts';
import { planView } from '../../../report/views/plan.ts';
import { titleOf } from '../../../report/wording.ts';
import type { PlanBoard } from '../plan-board.ts';
import { aboutTarget, failureWarnings, inOrder, writerFor, type ShownTarget } from './context.ts';

/** Only what a re-check or a stop kept is `skipped`, as on the screen. */
interface RowResult extends Omit<Result, 'outcome'>, Pick<PlanRow, 'order' | 'takes' | 'holds' | 'notes' | 'cost'> {
  outcome: ItemState['status'] | 'left-out' | 'left-alone';
}

/** A dry run or a sweep, from the very rows that the page is sent. */
export function planSheet(shown: ShownTarget, board: PlanBoard, { ids, order }: Arrangement): ViewSheet {
  const { header, prepared } = board;
  const { plan, digest, kinds, basis = shown.scan } = prepared;
  const write = writerFor(shown);
  const groups = planGroups(board.entries.map((entry, index) => board.rowOf(entry, index)));
  const { heading, sentences } = summarizePlan(header, groups.planned);
  const results = inOrder(groups.planned, ids).map(resultOf);
  const leftAlone = inOrder(groups.skipped, ids).map(resultOf);
  const unticked = results.filter(({ outcome }) => outcome === 'left-out').length;
  const { complete, sources, coverage, notices } = basis ?? {};
  const isDryRun = ['dry-run', 'ready', 'confirming'].includes(header.phase);
  const columns: SheetColumn<RowResult>[] = [
    ...outcomeColumns(write),
    ALSO_DELETES_COLUMN,
    ...HOLDINGS,
    ...pinColumns(plan.target, digest),
    { name: 'verdict', cell: (row) => row.verdict },
    { name: 'order', cell: (row) => row.order, csvOnly: true },
  ];
  const warnings = [
    ...failureWarnings(shown),
    // The page shows the gaps of the last scan, which may be newer than the plan's.
    ...[basis, shown.scan].flatMap((scan) => warningsOf(scan ?? {}, write)),
    ...[header.error ?? [], header.warnings].flat().map(write),
  ];
  const report = { version: 1, dryRun: isDryRun, stopped: header.phase === 'stopped', target: plan.target, digest };
  return {
    name: isDryRun ? 'plan' : 'results',
    title: `${isDryRun ? 'Dry run' : 'Results'} for ${titleOf(shown)}`,
    ...aboutTarget(plan.target, shown.cloud),
    asOf: plan.createdAt,
    order,
    warnings: [...new Set(warnings)],
    summary: [
      heading.endsWith('…') ? heading : `${heading}.`,
      ...sentences,
      header.whyEmpty,
      `${groupTitles(header, groups)
        .map(([, title]) => title)
        .join(', ')}.`,
      unticked > 0 ? `Unticked, and so left out: ${formatNumber(unticked)}.` : undefined,
    ],
    details: [
      `Plan digest: ${digest}`,
      ...(coverage ? describeCoverage(coverage, write, kinds) : []),
      planView(groups.planned, kinds).prices,
    ],
    sections: [
      { title: 'Planned', table: tableOf(results, columns) },
      { title: 'Left alone', table: tableOf(leftAlone, columns) },
    ],
    document: { ...report, complete, ...withWrittenSteps({ sources, coverage, notices, results, leftAlone }, write) },
  };
}

function resultOf(row: PlanRow): RowResult {
  const { id, kind, name, verdict, order, takes, holds, notes, cost } = row;
  const { status, reason = '', fix, until: retryAt } = row.state;
  const item = { id, kind, name, verdict, order, takes, holds, notes, cost };
  if (order === undefined) return { ...item, outcome: 'left-alone', reason, fix };
  if (isLeftOut(row)) return { ...item, outcome: 'left-out', reason: 'It was unticked.' };
  return { ...item, outcome: status, reason, fix, retryAt };
}
