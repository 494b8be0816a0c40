import type { PlanHeader } from '../../src/protocol/panel-plan.ts';

/** While the host is asking the user or deleting, the plan is not the page's to change. */
export function isLocked({ phase }: PlanHeader): boolean {
  return phase === 'confirming' || phase === 'applying' || phase === 'stopping';
}
