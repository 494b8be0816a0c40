import { MINUTE } from '../../common/time.ts';
import { ask, type Facts } from '../../engine/model/facts.ts';
import type { Grace } from '../../engine/model/kind.ts';
import { clear, objection, type Answer, type Check } from '../../engine/model/verdict.ts';
import { claimsOfMachine } from '../../providers/kubernetes/lookups.ts';
import type { NodeClaim } from '../../providers/kubernetes/sources.ts';

export const NO_GRACE: Grace = { ms: 0, guarded: false };

/** A cloud can deny for this long that an instance exists which it has only just launched. */
export const LAUNCH_VISIBILITY: Grace = { ms: 5 * MINUTE, guarded: true };

/** A condition of a repair. It blocks the repair unless it holds. */
export function demand(holds: boolean, ifSo: string, ifNot: string): Answer {
  return holds ? clear(ifSo) : objection('blocked', ifNot);
}

export function checkSoleClaim(facts: Facts, claim: NodeClaim): Check {
  const answer = (claims: readonly NodeClaim[]): Answer => {
    const twin = claims.find(({ id }) => id !== claim.id);
    const shared = `NodeClaim ${twin?.metadata.name ?? ''} has the same providerID, and would lose its instance.`;
    return demand(!twin, 'No other claim has its providerID.', shared);
  };
  return ask('Other claims', claimsOfMachine(facts, claim.status.providerID), {
    found: answer,
    missing: () => answer([]),
  });
}
