// The cluster's half of the rule for a disk, the same on every cloud.
import type { NextStep } from '../../common/next-step.ts';
import { lastSegment } from '../../common/text.ts';
import { parseTime } from '../../common/time.ts';
import { ask, valueOf, type Facts, type Index, type Lookup } from '../../engine/model/facts.ts';
import type { Assessment, RuleContext, Witness } from '../../engine/model/kind.ts';
import type { Target } from '../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../engine/model/verdict.ts';
import { STUCK_RECLAIM, UNDATED_RECLAIM } from './leaks.ts';
import { absenceNamed } from './lookups.ts';
import { isTrue } from './object.ts';
import { describeReclaim, reclaimOf, RECLAIM_STATES, releaseRetained, releaseStuck, type Reclaim } from './reclaim.ts';
import { nodes, persistentVolumes, type KubeNode, type PersistentVolume } from './sources.ts';

const UNDATED = 'The time of the release is not known, so its driver may be about to delete it.';

export const VOLUME_WITNESS: Witness<unknown> = { source: persistentVolumes, isAskedByName: true };

/** A disk as its cloud shows it. */
export interface DiskState {
  id: string;
  /** The PersistentVolume that its marks name. */
  madeFor?: string;
  /** What the cloud alone says of its use. */
  attachment: Check;
  /** Set when all that it is attached to are, or provably were, this cluster's nodes. */
  ownAttachment?: { machine: string; detach: (sentence: string) => NextStep };
  /** When it was last attached or detached, as far as the cloud tells. */
  lastAttachedAt?: number;
}

export type VolumeUse = Omit<Assessment, 'reason'>;

/** Its kubelet has it mounted, or is about to. Every driver's name for a volume ends in the disk's. */
const readyNodesByMount: Index<KubeNode> = {
  source: nodes,
  keysOf: (node) => (isTrue(node, 'Ready') ? node.status.volumesInUse?.map(mountKey) : undefined),
};

const UNCLAIMED = 'No PersistentVolume in this cluster refers to it';

/** Why a data disk needs review. `origin` is such as `was made for claim shop/data`. */
export function describeUnclaimed(origin: string, { retiredCluster }: Target): string {
  return `${retiredCluster === undefined ? `${UNCLAIMED}, but it` : 'It'} ${origin} and may hold data.`;
}

/** A volume in any phase keeps its disk from being deleted, but only one that a claim has or can have uses it. */
export function checkVolumeUse(
  users: Lookup<readonly [PersistentVolume, ...PersistentVolume[]]>,
  disk: DiskState,
  { facts, now, target }: RuleContext,
): VolumeUse {
  const [reclaim] = (valueOf(users) ?? [])
    .map((volume) => reclaimOf(volume, now, disk.lastAttachedAt))
    .sort((left, right) => RECLAIM_STATES.indexOf(left.state) - RECLAIM_STATES.indexOf(right.state));
  const answer = (): Answer =>
    reclaim
      ? describeReclaim(reclaim, now)
      : clear(target.retiredCluster === undefined ? `${UNCLAIMED}.` : 'Its PersistentVolume went with the cluster.');
  const use = ask('PersistentVolume', users, { found: answer, missing: answer });
  return {
    checks: [use, disk.attachment],
    absences: absenceNamed(facts, persistentVolumes, disk.madeFor),
    namespace: reclaim?.volume.spec.claimRef?.namespace,
    ...(reclaim && isIdle(disk, reclaim, facts) ? assessIdle(reclaim, use, disk) : undefined),
  };
}

function assessIdle(reclaim: Reclaim, use: Check, { attachment, ownAttachment }: DiskState): Partial<VolumeUse> {
  if (reclaim.state === 'retained') return { retained: { since: reclaim.since }, release: releaseRetained(reclaim) };
  if (reclaim.state !== 'stuck') return {};
  const isDated = reclaim.since !== undefined;
  const found = [use.found, !isDated && UNDATED, ownAttachment && `It is still attached to ${ownAttachment.machine}.`];
  const stale =
    ownAttachment &&
    objection('blocked', `It is still attached to ${ownAttachment.machine}, and no Ready Node reports it as in use.`);
  return {
    isStuck: true,
    leak: isDated ? STUCK_RECLAIM : UNDATED_RECLAIM,
    release: releaseStuck(reclaim, ownAttachment),
    checks: [
      { ...use, found: found.filter(Boolean).join(' ') },
      { ...attachment, ...stale },
    ],
  };
}

/** Another cluster may have taken it over, or somebody be copying its data. A pod outlives a claim that was forced. */
function isIdle(
  { id, attachment, ownAttachment, lastAttachedAt = -Infinity }: DiskState,
  { volume, since }: Reclaim,
  facts: Facts,
): boolean {
  if (attachment.verdict !== 'in-use') return true;
  // Kubernetes attaches no volume that has lost its claim, so somebody did that on purpose.
  const releasedAt = parseTime(volume.status.lastPhaseTransitionTime) ?? since ?? Infinity;
  if (lastAttachedAt > releasedAt) return false;
  return ownAttachment !== undefined && facts.byKey(readyNodesByMount, mountKey(id)).state === 'missing';
}

/** Of `kubernetes.io/csi/DRIVER^HANDLE`, an in-tree volume's name, or a disk's id. */
function mountKey(name: string): string {
  return lastSegment(name.slice(name.lastIndexOf('^') + 1)).toLowerCase();
}
