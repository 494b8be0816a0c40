import type { Facts } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import { parseTime } from '../../common/time.ts';
import { DO_NOT_DISRUPT, type Pod } from '../../providers/kubernetes/pods.ts';
import { parseGoDuration } from './karpenter.ts';
import { disruptionBudgets, type DisruptionBudget } from './sources.ts';

/** Why a pod cannot be evicted. */
export type Refusal =
  | { type: 'annotation'; until?: number }
  /** `isRecovering`: it allows none only until a replacement is ready, as in every ordinary drain. */
  | { type: 'budget'; budget: DisruptionBudget; isRecovering: boolean }
  | { type: 'several-budgets'; budgets: DisruptionBudget[] };

export function refusalOf(facts: Facts, pod: Pod, now: number): Refusal | undefined {
  if (pod.metadata.deletionTimestamp) return undefined;
  return annotationRefusal(pod, now) ?? budgetRefusal(facts, pod);
}

function annotationRefusal({ metadata, status }: Pod, now: number): Refusal | undefined {
  const value = metadata.annotations[DO_NOT_DISRUPT];
  if (value === 'true') return { type: 'annotation' };
  const [period, startedAt] = [parseGoDuration(value), parseTime(status.startTime)];
  if (period === undefined || startedAt === undefined) return undefined;
  return now < startedAt + period ? { type: 'annotation', until: startedAt + period } : undefined;
}

/** Follows the API server's eviction handler. */
function budgetRefusal(facts: Facts, pod: Pod): Refusal | undefined {
  if (pod.status.phase === 'Pending') return undefined;
  const budgets = seenItems(facts.read(disruptionBudgets)).filter((budget) => selects(budget, pod));
  const [budget] = budgets;
  if (budgets.length > 1) return { type: 'several-budgets', budgets };
  if (!budget || budget.status.disruptionsAllowed) return undefined;

  const { currentHealthy = 0, desiredHealthy = 0, expectedPods = 0 } = budget.status;
  const isUnready = pod.status.conditions.some(({ status }) => status !== 'True');
  const sparesUnready = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  if (isUnready && (budget.spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' || sparesUnready)) return undefined;
  return { type: 'budget', budget, isRecovering: currentHealthy < expectedPods };
}

function selects({ metadata, spec: { selector } }: DisruptionBudget, pod: Pod): boolean {
  if (!selector || metadata.namespace !== pod.metadata.namespace) return false;
  const labels = new Map(Object.entries(pod.metadata.labels));
  return (
    Object.entries(selector.matchLabels).every(([key, value]) => labels.get(key) === value) &&
    selector.matchExpressions.every(({ key, operator, values }) => {
      const value = labels.get(key);
      if (operator === 'Exists' || operator === 'DoesNotExist')
        return (value !== undefined) === (operator === 'Exists');
      return (value !== undefined && values.includes(value)) === (operator === 'In');
    })
  );
}
