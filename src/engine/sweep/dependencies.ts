import { idKey, placedName } from '../../common/ids.ts';
import { followersOf } from './order.ts';
import type { PlanItem } from './plan.ts';
import type { ItemOutcome } from './result.ts';
import type { Task } from './task.ts';

/** Keeps a task back until every predecessor in the plan is gone. One outside the plan is left to the re-check. */
export class Dependencies {
  /** With the keys of the predecessors that each still waits for. */
  private readonly waiting = new Map<PlanItem, { task: Task; open: Set<string> }>();
  private readonly followers: ReadonlyMap<string, readonly PlanItem[]>;
  /** The tasks that wait for nothing. */
  readonly first: Task[] = [];

  /** A predecessor can vouch for whose an item is, so it is passed on only where a scan saw it hold the item. */
  constructor(
    items: readonly PlanItem[],
    tasks: readonly Task[],
    private readonly wasHeldBy: (item: PlanItem, holderId: string) => boolean,
  ) {
    const planned = new Set(items.map(({ id }) => idKey(id)));
    this.followers = followersOf(items);
    for (const task of tasks) {
      const open = new Set(task.item.after?.map(idKey).filter((key) => planned.has(key)));
      if (open.size > 0) this.waiting.set(task.item, { task, open });
      else this.first.push(task);
    }
  }

  /** The tasks that can start, now that this one's resource is gone. */
  releasedBy({ item, lastRead, gone }: Task, now: number): Task[] {
    return this.waitingFor(item).flatMap(({ task, open }) => {
      const ids = [...(gone?.ids ?? []), ...[item, ...item.takes].map(({ id }) => idKey(id))];
      const vouching = this.wasHeldBy(task.item, item.id) ? [...(gone?.predecessors ?? []), lastRead ?? []].flat() : [];
      task.gone = {
        ids: new Set([...(task.gone?.ids ?? []), ...ids]),
        predecessors: [...new Set([...(task.gone?.predecessors ?? []), ...vouching])],
        at: now,
      };
      open.delete(idKey(item.id));
      return open.size === 0 && this.waiting.delete(task.item) ? [task] : [];
    });
  }

  /** The tasks that will never start, because this item stays. */
  strandedBy(item: PlanItem): Task[] {
    return this.waitingFor(item).map(({ task }) => {
      this.waiting.delete(task.item);
      return task;
    });
  }

  private waitingFor({ id }: PlanItem): { task: Task; open: Set<string> }[] {
    return (this.followers.get(idKey(id)) ?? []).flatMap((item) => this.waiting.get(item) ?? []);
  }
}

export function isGone({ outcome }: ItemOutcome): boolean {
  return outcome === 'deleted' || outcome === 'already-gone' || outcome === 'would-delete';
}

/** How an item ends when one that it follows stays. */
export function behind(holder: PlanItem): ItemOutcome {
  return {
    outcome: 'skipped',
    reason: `It goes only after ${holder.kind} ${placedName(holder)}, which stays.`,
    fix: 'Run it again once that can go.',
  };
}
