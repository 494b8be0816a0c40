import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';

/** While the host is asking the user or deleting, the plan is not the page's to change. */
export function isLocked({ phase }: PlanHeader): boolean {
  return phase === 'confirming' || phase === 'applying' || phase === 'stopping';
}

/** The rows that go straight before this one. */
export function holdersOf({ after }: PlanRow, rows: readonly PlanRow[] = []): PlanRow[] {
  return after ? rows.filter(({ id }) => after.includes(id)) : [];
}

/** Only ticking that row brings this one back. */
export function isBehindUnticked(row: PlanRow, rows: readonly PlanRow[] | undefined): boolean {
  return !row.isTicked && holdersOf(row, rows).some(({ isTicked }) => !isTicked);
}
