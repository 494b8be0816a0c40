import { idKey, refOf, type ResourceRef } from '../../common/ids.ts';
import { compareText } from '../../common/text.ts';
import type { CostEstimate } from '../model/cost.ts';
import type { AddressHold } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import { isDeletable } from '../model/verdict.ts';
import type { ResourceReport, ScanReport } from '../scan/report.ts';
import type { StoredResult } from './result.ts';

/** An upper bound on what a sweep may do. It grants nothing: every item must still pass the re-check. */
export interface Plan {
  version: 1;
  createdAt: string;
  target: Target;
  /** In the order that they are sent. */
  items: PlanItem[];
  /** What was asked for, or came close, and will not be touched. */
  skipped: StoredResult[];
}

export interface PlanItem extends ResourceRef {
  uid: string;
  revision?: string;
  /** `review` needs its name typed. `in-flight` is planned only to be waited for. */
  verdict: 'orphan' | 'review' | 'in-flight';
  reason: string;
  notBefore?: string;
  takes: ResourceRef[];
  holds: AddressHold[];
  notes: string[];
  cost?: CostEstimate;
}

/** Plans every orphan among `resources` and, with `wait`, those that only need to outlast their grace. */
export function planSweep(scan: ScanReport, resources: readonly ResourceReport[], { wait = false } = {}): Plan {
  const isDue = ({ verdict, ripensAt }: ResourceReport): boolean =>
    verdict === 'orphan' || (wait && ripensAt !== undefined);
  const candidates = wholesOf(scan, resources.filter(isDue));
  const spared = resources.filter(
    (resource) => !isDue(resource) && resource.verdict !== 'in-use' && resource.verdict !== 'foreign',
  );
  return assemble(
    scan,
    candidates.filter(isDue),
    [...candidates.filter((whole) => !isDue(whole)), ...spared].map(skip),
  );
}

/** Plans the resources that the user picked one by one, and refuses those that may not be deleted. */
export function planTargeted(scan: ScanReport, resources: readonly ResourceReport[]): Plan {
  const picked = [...wholesOf(scan, resources.filter(isDeletable)), ...resources.filter((each) => !isDeletable(each))];
  const refused = picked.filter((resource) => !isDeletable(resource));
  return assemble(
    scan,
    picked.filter(isDeletable),
    refused.map((resource) => ({ ...skip(resource), refused: true })),
  );
}

/** The plan with only the items that `keep` accepts. */
export function shrinkPlan(plan: Plan, keep: (item: PlanItem) => boolean): Plan {
  return { ...plan, items: plan.items.filter(keep) };
}

/** Replaces each resource that goes only as part of another with that other. */
function wholesOf(scan: ScanReport, resources: readonly ResourceReport[]): ResourceReport[] {
  const wanted = new Set(resources.map((resource) => idKey(resource.partOf?.id ?? resource.id)));
  return scan.resources.filter((resource) => wanted.has(idKey(resource.id)));
}

function assemble(scan: ScanReport, resources: readonly ResourceReport[], skipped: StoredResult[]): Plan {
  const kindOrder = scan.kinds.map((kind) => kind.name);
  const items: PlanItem[] = [];
  const unpinned: StoredResult[] = [];
  for (const resource of resources) {
    if (resource.uid) items.push(itemOf(resource, resource.uid));
    else unpinned.push({ ...skip(resource), refused: true, reason: 'It has no unique id that a plan could pin.' });
  }
  items.sort(
    (left, right) => kindOrder.indexOf(left.kind) - kindOrder.indexOf(right.kind) || compareText(left.name, right.name),
  );
  const distinct = new Map([...unpinned, ...skipped].map((result) => [idKey(result.id), result]));
  return { version: 1, createdAt: scan.scannedAt, target: scan.target, items, skipped: [...distinct.values()] };
}

function itemOf(resource: ResourceReport, uid: string): PlanItem {
  const { revision, reason, ripensAt, takes, holds, notes, cost } = resource;
  return {
    ...refOf(resource),
    uid,
    revision,
    verdict: isDeletable(resource) ? resource.verdict : 'in-flight',
    reason,
    notBefore: ripensAt,
    takes,
    holds,
    notes,
    cost,
  };
}

function skip(resource: ResourceReport): StoredResult {
  return { ...refOf(resource), outcome: 'skipped', reason: resource.reason, verdict: resource.verdict };
}
