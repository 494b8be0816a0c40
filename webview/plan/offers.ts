import { formatNumber } from '../../src/common/text.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { selectedAmong } from '../table/selection.ts';
import { isDue } from '../../src/protocol/plan-summary.ts';

/** A button that applies part of a plan. */
export interface Offer {
  label: string;
  ids: string[];
}

/** For the rows that are shown, and never for others. The last is the main one. */
export function offersFor(plan: PlanHeader, shown: readonly PlanRow[], selection: readonly string[]): Offer[] {
  const due = shown.filter(isDue);
  const selected = selectedAmong(due, selection);
  // Resuming a sweep of a selection must not reach the rest of the plan.
  const untried = due.filter(({ state }) => state.status.startsWith('would-'));
  const undone = due.filter(({ state }) => !state.status.startsWith('would-'));
  const failed = undone.filter(({ state }) => state.status === 'failed');
  const isRetry = plan.phase !== 'stopped' && undone.every(({ state }) => state.status !== 'skipped');
  const verb = plan.isRepair ? 'Repair' : 'Delete';
  return [
    offer(verb, selected.length < due.length ? selected : [], ' Selected'),
    offer('Retry', failed.length < undone.length ? failed : [], ' Failed'),
    offer(verb, untried),
    offer(isRetry ? 'Retry' : 'Resume', undone),
  ].filter(({ ids }) => ids.length > 0);
}

function offer(verb: string, rows: readonly PlanRow[], noun = ''): Offer {
  return { label: `${verb} ${formatNumber(rows.length)}${noun}…`, ids: rows.map(({ id }) => id) };
}
