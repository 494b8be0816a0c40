import { idKey } from '../../common/ids.ts';
import { isDeletable, objection } from '../model/verdict.ts';
import type { Judgement } from './judge.ts';
import { withHoldersGone } from './pending.ts';

/**
 * Gives each part that `sharesHoldersVerdict` the verdict of its holders, where all of them can go.
 * Only a scan does this: to a re-check, a part is blocked for as long as its holder is there.
 */
export function shareVerdicts(judgements: Map<string, Judgement>): void {
  const visited = new Set<string>();
  const settle = (key: string): Judgement | undefined => {
    const judgement = judgements.get(key);
    if (!judgement?.kind.sharesHoldersVerdict || visited.has(key)) return judgement;
    visited.add(key);
    const alone = judgement.alone ?? judgement;
    // Parts that hold each other find one another blocked.
    judgements.set(key, alone);
    if (alone.verdict !== 'blocked' || !alone.pending?.isHoldersOwn) return alone;
    const holders = alone.pending.heldBy.map((id) => settle(idKey(id)));
    if (!holders.every((holder): holder is Judgement => holder !== undefined && isDeletable(holder))) return alone;
    const shared = sharing(alone, alone.pending, holders);
    judgements.set(key, shared);
    return shared;
  };
  for (const key of judgements.keys()) settle(key);
}

function sharing(alone: Judgement, own: Pick<Judgement, 'verdict' | 'reason'>, holders: Judgement[]): Judgement {
  const checks = withHoldersGone(alone.checks, new Set(holders.map(({ resource }) => idKey(resource.id))));
  const shared = { ...alone, alone, checks, verdict: own.verdict, reason: own.reason, release: undefined };
  const doubted = holders.find(({ verdict }) => verdict === 'review');
  if (!doubted || own.verdict === 'review') return shared;
  const reason = `It goes only with ${doubted.kind.singular} ${doubted.resource.name}, which needs review.`;
  const check = { check: 'Holder', source: doubted.kind.candidates.name, ...objection('review', reason) };
  return { ...shared, verdict: 'review', reason, checks: [...checks, check] };
}
