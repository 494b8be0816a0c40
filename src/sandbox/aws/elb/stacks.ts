// All that a controller makes for one Ingress, Service or Gateway, under its names and tags.
import { createHash } from 'node:crypto';
import type { Cluster } from '../../kubernetes/cluster.ts';
import { gateway, ingress, service } from '../../kubernetes/builders.ts';
import type { KubeObject } from '../../kubernetes/objects.ts';
import { GATEWAY_TYPE } from '../../kubernetes/resource-types.ts';
import { uuidFor } from '../../names.ts';
import type { Ec2 } from '../ec2.ts';
import { EKS, idOf, type Ec2SecurityGroup } from '../resources.ts';
import { balancerEni, plainBalancer, plainSecurityGroup, plainTargetGroup, type BalancerOptions } from './builders.ts';
import { elbIdOf, type Balancer, type TargetGroup } from './resources.ts';

const MANAGED = '[k8s] Managed SecurityGroup for LoadBalancer';

/** The first three are the Load Balancer Controller's. */
export type Maker =
  | 'ingress'
  | 'service'
  | 'gateway'
  | 'v1-ingress'
  | 'auto-mode-ingress'
  | 'auto-mode-service'
  | 'cloud-classic'
  | 'cloud-nlb';

export interface StackOptions extends Omit<BalancerOptions, 'type' | 'overrides' | 'cluster'> {
  /** Default: `ingress`. */
  maker?: Maker;
  cluster?: string;
  /** The explicit group of an Ingress. */
  group?: string;
  /** The owner's. */
  uid?: string;
}

export interface Stack {
  balancer: Balancer;
  /** A Classic load balancer has none. */
  targetGroups: TargetGroup[];
  securityGroup: Ec2SecurityGroup;
  /** The object that it was made for, with the load balancer in its status. */
  owner: KubeObject;
  /** As a scan gives them, in an order in which they can be deleted: load balancer, target group, security group. */
  ids: string[];
}

/** Builds what is made for `<namespace>/<name>`, and stores none of it. */
export function balancerStack(owner: string, options: StackOptions = {}): Stack {
  const { maker = 'ingress', cluster = EKS.clusterName, uid = uuidFor(`${cluster}/${owner}`) } = options;
  const marks = marksOf(maker, owner, { ...options, cluster, uid });
  const part = (resource: string): BalancerOptions => ({
    vpc: options.vpc,
    key: options.key ?? cluster,
    tags: { ...marks.tags, ...(marks.prefix && { [`${marks.prefix}/resource`]: resource }), ...options.tags },
  });

  const groupTags = part('ManagedLBSecurityGroup').tags;
  const securityGroup = plainSecurityGroup(marks.names.securityGroup, {
    ...part(''),
    description: marks.description ?? MANAGED,
    // The cloud controller does not tag a group with its Service.
    tags: { ...groupTags, 'kubernetes.io/service-name': null },
  });
  const balancer = plainBalancer(marks.names.balancer, {
    ...options,
    ...part('LoadBalancer'),
    type: marks.type,
    securityGroups: [securityGroup.GroupId, ...(options.securityGroups ?? [])],
  });
  const held = { ...part(`${owner}:80`), balancers: [elbIdOf(balancer)], targets: options.targets };
  const targetGroups = marks.type === 'classic' ? [] : [plainTargetGroup(marks.names.targetGroup, held)];
  return {
    balancer,
    targetGroups,
    securityGroup,
    owner: ownerOf(maker, owner, { ...options, uid }, balancer.DNSName),
    ids: [elbIdOf(balancer), ...targetGroups.map(elbIdOf), idOf(securityGroup)],
  };
}

/** Adds a load balancer with its groups and its interface, and nothing in the cluster. */
export function addLeakedBalancer({ aws }: { aws: Ec2 }, owner: string, options: StackOptions = {}): Stack {
  const stack = balancerStack(owner, options);
  aws.elb.put(stack.balancer, ...stack.targetGroups);
  aws.put(stack.securityGroup, balancerEni(stack.balancer));
  return stack;
}

/** Adds the same, and its owner. */
export function addBalancer(world: { aws: Ec2; cluster: Cluster }, owner: string, options: StackOptions = {}): Stack {
  const stack = addLeakedBalancer(world, owner, options);
  if (options.maker === 'gateway') world.cluster.install(GATEWAY_TYPE);
  world.cluster.put(stack.owner);
  return stack;
}

/** The group that the Load Balancer Controller puts on all of a cluster's load balancers. */
export function backendSecurityGroup(cluster: string = EKS.clusterName, vpc?: string): Ec2SecurityGroup {
  return plainSecurityGroup(`k8s-traffic-${stripped(cluster)}-${hash('sha256', cluster)}`, {
    vpc,
    description: '[k8s] Shared Backend SecurityGroup for LoadBalancer',
    tags: { 'elbv2.k8s.aws/cluster': cluster, 'elbv2.k8s.aws/resource': 'backend-sg' },
  });
}

