import { groupBy } from '../../common/collections.ts';
import { sentenceOf } from '../../common/next-step.ts';
import { counted } from '../../common/text.ts';
import type { Facts } from '../model/facts.ts';
import type { Kind } from '../model/kind.ts';
import { gapOf, type Gap } from '../model/source.ts';
import type { Target } from '../model/target.ts';
import type { Judgement } from './judge.ts';

/** Kinds that could not be judged although their lists were read, such as those of a cloud that is not bound. */
export interface UnjudgedKinds extends Gap {
  kinds: string[];
}

export function unjudgedKindsOf(scan: Judged): UnjudgedKinds[] {
  const unbound = unboundKinds(scan);
  const isUnbound = (kind: string): boolean => unbound.some(({ kinds }) => kinds.includes(kind));
  const doubted = [...scan.judgements.values()].flatMap(({ kind, gap }) =>
    gap && !isUnbound(kind.name) ? [{ kind: kind.name, gap }] : [],
  );
  const others = [...groupBy(doubted, ({ gap }) => sentenceOf(gap.fix)).values()].map((alike): UnjudgedKinds => {
    const [{ gap }] = alike;
    const error = `${gap.error} That leaves ${counted(alike.length, 'resource')} unknown.`;
    return { ...gap, error, kinds: [...new Set(alike.map(({ kind }) => kind))] };
  });
  return [...unbound, ...others];
}

function unboundKinds({ bindings, facts, target }: Judged): UnjudgedKinds[] {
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

/** The part of a scan that this looks at. */
interface Judged {
  target: Target;
  facts: Facts;
  bindings: ReadonlyMap<Kind, unknown>;
  judgements: ReadonlyMap<string, Judgement>;
}
