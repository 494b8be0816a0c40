import { listed } from '../../../common/text.ts';
import { latest, parseTime } from '../../../common/time.ts';
import { ask, valueOf, type Facts } from '../../../engine/model/facts.ts';
import { GRACE, type Kind, type RuleContext } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { hostOf } from '../../kubernetes/lookups.ts';
import { checkMachineOwners, MACHINE_WITNESSES, nodePoolLink, type MachineOwners } from '../../kubernetes/machine.ts';
import { awsBinding, checkOwnership, type AwsBinding } from '../binding.ts';
import { AWS_SIDE } from '../descriptors/descriptor.ts';
import { enis, type Eni } from '../descriptors/eni.ts';
import { instanceBilling, instances, stoppedAt, type Instance } from '../descriptors/instance.ts';
import { placedIn } from '../descriptors/subnet.ts';
import { volumes, type Volume } from '../descriptors/volume.ts';
import { answerOperator, clusterNamesOf, isPersistent, NODE_POOL_TAG, UNMANAGED_TAG } from '../marks.ts';
import { deleteResource, resourceOf } from '../resource.ts';
import { providerIdOf } from '../scope.ts';
import { describeEni } from './eni.ts';
import { describeVolume } from './volume.ts';

const NODE_CLASS_TAG = 'karpenter.k8s.aws/ec2nodeclass';
/** Added only at registration, so an instance that leaked during its launch has none. */
const CLAIM_TAG = 'karpenter.sh/nodeclaim';
const SCALING_GROUP_TAG = 'aws:autoscaling:groupName';
const HIBERNATED = 'Client.UserInitiatedHibernate';
const CASCADE = 'Also deletes';

/** Karpenter collects these itself within minutes, so one that lasts means that it is absent, denied or blind to it. */
export const awsInstance: Kind<Instance, AwsBinding> = {
  name: 'aws-instance',
  singular: 'instance',
  plural: 'instances',
  side: AWS_SIDE,
  isMachine: true,
  grace: GRACE.machine,
  candidates: instances,
  witnesses: [{ source: enis, only: cascadingEnis }, { source: volumes, only: cascadingVolumes }, ...MACHINE_WITNESSES],
  binding: awsBinding,

  describe(instance) {
    if (instance.isGone) return undefined;
    const createdAt = parseTime(instance.LaunchTime);
    const { PrivateDnsName: host, PrivateIpAddress } = instance;
    const otherNames = [host, host?.split('.')[0], PrivateIpAddress, instance.tags[CLAIM_TAG]];
    // The interfaces that go with it give their own subnets.
    const staying = instance.NetworkInterfaces.filter((eni) => !eni.Attachment?.DeleteOnTermination);
    return {
      ...resourceOf(awsInstance.name, instances, instance),
      ...placedIn([instance, ...staying].map(({ SubnetId }) => SubnetId)),
      otherNames,
      createdAt,
      billing: instanceBilling(instance),
    };
  },

  judge(instance, context) {
    const { facts, binding } = context;
    const reason = 'Karpenter launched it, no NodeClaim owns it, and no live Node runs on it.';
    const marks = { check: 'Marks', source: 'marks', ...answerMarks(instance) };
    const ownership = marks.verdict === 'foreign' ? [marks] : [marks, ...checkOwnership(instance, binding)];
    if (ownership.some((check) => check.verdict === 'foreign')) return { checks: ownership, reason };

    const owners: MachineOwners =
      binding.retired === undefined
        ? ownersOf(instance, context)
        : { checks: [], chain: nodePoolLink(instance.tags[NODE_POOL_TAG]) };
    const cascade = checkCascade(instance, facts);
    const state = { check: 'State', source: instances.name, ...answerState(instance) };
    return {
      ...owners,
      checks: [...ownership, ...owners.checks, state, ...cascade.checks],
      lastActiveAt: latest(owners.lastActiveAt, stoppedAt(instance)),
      isUndated: instance.State.Name === 'stopped' && stoppedAt(instance) === undefined,
      takes: cascade.takes,
      reason,
    };
  },

  nextWrite: (instance) => deleteResource(instances, instance),
};

function answerMarks(instance: Instance): Answer {
  const { [NODE_POOL_TAG]: pool, [NODE_CLASS_TAG]: nodeClass, [SCALING_GROUP_TAG]: group } = instance.tags;
  const managed = answerOperator(instance);
  if (managed) return managed;
  if (group) return objection('foreign', `Auto Scaling group ${group} manages it.`);
  if (!pool) return objection('foreign', 'No Karpenter NodePool launched it.');
  if (!nodeClass) return objection('review', `It has a NodePool's tag, but not ${NODE_CLASS_TAG} as Karpenter sets.`);
  return clear(`Karpenter launched it for NodePool ${pool}.`);
}

