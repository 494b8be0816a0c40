import { idKey } from '../../common/ids.ts';
import { decidingCheck, type Check } from '../model/verdict.ts';
import type { Judgement } from './judge.ts';

/** A rule sees no policy, and advises deleting a holder. Of a protected one nothing may say so, nor how to loosen its parts. */
export function tellProtectedHolders(judgements: Map<string, Judgement>): void {
  const protectedHolder = ({ verdict, heldBy }: Check): Judgement | undefined => {
    const holder = verdict && heldBy !== undefined ? judgements.get(idKey(heldBy)) : undefined;
    return holder?.verdict === 'protected' ? holder : undefined;
  };
  for (const [key, judgement] of judgements) {
    if (!judgement.checks.some(protectedHolder)) continue;
    const checks = judgement.checks.map((check) => {
      const holder = protectedHolder(check);
      return holder ? { ...check, found: describeHold(holder) } : check;
    });
    // No wait and no other step would free it, so this is the reason to give.
    const told = ['in-flight', 'blocked'].includes(judgement.verdict) ? checks.find(protectedHolder) : undefined;
    const reason = (told ?? decidingCheck(checks))?.found ?? judgement.reason;
    judgements.set(key, { ...judgement, checks, reason, release: told ? undefined : judgement.release });
  }
}

function describeHold({ kind, resource }: Judgement): string {
  return `The protected ${kind.singular} ${resource.name} holds it, so it stays too.`;
}
