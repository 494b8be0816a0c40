import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { planGroups, type PlanGroup } from '../../src/protocol/plan-summary.ts';
import type { Store } from '../state/store.ts';

/** The group that is shown. The chosen one gives way once nothing is left in it that needs attention. */
export function shownGroup({ choices }: Pick<Store, 'choices'>, groups: Record<PlanGroup, PlanRow[]>): PlanGroup {
  return choices.planGroup === 'attention' && groups.attention.length === 0 ? 'planned' : choices.planGroup;
}

export function shownRows(store: Pick<Store, 'data' | 'choices'>): PlanRow[] {
  const groups = planGroups(store.data.planRows ?? []);
  return groups[shownGroup(store, groups)];
}
