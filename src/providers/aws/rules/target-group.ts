import { counted, listed } from '../../../common/text.ts';
import { checkGaps, valueOf } from '../../../engine/model/facts.ts';
import { GRACE, type Kind } from '../../../engine/model/kind.ts';
import { clear, objection } from '../../../engine/model/verdict.ts';
import { absenceOf } from '../../../engine/scan/questions.ts';
import { askAbout, combined, untilSettled, type Context, type Findings } from '../balancing/findings.ts';
import { signOfHandiwork } from '../balancing/handiwork.ts';
import { isSameOwner, marksOf, type Marks } from '../balancing/marks.ts';
import { checkNeighbours, checkWhose, describeLostOrigin, describePart, doubtRole } from '../balancing/ownership.ts';
import { checkReferrers, NAMING_TARGET_GROUP } from '../balancing/referrers.ts';
import { signOfSharing } from '../balancing/sharing.ts';
import { checkHolders, withWitnesses } from '../balancing/use.ts';
import { awsBinding, type AwsBinding } from '../binding.ts';
import { AWS_SIDE } from '../descriptors/descriptor.ts';
import { targetHealth } from '../descriptors/elb-details.ts';
import { loadBalancers } from '../descriptors/load-balancer.ts';
import { targetGroups, type TargetGroup } from '../descriptors/target-group.ts';
import { deleteFromElb } from '../resource.ts';

/** A controller makes it before the load balancer, so being unattached shows nothing until its owner is gone too. */
export const awsTargetGroup: Kind<TargetGroup, AwsBinding> = {
  name: 'aws-target-group',
  singular: 'target group',
  plural: 'target groups',
  side: AWS_SIDE,
  tellsAllHolds: true,
  grace: GRACE.loadBalancerPart,
  candidates: targetGroups,
  witnesses: withWitnesses(NAMING_TARGET_GROUP),
  binding: awsBinding,

  describe(group, target) {
    const marks = marksOf(group);
    const consolePage = `TargetGroup:targetGroupArn=${encodeURIComponent(group.id)}`;
    const part = describePart({ kind: this.name, name: group.TargetGroupName, consolePage }, group, marks, target);
    // In a group of Ingresses, only its role tells whose it was: `shop/web-api:80`.
    return { ...part, namespace: part.namespace ?? /^([^/:]+)\//.exec(marks?.role ?? '')?.[1] };
  },

  judge(group, context) {
    const marks = marksOf(group);
    const whose = checkWhose(
      {
        source: targetGroups,
        resource: group,
        marks,
        doubtOf: (given) => signOfHandiwork(group) ?? doubtRole(group, given),
      },
      context,
    );
    if (!marks) return { ...whose, reason: '' };
    const findings = untilSettled(
      () => whose,
      () => checkNamed(group, marks, context),
      () => checkBalancers(group, marks, context),
      () => checkTargets(group, context),
      () => ({ checks: checkNeighbours(group, context) }),
    );
    const isHoldersOwn = findings.isHoldersOwn && !signOfHandiwork(group) && !signOfSharing(group, context.facts);
    return { ...findings, isHoldersOwn, reason: `${describeLostOrigin(marks, context)}, and no load balancer has it.` };
  },

  nextWrite: ({ id, TargetGroupName: name }) => deleteFromElb(targetGroups, id, `Delete target group ${name}`),
};

function checkNamed({ id, TargetGroupName }: TargetGroup, { owner }: Marks, { facts, binding }: Context): Findings {
  if (binding.retired !== undefined) return { checks: [] };
  return checkReferrers(facts, {
    check: 'Named in the cluster',
    among: NAMING_TARGET_GROUP,
    keys: [id, TargetGroupName],
    found: 'names it.',
    missing: 'No TargetGroupBinding, Ingress action or route names it.',
    owner,
  });
}

/** A group can go on naming a load balancer that is gone, so each is looked up, and then asked for by itself. */
function checkBalancers({ LoadBalancerArns: arns }: TargetGroup, { owner }: Marks, context: Context): Findings {
  const { facts } = context;
  const check = 'Load balancer';
  const lookups = arns.map((arn) => ({ arn, lookup: facts.byId(loadBalancers, arn) }));
  const holders = lookups.flatMap(({ lookup }) => valueOf(lookup) ?? []);
  const unread = holders.length < arns.length ? checkGaps(check, facts, [loadBalancers]) : [];
  const free = { check, source: targetGroups.name, ...clear('No load balancer has it.') };
  return combined([
    checkHolders(holders, (holder) => isSameOwner(holder.owner, owner), context),
    {
      checks: holders.length + unread.length > 0 ? unread : [free],
      absences: lookups.flatMap(({ arn, lookup }) => absenceOf(loadBalancers, arn, `Load balancer ${arn}`, lookup)),
    },
  ]);
}

/** Another cluster may bind it, and only its targets show that. Their health means nothing once no load balancer checks it. */
function checkTargets({ id }: TargetGroup, context: Context): Findings {
  const { namedInstanceIds, retiredNodeIds } = context.binding;
  return askAbout({ check: 'Targets', source: targetHealth, ids: [id] }, context, (health) => {
    const targets = [...new Set(health.flatMap((each) => each.targets.map((target) => target.id)))];
    const others = targets.filter((target) => !namedInstanceIds.has(target) && !retiredNodeIds.has(target));
    if (others.length === 0)
      return [clear(targets.length > 0 ? "Its only targets are this cluster's Nodes." : 'It has no targets.')];
    const found = `It has ${counted(others.length, 'target')} besides this cluster's Nodes (${listed(others)}), so another cluster may bind it.`;
    return [objection('review', found)];
  });
}
