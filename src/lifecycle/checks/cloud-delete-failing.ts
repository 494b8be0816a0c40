import { nodeClaims } from '../../providers/kubernetes/sources.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import { overdueSince } from '../cluster/termination.ts';
import {
  aboutClaim,
  conditionEvidence,
  forHowLong,
  machineEvidence,
  recordEvidence,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';

export const cloudDeleteFailing: LifecycleCheck = (world) => {
  if (world.controller.state === 'absent') return [];
  return world.claims.flatMap((claim): Observation[] => {
    const { name } = claim.metadata;
    const overdue = overdueSince(world, claim);
    const machine = world.machine(claim.status.providerID);
    if (overdue?.step !== 'terminate' || !claim.status.providerID || machine.state === 'gone') return [];

    const stories = [
      world.logIndex.claims.of(name),
      ...world.nodesOf(claim).map((node) => world.logIndex.nodes.of(node.metadata.name)),
    ];
    const error = stories.flat().findLast(({ step, at = Infinity }) => step === 'error' && at >= overdue.since);
    const wasAsked = isTrue(claim, 'InstanceTerminating') || world.controller.state === 'running';
    return [
      {
        code: 'cloud-delete-failing',
        severity: 'error',
        confidence: error || (wasAsked && machine.state === 'exists') ? 'likely' : 'possible',
        ...aboutClaim(claim),
        summary: `NodeClaim ${name} has waited${forHowLong(world, overdue.since)} for nothing but the end of its instance.`,
        cause: error?.detail
          ? `The cloud refuses the delete: ${error.detail}`
          : 'The cloud refuses or has not finished the delete. Usual reasons are a denied permission, a lock or termination protection.',
        remedy:
          'Fix what the cloud objects to, and Karpenter’s next try finishes the job. Keep the finalizer: it is all that remembers the instance.',
        evidence: [
          conditionEvidence(nodeClaims, claim, 'InstanceTerminating'),
          ...machineEvidence(machine),
          ...(error ? [recordEvidence(error)] : []),
        ],
      },
    ];
  });
};
