import type { ScanReport } from '../../engine/scan/report.ts';
import type { History } from '../../engine/sweep/history.ts';
import type { Exploration } from '../../lifecycle/diagnosis.ts';
import type { View } from '../../protocol/panel.ts';
import { resultsOf, withResources } from '../../report/documents.ts';
import type { Exportable } from '../../report/export/export.ts';
import { scanView } from '../../report/views/scan.ts';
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
      return target?.scan && exportableOfScan(target.scan, ids);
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
  const { plan, digest, kinds, basis } = board.prepared;
  const outcome = board.outcome();
  if (!outcome) return { type: 'plan', data: board.due(), kinds, basis };
  return { type: 'results', data: resultsOf(outcome, plan, digest, basis), kinds, basis };
}

function exportableOfScan(scan: ScanReport, ids: readonly string[] | undefined): Exportable {
  const shown = new Set(ids);
  const data = ids
    ? withResources(
        scan,
        scan.resources.filter(({ id }) => shown.has(id)),
      )
    : scan;
  return { type: 'scan', data, view: scanView(data) };
}
