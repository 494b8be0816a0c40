import { nextStep } from '../../common/next-step.ts';
import { isoTime, MINUTE } from '../../common/time.ts';
import { valueOf } from '../../engine/model/facts.ts';
import { isRenewing, leaseNamed } from '../../providers/kubernetes/lookups.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import { nodeLeases, nodes } from '../../providers/kubernetes/sources.ts';
import { changedAt, RECONCILE_PERIOD_MS } from '../cluster/karpenter.ts';
import {
  aboutNode,
  conditionEvidence,
  machineEvidence,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';

/** The cloud controller manager needs seconds, and Karpenter's collector two minutes. */
const CLEAN_UP_MS = 5 * MINUTE;

export const instanceGone: LifecycleCheck = (world) =>
  world.nodes.flatMap((node): Observation[] => {
    if (isTrue(node, 'Ready')) return [];
    const { name } = node.metadata;
    const lease = valueOf(leaseNamed(world.facts, name));
    const machine = world.machine(node.spec.providerID);
    if ((lease && isRenewing(lease, world.now)) || (machine.state !== 'gone' && machine.state !== 'unlisted'))
      return [];

    const since = changedAt(node, 'Ready') ?? -Infinity;
    const isProven = machine.state === 'gone';
    const heals = world.ageOf(since) < CLEAN_UP_MS;
    const lastRenewal = `Its Lease was last renewed at ${lease?.spec.renewTime ?? 'no time'}.`;
    const lead = heals
      ? 'It should go by itself. If it stays,'
      : 'It should have gone by now, so check the cloud controller manager. Otherwise';
    return [
      {
        code: 'instance-gone',
        severity: heals ? 'info' : 'warning',
        confidence: isProven ? 'proven' : 'possible',
        ...aboutNode(world, node),
        isRoutine: world.ageOf(since) < RECONCILE_PERIOD_MS,
        summary: `Node ${name} remains although its instance ${isProven ? 'is' : 'seems to be'} gone.`,
        cause:
          'The instance was reclaimed or terminated outside Karpenter. The cloud controller manager normally removes such a Node.',
        remedy: isProven
          ? nextStep(`${lead} remove the Node.`, { type: 'repair', name })
          : `${lead} confirm in the cloud that the instance is gone, then delete the Node.`,
        evidence: [
          ...machineEvidence(machine),
          conditionEvidence(nodes, node, 'Ready'),
          ...(lease ? [{ check: 'Lease', source: nodeLeases.name, found: lastRenewal }] : []),
        ],
        healsAt: heals ? isoTime(since + CLEAN_UP_MS) : undefined,
        repair: isProven ? 'remove-stale-node' : undefined,
      },
    ];
  });
