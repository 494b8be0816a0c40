// What a plan's row shows after a result, or after a newer scan.
import { refOf } from '../../common/ids.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { PlanItem } from '../../engine/sweep/plan.ts';
import type { Result } from '../../engine/sweep/result.ts';
import type { ItemState } from '../../protocol/panel-plan.ts';

function isCleared({ outcome }: Pick<Result, 'outcome'>): boolean {
  return outcome === 'would-delete' || outcome === 'would-repair';
}

export function stateAfter(result: Result, dryRun: boolean): ItemState {
  const { id, outcome, reason, fix, retryAt, verdict, sent, partlyDone, backup } = result;
  // A skip with a verdict is a resource that turned out to be wanted. One with only a fix was stopped or refused.
  const isUndone =
    outcome === 'failed' ||
    outcome === 'deferred' ||
    (outcome === 'skipped' && verdict === undefined && fix !== undefined);
  const isOpen = dryRun ? isCleared({ outcome }) : isUndone;
  return { id, status: outcome, reason, fix, sent, partlyDone, backup, until: retryAt, isOpen };
}

/** Nothing if the scan still agrees with the plan, or cannot tell. */
export function overrule(item: PlanItem, now: ResourceReport | undefined, isComplete: boolean): Result | undefined {
  const skipped = { ...refOf(item), outcome: 'skipped' } as const;
  if (!now) return isComplete ? { ...skipped, reason: 'The last scan does not list it.' } : undefined;
  const { verdict, reason, pending } = now;
  // What the plan deletes first may still hold it.
  if (item.after && verdict === 'blocked' && (pending?.verdict === 'orphan' || pending?.verdict === item.verdict))
    return undefined;
  return verdict === 'orphan' || verdict === item.verdict ? undefined : { ...skipped, verdict, reason };
}
