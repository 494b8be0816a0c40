// What a target's state holds of its watch, and what follows from that.
import type { ResourceReport } from '../engine/scan/report.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';
import { canWrite } from '../report/verdicts.ts';
import type { WatchStanding } from '../report/views/watching.ts';
import type { TargetState } from './targets.ts';

export interface WatchState extends WatchStanding {
  /** Kept apart from a diagnosis that the user ran, which reads more. */
  readonly diagnosis?: Diagnosis;
  /** The panel's lifecycle view shows that one. */
  readonly isShown: boolean;
}

const claimsByDiagnosis = new WeakMap<Diagnosis['timelines'], Map<string, string>>();

export function canWatch({ target }: Pick<TargetState, 'target'>): boolean {
  return canWrite(target) && target.retiredCluster === undefined;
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

/** The target with the diagnosis that the panel shows. */
export function asInPanel(target: TargetState): TargetState {
  const { watch } = target;
  return watch?.isShown && watch.diagnosis ? { ...target, diagnosis: watch.diagnosis, diagnosed: undefined } : target;
}

export function isOfWatch({ watch, diagnosis }: Pick<TargetState, 'watch' | 'diagnosis'>): boolean {
  return diagnosis !== undefined && diagnosis === watch?.diagnosis;
}

/** The name of the timeline that a resource is in, or by which a diagnosis would find one. */
export function claimOf({ watch, diagnosis }: TargetState, { id, chain }: ResourceReport): string | undefined {
  const known = [watch?.diagnosis, diagnosis].map((each) => each && claimsOf(each).get(id));
  return known.find(Boolean) ?? chain.find(({ type }) => type === 'NodeClaim')?.name;
}

function claimsOf({ timelines }: Diagnosis): Map<string, string> {
  const claims =
    claimsByDiagnosis.get(timelines) ??
    new Map(timelines.flatMap(({ claim, resourceIds }) => resourceIds.map((id) => [id, claim] as const)));
  claimsByDiagnosis.set(timelines, claims);
  return claims;
}
