import {
  ask,
  checkGaps,
  unreadable,
  valueOf,
  type Facts,
  type Index,
  type Question,
} from '../../../engine/model/facts.ts';
import { GRACE, type Kind } from '../../../engine/model/kind.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { clear, heldBy, objection, type Answer } from '../../../engine/model/verdict.ts';
import { services, type Service } from '../../kubernetes/sources.ts';
import { combined, untilSettled, type Context, type Findings } from '../balancing/findings.ts';
import { checkRules } from '../balancing/group-rules.ts';
import { signOfHandiwork } from '../balancing/handiwork.ts';
import { isSameOwner, marksOfGroup, type Marks } from '../balancing/marks.ts';
import { hasShapeFor, namePrefix } from '../balancing/names.ts';
import { checkNeighbours, checkWhose, describeLostOrigin, describePart, doubtRole } from '../balancing/ownership.ts';
import { checkReferrers, CONTROLLERS_OBJECTS, HAS_FINALIZER, NAMING_SECURITY_GROUP } from '../balancing/referrers.ts';
import { checkHolders, withWitnesses } from '../balancing/use.ts';
import { awsBinding, type AwsBinding } from '../binding.ts';
import { AWS_SIDE } from '../descriptors/descriptor.ts';
import { enis, type Eni } from '../descriptors/eni.ts';
import { interfaceDescription, loadBalancers, type Balancer } from '../descriptors/load-balancer.ts';
import { securityGroups, type SecurityGroup } from '../descriptors/security-group.ts';
import { deleteResource } from '../resource.ts';

const balancersByGroup: Index<Balancer> = { source: loadBalancers, keysOf: (balancer) => balancer.SecurityGroups };
const balancersByInterface: Index<Balancer> = { source: loadBalancers, keysOf: interfaceDescription };
const enisByGroup: Index<Eni> = { source: enis, keysOf: (eni) => eni.Groups?.map(({ GroupId }) => GroupId) };
const servicesByPrefix: Index<Service> = { source: services, keysOf: ({ metadata }) => namePrefix(metadata) };

/** Only the groups that controllers make for load balancers. Those of Nodes and of the cluster are never candidates. */
export const awsSecurityGroup: Kind<SecurityGroup, AwsBinding> = {
  name: 'aws-security-group',
  singular: 'security group',
  plural: 'security groups',
  side: AWS_SIDE,
  tellsAllHolds: true,
  grace: GRACE.loadBalancerPart,
  candidates: securityGroups,
  witnesses: [
    { source: securityGroups },
    // A re-check asks for the interfaces of each group, since a large account has too many to list in time.
    { source: enis, only: () => [] },
    ...withWitnesses([...NAMING_SECURITY_GROUP, ...CONTROLLERS_OBJECTS]),
  ],
  binding: awsBinding,

  describe(group, target) {
    const consolePage = `${securityGroups.consolePage}=${encodeURIComponent(group.id)}`;
    return describePart({ kind: this.name, name: group.GroupName, consolePage }, group, marksOfGroup(group), target);
  },

  judge(group, context) {
    const marks = marksOfGroup(group);
    const doubtOf = (given: Marks): string | undefined => signOfHandiwork(group) ?? doubtMarks(group, given);
    const whose = checkWhose({ source: securityGroups, resource: group, marks, doubtOf }, context);
    if (!marks) return { ...whose, reason: '' };
    const findings = untilSettled(
      () => whose,
      () => (context.binding.retired === undefined ? checkWanted(group, marks, context) : { checks: [] }),
      () => checkBalancers(group, marks, context),
      () => checkInterfaces(group, context),
      () => checkRules(group, context),
      () => ({ checks: checkNeighbours(group, context) }),
    );
    return { ...findings, reason: `${describeLostOrigin(marks, context)}, and nothing has it or names it.` };
  },

  nextWrite: (group) => deleteResource(securityGroups, group),
};

function doubtMarks(group: SecurityGroup, marks: Marks): string | undefined {
  if (marks.isBackend) return 'A running controller remembers its id, so restart the controller after deleting it.';
  return marks.owner ? doubtRole(group, marks) : 'Nothing on it says which Service.';
}

