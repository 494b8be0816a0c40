import { idKey } from '../../common/ids.ts';
import type { Ordered } from '../../engine/sweep/order.ts';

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
