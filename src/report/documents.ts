// The results that `app` returns besides those of the engine. Each is what its command prints as JSON.
import { sentenceOf, type NextStep } from '../common/next-step.ts';
import type { AccessCheck } from '../engine/model/access.ts';
import type { Target } from '../engine/model/target.ts';
import type { Coverage } from '../engine/scan/coverage.ts';
import type { ResourceReport, ScanReport } from '../engine/scan/report.ts';
import { summarize, type Ripening } from '../engine/scan/summary.ts';
import { isGone } from '../engine/sweep/dependencies.ts';
import type { PastRecord } from '../engine/sweep/history.ts';
import { withDependents } from '../engine/sweep/order.ts';
import { shrinkPlan, type Plan, type PlanItem } from '../engine/sweep/plan.ts';
import type { Result, SweepReport } from '../engine/sweep/result.ts';
import type { Cause } from '../lifecycle/diagnosis.ts';
import { withoutHolders } from './views/teardown.ts';

/** What `doctor -o json` prints. */
export interface DoctorReport {
  version: 1;
  /** False when any check is denied. */
  healthy: boolean;
  target: Target;
  /** Who the user is, by side. */
  identities: Record<string, string>;
  checks: AccessCheck[];
  /** What a scan with this access examines. */
  coverage: Coverage;
}

export interface ProtectionResult {
  /** Left out where no scan saw the resource. */
  kind?: string;
  id?: string;
  name: string;
  outcome: 'protected' | 'unprotected' | 'still-protected' | 'not-protected';
  reason: string;
  until?: string;
}

export interface ProtectionReport {
  version: 1;
  /** The path of the user's policy. */
  policy: string;
  results: ProtectionResult[];
}

/** The resources that one name means, each with its likely cause. */
export interface Explanation extends Pick<
  ScanReport,
  'version' | 'complete' | 'scannedAt' | 'target' | 'sources' | 'coverage' | 'notices'
> {
  resources: (ResourceReport & { cause?: Omit<Cause, 'resourceIds'> })[];
  /** What the journal has under that name, newest first. */
  past?: PastExplanation[];
}

export interface PastExplanation extends PastRecord {
  /** How it relates to what the scan lists. */
  note?: string;
}

export interface SavedSnapshot extends Pick<ScanReport, 'version' | 'complete' | 'target' | 'sources' | 'coverage'> {
  file: string;
}

/** What a plan's reader must know of the scan behind it. */
export type ScanBasis = Pick<ScanReport, Caveat | 'summary' | 'target' | 'kinds' | 'scannedAt'> & {
  /** By id, the first step that frees each resource. A plan keeps only its sentence. */
  firstSteps?: Record<string, NextStep | undefined>;
};

type Caveat = 'complete' | 'sources' | 'coverage' | 'notices';

/** `takes` and `holds` are set for what the plan would touch. */
export type PlannedResult = Result & Partial<Pick<PlanItem, 'takes' | 'holds' | 'notes' | 'cost' | 'after'>>;

/** A sweep or dry run as it is exported. The sources and coverage are those of the scan behind its plan. */
export interface PlanResults extends SweepReport, Pick<Plan, 'target'>, Partial<Pick<ScanBasis, Caveat>> {
  digest: string;
  /** The permissions that a real run would lack. Only a dry run looks. */
  missingAccess?: AccessCheck[];
  /** What it left for no reason but its grace. */
  ripening?: Ripening[];
  results: PlannedResult[];
}

export function resultsOf(report: SweepReport, plan: Plan, digest: string, basis?: ScanBasis): PlanResults {
  const items = new Map(plan.items.map((item) => [item.id, item]));
  const results = withCommands(report.results, basis).map((result): PlannedResult => {
    const item = items.get(result.id);
    if (!item) return result;
    const { takes, holds, notes, cost, after } = item;
    return { ...result, notes: notes.length > 0 ? notes : undefined, takes, holds, cost, after };
  });
  const { complete, sources, coverage, notices } = basis ?? {};
  const hasWaited = !report.dryRun && plan.items.some(({ notBefore }) => notBefore !== undefined);
  const left = hasWaited ? [] : results.filter(({ verdict }) => verdict === 'in-flight');
  const ripening = basis?.summary.ripening.filter(({ kind }) => left.some((result) => result.kind === kind));
  const gone = results.filter(isGone).flatMap((result) => [result, ...(result.takes ?? [])]);
  const network = report.network && withoutHolders(report.network, gone);
  return { ...report, results, network, ripening, complete, sources, coverage, notices, target: plan.target, digest };
}

/** What is needed of a scan once its plan has been made. */
export function basisOf(report: ScanReport): ScanBasis {
  const { complete, sources, coverage, notices, summary, target, kinds, scannedAt } = report;
  const firstSteps = Object.fromEntries(
    report.resources.flatMap(({ id, release }) => (release ? [[id, release[0]]] : [])),
  );
  return { complete, sources, coverage, notices, summary, target, kinds, scannedAt, firstSteps };
}

/** Gives back its command to each `fix` that a plan took from the scan. */
export function withCommands(results: readonly Result[], basis: ScanBasis | undefined): Result[] {
  return results.map((result) => {
    const step = basis?.firstSteps?.[result.id];
    return step && result.fix === sentenceOf(step) ? { ...result, fix: step } : result;
  });
}

/** A report of just these of its resources. */
export function withResources(report: ScanReport, resources: ResourceReport[]): ScanReport {
  return { ...report, resources, summary: summarize(resources) };
}

/** The plan with only these items. Without ids, all of it. */
export function onlyItems(plan: Plan, ids: readonly string[] | undefined): Plan {
  const kept = new Set(ids);
  return ids ? shrinkPlan(plan, ({ id }) => kept.has(id)) : plan;
}

/** The plan without these items, and without whatever goes only after one of them. */
export function withoutChains(plan: Plan, isDropped: (item: PlanItem) => boolean): Plan {
  const dropped = withDependents(plan.items, isDropped);
  return shrinkPlan(plan, (item) => !dropped.has(item));
}
