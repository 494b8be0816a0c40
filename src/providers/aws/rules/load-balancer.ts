import { withCommand } from '../../../common/next-step.ts';
import { listed, shell } from '../../../common/text.ts';
import { isoTime, parseTime } from '../../../common/time.ts';
import { ask, checkGaps, valueOf, type Index } from '../../../engine/model/facts.ts';
import { GRACE, type Kind } from '../../../engine/model/kind.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { clear, decidingCheck, heldBy, objection, type Answer } from '../../../engine/model/verdict.ts';
import { askAbout, combined, isSettled, type Context, type Findings } from '../balancing/findings.ts';
import { marksOfBalancer } from '../balancing/marks.ts';
import { checkNeighbours, describeLostOrigin, describePart } from '../balancing/ownership.ts';
import { balancerBilling } from '../balancing/prices.ts';
import { checkUse, USE_WITNESSES } from '../balancing/use.ts';
import { awsBinding, type AwsBinding } from '../binding.ts';
import { AWS_SIDE } from '../descriptors/descriptor.ts';
import { balancerAttributes, targetHealth } from '../descriptors/elb-details.ts';
import { endpointServices, type EndpointService } from '../descriptors/endpoint-service.ts';
import { loadBalancers, type Balancer } from '../descriptors/load-balancer.ts';
import { placedIn } from '../descriptors/subnet.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import { deleteFromElb } from '../resource.ts';

const servicesByBalancer: Index<EndpointService> = {
  source: endpointServices,
  keysOf: (service) => (service.ServiceState === 'Deleted' ? [] : service.NetworkLoadBalancerArns),
};

/** Its DNS name cannot be had back, and not all who use that can be listed, so none is ever an orphan. */
export const awsLoadBalancer: Kind<Balancer, AwsBinding> = {
  name: 'aws-load-balancer',
  singular: 'load balancer',
  plural: 'load balancers',
  side: AWS_SIDE,
  ownKinds: ['aws-target-group', 'aws-security-group'],
  grace: GRACE.loadBalancer,
  candidates: loadBalancers,
  witnesses: [...USE_WITNESSES, { source: endpointServices }],
  binding: awsBinding,

  describe(balancer, target) {
    const { id, LoadBalancerArn: arn, LoadBalancerName: name, DNSName } = balancer;
    const consolePage = `LoadBalancer:loadBalancerArn=${encodeURIComponent(arn ?? name)}`;
    const part = describePart({ kind: this.name, name, consolePage }, balancer, marksOfBalancer(balancer), target);
    const createdAt = parseTime(balancer.CreatedTime);
    return {
      ...part,
      // Only its time tells a Classic one from an earlier one of its name.
      uid: arn ?? (createdAt === undefined ? undefined : `${id}@${isoTime(createdAt)}`),
      otherNames: [DNSName, ...(part.otherNames ?? [])],
      createdAt,
      // Its addresses are counted with its interfaces.
      ...placedIn(arn ? balancer.AvailabilityZones.map((zone) => zone.SubnetId) : balancer.Subnets),
      billing: balancerBilling(balancer),
    };
  },

  judge(balancer, context) {
    const use = checkUse(balancer, context);
    const marks = marksOfBalancer(balancer);
    if (!marks || isSettled(use)) return { ...use, reason: '' };
    const reason = `${describeLostOrigin(marks, context)}, but its DNS name may still be in use.`;
    const findings = combined([
      use,
      checkState(balancer),
      checkProtection(balancer, context),
      checkEndpointServices(balancer, context),
      checkFront(balancer, context),
    ]);
    const isDoubted = findings.checks.some(({ verdict }) => verdict === 'review');
    const unlisted = isDoubted ? 'Its DNS name cannot be had back.' : reason;
    const checks = [
      ...findings.checks,
      { check: 'Other users', source: loadBalancers.name, ...objection('review', unlisted) },
      ...checkNeighbours(balancer, context),
    ];
    return {
      ...findings,
      checks,
      reason,
      notes: decidingCheck(checks)?.verdict === 'unknown' ? [] : notesOf(balancer),
    };
  },

  nextWrite: ({ id, LoadBalancerName: name }) => deleteFromElb(loadBalancers, id, `Delete load balancer ${name}`),
};

