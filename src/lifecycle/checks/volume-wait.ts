import type { FindingEvidence } from '../../engine/model/finding.ts';
import { listed } from '../../common/text.ts';
import { isoTime, latest, MINUTE } from '../../common/time.ts';
import { conditionOf } from '../../providers/kubernetes/object.ts';
import { nodeClaims } from '../../providers/kubernetes/sources.ts';
import { whatHolds } from '../cluster/drain.ts';
import { changedAt, deletedAt, drainDeadline, hasFinalizer } from '../cluster/karpenter.ts';
import {
  aboutClaim,
  aboutNode,
  conditionEvidence,
  eventEvidence,
  forHowLong,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';
import { volumeAttachments, type VolumeAttachment } from '../cluster/sources.ts';

/** A healthy detach takes well under this. */
const DETACH_MS = 5 * MINUTE;

export const volumeWait: LifecycleCheck = (world) =>
  world.nodes.flatMap((node): Observation[] => {
    if (deletedAt(node) === undefined || !hasFinalizer(node)) return [];
    const attachments = whatHolds(world.facts, node, world.now)?.attachments ?? [];
    if (attachments.length === 0) return [];

    const { name } = node.metadata;
    const claim = world.claimOf(node);
    const since = latest(deletedAt(node), claim && conditionOf(claim, 'Drained') && changedAt(claim, 'Drained'));
    const isFailing = attachments.some(({ status }) => status.detachError);
    const isReported = claim && conditionOf(claim, 'VolumesDetached')?.reason === 'AwaitingVolumeDetachment';
    const isRoutine = !isFailing && world.ageOf(since) < DETACH_MS;
    const deadline = claim && drainDeadline(claim);
    return [
      {
        code: 'volume-wait',
        severity: isRoutine ? 'info' : 'warning',
        confidence: isFailing || isReported ? 'proven' : 'likely',
        ...(claim ? aboutClaim(claim) : aboutNode(world, node)),
        isRoutine,
        summary: `Node ${name} is drained, and has waited${forHowLong(world, since)} for VolumeAttachment ${listed(attachments.map(({ metadata }) => metadata.name))}.`,
        cause:
          'Karpenter keeps an instance until its volumes have detached. A failing CSI driver, or a PVC that was deleted by force, leaves one attached.',
        remedy:
          'Repair the CSI driver. Confirm in the cloud that the volume has detached before you touch the VolumeAttachment.',
        evidence: [
          ...attachments.map(attachmentEvidence),
          ...(isReported ? [conditionEvidence(nodeClaims, claim, 'VolumesDetached')] : []),
          ...eventEvidence(world, { kind: 'Node', name }, ['AwaitingVolumeDetachment']),
        ],
        healsAt: deadline !== undefined && deadline > world.now ? isoTime(deadline) : undefined,
      },
    ];
  });

function attachmentEvidence({ metadata, spec, status }: VolumeAttachment): FindingEvidence {
  const error = status.detachError?.message;
  return {
    check: 'VolumeAttachment',
    source: volumeAttachments.name,
    found:
      `${metadata.name} attaches ${spec.source.persistentVolumeName ?? 'a volume'} through ${spec.attacher ?? 'its driver'}.` +
      (error ? ` Detaching failed: ${error}` : ''),
  };
}
