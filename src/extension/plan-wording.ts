import { groupBy } from '../engine/collections.ts';
import { counted } from '../engine/text.ts';
import type { PreparedPlan, TargetInfo } from '../protocol/messages.ts';

export function describePlan(
  target: TargetInfo,
  { plan, kinds }: PreparedPlan,
): { question: string; detail: string; verb: string } {
  const what = [...groupBy(plan.items, (item) => item.kind)].map(([name, items]) => {
    const kind = kinds.find((each) => each.name === name);
    return counted(items.length, kind?.singular ?? name, kind?.plural);
  });
  const detail = `Cluster: ${target.label}\n${target.cloud?.accountNoun ?? 'Account'}: ${plan.target.cloud?.account ?? 'none'}`;
  return { question: `Delete ${what.join(', ')}?`, detail, verb: 'Delete' };
}
