import { UserError } from '../../common/errors.ts';
import type { Exploration } from '../../lifecycle/diagnosis.ts';
import type { PageRequest } from '../../protocol/panel.ts';
import type { TargetState } from '../targets.ts';
import { exportableOf } from './exportable.ts';
import { exportToFile } from './files.ts';
import type { PastSweeps } from './past-sweeps.ts';
import type { PlanBoard } from './plan-board.ts';

interface Held {
  target: TargetState | undefined;
  board: PlanBoard | undefined;
  pastSweeps: PastSweeps;
  exploration: Exploration | undefined;
}

export async function exportView({ view, ids }: PageRequest & { type: 'export' }, held: Held): Promise<void> {
  const report = exportableOf(view, { ...held, history: held.pastSweeps.history, ids });
  if (!report) throw new UserError('input', 'This view has nothing to export yet.', 'Wait for it to load.');
  await exportToFile(report, held.target);
}
