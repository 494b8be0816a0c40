// What a target's state holds of its watch, and what follows from that.
import type { ResourceReport, ScanReport } from '../engine/scan/report.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';
import { canWrite } from '../report/verdicts.ts';
import { needsReconnect } from '../report/views/watching.ts';
import type { TargetState } from './targets.ts';

/** Kept apart from a diagnosis that the user ran, which reads more. */
export interface SeenByWatch {
  readonly diagnosis: Diagnosis;
  /** The panel's lifecycle view shows that one. */
  readonly isShown: boolean;
}

const claimsByDiagnosis = new WeakMap<Diagnosis['timelines'], Map<string, string>>();

export function canWatch({ target, watch }: Pick<TargetState, 'target' | 'watch'>): boolean {
  return canWrite(target) && target.retiredCluster === undefined && !(watch && needsReconnect(watch));
}

/** Whether it is the demo cluster that an incident can be played in. */
export function hasIncident({ demo, cloud }: TargetState): boolean {
  return demo !== undefined && cloud?.side === 'azure';
}

export function isWatched({ watch }: Pick<TargetState, 'watch'>): boolean {
  return watch !== undefined && !watch.failure;
}

/** What dates a diagnosis: a scan that was asked for, or a watch's update that had news. */
export function changedAtOf({ scan, unasked }: Pick<TargetState, 'scan' | 'unasked'>): string | undefined {
  return unasked?.changedAt ?? scan?.scannedAt;
}

/** How old the scan is. A watch's is as old as the oldest of its sources, however lately it was judged. */
export function readAtOf({ unasked }: Pick<TargetState, 'unasked'>, { scannedAt }: ScanReport): string {
  return unasked?.readAt ?? scannedAt;
}

/** Set once the watch's findings no longer change. */
export function seenUntil(target: Pick<TargetState, 'watch' | 'seen'>): string | undefined {
  return isWatched(target) ? undefined : target.seen?.diagnosis.diagnosedAt;
}

/** Why the last scan failed, unless the same ended the watch, which says so. */
export function ownFailure({ failure, watch }: Pick<TargetState, 'failure' | 'watch'>): TargetState['failure'] {
  return failure?.message === watch?.failure?.message ? undefined : failure;
}

/** The target with the diagnosis that the panel shows. */
export function asInPanel(target: TargetState): TargetState {
  const { seen } = target;
  return seen?.isShown ? { ...target, diagnosis: seen.diagnosis, diagnosed: undefined } : target;
}

export function isOfWatch({ seen, diagnosis }: Pick<TargetState, 'seen' | 'diagnosis'>): boolean {
  return diagnosis !== undefined && diagnosis === seen?.diagnosis;
}

/** The name of the timeline that a resource is in, or by which a diagnosis would find one. */
export function claimOf({ seen, diagnosis }: TargetState, { id, chain }: ResourceReport): string | undefined {
  const known = [seen?.diagnosis, diagnosis].map((each) => each && claimsOf(each).get(id));
  return known.find(Boolean) ?? chain.find(({ type }) => type === 'NodeClaim')?.name;
}

function claimsOf({ timelines }: Diagnosis): Map<string, string> {
  const claims =
    claimsByDiagnosis.get(timelines) ??
    new Map(timelines.flatMap(({ claim, resourceIds }) => resourceIds.map((id) => [id, claim] as const)));
  claimsByDiagnosis.set(timelines, claims);
  return claims;
}
