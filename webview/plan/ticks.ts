import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';

/** While the host is asking the user or deleting, the plan is not the page's to change. */
export function isLocked({ phase }: PlanHeader): boolean {
  return phase === 'confirming' || phase === 'applying' || phase === 'stopping';
}

/** Whether applying the plan now would send it. */
export function isDue({ isTicked, state }: PlanRow): boolean {
  return isTicked && state.isOpen;
}
