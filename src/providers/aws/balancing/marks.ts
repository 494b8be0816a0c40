// Who made a load balancer or one of its groups, and for what, as its tags and names tell.
import { namespacedName } from '../../../common/ids.ts';
import type { Tags } from '../descriptors/descriptor.ts';
import { clusterNamesOf } from '../marks.ts';

export const CONTROLLER_CLUSTER_TAG = 'elbv2.k8s.aws/cluster';
export const MANAGED_GROUP_DESCRIPTION = '[k8s] Managed SecurityGroup for LoadBalancer';

const CLUSTER_TAGS = [CONTROLLER_CLUSTER_TAG, 'ingress.k8s.aws/cluster', 'kubernetes.io/cluster-name'];
const OBJECT_NAME = /^([a-z0-9][a-z0-9-]*)\/([a-z0-9][a-z0-9.-]*)$/;
const CLOUD_NAME = /^a[0-9a-f]{31}$/;
const CLOUD_GROUP_NAME = /^k8s-elb-(a[0-9a-f]{31})$/;
const CLOUD_GROUP_DESCRIPTION = /^Security group for Kubernetes ELB (\w+) \((.+)\)$/;

/** As a sentence begins. */
export const MAKERS = {
  controller: 'The AWS Load Balancer Controller',
  'controller-v1': 'The ALB Ingress Controller (v1)',
  'cloud-controller': 'The cloud controller',
  'auto-mode': 'EKS Auto Mode',
} as const;

/** By the prefix of the tags `stack` and `resource`. */
const STACKS = [
  ['ingress.k8s.aws', 'Ingress', 'controller'],
  ['service.k8s.aws', 'Service', 'controller'],
  ['gateway.k8s.aws.alb', 'Gateway', 'controller'],
  ['gateway.k8s.aws.nlb', 'Gateway', 'controller'],
  ['ingress.eks.amazonaws.com', 'Ingress', 'auto-mode'],
  ['service.eks.amazonaws.com', 'Service', 'auto-mode'],
] as const;

export interface Owner {
  type: 'Ingress' | 'Service' | 'Gateway' | 'Ingress group';
  /** A group has none. */
  namespace?: string;
  name: string;
}

export interface Marks {
  maker: keyof typeof MAKERS;
  /** The shared backend group has none, and the cloud controller's group of an NLB names none. */
  owner?: Owner;
  /** What the Load Balancer Controller calls it within its stack. */
  role?: string;
  /** The cloud controller's name for the load balancer, which comes from the UID of its Service. */
  cloudName?: string;
  isBackend?: boolean;
}

export interface Tagged {
  tags: Tags;
}

export function clustersOf(resource: Tagged): string[] {
  const named = CLUSTER_TAGS.flatMap((key) => resource.tags[key] || []);
  return [...new Set([...named, ...clusterNamesOf(resource)])];
}

/** Nothing unless a controller made it. A cluster's tag alone is on much else, such as the Nodes' own group. */
export function marksOf({ tags }: Tagged): Marks | undefined {
  for (const [prefix, type, maker] of STACKS) {
    const stack = tags[`${prefix}/stack`];
    if (!stack) continue;
    const owner = type === 'Ingress' && !stack.includes('/') ? ingressGroup(stack) : ownerNamed(type, stack);
    const isOld = prefix === 'ingress.k8s.aws' && !(CONTROLLER_CLUSTER_TAG in tags);
    return owner && { maker: isOld ? 'controller-v1' : maker, owner, role: tags[`${prefix}/resource`] };
  }
  const ingress = ownerNamed(
    'Ingress',
    `${tags['kubernetes.io/namespace'] ?? ''}/${tags['kubernetes.io/ingress-name'] ?? ''}`,
  );
  if (ingress) return { maker: 'controller-v1', owner: ingress };
  const service = ownerNamed('Service', tags['kubernetes.io/service-name']);
  return service && { maker: 'cloud-controller', owner: service };
}

export function marksOfBalancer(balancer: Tagged & { LoadBalancerName: string }): Marks | undefined {
  const marks = marksOf(balancer);
  const { LoadBalancerName: name } = balancer;
  return marks?.maker === 'cloud-controller' && CLOUD_NAME.test(name) ? { ...marks, cloudName: name } : marks;
}

/** The cloud controller gives a group only the cluster's tag, so its name and description have to tell. */
export function marksOfGroup(group: Tagged & { GroupName: string; Description?: string }): Marks | undefined {
  const { tags, GroupName: name, Description: description = '' } = group;
  if (tags['elbv2.k8s.aws/resource'] === 'backend-sg') return { maker: 'controller', isBackend: true };
  const marks = marksOf(group);
  if (marks && marks.maker !== 'cloud-controller') return marks;

  const cloudName = CLOUD_GROUP_NAME.exec(name)?.[1];
  const [, describedName, service] = CLOUD_GROUP_DESCRIPTION.exec(description) ?? [];
  if (cloudName) {
    const owner = describedName === cloudName ? ownerNamed('Service', service) : undefined;
    return { maker: 'cloud-controller', owner, cloudName };
  }
  const isOfNlb =
    description === MANAGED_GROUP_DESCRIPTION && name.startsWith('k8s-') && !(CONTROLLER_CLUSTER_TAG in tags);
  return isOfNlb ? { maker: 'cloud-controller' } : undefined;
}

/** Such as `Ingress shop/web`. */
export function describeOwner(owner: Owner): string {
  return `${owner.type} ${namespacedName(owner)}`;
}

export function isSameOwner(left: Owner | undefined, right: Owner | undefined): boolean {
  return left !== undefined && right !== undefined && describeOwner(left) === describeOwner(right);
}

/** The labels of the TargetGroupBindings that a controller makes carry the stack too. */
export function isLabelledFor(labels: Tags, { type, namespace, name }: Owner): boolean {
  return STACKS.some(([prefix, stackType]) =>
    type === 'Ingress group'
      ? stackType === 'Ingress' && labels[`${prefix}/stack`] === name
      : stackType === type &&
        labels[`${prefix}/stack-namespace`] === namespace &&
        labels[`${prefix}/stack-name`] === name,
  );
}

function ingressGroup(name: string): Owner {
  return { type: 'Ingress group', name };
}

function ownerNamed(type: Owner['type'], text = ''): Owner | undefined {
  const [, namespace, name] = OBJECT_NAME.exec(text) ?? [];
  return name === undefined ? undefined : { type, namespace, name };
}