function ownersOf(instance: Instance, context: RuleContext): MachineOwners {
  const { id, PrivateDnsName, PrivateIpAddress, LaunchTime, BlockDeviceMappings, RootDeviceName } = instance;
  // One that would go with it is judged as part of that.
  const kept = BlockDeviceMappings.filter(
    ({ DeviceName, Ebs }) => DeviceName !== RootDeviceName && !Ebs?.DeleteOnTermination,
  );
  const { tags } = instance;
  // In a subnet that names instances by id, only the address gives the name that a kubelet may still use.
  const address =
    PrivateIpAddress && hostOf(PrivateIpAddress) !== hostOf(PrivateDnsName ?? '') ? PrivateIpAddress : undefined;
  const machine = {
    providerId: providerIdOf(id, instance.zone),
    nodePool: tags[NODE_POOL_TAG],
    claimName: tags[CLAIM_TAG],
    // Karpenter copies a registered Node's name to the Name tag.
    nodeNames: [PrivateDnsName || id, id, CLAIM_TAG in tags ? tags.Name : undefined, address],
    dataVolumes: kept.flatMap(({ Ebs }) => Ebs?.VolumeId ?? []),
    doomedVolumes: cascadingVolumes(instance),
    createdAt: parseTime(LaunchTime),
  };
  return checkMachineOwners(machine, context);
}

function answerState({ State: { Name: state }, StateReason }: Instance): Answer {
  if (state === 'stopped' && StateReason?.Code === HIBERNATED) {
    return objection('review', 'Somebody hibernated it, and so meant to resume it.');
  }
  if (state === 'running' || state === 'stopped') return clear(`EC2 shows it as ${state}.`);
  return objection('in-flight', `EC2 shows it as ${state}: look again in a few minutes.`);
}

function cascadingEnis({ NetworkInterfaces }: Instance): string[] {
  return NetworkInterfaces.flatMap((eni) => (eni.Attachment?.DeleteOnTermination ? eni.NetworkInterfaceId : []));
}

function cascadingVolumes({ BlockDeviceMappings }: Instance): string[] {
  return BlockDeviceMappings.flatMap(({ Ebs }) => (Ebs?.DeleteOnTermination ? Ebs.VolumeId : []));
}

/** What goes with an instance must have been read, or its protection could not be seen. */
function checkCascade(instance: Instance, facts: Facts): { checks: Check[]; takes: Resource[] } {
  const eniLookups = cascadingEnis(instance).map((id) => facts.byId(enis, id));
  const volumeLookups = cascadingVolumes(instance).map((id) => facts.byId(volumes, id));
  const missing = (): Answer =>
    objection('in-flight', 'EC2 does not yet list everything that is attached to it: look again in a few minutes.');
  return {
    checks: [
      ...eniLookups.map((eni) => ask(CASCADE, eni, { found: (each) => answerEni(each, instance), missing })),
      ...volumeLookups.map((volume) =>
        ask(CASCADE, volume, { found: (each) => answerVolume(each, instance), missing }),
      ),
    ],
    takes: [
      ...eniLookups.flatMap((eni) => valueOf(eni) ?? []).map(describeEni),
      ...volumeLookups.flatMap((volume) => valueOf(volume) ?? []).map(describeVolume),
    ],
  };
}

function answerEni(eni: Eni, instance: Instance): Answer {
  const others = clusterNamesOf(eni).filter((name) => !clusterNamesOf(instance).includes(name));
  const isByHand = UNMANAGED_TAG in eni.tags;
  if (!isByHand && others.length === 0) return clear(`ENI ${eni.id} goes with it.`);
  const whose = isByHand ? 'managed by hand' : `tagged for cluster ${listed(others)}`;
  return objection(
    'blocked',
    `Terminating it would take ENI ${eni.id}, which is ${whose}, with it. Detach that first.`,
  );
}

/** Besides the root, Karpenter launches some images with a second volume, such as Bottlerocket's for containers. */
function answerVolume(volume: Volume, { BlockDeviceMappings, RootDeviceName }: Instance): Answer {
  const device = BlockDeviceMappings.find(({ Ebs }) => Ebs?.VolumeId === volume.id)?.DeviceName;
  const { tags } = volume;
  const isRoot = device !== undefined && device === RootDeviceName;
  if (!isPersistent(tags) && (isRoot || NODE_POOL_TAG in tags)) {
    return clear(`Volume ${volume.id}, which it was launched with, goes with it.`);
  }
  return objection('blocked', `Terminating it would take the data volume ${volume.id} with it. Detach that first.`);
}
