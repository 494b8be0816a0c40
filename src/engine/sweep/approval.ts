import { idKey, type ResourceRef } from '../../common/ids.ts';
import { nextStep, type NextStep } from '../../common/next-step.ts';
import type { CostEstimate } from '../model/cost.ts';
import type { KindInfo } from '../model/kind.ts';
import type { Verdict } from '../model/verdict.ts';
import { behind } from './dependencies.ts';
import {
  exceededMachineLimit,
  machinesIn,
  type ExceededMachineLimit,
  type MachineLimitFacts,
} from './machine-limit.ts';
import { withDependents } from './order.ts';
import { confirmedWithHolders, type Plan, type PlanItem } from './plan.ts';
import type { ItemOutcome } from './result.ts';

/** What the user confirmed beyond "yes". */
export interface Approval {
  /** The `review` items whose names they typed. */
  confirmedNames?: readonly string[];
  /** The id of a retired cluster, as they typed it. It stands for the name of everything that it left, except data. */
  confirmedCluster?: string;
  /** In place of the machine limit. Like that, it counts the last hour's machines too. */
  maxMachines?: number;
  /** Delete an item that holds data only once a snapshot of it has succeeded. */
  snapshotFirst?: boolean;
}

type Planned = ResourceRef & Pick<PlanItem, 'takes' | 'after' | 'isHoldersOwn'> & { verdict?: Verdict };

/** What a face must ask before these items may go. */
export interface Confirmation<Item extends Planned = PlanItem> {
  /** Each needs its name typed. */
  review: Item[];
  /** Set when the number of machines must be confirmed. */
  machines?: ExceededMachineLimit;
  /** A snapshot can be offered for these. */
  canSnapshot: Item[];
  /** The most that each of those snapshots would cost, by the item's id. */
  snapshotCosts?: Record<string, CostEstimate | undefined>;
  /** These would lose data that Flotsam cannot copy, so asking for a snapshot keeps them. */
  cannotSnapshot: Item[];
}

export function confirmationOf<Item extends Planned>(
  items: readonly Item[],
  facts: MachineLimitFacts,
  { maxMachines, isClusterConfirmed = false }: { maxMachines?: number; isClusterConfirmed?: boolean } = {},
): Confirmation<Item> {
  const kindOf = ({ kind }: ResourceRef): KindInfo | undefined => facts.kinds.find(({ name }) => name === kind);
  // A machine has disks of its own, whether or not they are resources. Those of a retired cluster go on its name.
  const losesData = (item: Item): boolean =>
    isClusterConfirmed
      ? kindOf(item)?.holdsData === true
      : [item, ...item.takes].map(kindOf).some((kind) => kind?.holdsData === true || kind?.isMachine === true);
  const parts = confirmedWithHolders(items);
  const needsOwnName = (item: Item): boolean =>
    kindOf(item)?.holdsData === true || !(isClusterConfirmed || parts.has(item));
  return {
    review: items.filter((item) => item.verdict === 'review' && needsOwnName(item)),
    machines: exceededMachineLimit(items, facts, maxMachines),
    canSnapshot: items.filter((item) => kindOf(item)?.canBackUp),
    cannotSnapshot: items.filter((item) => !kindOf(item)?.canBackUp && losesData(item)),
  };
}

/** What `approval` leaves to be asked of this plan, and what it has answered. */
export function confirmationFor({ items, target }: Plan, facts: MachineLimitFacts, approval: Approval): Confirmation {
  const isClusterConfirmed = target.retiredCluster !== undefined && approval.confirmedCluster === target.retiredCluster;
  return confirmationOf(items, facts, { maxMachines: approval.maxMachines, isClusterConfirmed });
}

/** The items that the approval does not reach, each with the reason. */
export function unapproved(plan: Plan, facts: MachineLimitFacts, approval: Approval): Map<PlanItem, ItemOutcome> {
  const { review, machines, cannotSnapshot } = confirmationFor(plan, facts, approval);
  const refusals = new Map<PlanItem, ItemOutcome>();
  const refuse = (item: PlanItem, reason: string, fix: NextStep): void => {
    refusals.set(item, { outcome: 'skipped', refused: true, reason, fix });
  };

  for (const item of review.filter(({ name }) => !approval.confirmedNames?.includes(name))) {
    const fix = nextStep('Confirm it by name.', { type: 'set-options', options: { confirm: item.name } });
    refuse(item, `It needs review. ${item.reason}`, fix);
  }
  for (const item of approval.snapshotFirst ? cannotSnapshot : []) {
    const reason = `You asked for a snapshot first, and Flotsam cannot make one of ${item.kind} ${item.name}.`;
    refuse(item, reason, 'Copy any data of it yourself, then delete it by itself.');
  }
  if (machines) {
    const options = { maxMachines: String(machines.allowance) };
    const fix = nextStep('Check them, then raise the limit.', { type: 'set-options', options });
    for (const item of plan.items.filter((each) => machinesIn([each], facts.kinds).size > 0)) {
      refuse(item, `Machine limit exceeded. ${machines.reason}`, fix);
    }
  }
  const staying = new Map(
    [...withDependents(plan.items, (item) => refusals.has(item))].map((item) => [idKey(item.id), item]),
  );
  for (const item of staying.values()) {
    const [holder] = (item.after ?? []).flatMap((id) => staying.get(idKey(id)) ?? []);
    if (holder && !refusals.has(item)) refusals.set(item, behind(holder));
  }
  return refusals;
}
