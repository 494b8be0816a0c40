import type { KindInfo } from './kind.ts';
import type { Plan, PlanItem } from './plan.ts';
import type { Ending } from './result.ts';
import { counted, shellWord } from './text.ts';

/** The brake: a rule gone wrong should not be able to take a fleet with it. */
export const DEFAULT_MAX_MACHINES = 10;

/** What the user confirmed beyond "yes". */
export interface Approval {
  /** The `review` items whose names they typed. */
  confirmedNames?: readonly string[];
  maxMachines?: number;
  /** Delete an item that holds data only once a copy of it has succeeded. */
  backUpFirst?: boolean;
}

export function machinesIn(plan: Plan, kinds: readonly KindInfo[]): PlanItem[] {
  const machineKinds = new Set(kinds.filter((kind) => kind.isMachine).map((kind) => kind.name));
  return plan.items.filter((item) => machineKinds.has(item.kind));
}

/** The items that the approval does not reach, each with the reason. */
export function unapproved(plan: Plan, kinds: readonly KindInfo[], approval: Approval): Map<PlanItem, Ending> {
  const refusals = new Map<PlanItem, Ending>();
  const refuse = (item: PlanItem, reason: string, fix: string): void => {
    refusals.set(item, { outcome: 'skipped', refused: true, reason, fix });
  };

  for (const item of plan.items) {
    if (item.verdict === 'review' && !approval.confirmedNames?.includes(item.name)) {
      refuse(item, `It needs review. ${item.reason}`, `Confirm it by name: --confirm ${shellWord(item.name)}`);
    }
  }

  const uncopyable = approval.backUpFirst ? kinds.filter((kind) => kind.holdsData && !kind.canBackUp) : [];
  for (const { name, plural } of uncopyable) {
    const reason = `You asked for a snapshot first, and Flotsam cannot make one of ${plural}.`;
    for (const item of plan.items)
      if (item.kind === name) refuse(item, reason, 'Snapshot it yourself, then delete it without that option.');
  }

  const machines = machinesIn(plan, kinds);
  const limit = approval.maxMachines ?? DEFAULT_MAX_MACHINES;
  if (!(machines.length <= limit)) {
    const reason = `The brake held: the plan has ${counted(machines.length, 'machine')} and the limit is ${limit}.`;
    for (const item of machines) refuse(item, reason, `Check them, then allow it: --max-machines ${machines.length}`);
  }
  return refusals;
}
