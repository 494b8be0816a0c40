// No link leads to a firewall rule that the whole cluster shares, and Compute Engine never refuses to delete one.
import { heldBy, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import type { Chains } from './chains.ts';
import type { Surroundings } from './holds.ts';
import { infoOf } from './part-types.ts';
import { isMarked, titleOf, type MarkedPart, type Part } from './part.ts';
import { mayBeOurs, unprovedParts } from './unproved.ts';

/** It is held by every load balancer that may be the cluster's, and by whatever nothing else ties to a retired one. */
export function checkSharedFirewall({ type, mark }: MarkedPart, chains: Chains, { standingOf }: Surroundings): Check[] {
  if (type !== 'firewall' || mark.scheme !== 'shared') return [];
  const checkOf = (other: Part, answer: Answer): Check => ({
    check: 'Order',
    source: infoOf(other.type).source.name,
    ...answer,
  });
  const isOurs = (part: Part): boolean => isMarked(part) && mayBeOurs(chains.chainOf(part), chains);
  const served = chains.graph.parts
    .filter((part) => part.type === 'rule')
    .flatMap((rule) => {
      const found = `The load balancer of ${titleOf(rule)} still exists, and may need it.`;
      if (isMarked(rule)) {
        if (!isOurs(rule)) return [];
        return checkOf(rule, standingOf(rule) === 'kept' ? objection('blocked', found) : heldBy(rule.id, found));
      }
      // One that was made by hand can borrow the cluster's proxy, URL map or backend.
      const borrowed = chains.graph.reachedFrom([rule]).filter((part) => part.type !== 'certificate');
      return borrowed.some(isOurs) ? checkOf(rule, objection('in-use', found)) : [];
    });
  const [unproved] = unprovedParts(chains);
  if (!unproved) return served;
  const found = `Its ingress-uid ties ${titleOf(unproved)} to the retired cluster. That is no proof, so both stay.`;
  return [checkOf(unproved, objection('blocked', found)), ...served];
}
