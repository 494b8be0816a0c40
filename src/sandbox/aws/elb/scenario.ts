import type { Cluster } from '../../kubernetes/cluster.ts';
import { days } from '../../time.ts';
import type { Ec2 } from '../ec2.ts';
import { EKS } from '../resources.ts';
import { plainSecurityGroup, ruleNaming } from './builders.ts';
import { addBalancer, addLeakedBalancer, backendSecurityGroup, balancerStack } from './stacks.ts';

/** Adds load balancers that are live and ones that leaked. Returns the name of a leaked one that can go with its groups. */
export function plantBalancers(world: { aws: Ec2; cluster: Cluster }, liveInstance: string): string {
  const { aws } = world;
  const backend = backendSecurityGroup();
  const shared = { securityGroups: [backend.GroupId] };
  const serving = { ...shared, targets: [{ Id: liveInstance, State: 'healthy' }] };
  addBalancer(world, 'shop/storefront', serving);
  addBalancer(world, 'events/kafka', { ...serving, maker: 'service', scheme: 'internal' });

  const targets = [{ Id: liveInstance, State: 'unhealthy' }];
  const leaked = addLeakedBalancer(world, 'payments/checkout', { ...shared, targets, ageMs: days(41) });
  // The Nodes' group still admits this one's, so that outlives it until somebody revokes the rule.
  const classic = addLeakedBalancer(world, 'legacy/grafana', { maker: 'cloud-classic', targets, ageMs: days(210) });
  // What the cloud controller skips once the load balancer has gone.
  const skipped = balancerStack('events/schema-registry', { maker: 'cloud-nlb' }).targetGroups;
  aws.elb.put(...skipped.map((group) => ({ ...group, LoadBalancerArns: [] })));

  const nodes = plainSecurityGroup(`${EKS.clusterName}-node`, {
    tags: { [`kubernetes.io/cluster/${EKS.clusterName}`]: 'owned' },
    ingress: [backend, classic.securityGroup].map(({ GroupId }) => ruleNaming(GroupId)),
  });
  aws.put(backend, nodes);
  return leaked.balancer.LoadBalancerName;
}
