import { describeObject } from '../../common/ids.ts';
import { withKubectl } from '../../common/next-step.ts';
import { ingresses } from '../../providers/kubernetes/sources.ts';
import { deletedAt } from '../cluster/karpenter.ts';
import { complaintAbout } from './complaints.ts';
import { kubectlWords, quoted, type Holder, type RootCause } from './holder.ts';
import { foundIn, type Found, type Inquiry } from './inquiry.ts';

/** Of a Service, and of an Ingress. */
export const BALANCER_ATTRIBUTES = [
  'service.beta.kubernetes.io/aws-load-balancer-attributes',
  'alb.ingress.kubernetes.io/load-balancer-attributes',
];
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

function othersInGroup(inquiry: Inquiry, { metadata }: Found): Found[] {
  const group = metadata.finalizers.find((name) => name.startsWith('group.ingress.'));
  if (group === undefined) return [];
  const isMember = ({ finalizers, annotations }: Found['metadata']): boolean =>
    finalizers.includes(group) || group.endsWith(`/${annotations['alb.ingress.kubernetes.io/group.name'] ?? ''}`);
  return inquiry
    .seen(ingresses)
    .filter((each) => deletedAt(each) === undefined && isMember(each.metadata))
    .map((each) => foundIn(ingresses, each));
}
