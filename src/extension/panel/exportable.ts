import type { History } from '../../app/index.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { summarize } from '../../engine/scan/summary.ts';
import type { Exploration } from '../../lifecycle/diagnosis.ts';
import type { View } from '../../protocol/panel.ts';
import type { Exportable } from '../../report/export/export.ts';
import { resultsOf } from '../../report/export/results-sheet.ts';
import type { TargetState } from '../targets.ts';
import type { PlanBoard } from './plan-board.ts';

interface Shown {
  target?: Pick<TargetState, 'scan' | 'diagnosis'>;
  board?: PlanBoard;
  history?: History;
  exploration?: Exploration;
  /** The resources that the filters leave. */
  ids?: readonly string[];
}

/** The report behind a view. Nothing if the view is empty. */
export function exportableOf(view: View, { target, board, history, exploration, ids }: Shown): Exportable | undefined {
  switch (view) {
    case 'overview':
    case 'resources':
      return target?.scan && { type: 'scan', data: ids ? narrowed(target.scan, new Set(ids)) : target.scan };
    case 'plan':
      return board && exportableOfPlan(board);
    case 'lifecycle':
      return target?.diagnosis && { type: 'diagnosis', data: target.diagnosis };
    case 'races':
      return exploration && { type: 'races', data: exploration };
    case 'history':
      return history && { type: 'history', data: history };
  }
}

function exportableOfPlan(board: PlanBoard): Exportable {
  const { plan, digest, basis } = board.prepared;
  const outcome = board.outcome();
  if (!outcome) return { type: 'plan', data: board.due(), basis };
  return { type: 'results', data: resultsOf(outcome, plan, digest, basis), basis };
}

function narrowed(scan: ScanReport, ids: ReadonlySet<string>): ScanReport {
  const resources = scan.resources.filter(({ id }) => ids.has(id));
  return { ...scan, resources, summary: summarize(resources) };
}
