import { groupBy } from '../../../common/collections.ts';
import { idKey } from '../../../common/ids.ts';
import { withCommand } from '../../../common/next-step.ts';
import { listed } from '../../../common/text.ts';
import type { Facts, Question } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { CloudTeardown, SignOfLife } from '../../teardown.ts';
import { clustersOf, type Tagged } from '../balancing/marks.ts';
import { isServing } from '../balancing/use.ts';
import { isKarpenters } from '../binding.ts';
import { targetHealth, type Health } from '../descriptors/elb-details.ts';
import { enis } from '../descriptors/eni.ts';
import { instances, type Instance } from '../descriptors/instance.ts';
import { loadBalancers } from '../descriptors/load-balancer.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import { controlPlaneOf, deleteCommand } from './interfaces.ts';

/** Those of kOps, old and new. */
const CONTROL_PLANE_TAGS = ['k8s.io/role/master', 'k8s.io/role/control-plane'];
const CLUSTER_API_ROLE_TAG = 'sigs.k8s.io/cluster-api-provider-aws/role';

export const awsLife: CloudTeardown['life'] = {
  sources: [enis, instances, loadBalancers, targetGroups],
  questions: (cluster, facts) => routersOf(cluster, facts).map(({ id }) => healthOf(id)),
  signs: (cluster, facts) =>
    [signsInInterfaces, signsInInstances, signsInTargets].flatMap((find) => find(cluster, facts)),
};

/** A controller tags with the name as it was told it, so another case may well be the same cluster. */
function isTaggedFor(cluster: string, resource: Tagged): boolean {
  return clustersOf(resource).some((name) => idKey(name) === idKey(cluster));
}

function signsInInterfaces(cluster: string, facts: Facts): SignOfLife[] {
  const found = seenItems(facts.read(enis)).filter((eni) => idKey(controlPlaneOf(eni) ?? '') === idKey(cluster));
  const [first] = found;
  if (!first) return [];
  const isDetached = found.every(({ Status }) => Status === 'available');
  const advice = 'EKS can leave a detached interface behind. If EKS no longer lists the cluster, delete each.';
  return [
    {
      found: `Its control plane has interfaces in ${first.VpcId}: ${listed(found.map(({ id }) => id))}.`,
      fix: isDetached ? withCommand(advice, deleteCommand(first)) : undefined,
    },
  ];
}

function signsInInstances(cluster: string, facts: Facts): SignOfLife[] {
  const own = seenItems(facts.read(instances)).filter((instance) => !instance.isGone && isTaggedFor(cluster, instance));
  return [...groupBy(own, keeperOf)].map(([keeper, kept]) => ({
    found: `${keeper} has instances: ${listed(kept.map(({ id }) => id))}.`,
  }));
}

/** Nodes that outlived their cluster, or a self-managed cluster that is alive. Nothing in EC2 tells which. */
export function otherRunningInstances(cluster: string, facts: Facts): string[] {
  return seenItems(facts.read(instances))
    .filter(
      (each) => ['pending', 'running'].includes(each.State.Name) && isTaggedFor(cluster, each) && !isKarpenters(each),
    )
    .map(({ id }) => id);
}

function signsInTargets(cluster: string, facts: Facts): SignOfLife[] {
  return routersOf(cluster, facts).flatMap(({ id, title }) => {
    const answer = facts.answerTo(healthOf(id));
    const serving = (answer ? (seenItems(answer) as Health[]) : []).flatMap(({ targets }) => targets).filter(isServing);
    if (serving.length === 0) return [];
    return {
      found: `Its ${title} sends traffic to ${listed(serving.map((target) => `${target.id} (${target.state ?? ''})`))}.`,
      fix: 'Nodes can outlive their cluster and go on serving. If these have, delete them by name first.',
    };
  });
}

/** The cluster's Classic load balancers, its target groups, and anybody's behind its load balancers. */
function routersOf(cluster: string, facts: Facts): { id: string; title: string }[] {
  const own = seenItems(facts.read(loadBalancers)).filter((each) => isTaggedFor(cluster, each));
  const groups = seenItems(facts.read(targetGroups)).filter(
    (group) => isTaggedFor(cluster, group) || own.some(({ id }) => group.LoadBalancerArns.includes(id)),
  );
  return [
    ...own
      .filter(({ LoadBalancerArn }) => LoadBalancerArn === undefined)
      .map(({ id, LoadBalancerName }) => ({ id, title: `load balancer ${LoadBalancerName}` })),
    ...groups.map(({ id, TargetGroupName }) => ({ id, title: `target group ${TargetGroupName}` })),
  ];
}

function healthOf(id: string): Question {
  return { source: targetHealth, by: 'id', value: id };
}

/** Nothing for an instance that can outlive its cluster, as Karpenter's and those of a self-managed group do. */
function keeperOf({ tags, managedBy }: Instance): string | undefined {
  const group = tags['eks:nodegroup-name'];
  if (group) return `Its managed node group ${group}`;
  if (managedBy !== undefined) return 'EKS Auto Mode';
  const isControlPlane =
    CONTROL_PLANE_TAGS.some((key) => key in tags) || tags[CLUSTER_API_ROLE_TAG] === 'control-plane';
  return isControlPlane ? 'Its control plane' : undefined;
}
