// The order of a plan: each item after those that hold it.

import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';

export interface Ordered {
  id: string;
  /** The ids of the items that must be confirmed gone before it starts. */
  after?: readonly string[];
}

/**
 * Puts each item straight after the last of its predecessors, and otherwise keeps their order.
 * Leaves out those that follow something that is not among the items, or one another.
 */
export function inOrder<T extends Ordered>(items: readonly T[]): T[] {
  const followers = followersOf(items);
  const placed = new Map<string, T>();
  const place = (item: T): void => {
    const key = idKey(item.id);
    if (placed.has(key) || item.after?.some((id) => !placed.has(idKey(id)))) return;
    placed.set(key, item);
    for (const follower of followers.get(key) ?? []) place(follower);
  };
  for (const item of items) place(item);
  return [...placed.values()];
}

/** Those that `isDropped` picks, and whatever follows one of them. `items` are in a plan's order. */
export function withDependents<T extends Ordered>(items: readonly T[], isDropped: (item: T) => boolean): Set<T> {
  const dropped = new Map<string, T>();
  for (const item of items) {
    if (isDropped(item) || item.after?.some((id) => dropped.has(idKey(id)))) dropped.set(idKey(item.id), item);
  }
  return new Set(dropped.values());
}

/** By the `idKey` of the item that they follow. */
export function followersOf<T extends Ordered>(items: readonly T[]): ReadonlyMap<string, readonly T[]> {
  return groupBy(items, ({ after = [] }) => after.map(idKey));
}
