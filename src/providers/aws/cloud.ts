import { seenItems, type Reading, type Source } from '../../engine/model/source.ts';
import type { Cloud } from '../cloud.ts';
import { clustersOf } from './balancing/marks.ts';
import { BALANCER_PRICES } from './balancing/prices.ts';
import { AWS_SIDE, type Ec2Resource } from './descriptors/descriptor.ts';
import { balancerAttributes, elbTags, targetHealth } from './descriptors/elb-details.ts';
import { instances } from './descriptors/instance.ts';
import { securityGroupReferences, securityGroupRules } from './descriptors/security-group.ts';
import { subnetNaming, subnets } from './descriptors/subnet.ts';
import { doubtHiddenInstances, joinElbLists } from './files.ts';
import { awsMachines } from './machines.ts';
import { AWS_PRICES } from './prices.ts';
import { awsEni } from './rules/eni.ts';
import { awsInstance } from './rules/instance.ts';
import { awsLoadBalancer } from './rules/load-balancer.ts';
import { awsSecurityGroup } from './rules/security-group.ts';
import { awsTargetGroup } from './rules/target-group.ts';
import { awsVolume } from './rules/volume.ts';
import { chooseRegion, recognises, runsIn, scopeOfResources } from './scope.ts';
import { awsTeardown } from './teardown/teardown.ts';

const KINDS = [awsEni, awsInstance, awsVolume, awsLoadBalancer, awsTargetGroup, awsSecurityGroup];

function resourcesIn(read: (source: Source<Ec2Resource>) => Reading<Ec2Resource>): Ec2Resource[] {
  return KINDS.flatMap(({ candidates }) => seenItems(read(candidates)));
}

export const aws: Cloud = {
  side: AWS_SIDE,
  title: 'AWS',
  accountNoun: 'Account',
  groupNoun: 'Region',
  kinds: KINDS,
  neverExamined: ['Elastic IPs', 'snapshots', 'DNS records'],
  scopeOptions: ['region'],
  prices: [...AWS_PRICES, BALANCER_PRICES],
  detailSources: [targetHealth, balancerAttributes, elbTags, securityGroupRules, securityGroupReferences, subnets],
  subnetNaming,
  machines: awsMachines,
  findsRetired: true,
  teardown: awsTeardown,
  clustersNamed: (facts) => [...new Set(resourcesIn((source) => facts.read(source)).flatMap(clustersOf))],
  recognises,
  runsIn,
  scopeOfFiles: (hints, read) => scopeOfResources(hints, seenItems(read(instances)), resourcesIn(read)),
  reviseFiles(lists) {
    joinElbLists(lists);
    return doubtHiddenInstances(lists);
  },
  async connect(request) {
    const region = chooseRegion(request);
    const { connectAws } = await import('./client/connect.ts');
    return connectAws(region, request);
  },
};
