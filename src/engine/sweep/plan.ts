import { idKey, placedName, refOf, type ResourceRef } from '../../common/ids.ts';
import { sentenceOf } from '../../common/next-step.ts';
import { compareText, listed } from '../../common/text.ts';
import type { CostEstimate } from '../model/cost.ts';
import type { AddressHold } from '../model/resource.ts';
import type { Target } from '../model/target.ts';
import { decidingCheck, isDeletable, isUnwanted, type Check } from '../model/verdict.ts';
import { lastingHold } from '../scan/pending.ts';
import type { ResourceReport, ScanReport } from '../scan/report.ts';
import { inOrder } from './order.ts';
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
  /** What it is once nothing holds it. `review` needs its name typed. `in-flight` is planned only to be waited for. */
  verdict: 'orphan' | 'review' | 'in-flight';
  reason: string;
  notBefore?: string;
  /** The ids of the earlier items that hold it. It starts once they are confirmed gone. */
  after?: string[];
  /** It is a part of those, so the name typed for them confirms it too. */
  isHoldersOwn?: boolean;
  takes: ResourceRef[];
  holds: AddressHold[];
  notes: string[];
  cost?: CostEstimate;
}

/** What a resource would be with its holders gone and its grace over. */
type Outlook = NonNullable<ResourceReport['pending']>;

/** Plans every orphan among `resources`, what only those hold and, with `wait`, what only needs to outlast its grace. */
export function planSweep(scan: ScanReport, resources: readonly ResourceReport[], { wait = false } = {}): Plan {
  return planAll(scan, resources, ({ verdict, notBefore }) => verdict === 'orphan' && (wait || !notBefore));
}

/** The same for a retired cluster, all of whose leftovers need review. */
export function planTeardown(scan: ScanReport, resources: readonly ResourceReport[], { wait = false } = {}): Plan {
  return planAll(scan, resources, ({ notBefore }) => wait || !notBefore);
}

/** Plans the resources that the user picked one by one, with their own parts, and refuses those that may not be deleted. */
export function planTargeted(scan: ScanReport, resources: readonly ResourceReport[]): Plan {
  const canGo = accepting(({ notBefore }) => !notBefore);
  const picked = [...wholesOf(scan, resources.filter(canGo)), ...resources.filter((each) => !canGo(each))];
  const pickedKeys = new Set(picked.map(keyOf));
  const parts = scan.resources.filter(
    (each) => each.pending?.isHoldersOwn && !each.pending.isShared && canGo(each) && !pickedKeys.has(keyOf(each)),
  );

  // A part that needs review rests on the name that is typed for what holds it.
  const ordered = itemsOf(scan, [...picked.filter(canGo), ...parts]);
  const confirmed = confirmedWithHolders(ordered);
  const items = inOrder(
    ordered.filter((item) => pickedKeys.has(keyOf(item)) || item.verdict !== 'review' || confirmed.has(item)),
  );

  const going = new Set(items.flatMap((item) => [item, ...item.takes]).map(keyOf));
  const leftBehind = scan.resources.filter(
    (each) =>
      (isUnwanted(each) || each.verdict === 'in-flight') &&
      !going.has(keyOf(each)) &&
      each.evidence.some(({ heldBy }) => heldBy && going.has(idKey(heldBy))),
  );
  return assemble(scan, items, picked, leftBehind);
}

/** The plan with only the items that `keep` accepts. What followed another then stays for as long as that does. */
export function shrinkPlan(plan: Plan, keep: (item: PlanItem) => boolean): Plan {
  return { ...plan, items: plan.items.filter(keep) };
}

/** The `review` items that need no name typed, being parts of an earlier item that does. */
export function confirmedWithHolders<
  Item extends Pick<PlanItem, 'id' | 'after' | 'isHoldersOwn'> & { verdict?: string },
>(items: readonly Item[]): Set<Item> {
  const named = new Set<string>();
  const confirmed = new Set<Item>();
  for (const item of items) {
    const isPart = item.isHoldersOwn === true && item.after?.some((id) => named.has(idKey(id))) === true;
    if (isPart || item.verdict === 'review') named.add(keyOf(item));
    if (isPart && item.verdict === 'review') confirmed.add(item);
  }
  return confirmed;
}

function planAll(scan: ScanReport, resources: readonly ResourceReport[], accept: (outlook: Outlook) => boolean): Plan {
  const isDue = accepting(accept);
  const candidates = wholesOf(scan, resources.filter(isDue));
  const spared = resources.filter((each) => !isDue(each) && each.verdict !== 'in-use' && each.verdict !== 'foreign');
  const unpinned = candidates.filter((each) => isDue(each) && !each.uid);
  return assemble(scan, itemsOf(scan, candidates.filter(isDue)), unpinned, [...candidates, ...spared]);
}

function accepting(accept: (outlook: Outlook) => boolean): (resource: ResourceReport) => boolean {
  return (resource) => {
    const outlook = outlookOf(resource);
    return outlook !== undefined && accept(outlook);
  };
}

