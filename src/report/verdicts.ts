// What a verdict means for what a face lists and offers. The engine still decides whether anything goes.
import type { Target } from '../engine/model/target.ts';
import { isDeletable, isUnwanted, VERDICTS, type Verdict } from '../engine/model/verdict.ts';
import { urgency } from '../engine/scan/report.ts';

/** Orphans first, and what is plainly fine last. */
export const VERDICTS_BY_URGENCY: readonly Verdict[] = VERDICTS.toSorted(
  (left, right) => urgency(right) - urgency(left),
);

/** Whether it is neither protected nor plainly fine. */
export function needsAttention(verdict: Verdict): boolean {
  return urgency(verdict) > urgency('protected');
}

export function canWrite({ mode }: Target): boolean {
  return mode !== 'files';
}

export function canDelete(resource: { verdict: Verdict }, target: Target): boolean {
  return canWrite(target) && isDeletable(resource);
}

/** Whether it has leaked, or may have. */
export function hasLeaked(resource: { verdict: Verdict }): boolean {
  return isUnwanted(resource);
}
