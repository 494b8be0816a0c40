import { groupBy } from '../../common/collections.ts';
import { placedName, type ResourceRef } from '../../common/ids.ts';
import { formatNumber } from '../../common/text.ts';
import type { Ordered } from '../../engine/sweep/order.ts';
import { guideOf, planTrees } from '../../report/views/plan-tree.ts';
import type { TerminalRow } from '../terminal/table.ts';
import { foldAlike } from './common.ts';

/** Chains as trees in the order of their deletion, then the items that stand alone. Both fold past `limit`. */
export function planRows<T extends ResourceRef & Ordered>(
  items: readonly T[],
  limit: number,
  rowOf: (item: T, name: string) => TerminalRow,
  compareAlone: (left: T, right: T) => number = () => 0,
): TerminalRow[] {
  const trees = planTrees(items);
  const alone = trees.flatMap(([root, below]) => (root && !below ? [root.item] : []));
  const chains = trees
    .filter(({ length }) => length > 1)
    .map((tree) => tree.map(({ item, branches }) => rowOf(item, guideOf(branches) + placedName(item))));
  return [
    ...foldChains(chains, limit),
    ...foldAlike(alone.sort(compareAlone), limit, (item) => rowOf(item, placedName(item))),
  ];
}

/** Chains are alike when their rows' states and kinds are. */
function foldChains(chains: readonly TerminalRow[][], limit: number): TerminalRow[] {
  if (limit === Infinity) return chains.flat();
  const groups = groupBy(chains, (rows) => JSON.stringify(rows.map(({ cells }) => cells.slice(0, 2))));
  return [...groups.values()].flatMap((alike) => {
    if (alike.length <= limit) return alike.flat();
    const more = { text: `+ ${formatNumber(alike.length - limit)} alike, each with its chain`, tone: 'bold' } as const;
    return [...alike.slice(0, limit).flat(), { cells: [...(alike[0][0]?.cells.slice(0, 2) ?? []), more] }];
  });
}
