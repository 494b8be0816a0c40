import { exceededMachineLimit, machinesIn, type MachineLimitFacts } from './machine-limit.ts';
import type { Plan, PlanItem } from './plan.ts';
import type { ItemOutcome } from './result.ts';
import { shellWord } from '../../common/text.ts';

/** What the user confirmed beyond "yes". */
export interface Approval {
  /** The `review` items whose names they typed. */
  confirmedNames?: readonly string[];
  /** In place of the brake's own limit. Like that, it counts the last hour's machines too. */
  maxMachines?: number;
  /** Delete an item that holds data only once a copy of it has succeeded. */
  snapshotFirst?: boolean;
}

/** The items that the approval does not reach, each with the reason. */
export function unapproved(plan: Plan, facts: MachineLimitFacts, approval: Approval): Map<PlanItem, ItemOutcome> {
  const { kinds } = facts;
  const refusals = new Map<PlanItem, ItemOutcome>();
  const refuse = (item: PlanItem, reason: string, fix: string): void => {
    refusals.set(item, { outcome: 'skipped', refused: true, reason, fix });
  };

  for (const item of plan.items) {
    if (item.verdict === 'review' && !approval.confirmedNames?.includes(item.name)) {
      refuse(item, `It needs review. ${item.reason}`, `Confirm it by name: --confirm ${shellWord(item.name)}`);
    }
  }

  const uncopyable = approval.snapshotFirst ? kinds.filter((kind) => kind.holdsData && !kind.canSnapshot) : [];
  for (const { name, plural } of uncopyable) {
    const reason = `You asked for a snapshot first, and Flotsam cannot make one of ${plural}.`;
    for (const item of plan.items)
      if (item.kind === name) refuse(item, reason, 'Snapshot it yourself, then delete it without that option.');
  }

  const brake = exceededMachineLimit(plan.items, facts, approval.maxMachines);
  if (!brake) return refusals;
  for (const item of plan.items.filter((each) => machinesIn([each], kinds).size > 0)) {
    refuse(item, `The brake held. ${brake.reason}`, `Check them, then allow it: --max-machines ${brake.allowance}`);
  }
  return refusals;
}
