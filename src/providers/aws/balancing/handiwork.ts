// Anyone can set a controller's tags, as Terraform does for adoption. Names and descriptions tell the two apart.
import type { Balancer } from '../descriptors/load-balancer.ts';
import type { SecurityGroup } from '../descriptors/security-group.ts';
import type { TargetGroup } from '../descriptors/target-group.ts';
import { clustersOf, MANAGED_GROUP_DESCRIPTION, marksOf, marksOfBalancer, marksOfGroup, type Marks } from './marks.ts';
import { isBalancerName, isSecurityGroupName, isTargetGroupName } from './names.ts';

const BY_HAND = 'so Terraform or a person may have made it and tagged it for adoption.';
const OTHER_NAME = `Its name is not one that the controller generates, ${BY_HAND}`;
const OTHER_DESCRIPTION = `Its description is not the controller's, ${BY_HAND}`;

const BACKEND_NAME = /^k8s-traffic-[A-Za-z0-9]*-[0-9a-f]{10}$/;
/** What goes into these makers' hashes is not known, so only the outline of a name can be checked. */
const OUTLINES: Partial<Record<Marks['maker'], RegExp>> = {
  'auto-mode': /^k8s-.+-[0-9a-f]{10}$/,
  'controller-v1': /-([0-9a-f]{4}|[0-9a-f]{10,19})$/,
};

/** Why it looks made by a person or Terraform, although it has a controller's marks. */
export function signOfHandiwork(resource: Balancer | TargetGroup | SecurityGroup): string | undefined {
  if ('GroupName' in resource) return signOnGroup(resource);
  const isBalancer = 'LoadBalancerName' in resource;
  const marks = isBalancer ? marksOfBalancer(resource) : marksOf(resource);
  if (!marks) return undefined;
  const name = isBalancer ? resource.LoadBalancerName : resource.TargetGroupName;
  const isGenerated =
    OUTLINES[marks.maker]?.test(name) ?? (isBalancer ? hasGeneratedName(resource, marks) : isTargetGroupName(name));
  return isGenerated ? undefined : OTHER_NAME;
}

function hasGeneratedName(balancer: Balancer, { maker, owner, cloudName }: Marks): boolean {
  if (maker === 'cloud-controller') return cloudName !== undefined;
  return owner !== undefined && isBalancerName(balancer.LoadBalancerName, clustersOf(balancer)[0] ?? '', owner);
}

function signOnGroup(group: SecurityGroup): string | undefined {
  const { GroupName: name, Description: description } = group;
  const marks = marksOfGroup(group);
  if (!marks) return undefined;
  const { maker, owner, cloudName, isBackend } = marks;
  const outline = isBackend ? BACKEND_NAME : OUTLINES[maker];
  if (outline) return outline.test(name) ? undefined : OTHER_NAME;
  if (maker === 'cloud-controller' || !owner) return cloudName && !owner ? OTHER_DESCRIPTION : undefined;
  if (!isSecurityGroupName(name, clustersOf(group)[0] ?? '', owner)) return OTHER_NAME;
  return description === MANAGED_GROUP_DESCRIPTION ? undefined : OTHER_DESCRIPTION;
}
