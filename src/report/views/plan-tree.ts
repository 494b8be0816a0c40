import { idKey } from '../../common/ids.ts';
import type { Ordered } from '../../engine/sweep/order.ts';

export { behind } from '../../engine/sweep/dependencies.ts';

export interface TreeRow<T> {
  item: T;
  /** For each level down to the item's own: whether more follow at that level. Empty for a root. */
  branches: boolean[];
}

/** The items in their order, each under the last of those that it follows. One that stands alone is a tree of one row. */
export function planTrees<T extends Ordered>(items: readonly T[]): TreeRow<T>[][] {
  const roots: Node<T>[] = [];
  let path: Node<T>[] = [];
  for (const item of items) {
    const holders = new Set(item.after?.map(idKey));
    path = path.slice(0, path.findLastIndex((node) => holders.has(idKey(node.item.id))) + 1);
    const node = { item, below: [] };
    (path.at(-1)?.below ?? roots).push(node);
    path.push(node);
  }
  return roots.map((root) => rowsOf(root, []));
}

/** By the id of each item that has any: all that it follows, however indirectly. `items` are in a plan's order. */
export function predecessorsOf<T extends Ordered>(items: readonly T[]): Map<string, T[]> {
  const byKey = new Map(items.map((item) => [idKey(item.id), item]));
  const predecessors = new Map<string, T[]>();
  for (const { id, after } of items) {
    const direct = after?.flatMap((each) => byKey.get(idKey(each)) ?? []);
    if (direct)
      predecessors.set(id, [...new Set(direct.flatMap((each) => [each, ...(predecessors.get(each.id) ?? [])]))]);
  }
  return predecessors;
}

/** Such as `│  └─ `. */
export function guideOf(branches: readonly boolean[]): string {
  return branches
    .map((hasMore, level) => (level < branches.length - 1 ? (hasMore ? '│  ' : '   ') : hasMore ? '├─ ' : '└─ '))
    .join('');
}

interface Node<T> {
  item: T;
  below: Node<T>[];
}

function rowsOf<T>({ item, below }: Node<T>, branches: boolean[]): TreeRow<T>[] {
  return [{ item, branches }, ...below.flatMap((node) => rowsOf(node, [...branches, node !== below.at(-1)]))];
}
