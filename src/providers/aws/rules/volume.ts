import { withCommand } from '../../../common/next-step.ts';
import { shell } from '../../../common/text.ts';
import { latest, parseTime } from '../../../common/time.ts';
import { valueOf } from '../../../engine/model/facts.ts';
import { GRACE, linkTo, type Kind, type Link, type RuleContext } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, decidingCheck, heldBy, objection, type Answer } from '../../../engine/model/verdict.ts';
import { volumesByHandle } from '../../kubernetes/machine-data.ts';
import { checkVolumeUse, describeUnclaimed, VOLUME_WITNESS, type DiskState } from '../../kubernetes/volume-use.ts';
import { awsBinding, checkOwnership, checkVolumeOwnership, type AwsBinding } from '../binding.ts';
import { AWS_SIDE, type Tags } from '../descriptors/descriptor.ts';
import { instances } from '../descriptors/instance.ts';
import { volumeBilling, volumes, type Volume } from '../descriptors/volume.ts';
import { answerOperator, isLaunchedAsNode, isPersistent, NODE_POOL_TAG } from '../marks.ts';
import { deleteResource, resourceOf } from '../resource.ts';
import { snapshotVolume } from '../snapshot.ts';

const CREATED_FOR = 'kubernetes.io/created-for';

/** A retained volume outlives its PersistentVolume on purpose and looks just like a leak, so none is ever an orphan. */
export const awsVolume: Kind<Volume, AwsBinding> = {
  name: 'aws-volume',
  singular: 'volume',
  plural: 'volumes',
  side: AWS_SIDE,
  holdsData: true,
  canBackUp: true,
  grace: GRACE.disk,
  candidates: volumes,
  witnesses: [VOLUME_WITNESS],
  binding: awsBinding,
  describe: (volume) => (volume.isGone ? undefined : describeVolume(volume)),

  judge(volume, context) {
    const { facts, binding } = context;
    const { tags } = volume;
    const users = facts.byKey(volumesByHandle, volume.id);
    const userName = valueOf(users)?.[0].metadata.name ?? tags.CSIVolumeName ?? tags[`${CREATED_FOR}/pv/name`];
    const marks = { check: 'Marks', source: 'marks', ...answerMarks(volume, context.target) };
    // This cluster may use a volume that was made by hand.
    const isUsedHere =
      users.state === 'found' ||
      volume.Attachments.some(({ InstanceId = '' }) => binding.namedInstanceIds.has(InstanceId));
    const ownership = marks.verdict === 'foreign' ? [marks] : [marks, ...checkVolumeOwnership(volume, binding)];
    const state = {
      id: volume.id,
      madeFor: userName,
      attachment: { check: 'Attachment', source: volumes.name, ...answerState(volume, binding) },
      ownAttachment: ownAttachmentOf(volume, context),
      lastAttachedAt: latest(...volume.Attachments.map(({ AttachTime }) => parseTime(AttachTime))),
    };
    const use = checkVolumeUse(users, state, context);
    const checks = [...(isUsedHere ? [] : ownership), ...use.checks];
    return {
      ...use,
      checks,
      reason: marks.found,
      chain: [...claimLink(tags), ...(userName ? [linkTo('PersistentVolume', userName, users)] : [])],
    };
  },

  nextWrite(volume, { binding }, { snapshotFirst, done }) {
    if (!snapshotFirst || done.length > 0) return deleteResource(volumes, volume);
    return snapshotVolume({ snapshotOf: volume, region: binding.region });
  },
};

export function describeVolume(volume: Volume): Resource {
  const createdAt = parseTime(volume.CreateTime);
  const { tags } = volume;
  return {
    ...resourceOf(awsVolume.name, volumes, volume),
    otherNames: [claimOf(tags), tags[`${CREATED_FOR}/pvc/name`], tags.CSIVolumeName ?? tags[`${CREATED_FOR}/pv/name`]],
    namespace: tags[`${CREATED_FOR}/pvc/namespace`],
    createdAt,
    isIrreplaceable: isPersistent(tags),
    billing: volumeBilling(volume),
  };
}

/** Always an objection: `review` is the most that a volume can be. */
function answerMarks(volume: Volume, target: Target): Answer {
  const { tags } = volume;
  const managed = answerOperator(volume);
  if (managed) return managed;
  if (isPersistent(tags)) {
    const claim = claimOf(tags);
    const origin = claim ? `was made for claim ${claim}` : 'was made by Kubernetes';
    return objection('review', describeUnclaimed(origin, target));
  }
  const pool = tags[NODE_POOL_TAG];
  if (pool) return objection('review', `It outlived an instance of NodePool ${pool}, and may hold data.`);
  return objection('foreign', 'Kubernetes did not make it.');
}

function answerState({ State: state, Attachments: [attachment, another] }: Volume, binding: AwsBinding): Answer {
  const holder = attachment?.InstanceId ?? '';
  if (binding.retiredNodeIds.has(holder) && !attachment?.DeleteOnTermination && !another)
    return heldBy(holder, `It is attached to ${holder}.`);
  if (attachment) return objection('in-use', `It is attached to ${attachment.InstanceId ?? 'an AWS service'}.`);
  if (state === 'available') return clear('EC2 shows it as available.');
  if (state === 'creating' || state === 'deleting') {
    return objection('in-flight', `EC2 shows it as ${state}: look again in a few minutes.`);
  }
  return objection(state === 'error' ? 'review' : 'in-use', `EC2 shows it as ${state}.`);
}

/** An instance that has lost its Node is known to have been one by its tags and its VPC. */
function ownAttachmentOf(volume: Volume, { facts, binding }: RuleContext<AwsBinding>): DiskState['ownAttachment'] {
  const isOwn = (id: string): boolean => {
    if (binding.namedInstanceIds.has(id)) return true;
    const instance = valueOf(facts.byId(instances, id));
    return (
      instance !== undefined && isLaunchedAsNode(instance.tags) && !decidingCheck(checkOwnership(instance, binding))
    );
  };
  const holders = volume.Attachments.map(({ InstanceId = '' }) => InstanceId);
  const [id] = holders;
  if (id === undefined || !holders.every(isOwn)) return undefined;
  const command = shell`aws ec2 detach-volume --region ${binding.region} --volume-id ${volume.id} --instance-id ${id}`;
  return { machine: `instance ${id}`, detach: (sentence) => withCommand(sentence, command) };
}

function claimOf(tags: Tags): string | undefined {
  const name = tags[`${CREATED_FOR}/pvc/name`];
  return name && [tags[`${CREATED_FOR}/pvc/namespace`], name].filter(Boolean).join('/');
}

function claimLink(tags: Tags): Link[] {
  const name = claimOf(tags);
  return name ? [{ type: 'PersistentVolumeClaim', name, state: 'named' }] : [];
}
