// The names that the controllers generate.
import { createHash } from 'node:crypto';
import { namespacedName } from '../../../common/ids.ts';
import type { Owner } from './marks.ts';

const HASH_DIGITS = 10;
const PART_LENGTH = 8;
const GROUP_LENGTH = 17;
const FRONT_NLB_LENGTH = 28;

/** What goes into a target group's hash has changed from release to release, so only its shape can be checked. */
const TARGET_GROUP_NAME = /^k8s-([A-Za-z0-9]{1,8}-){2}[0-9a-f]{10}$|^k8s-tg-[0-9a-f]{13}-\d+-\d+$/;
const HASH = /^[0-9a-f]{10}$/;

/** How the names made for this owner begin. */
export function namePrefix({ namespace, name }: Pick<Owner, 'namespace' | 'name'>): string {
  const cut = (text: string, length: number): string => text.replace(/[^A-Za-z0-9]/g, '').slice(0, length);
  return namespace === undefined
    ? `k8s-${cut(name, GROUP_LENGTH)}-`
    : `k8s-${cut(namespace, PART_LENGTH)}-${cut(name, PART_LENGTH)}-`;
}

export function isTargetGroupName(name: string): boolean {
  return TARGET_GROUP_NAME.test(name);
}

export function isBalancerName(name: string, cluster: string, owner: Owner): boolean {
  if (!isOfIngress(owner)) return hasShapeFor(name, owner);
  return ['internal', 'internet-facing']
    .map((scheme) => ingressName(cluster, owner, scheme))
    .some((alb) => name === alb || name === `${alb.slice(0, FRONT_NLB_LENGTH)}-nlb`);
}

export function isSecurityGroupName(name: string, cluster: string, owner: Owner): boolean {
  return isOfIngress(owner) ? name === ingressName(cluster, owner) : hasShapeFor(name, owner);
}

/** The hash of a Service or a Gateway is of its UID, which went with it. */
export function hasShapeFor(name: string, owner: Pick<Owner, 'namespace' | 'name'>): boolean {
  const prefix = namePrefix(owner);
  return name.startsWith(prefix) && HASH.test(name.slice(prefix.length));
}

function isOfIngress({ type }: Owner): boolean {
  return type === 'Ingress' || type === 'Ingress group';
}

function ingressName(cluster: string, owner: Owner, scheme = ''): string {
  const hash = createHash('sha256').update(cluster + namespacedName(owner) + scheme);
  return namePrefix(owner) + hash.digest('hex').slice(0, HASH_DIGITS);
}
