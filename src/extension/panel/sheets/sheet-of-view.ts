import { isoTime } from '../../../common/time.ts';
import type { Exploration } from '../../../lifecycle/diagnosis.ts';
import type { Arrangement, View } from '../../../protocol/panel.ts';
import { isSweeping } from '../../../protocol/plan-summary.ts';
import type { ViewSheet } from '../../../report/export/view-sheet.ts';
import type { PlanBoard } from '../plan-board.ts';
import type { ShownTarget } from './context.ts';
import { sweepsSheet, type ShownHistory } from './history.ts';
import { explorationSheet, lifecycleSheet } from './lifecycle.ts';
import { planSheet } from './plan.ts';
import { overviewSheet, resourcesSheet } from './scan.ts';

/** What the host holds for the page. */
export interface Held {
  target?: ShownTarget;
  board?: PlanBoard;
  pastSweeps?: { shown?: ShownHistory };
  exploration?: Exploration;
}

/** Nothing if the view is empty. */
export function sheetOfView(view: View, arrangement: Arrangement, held: Held): ViewSheet | undefined {
  const { target, board, pastSweeps, exploration } = held;
  switch (view) {
    case 'overview':
      return target?.scan && overviewSheet(target, target.scan);
    case 'resources':
      return target?.scan && resourcesSheet(target, target.scan, arrangement);
    case 'plan':
      return target && board && planSheet(target, board, arrangement);
    case 'lifecycle':
      return (
        target?.diagnosis &&
        lifecycleSheet(target, target.diagnosis, { ...arrangement, isSweeping: isSweeping(board?.header) })
      );
    case 'races':
      return exploration && explorationSheet(target, exploration, isoTime(Date.now()));
    case 'history':
      return pastSweeps?.shown && sweepsSheet(pastSweeps.shown, arrangement);
  }
}
