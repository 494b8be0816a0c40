// The bodies of ELB's replies, which are also what the AWS CLI prints.
import type { Elb } from './elb.ts';
import { described, elbIdOf, isTargetGroup, type Balancer, type ElbResource, type TargetGroup } from './resources.ts';

export function tagsOf(resources: readonly ElbResource[]): object {
  const TagDescriptions = resources.map((each) => {
    const isClassic = !isTargetGroup(each) && !each.LoadBalancerArn;
    return {
      ...(isClassic ? { LoadBalancerName: each.LoadBalancerName } : { ResourceArn: elbIdOf(each) }),
      Tags: each.Tags,
    };
  });
  return { TagDescriptions };
}

export function attributesOf({ isProtected = false }: Balancer): object {
  return { Attributes: [{ Key: 'deletion_protection.enabled', Value: String(isProtected) }] };
}

/** Nothing checks the targets of a group that no load balancer uses. */
export function targetHealthOf({ targets, LoadBalancerArns }: TargetGroup): object {
  const TargetHealthDescriptions = targets.map(({ Id, State }) => ({
    Target: { Id },
    TargetHealth: { State: LoadBalancerArns.length > 0 ? State : 'unused' },
  }));
  return { TargetHealthDescriptions };
}

export function instanceHealthOf({ targets = [] }: Balancer): object {
  return {
    InstanceStates: targets.map(({ Id, State }) => ({
      InstanceId: Id,
      State: State === 'healthy' ? 'InService' : 'OutOfService',
    })),
  };
}

/** By file name, what the export in docs/aws-load-balancers.md saves of ELB. */
export function exportElb(elb: Elb): Record<string, object> {
  const groups = elb.listTargetGroups();
  const balancers = elb.listBalancers().filter((each) => each.LoadBalancerArn);
  const classic = elb.listBalancers().filter((each) => !each.LoadBalancerArn);
  return {
    'lbs.json': { LoadBalancers: balancers.map(described) },
    'tgs.json': { TargetGroups: groups.map(described) },
    'clbs.json': { LoadBalancerDescriptions: classic.map(described) },
    'endpoint-services.json': elb.listEndpointServices(),
    'lb-tags.json': tagsOf(balancers),
    'tg-tags.json': tagsOf(groups),
    'clb-tags.json': tagsOf(classic),
    'attributes.json': balancers.map((each) => ({ ...attributesOf(each), Id: each.LoadBalancerArn })),
    'health.json': groups.map((each) => ({ ...targetHealthOf(each), Id: each.TargetGroupArn })),
    'clb-health.json': classic.map((each) => ({ ...instanceHealthOf(each), Id: each.LoadBalancerName })),
  };
}
