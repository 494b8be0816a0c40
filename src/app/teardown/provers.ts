import { idKey } from '../../common/ids.ts';
import { inOrder, withDependents } from '../../engine/sweep/order.ts';
import type { PlanItem } from '../../engine/sweep/plan.ts';
import type { Prover } from '../../providers/teardown.ts';

/** Puts each prover after what it proves, so that a teardown which stops halfway leaves the next one its proof. */
export function withProversLast(planned: readonly PlanItem[], provers: readonly Prover[]): PlanItem[] {
  let items = [...planned];
  for (const { id, proves } of provers) {
    const isProver = (item: PlanItem): boolean => idKey(item.id) === idKey(id);
    const proved = new Set(proves.map(idKey));
    const later = withDependents(items, isProver);
    const first = items.filter((item) => proved.has(idKey(item.id)) && !later.has(item)).map((item) => item.id);
    if (first.length === 0) continue;
    items = inOrder(
      items.map((item) =>
        isProver(item) ? { ...item, after: [...new Set([...(item.after ?? []), ...first])] } : item,
      ),
    );
  }
  return items;
}
