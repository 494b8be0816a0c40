import { withKubectl } from '../../common/next-step.ts';
import { counted, listed } from '../../common/text.ts';
import { latest } from '../../common/time.ts';
import { claimsOfMachine, NODE_POOL_LABEL } from '../../providers/kubernetes/lookups.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import { isWorkload, podName, pods } from '../../providers/kubernetes/pods.ts';
import { nodeClaims, nodes, type KubeNode } from '../../providers/kubernetes/sources.ts';
import { podsSeenOn } from '../cluster/drain.ts';
import { BOOT_TAINT, changedAt, createdAt, deletedAt, RECONCILE_PERIOD_MS } from '../cluster/karpenter.ts';
import {
  aboutNode,
  conditionEvidence,
  machineEvidence,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';

export const nodeWithoutClaim: LifecycleCheck = (world) =>
  world.nodes.flatMap((node): Observation[] => {
    const { providerID } = node.spec;
    if (!providerID || !isKarpenters(node)) return [];
    const { state } = claimsOfMachine(world.facts, providerID);
    if (state !== 'missing' && state !== 'absent') return [];
    const machine = world.machine(providerID);
    if (machine.state === 'gone') return [];

    const { name } = node.metadata;
    // A new Node can be ahead of its claim's status, and a dying one is behind its claim's removal.
    const changed = latest(
      createdAt(node),
      deletedAt(node),
      isTrue(node, 'Ready') ? undefined : changedAt(node, 'Ready'),
    );
    const isRoutine = world.ageOf(changed) < RECONCILE_PERIOD_MS;
    const workloads = podsSeenOn(world.facts, node).filter(isWorkload);
    const running = `${counted(workloads.length, 'workload pod')} on it: ${listed(workloads.map(podName))}.`;
    return [
      {
        code: 'node-without-claim',
        severity: isRoutine ? 'info' : 'warning',
        confidence: 'proven',
        ...aboutNode(world, node),
        isRoutine,
        summary: `Node ${name} is Karpenter’s, but no NodeClaim owns it. Karpenter’s collector may terminate it without a drain.`,
        cause:
          'Its claim was finalized while the instance was launching, or the claim’s finalizer was removed by hand.',
        remedy: withKubectl(
          'Drain it, terminate its instance, and only then delete the Node.',
          'drain',
          name,
          '--ignore-daemonsets',
        ),
        evidence: [
          {
            check: 'NodeClaim',
            source: nodeClaims.name,
            found:
              state === 'absent'
                ? 'The NodeClaim API is not installed.'
                : `No NodeClaim has the providerID ${providerID}.`,
          },
          conditionEvidence(nodes, node, 'Ready'),
          ...(workloads.length > 0 ? [{ check: 'Pods', source: pods.name, found: running }] : []),
          ...machineEvidence(machine),
        ],
        namespaces: workloads.flatMap((pod) => pod.metadata.namespace ?? []),
      },
    ];
  });

function isKarpenters({ metadata, spec }: KubeNode): boolean {
  return NODE_POOL_LABEL in metadata.labels || spec.taints.some(({ key }) => key === BOOT_TAINT);
}
