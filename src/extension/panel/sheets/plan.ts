import { formatNumber } from '../../../common/text.ts';
import type { KindInfo } from '../../../engine/model/kind.ts';
import type { Result } from '../../../engine/sweep/result.ts';
import type { ItemState, PlanRow } from '../../../protocol/panel-plan.ts';
import type { Arrangement } from '../../../protocol/panel.ts';
import { groupTitles, isLeftOut, planGroups, remainingHolders, summarizePlan } from '../../../protocol/plan-summary.ts';
import { describeCoverage } from '../../../report/coverage.ts';
import { ALSO_DELETES_COLUMN, HOLDINGS, outcomeColumns, pinColumns } from '../../../report/export/columns.ts';
import { holdersTable } from '../../../report/export/network-sheet.ts';
import { planFileOf } from '../../../report/export/plan-file.ts';
import { tableOf, warningsOf, writeProblems, type SheetColumn } from '../../../report/export/sheet.ts';
import type { ViewSheet } from '../../../report/export/view-sheet.ts';
import { withWrittenSteps } from '../../../report/export/written-steps.ts';
import type { StepWriter } from '../../../report/next-steps.ts';
import { backupInstructions } from '../../../report/views/backups.ts';
import { notesOnceGone, planView } from '../../../report/views/plan.ts';
import { networkView } from '../../../report/views/teardown.ts';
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
  const results = inOrder(groups.planned, ids).map((row) => resultOf(row, kinds));
  const leftAlone = inOrder(groups.skipped, ids).map((row) => resultOf(row, kinds));
  const unticked = results.filter(({ outcome }) => outcome === 'left-out').length;
  const { complete, sources, coverage, notices } = basis ?? {};
  const isDryRun = ['dry-run', 'ready', 'confirming'].includes(header.phase);
  const columns = columnsOf(isDryRun, pinColumns(plan.target, digest), write);
  const network = header.network && remainingHolders(header.network, header, groups.planned);
  const held = network && networkView(network, isDryRun);
  const ticked = isDryRun ? planFileOf(board.due()) : undefined;
  const warnings = [
    ...failureWarnings(shown),
    // The page shows the gaps of the last scan, which may be newer than the plan's.
    ...[basis, shown.scan].flatMap((scan) => warningsOf(scan ?? {}, write)),
    ...[header.error ?? [], header.warnings].flat().map(write),
    ...writeProblems(held?.errors ?? [], write),
  ];
  const report = { version: 1, dryRun: false, stopped: header.phase === 'stopped', target: plan.target, digest };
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
      ...(held?.sections.map(({ headline }) => headline) ?? []),
      held?.notExamined,
    ],
    details: [
      ...results.flatMap(backupInstructions).map(({ text, command }) => (command ? `${text}: ${command}` : text)),
      `Plan digest: ${digest}`,
      ticked && ticked.digest !== digest ? `Digest of the ticked items alone: ${ticked.digest}` : undefined,
      ...(coverage ? describeCoverage(coverage, write, kinds) : []),
      planView(groups.planned, kinds).prices,
    ],
    sections: [
      { title: 'Planned', table: tableOf(results, columns) },
      { title: 'Left alone', table: tableOf(leftAlone, columns) },
      ...(network ? [{ title: `Holds the ${network.noun}`, table: holdersTable(network.holders, write) }] : []),
    ],
    document: ticked ?? {
      ...report,
      complete,
      ...withWrittenSteps({ sources, coverage, notices, results, leftAlone, network }, write),
    },
  };
}

/** Scripts read a dry run's columns, and a sweep's, by position. */
function columnsOf(isDryRun: boolean, pins: SheetColumn<unknown>[], write: StepWriter): SheetColumn<RowResult>[] {
  const verdict: SheetColumn<RowResult> = { name: 'verdict', cell: (row) => row.verdict };
  const ofResults = [...outcomeColumns(write), ALSO_DELETES_COLUMN, ...HOLDINGS, ...pins];
  const named = (name: string): SheetColumn<RowResult>[] => ofResults.filter((column) => column.name === name);
  const ofPlan = [
    verdict,
    ...named('kind'),
    ...named('name'),
    ALSO_DELETES_COLUMN,
    ...HOLDINGS,
    ...named('reason'),
    ...named('id'),
    ...pins,
  ];
  const columns = new Set(isDryRun ? [...ofPlan, ...ofResults] : [...ofResults, verdict]);
  return [...columns, { name: 'order', cell: (row) => row.order, csvOnly: true }];
}

function resultOf(row: PlanRow, kinds: readonly KindInfo[]): RowResult {
  const { id, kind, name, verdict, order, takes, holds, cost } = row;
  const { status, reason = '', fix, sent, partlyDone, backup, until: retryAt } = row.state;
  const notes = status === 'deleted' ? notesOnceGone(row, kinds) : row.notes;
  const item = { id, kind, name, verdict, order, takes, holds, notes, cost };
  if (order === undefined) return { ...item, outcome: 'left-alone', reason, fix };
  if (isLeftOut(row)) return { ...item, outcome: 'left-out', reason: 'It was unticked.' };
  return { ...item, outcome: status, reason, fix, retryAt, sent, partlyDone, backup };
}
