// What a verdict means for what a face lists and offers. The engine still decides whether anything goes.
import type { Target } from '../engine/model/target.ts';
import { isDeletable, isUnwanted, VERDICTS, type Verdict } from '../engine/model/verdict.ts';
import type { Judgement } from '../engine/scan/judge.ts';
import { urgency, type ResourceReport } from '../engine/scan/report.ts';

/** Orphans first, and what is plainly fine last. */
export const VERDICTS_BY_URGENCY: readonly Verdict[] = VERDICTS.toSorted(
  (left, right) => urgency(right) - urgency(left),
);

/** Whether it is neither protected nor plainly fine. */
export function needsAttention(verdict: Verdict): boolean {
  return urgency(verdict) > urgency('protected');
}

/** It has no owner, and will be an orphan or up for review unless one turns up. */
export function waitsForGrace({ verdict, ripensAt, pending }: Judgement | ResourceReport): boolean {
  return verdict === 'in-flight' && (ripensAt ?? pending?.notBefore) !== undefined;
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