/** The Network Load Balancer that an Ingress can ask for in front of its own, and its target group. */
export function frontNlb({ balancer }: Stack, State = 'unhealthy'): [Balancer, TargetGroup] {
  const tags = Object.fromEntries(balancer.Tags.map(({ Key, Value }) => [Key, Value]));
  const part = { vpc: balancer.VpcId as string, tags: { ...tags, 'ingress.k8s.aws/resource': 'FrontendNlb' } };
  const nlb = plainBalancer(`${balancer.LoadBalancerName.slice(0, 28)}-nlb`, { ...part, type: 'network' });
  const name = balancer.LoadBalancerName.replace(/[^-]+$/, hash('sha256', nlb.LoadBalancerName));
  const targets = [{ Id: elbIdOf(balancer), State }];
  return [nlb, plainTargetGroup(name, { ...part, balancers: [elbIdOf(nlb)], targetType: 'alb', targets })];
}

interface Marks {
  type: BalancerOptions['type'];
  /** Of the tags `stack` and `resource`. */
  prefix?: string;
  tags: Record<string, string>;
  names: { balancer: string; targetGroup: string; securityGroup: string };
  /** The security group's. */
  description?: string;
}

function marksOf(maker: Maker, owner: string, options: StackOptions & { cluster: string; uid: string }): Marks {
  const { cluster, uid, group, scheme = 'internet-facing' } = options;
  const [namespace = '', name = ''] = owner.split('/');
  const own = `k8s-${stripped(namespace).slice(0, 8)}-${stripped(name).slice(0, 8)}-`;
  const stack = group ?? owner;
  const lead = group === undefined ? own : `k8s-${stripped(group).slice(0, 17)}-`;
  const named = (...inputs: string[]): string => lead + hash('sha256', cluster, ...inputs);
  const names = {
    ...(maker.endsWith('ingress')
      ? { balancer: named(stack, scheme), securityGroup: named(stack) }
      : { balancer: named(uid, scheme), securityGroup: named(name, namespace, uid) }),
    targetGroup: own + hash('sha256', cluster, stack, uid),
  };
  const owned = { [`kubernetes.io/cluster/${cluster}`]: 'owned' };

  if (maker === 'v1-ingress') {
    const old = `${hash('sha256', cluster).slice(0, 8)}-${stripped(owner).slice(0, 18)}-${hash('sha1', owner).slice(0, 4)}`;
    return {
      type: 'application',
      tags: { ...owned, 'kubernetes.io/namespace': namespace, 'kubernetes.io/ingress-name': name },
      names: { balancer: old, securityGroup: old, targetGroup: `${old.slice(0, 9)}${hash('sha1', owner, uid)}` },
      description: 'managed LoadBalancer securityGroup by ALB Ingress Controller',
    };
  }
  if (maker === 'cloud-classic' || maker === 'cloud-nlb') {
    const balancer = `a${uid.replaceAll('-', '')}`.slice(0, 32);
    const tags = { ...owned, 'kubernetes.io/service-name': owner };
    const targetGroup = own + hash('sha1', cluster, namespace, name, '80', '8080', 'TCP', 'instance', '', '0');
    if (maker === 'cloud-nlb') return { type: 'network', tags, names: { ...names, balancer, targetGroup } };
    const description = `Security group for Kubernetes ELB ${balancer} (${owner})`;
    return {
      type: 'classic',
      tags,
      names: { balancer, targetGroup, securityGroup: `k8s-elb-${balancer}` },
      description,
    };
  }
  const prefix = {
    ingress: 'ingress.k8s.aws',
    service: 'service.k8s.aws',
    gateway: 'gateway.k8s.aws.alb',
    'auto-mode-ingress': 'ingress.eks.amazonaws.com',
    'auto-mode-service': 'service.eks.amazonaws.com',
  }[maker];
  const clusterTag = maker.startsWith('auto-mode') ? 'eks:eks-cluster-name' : 'elbv2.k8s.aws/cluster';
  const type = maker.endsWith('service') ? 'network' : 'application';
  return { type, prefix, tags: { [clusterTag]: cluster, [`${prefix}/stack`]: stack }, names };
}

function ownerOf(maker: Maker, owner: string, { uid, group, ageMs }: StackOptions, hostname: string): KubeObject {
  const [namespace, name = ''] = owner.split('/');
  const common = { namespace, ageMs, hostname, overrides: { metadata: { uid } } };
  if (maker === 'gateway') return gateway(name, { ...common, className: 'alb', finalizers: ['gateway.k8s.aws/alb'] });
  if (maker.endsWith('ingress')) {
    const finalizer = group === undefined ? 'ingress.k8s.aws/resources' : `group.ingress.k8s.aws/${group}`;
    return ingress(name, {
      ...common,
      finalizers: maker === 'ingress' ? [finalizer] : [],
      annotations: group === undefined ? {} : { 'alb.ingress.kubernetes.io/group.name': group },
    });
  }
  const finalizer = maker === 'service' ? 'service.k8s.aws/resources' : 'service.kubernetes.io/load-balancer-cleanup';
  return service(name, { ...common, finalizers: [finalizer] });
}

function hash(algorithm: string, ...inputs: string[]): string {
  return createHash(algorithm).update(inputs.join('')).digest('hex').slice(0, 10);
}

function stripped(text: string): string {
  return text.replace(/[^A-Za-z0-9]/g, '');
}