function outlookOf(resource: ResourceReport): Outlook | undefined {
  const { pending, reason, ripensAt } = resource;
  if (isDeletable(resource)) return { heldBy: [], ...pending, verdict: resource.verdict, reason };
  return (
    pending ?? (ripensAt === undefined ? undefined : { verdict: 'orphan', reason, heldBy: [], notBefore: ripensAt })
  );
}

/** Replaces each resource that goes only as part of another with that other. */
function wholesOf(scan: ScanReport, resources: readonly ResourceReport[]): ResourceReport[] {
  const wanted = new Set(resources.map((resource) => idKey(resource.partOf?.id ?? resource.id)));
  return scan.resources.filter((resource) => wanted.has(keyOf(resource)));
}

/** In order, and less those that have no unique id or are held by something that is not among them. */
function itemsOf(scan: ScanReport, resources: readonly ResourceReport[]): PlanItem[] {
  const kindOrder = scan.kinds.map((kind) => kind.name);
  // What goes with a holder holds for as long as that does.
  const takers = new Map(resources.flatMap(({ id, takes }) => takes.map((taken) => [keyOf(taken), id] as const)));
  const items = resources.flatMap((resource): PlanItem[] => {
    const { uid, revision, takes, holds, notes, cost } = resource;
    const outlook = outlookOf(resource);
    if (!uid || !outlook) return [];
    const { reason, notBefore, heldBy, isHoldersOwn } = outlook;
    const verdict = outlook.verdict === 'orphan' && notBefore ? 'in-flight' : outlook.verdict;
    const after = [...new Set(heldBy.map((id) => takers.get(idKey(id)) ?? id))];
    const order = after.length > 0 && { after, isHoldersOwn };
    return [{ ...refOf(resource), uid, revision, verdict, reason, notBefore, ...order, takes, holds, notes, cost }];
  });
  items.sort(
    (left, right) => kindOrder.indexOf(left.kind) - kindOrder.indexOf(right.kind) || compareText(left.name, right.name),
  );
  return inOrder(items);
}

/** Of `asked` and `near`, those that are not among the items are skipped. For `asked`, that is a refusal. */
function assemble(scan: ScanReport, items: PlanItem[], asked: ResourceReport[], near: ResourceReport[]): Plan {
  const planned = new Set(items.flatMap((item) => [item, ...(item.after ? item.takes : [])]).map(keyOf));
  const byKey = new Map(scan.resources.map((resource) => [keyOf(resource), resource]));
  const skip = (resource: ResourceReport): StoredResult => {
    const holders = (resource.pending?.heldBy ?? []).filter((id) => !planned.has(idKey(id)));
    const reason = whyUnplanned(
      resource,
      holders.flatMap((id) => byKey.get(idKey(id)) ?? []),
      planned,
    );
    const fix = sentenceOf(resource.release?.[0]);
    return { ...refOf(resource), outcome: 'skipped', reason, ...(fix && { fix }), verdict: resource.verdict };
  };
  const isLeft = (resource: ResourceReport): boolean => !planned.has(keyOf(resource));
  const skipped = new Map(asked.filter(isLeft).map((each) => [keyOf(each), { ...skip(each), refused: true }]));
  const others = new Map(
    near.filter((each) => isLeft(each) && !skipped.has(keyOf(each))).map((each) => [keyOf(each), skip(each)]),
  );
  return {
    version: 1,
    createdAt: scan.scannedAt,
    target: scan.target,
    items,
    skipped: [...skipped.values(), ...others.values()],
  };
}

function whyUnplanned(
  resource: ResourceReport,
  unplannedHolders: readonly ResourceRef[],
  planned: ReadonlySet<string>,
): string {
  if (!resource.uid && outlookOf(resource)) return 'It has no unique id that a plan could pin.';
  // The reason of one that shares its holders' verdict says why it should go, not why it stays.
  if (!isDeletable(resource)) return objectionAfter(planned, resource);
  if (unplannedHolders.length === 0)
    return resource.pending?.isShared
      ? 'It is shared, so it goes only in a sweep or by its own name.'
      : resource.reason;
  const holders = listed(unplannedHolders.map((holder) => `${holder.kind} ${placedName(holder)}`));
  return `It goes only after ${holders}, which this plan does not delete.`;
}

/** What keeps it once the planned holders have gone. */
function objectionAfter(planned: ReadonlySet<string>, { verdict, reason, evidence, release }: ResourceReport): string {
  const isEnded = ({ heldBy }: Check): boolean => heldBy !== undefined && planned.has(idKey(heldBy));
  if (!['in-flight', 'blocked'].includes(verdict) || !evidence.some(isEnded)) return reason;
  const remaining = evidence.filter((check) => !isEnded(check));
  const lasting = release && lastingHold(remaining);
  return (
    (lasting ?? decidingCheck(remaining))?.found ?? 'It was not asked for, and is free once what holds it has gone.'
  );
}

function keyOf({ id }: { id: string }): string {
  return idKey(id);
}
