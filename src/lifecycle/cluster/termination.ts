import { valueOf } from '../../engine/model/facts.ts';
import { latest, MINUTE } from '../../common/time.ts';
import { nodesOfMachine } from '../../providers/kubernetes/lookups.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import type { NodeClaim } from '../../providers/kubernetes/sources.ts';
import { whatHolds } from './drain.ts';
import { changedAt, deletedAt, hasFinalizer } from './karpenter.ts';
import type { World } from './world.ts';

/** Even a bare-metal instance has usually terminated by now. */
export const TERMINATION_MS = 15 * MINUTE;

const PROGRESS_CONDITIONS = ['Drained', 'VolumesDetached', 'InstanceTerminating'];

/** The step of a claim's finalization that is long due although no pod or volume holds it up. */
export function overdueSince(
  world: World,
  claim: NodeClaim,
): { step: 'delete-node' | 'terminate'; since: number } | undefined {
  const start = deletedAt(claim);
  if (start === undefined || !hasFinalizer(claim)) return undefined;
  const lookup = nodesOfMachine(world.facts, claim.status.providerID);
  if (lookup.state === 'unreadable') return undefined;

  const draining = isTrue(claim, 'Registered') ? (valueOf(lookup) ?? []) : [];
  const progress = PROGRESS_CONDITIONS.filter((type) => isTrue(claim, type)).map((type) => changedAt(claim, type));
  const since = latest(start, ...progress) ?? start;
  if (world.ageOf(since) < TERMINATION_MS) return undefined;
  if (draining.some((node) => deletedAt(node) === undefined)) return { step: 'delete-node', since };

  const isClear = draining.every((node) => {
    const holds = whatHolds(world.facts, node, world.now);
    return holds?.pods.length === 0 && holds.attachments.length === 0;
  });
  return isClear || isTrue(claim, 'InstanceTerminating') ? { step: 'terminate', since } : undefined;
}
