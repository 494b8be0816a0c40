import { listed } from '../../../common/text.ts';
import { valueOf, type Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { CloudTeardown } from '../../teardown.ts';
import { signOfHandiwork } from '../balancing/handiwork.ts';
import { signOfSharing } from '../balancing/sharing.ts';
import type { Ec2Resource } from '../descriptors/descriptor.ts';
import { enis } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import { loadBalancers } from '../descriptors/load-balancer.ts';
import { securityGroups } from '../descriptors/security-group.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import { clusterNamesOf } from '../marks.ts';
import { controlPlaneOf } from './interfaces.ts';
import { awsLife, otherRunningInstances } from './life.ts';
import { awsVpc, vpcsOf } from './vpc.ts';

export const awsTeardown: CloudTeardown = {
  life: awsLife,
  network: awsVpc,
  cautions,
  doubtAbout(item, cluster, facts) {
    const others = clusterNamesOf(item as Ec2Resource).filter((name) => name !== cluster);
    if (others.length > 0) return `It is also tagged for cluster ${listed(others)}, which may be alive.`;
    const group = valueOf(facts.byId(targetGroups, item.id));
    const part = group ?? valueOf(facts.byId(loadBalancers, item.id)) ?? valueOf(facts.byId(securityGroups, item.id));
    return (part && signOfHandiwork(part)) ?? (group && signOfSharing(group, facts));
  },
};

/** A name in a tag is only a controller's flag, which a neighbour or an earlier cluster may have been given too. */
function cautions(cluster: string, facts: Facts): string[] {
  const vpcs = vpcsOf(cluster, facts);
  const inVpcs = seenItems(facts.read(enis)).filter(({ VpcId }) => vpcs.includes(VpcId));
  const machines = seenItems(facts.read(instances)).filter(({ VpcId = '', isGone }) => !isGone && vpcs.includes(VpcId));
  const named = [...inVpcs.flatMap((eni) => controlPlaneOf(eni) ?? []), ...machines.flatMap(clusterNamesOf)];
  const neighbours = [...new Set(named)].filter((name) => name !== cluster);
  const running = otherRunningInstances(cluster, facts);
  return [
    ...(running.length > 0
      ? [
          `Cluster ${cluster} may be alive: it has running instances that Karpenter did not launch (${listed(running)}). A self-managed control plane looks like any other instance.`,
        ]
      : []),
    ...(neighbours.length > 0
      ? [
          `Cluster ${listed(neighbours)} has a control plane or instances in the same VPC. If its controllers were given the name ${cluster}, some of these resources are its own.`,
        ]
      : []),
    ...(vpcs.length > 1
      ? [
          `What is tagged ${cluster} lies in several VPCs (${listed(vpcs)}), so several clusters may have had that name.`,
        ]
      : []),
  ];
}