function checkWanted(group: SecurityGroup, marks: Marks, { facts }: Context): Findings {
  const named = checkReferrers(facts, {
    check: 'Named in the cluster',
    among: NAMING_SECURITY_GROUP,
    keys: [group.id, group.GroupName, group.tags.Name],
    found: 'names it.',
    missing: 'No annotation, TargetGroupBinding, node class or other object names it.',
    owner: marks.owner,
  });
  if (marks.owner ?? marks.cloudName) return named;
  if (marks.isBackend) {
    const served = checkReferrers(facts, {
      check: 'Owner',
      among: CONTROLLERS_OBJECTS,
      keys: [HAS_FINALIZER],
      found: "has the controller's finalizer, and all of the controller's load balancers share this group.",
      missing: "No object has the controller's finalizer.",
    });
    return combined([served, named]);
  }
  // The hash is of a cluster name that only the cloud controller's flags tell, so any Service that fits keeps it.
  const fitting = ask('Owner', facts.byKey(servicesByPrefix, group.GroupName.replace(/[^-]*$/, '')), {
    found: ([{ metadata }]) =>
      objection('in-use', `Its name fits Service ${metadata.namespace ?? ''}/${metadata.name}, which exists.`),
    missing: () => clear('Its name fits no Service.'),
  });
  return combined([{ checks: [fitting] }, named]);
}

function checkBalancers(group: SecurityGroup, marks: Marks, context: Context): Findings {
  const lookup = context.facts.byKey(balancersByGroup, group.id);
  if (lookup.state === 'found') return checkHolders(lookup.value, (holder) => isMadeFor(holder, group, marks), context);
  const unread = checkGaps('Load balancer', context.facts, [loadBalancers]);
  const free = { check: 'Load balancer', source: loadBalancers.name, ...clear('No load balancer has it.') };
  return { checks: unread.length > 0 ? unread : [free] };
}

/** The shared backend group is no one load balancer's. */
function isMadeFor(holder: Marks, group: SecurityGroup, { maker, owner, cloudName }: Marks): boolean {
  if (signOfHandiwork(group)) return false;
  if (cloudName !== undefined) return holder.cloudName === cloudName;
  if (maker !== 'cloud-controller') return isSameOwner(holder.owner, owner);
  return holder.maker === maker && holder.owner !== undefined && hasShapeFor(group.GroupName, holder.owner);
}

function checkInterfaces(group: SecurityGroup, context: Context): Findings {
  const check = 'Interfaces';
  const questions: Question[] = [{ source: enis, by: 'key', value: group.id }];
  const lookup = context.facts.byOwnKey(enisByGroup, group.id);
  if (lookup.state === 'unreadable') return { checks: [unreadable(check, enis.name, lookup.gap)], questions };
  if (context.target.mode === 'files' && context.facts.derive(lacksGroups)) {
    const gap = {
      error: 'The files do not say which security groups their interfaces have.',
      fix: 'Export them with every field.',
    };
    return { checks: [unreadable(check, enis.name, gap)], gap };
  }
  const answers = (valueOf(lookup) ?? []).flatMap((eni) => answerInterface(eni, group, context) ?? []);
  // The Nodes' interfaces can number thousands, and one is reason enough.
  const user = answers.find(({ verdict }) => verdict === 'in-use');
  const told = user ? [user] : answers;
  const checks = lookup.state === 'found' ? told : [clear('No network interface has it.')];
  return {
    checks: checks.map((answer) => ({ check, source: enis.name, ...answer })),
    questions,
  };
}

/** AWS always prints them, so a query has left them out. */
function lacksGroups(facts: Facts): boolean {
  const all = seenItems(facts.read(enis));
  return all.length > 0 && all.every(({ Groups }) => !Groups);
}

/** Nothing for an interface of a load balancer that has the group, which is judged as that load balancer. */
function answerInterface(eni: Eni, group: SecurityGroup, { facts, binding }: Context): Answer | undefined {
  const { id, Description: description = '' } = eni;
  if (eni.RequesterManaged && description.startsWith('ELB ')) {
    const lookup = facts.byKey(balancersByInterface, description);
    if (lookup.state === 'unreadable' || valueOf(lookup)?.[0].SecurityGroups.includes(group.id)) return undefined;
    return objection(
      'in-flight',
      `AWS has yet to release interface ${id} (${description}): look again in a few minutes.`,
    );
  }
  if (eni.Status === 'available' && !eni.RequesterManaged)
    return heldBy(id, `The unattached interface ${id} has it. Delete that first.`);
  const instance = eni.Attachment?.InstanceId;
  if (instance !== undefined && binding.retiredNodeIds.has(instance)) {
    const holder = eni.Attachment?.DeleteOnTermination ? instance : id;
    return heldBy(holder, `Interface ${id} of instance ${instance} has it.`);
  }
  return objection('in-use', `Interface ${id}${instance ? ` of instance ${instance}` : ''} has it.`);
}
