import type { Facts } from '../../../engine/model/facts.ts';
import type { NetworkHolder } from '../../../engine/model/network.ts';
import { seenItems, type Item, type Source } from '../../../engine/model/source.ts';
import type { CloudTeardown } from '../../teardown.ts';
import { clustersOf } from '../balancing/marks.ts';
import type { Ec2Resource } from '../descriptors/descriptor.ts';
import { enis } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import { interfaceDescription, loadBalancers } from '../descriptors/load-balancer.ts';
import { securityGroups } from '../descriptors/security-group.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import { whoseInterface } from './interfaces.ts';
import { describeTags } from './tags.ts';

type InVpc = Ec2Resource & { VpcId?: string };

const SOURCES: readonly Source<InVpc>[] = [instances, loadBalancers, enis, securityGroups];

export const awsVpc: CloudTeardown['network'] = {
  noun: 'VPC',
  sources: SOURCES,
  neverExamined: [
    'subnets',
    'internet and VPN gateways',
    'gateway endpoints',
    'route tables',
    'network ACLs',
    'peerings',
  ],
  of: vpcsOf,
  ofItem: (item: Item & { VpcId?: string }) => item.VpcId,
  holders: holdersOf,
};

export function vpcsOf(cluster: string, facts: Facts): string[] {
  const own = [...SOURCES, targetGroups]
    .flatMap<InVpc>((source) => seenItems(facts.read<InVpc>(source)))
    .filter((each) => clustersOf(each).includes(cluster));
  return [...new Set(own.flatMap(({ VpcId }) => VpcId ?? []))];
}

function holdersOf(vpcs: readonly string[], cluster: string, facts: Facts): NetworkHolder[] {
  const within = <T extends InVpc>(source: Source<T>): T[] =>
    seenItems(facts.read(source)).filter(({ VpcId = '', isGone }) => !isGone && vpcs.includes(VpcId));
  const holder = (type: string, resource: InVpc, name = resource.id): NetworkHolder => ({
    network: resource.VpcId ?? '',
    type,
    id: resource.id,
    name,
    whose: describeTags(resource, cluster),
  });

  const machines = within(instances);
  const machineIds = new Set(machines.map(({ id }) => id));
  const balancers = within(loadBalancers);
  const balancerInterfaces = new Set(balancers.map(interfaceDescription));
  // An interface that goes with something that is listed adds nothing to it.
  const interfaces = within(enis).filter(
    ({ Attachment, Description = '' }) =>
      !balancerInterfaces.has(Description) &&
      !(Attachment?.DeleteOnTermination && machineIds.has(Attachment.InstanceId ?? '')),
  );
  return [
    ...machines.map((each) => holder('instance', each)),
    ...balancers.map((each) => holder('load balancer', each, each.LoadBalancerName)),
    ...interfaces.map((each) => ({ ...holder('ENI', each), ...whoseInterface(each, cluster, facts) })),
    // The default group goes with its VPC.
    ...within(securityGroups)
      .filter(({ GroupName }) => GroupName !== 'default')
      .map((each) => ({
        ...holder('security group', each),
        whose: `${describeTags(each, cluster)} Its name is ${each.GroupName}.`,
      })),
  ];
}
