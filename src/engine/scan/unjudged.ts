import { groupBy } from '../../common/collections.ts';
import type { Scan } from './scan.ts';
import { gapOf, type Gap } from '../model/source.ts';
import { counted } from '../../common/text.ts';

/** Kinds that could not be judged although their lists were read, such as those of a cloud that is not bound. */
export interface UnjudgedKinds extends Gap {
  kinds: string[];
}

export function unjudgedKindsOf(scan: Omit<Scan, 'unjudged'>): UnjudgedKinds[] {
  const unbound = unboundKinds(scan);
  const isUnbound = (kind: string): boolean => unbound.some(({ kinds }) => kinds.includes(kind));
  const doubted = [...scan.judgements.values()].flatMap(({ kind, gap }) =>
    gap && !isUnbound(kind.name) ? [{ kind: kind.name, gap }] : [],
  );
  const others = [...groupBy(doubted, ({ gap }) => gap.fix).values()].map((alike): UnjudgedKinds => {
    const [{ gap }] = alike;
    const error = `${gap.error} That leaves ${counted(alike.length, 'resource')} unknown.`;
    return { ...gap, error, kinds: [...new Set(alike.map(({ kind }) => kind))] };
  });
  return [...unbound, ...others];
}

function unboundKinds({ bindings, facts, target }: Omit<Scan, 'unjudged'>): UnjudgedKinds[] {
  if (target.retiredCluster !== undefined) return [];
  const gaps = [...bindings].flatMap(([{ name, binding }, proof]) => {
    // A source that could not be read is reported by itself.
    const gap = binding?.sources.some((source) => gapOf(facts.read(source))) ? undefined : binding?.gap?.(proof);
    return gap ? [{ name, gap }] : [];
  });
  return [...groupBy(gaps, ({ gap }) => gap.error).values()].map((alike) => ({
    ...alike[0].gap,
    kinds: alike.map(({ name }) => name),
  }));
}