function checkState({ State }: Balancer): Findings {
  if (State?.Code !== 'provisioning') return { checks: [] };
  const found = 'AWS is still provisioning it: look again in a few minutes.';
  return { checks: [{ check: 'State', source: loadBalancers.name, ...objection('in-flight', found) }] };
}

/** The controller turns protection off by itself. Flotsam leaves that to a person. */
function checkProtection({ LoadBalancerArn: arn }: Balancer, context: Context): Findings {
  if (arn === undefined) return { checks: [] };
  const findings = askAbout(
    { check: 'Deletion protection', source: balancerAttributes, ids: [arn] },
    context,
    (found) => [
      found.some(({ isProtected }) => isProtected)
        ? objection('blocked', 'Its deletion protection is on.')
        : clear('Its deletion protection is off.'),
    ],
  );
  if (decidingCheck(findings.checks)?.verdict !== 'blocked') return findings;
  const command = shell`aws elbv2 modify-load-balancer-attributes --region ${context.binding.region} --load-balancer-arn ${arn} --attributes Key=deletion_protection.enabled,Value=false`;
  return { ...findings, release: [withCommand('If it is meant to go, turn the protection off.', command)] };
}

function checkEndpointServices({ id, Type }: Balancer, { facts, binding }: Context): Findings {
  if (Type !== 'network') return { checks: [] };
  const lookup = facts.byKey(servicesByBalancer, id);
  const check = ask('Endpoint service', lookup, {
    found: (found) =>
      objection('blocked', `VPC endpoint service ${listed(found.map((each) => each.id))} offers it over PrivateLink.`),
    missing: () => clear('No VPC endpoint service offers it.'),
  });
  const release = valueOf(lookup)?.map((service) =>
    withCommand(
      'See who connects to the endpoint service, and delete that service if it is meant to go.',
      shell`aws ec2 describe-vpc-endpoint-connections --region ${binding.region} --filters ${`Name=service-id,Values=${service.id}`}`,
    ),
  );
  return { checks: [check], release };
}

/** A Network Load Balancer can have an Application Load Balancer as its target, and goes first. */
function checkFront({ id, Type, VpcId }: Balancer, context: Context): Findings {
  if (Type !== 'application') return { checks: [] };
  const { facts } = context;
  const check = 'Load balancer in front';
  const groups = seenItems(facts.read(targetGroups)).filter(
    (group) => group.TargetType === 'alb' && group.VpcId === VpcId && group.LoadBalancerArns.length > 0,
  );
  if (groups.length === 0) return { checks: [] };
  const findings = askAbout(
    { check, source: targetHealth, ids: groups.map((group) => group.id) },
    context,
    (health) => {
      const fronts = groups
        .filter((group) =>
          health.some((each) => each.id === group.id && each.targets.some((target) => target.id === id)),
        )
        .flatMap((group) => group.LoadBalancerArns.flatMap((arn) => valueOf(facts.byId(loadBalancers, arn)) ?? []));
      const held = [...new Set(fronts)].map((front): Answer =>
        heldBy(front.id, `Load balancer ${front.LoadBalancerName} has it as a target. Delete that first.`),
      );
      return held.length > 0 ? held : [clear('No Network Load Balancer has it as a target.')];
    },
  );
  return combined([findings, { checks: checkGaps(check, facts, [loadBalancers]) }]);
}

function notesOf({ DNSName, AvailabilityZones }: Balancer): string[] {
  const addresses = AvailabilityZones.flatMap((zone) =>
    zone.LoadBalancerAddresses.flatMap((each) => each.AllocationId ?? []),
  );
  return [
    `Not checked: DNS records, CloudFront, Global Accelerator and API Gateway, which may point at ${DNSName}.`,
    ...(addresses.length > 0 ? [`Its Elastic IPs stay, and go on billing: ${addresses.join(', ')}.`] : []),
  ];
}
