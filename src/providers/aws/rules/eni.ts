import { parseTime } from '../../../common/time.ts';
import { ask, checkGaps, valueOf } from '../../../engine/model/facts.ts';
import { GRACE, linkTo, type Assessment, type Kind, type RuleContext } from '../../../engine/model/kind.ts';
import type { HolderById } from '../../../engine/model/subnet-names.ts';
import { clear, heldBy, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { claimsOfMachine, isRenewing, nodeNamed } from '../../kubernetes/lookups.ts';
import { signsOfLife } from '../../kubernetes/signs-of-life.ts';
import { nodeClaims, nodeLeases, nodes } from '../../kubernetes/sources.ts';
import { awsBinding, checkOwnership, type AwsBinding } from '../binding.ts';
import { AWS_SIDE } from '../descriptors/descriptor.ts';
import { enis, type Eni } from '../descriptors/eni.ts';
import { instances, stoppedAt } from '../descriptors/instance.ts';
import { subnetNaming } from '../descriptors/subnet.ts';
import { awsMachines } from '../machines.ts';
import { answerOperator, CNI_INSTANCE_TAG, UNMANAGED_TAG } from '../marks.ts';
import { deleteResource, resourceOf } from '../resource.ts';
import { providerIdOf } from '../scope.ts';

const CNI_DESCRIPTION = /^aws-K8S-(i-[0-9a-f]+)$/;
const CREATED_AT_TAG = 'node.k8s.amazonaws.com/createdAt';
/** Prefix delegation always assigns a /28. */
export const ADDRESSES_IN_PREFIX = 16;

/** The VPC CNI creates, attaches and marks an interface in three calls. An instance that dies in between leaks it. */
export const awsEni: Kind<Eni, AwsBinding> = {
  name: 'aws-eni',
  singular: 'ENI',
  plural: 'ENIs',
  side: AWS_SIDE,
  grace: GRACE.network,
  candidates: enis,
  witnesses: [
    { source: instances, only: (eni) => [creatorOf(eni) ?? []].flat() },
    { source: nodeLeases },
    { source: nodeClaims },
    { source: nodes },
  ],
  binding: awsBinding,
  describe: describeEni,

  judge(eni, context) {
    const { facts, binding, now } = context;
    const creator = creatorOf(eni);
    const reason = `The VPC CNI made it for instance ${creator ?? ''}, which is gone, and nothing is attached to it.`;
    const attachment = { check: 'Attachment', source: enis.name, ...answerAttachment(eni, binding) };
    const holder = eni.Attachment?.InstanceId ?? '';
    if (binding.namedInstanceIds.has(holder)) {
      return { checks: [attachment], reason, chain: [linkTo('Instance', holder, facts.byId(instances, holder))] };
    }

    const marks = { check: 'Marks', source: 'marks', ...answerMarks(eni) };
    if (marks.verdict === 'foreign' || creator === undefined) return { checks: [marks], reason };
    const isNew = now - (createdAt(eni) ?? -Infinity) < GRACE.network.ms;
    const owner = checkCreator(creator, isNew, context);
    return { ...owner, checks: [marks, ...checkOwnership(eni, binding), attachment, ...owner.checks], reason };
  },

  nextWrite: (eni) => deleteResource(enis, eni),
};

export function describeEni(eni: Eni): HolderById {
  return {
    ...resourceOf(awsEni.name, enis, eni),
    createdAt: createdAt(eni),
    holds: [{ subnet: eni.SubnetId, addresses: addressesHeldBy(eni) }],
    subnetNaming,
  };
}

export function addressesHeldBy(eni: Eni): number {
  return eni.PrivateIpAddresses.length + eni.Ipv4Prefixes.length * ADDRESSES_IN_PREFIX;
}

export function creatorOf({ Description = '' }: Eni): string | undefined {
  return CNI_DESCRIPTION.exec(Description)?.[1];
}

/** EC2 keeps no creation time for an interface. */
function createdAt(eni: Eni): number | undefined {
  return parseTime(eni.tags[CREATED_AT_TAG]);
}

function answerMarks(eni: Eni): Answer {
  const { InterfaceType: type = 'interface', RequesterManaged } = eni;
  const { tags } = eni;
  const creator = creatorOf(eni);
  const managed = answerOperator(eni);
  if (managed) return managed;
  if (RequesterManaged) return objection('foreign', 'An AWS service manages it.');
  if (type !== 'interface') return objection('foreign', `It is of type ${type}, which Flotsam leaves alone.`);
  if (UNMANAGED_TAG in tags) return objection('foreign', `Its tag ${UNMANAGED_TAG} marks it as managed by hand.`);
  if (creator === undefined) return objection('foreign', 'The VPC CNI did not make it.');
  if (tags[CNI_INSTANCE_TAG] !== creator) {
    return objection('review', `It has the VPC CNI's description, but no tag confirms that ${creator} made it.`);
  }
  return clear(`The VPC CNI made it for instance ${creator}.`);
}

function answerAttachment({ Status: status, Attachment, Association }: Eni, { retiredNodeIds }: AwsBinding): Answer {
  if (status === 'attaching' || status === 'detaching') {
    return objection('in-flight', `EC2 shows it as ${status}: look again in a few minutes.`);
  }
  const holder = Attachment?.InstanceId;
  if (holder && (Attachment.DeleteOnTermination || !retiredNodeIds.has(holder)))
    return objection('in-use', `It is attached to instance ${holder}.`);
  if (!holder && (Attachment || status !== 'available')) return objection('in-use', `EC2 shows it as ${status}.`);
  if (Association?.PublicIp) {
    return objection('blocked', `The Elastic IP ${Association.PublicIp} points at it. Disassociate that first.`);
  }
  return holder ? heldBy(holder, `It is attached to instance ${holder}.`) : clear('EC2 shows it as available.');
}

function checkCreator(id: string, isNew: boolean, context: RuleContext<AwsBinding>): Omit<Assessment, 'reason'> {
  const machine = awsMachines.find(context.facts, id);
  const listed = context.facts.byId(instances, id);
  // The grace is for a CNI that may yet attach it, and this sweep has seen that instance end.
  const wasDeleted = context.predecessors?.some(({ item }) => item.id === id);
  return {
    checks: [
      ask('Instance', machine, {
        found({ state }) {
          if (state === 'terminating')
            return objection('in-flight', `Its instance ${id} is shutting down: look again soon.`);
          if (isNew)
            return objection('in-flight', `It is being attached to instance ${id}: look again in a few minutes.`);
          if (context.binding.retiredNodeIds.has(id)) return heldBy(id, `Its instance ${id} still exists.`);
          return objection('in-use', `Its instance ${id} still exists, and the VPC CNI there may attach it.`);
        },
        missing: () => clear(`Its instance ${id} is gone.`),
      }),
      ...(machine.state === 'found' ? [] : checkKubelet(id, context)),
    ],
    lastActiveAt: listed.state === 'found' && !wasDeleted ? stoppedAt(listed.value) : undefined,
    chain: [linkTo('Instance', id, machine)],
  };
}

/** EC2's lists are only eventually consistent, so a kubelet is a second witness that the instance lives. */
function checkKubelet(id: string, context: RuleContext): Check[] {
  const { facts } = context;
  const claims = claimsOfMachine(facts, providerIdOf(id));
  const names = (valueOf(claims) ?? []).map(({ status }) => status.nodeName);
  const life = signsOfLife(providerIdOf(id), names, context);
  // Only a Node or a claim tells under which name a Lease would be held.
  const checks = life.checks.filter(({ source }) => source === nodes.name || life.names.length > 0);
  const needsClaims = claims.state === 'unreadable' && mayHaveKubeletWithoutNode(context);
  return [
    ...checks.map((check) => ({ ...check, found: `Instance ${id}: ${check.found}` })),
    ...(needsClaims ? checkGaps('NodeClaim', facts, [nodeClaims]) : []),
  ];
}

function mayHaveKubeletWithoutNode({ facts, now, target }: RuleContext): boolean {
  const leases = facts.all(nodeLeases);
  // Nothing is deleted from files, so they need not hold Leases.
  if (leases.state !== 'found') return target.mode !== 'files';
  return leases.value.some((lease) => isRenewing(lease, now) && !valueOf(nodeNamed(facts, lease.metadata.name)));
}
