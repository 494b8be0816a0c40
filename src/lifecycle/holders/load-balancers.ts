import { groupBy } from '../../common/collections.ts';
import { describeObject } from '../../common/ids.ts';
import { withKubectl } from '../../common/next-step.ts';
import { capitalised, lastSegment } from '../../common/text.ts';
import type { Check } from '../../engine/model/verdict.ts';
import { ingresses } from '../../providers/kubernetes/sources.ts';
import { deletedAt } from '../cluster/karpenter.ts';
import { complaintAbout } from './complaints.ts';
import { kubectlWords, quoted, type Holder, type RootCause } from './holder.ts';
import { foundIn, type Found, type Inquiry } from './inquiry.ts';
import { holdsLoadBalancer } from './known-finalizers.ts';

/** Of a Service, and of an Ingress. */
export const BALANCER_ATTRIBUTES = [
  'service.beta.kubernetes.io/aws-load-balancer-attributes',
  'alb.ingress.kubernetes.io/load-balancer-attributes',
];
/** Google Cloud's chains have a finding of their own. */
const AWS_BALANCER_KIND = 'aws-load-balancer';
const IS_PROTECTED = /deletion_protection\.enabled\s*=\s*true/;

export function protectingAnnotation({ annotations }: Found['metadata']): string | undefined {
  return BALANCER_ATTRIBUTES.find((each) => IS_PROTECTED.test(annotations[each] ?? ''));
}

/** The AWS Load Balancer Controller will not delete for an owner that asks for protection. */
export function deletionProtection(inquiry: Inquiry, found: Found): RootCause | undefined {
  const { ref, metadata } = found;
  const key = protectingAnnotation(metadata);
  if (key === undefined || !metadata.finalizers.some((name) => name.includes('.k8s.aws/'))) return undefined;
  // The load balancer of a group stays for the others.
  if (othersInGroup(inquiry, found).length > 0) return undefined;
  return {
    cause: `${describeObject(ref)} sets deletion_protection.enabled=true, so the AWS Load Balancer Controller refuses to delete its load balancer.`,
    step: `If the load balancer is meant to go, change that to false in the annotation ${key}. The controller then deletes it.`,
    confidence: 'likely',
  };
}

/** The controller handles a group of Ingresses as one, so one that it cannot build holds them all. */
export function failingInGroup(inquiry: Inquiry, found: Found): Holder[] {
  return othersInGroup(inquiry, found).flatMap((other): Holder[] => {
    const error = complaintAbout(inquiry, other, deletedAt(found.item));
    if (error === undefined) return [];
    const state = `shares its load balancer, and fails: ${quoted(error)}`;
    const step = withKubectl(
      'Fix that Ingress, which is not being deleted.',
      'describe',
      ...kubectlWords('ingress', other.ref),
    );
    return [
      {
        object: other.ref,
        found: `It ${state}`,
        root: { cause: `${describeObject(other.ref)} ${state}`, step, confidence: 'likely' },
      },
    ];
  });
}

/** The cloud resources made for it that the scan found held by something other than their own siblings. */
export function heldInCloud(inquiry: Inquiry, found: Found): Holder[] {
  const { id } = found.item;
  const byOwner = inquiry.once(heldInCloud, () =>
    groupBy([...inquiry.world.judgements.values()], ({ chain = [], checks }) =>
      checks.some(isOutsideHold) ? chain.map(({ type, name, object }) => object?.id ?? `${type} ${name}`) : [],
    ),
  );
  if (byOwner.size === 0 || !found.metadata.finalizers.some(holdsLoadBalancer)) return [];
  // The load balancer of a group stays for the others.
  const group = othersInGroup(inquiry, found).length === 0 ? groupFinalizerOf(found) : undefined;
  const made = [id, ...(group ? [`Ingress group ${lastSegment(group)}`] : [])].flatMap((key) => byOwner.get(key) ?? []);
  const error = made.length > 0 ? complaintAbout(inquiry, found, deletedAt(found.item)) : undefined;
  return made.flatMap(({ kind, resource, checks, release }): Holder[] => {
    // What holds a lesser part, such as a rule of the nodes' security group, is often the controller's own to remove.
    const isToBlame =
      kind.name === AWS_BALANCER_KIND || [resource.id, resource.name].some((name) => error?.includes(name));
    if (!isToBlame) return [];
    const object = {
      kind: capitalised(kind.singular),
      name: resource.name,
      source: kind.candidates.name,
      id: resource.id,
    };
    const state = checks
      .filter(isOutsideHold)
      .map((check) => check.found)
      .join(' ');
    const then = 'The controller then finishes by itself.';
    const step = release?.[0] ?? `If the ${kind.singular} is meant to go, release it from that. ${then}`;
    const cause = `${describeObject(object)} of ${describeObject(found.ref)} cannot be deleted. ${state}`;
    return [{ object, found: state, root: { cause, step, confidence: 'likely' } }];
  });
}

function isOutsideHold({ verdict, heldBy }: Check): boolean {
  return verdict === 'blocked' && heldBy === undefined;
}

function groupFinalizerOf({ metadata }: Found): string | undefined {
  return metadata.finalizers.find((name) => name.startsWith('group.ingress.'));
}

function othersInGroup(inquiry: Inquiry, found: Found): Found[] {
  const group = groupFinalizerOf(found);
  if (group === undefined) return [];
  const isMember = ({ finalizers, annotations }: Found['metadata']): boolean =>
    finalizers.includes(group) || group.endsWith(`/${annotations['alb.ingress.kubernetes.io/group.name'] ?? ''}`);
  return inquiry
    .seen(ingresses)
    .filter((each) => deletedAt(each) === undefined && isMember(each.metadata))
    .map((each) => foundIn(ingresses, each));
}
