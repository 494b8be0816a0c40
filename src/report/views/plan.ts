import { placedName, type ResourceRef } from '../../common/ids.ts';
import { counted, listed } from '../../common/text.ts';
import type { Backup } from '../../engine/model/backup.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import type { Verdict } from '../../engine/model/verdict.ts';
import { holdingsOf, type Holdings } from '../../engine/scan/summary.ts';
import { confirmationOf, type Confirmation } from '../../engine/sweep/approval.ts';
import type { MachineLimitFacts } from '../../engine/sweep/machine-limit.ts';
import type { PlanItem } from '../../engine/sweep/plan.ts';
import { countByKind, describeHold, describePrices } from '../wording.ts';
import { describeSavings, snapshotHoldings } from './backups.ts';

/** The one phrase for what a delete removes besides the resource itself. */
export const ALSO_DELETES = 'Also deletes';
export const ALSO_DELETED = 'Also deleted';

export type ShownItem = ResourceRef &
  Pick<PlanItem, 'takes' | 'holds' | 'notes' | 'cost' | 'after' | 'isHoldersOwn'> & {
    verdict?: Verdict;
    /** Set where a snapshot of it stays. */
    backup?: Pick<Backup, 'cost'>;
  };

/** What every face says of some items of a plan: before they go, and after. */
export interface PlanView {
  verb: 'Delete' | 'Repair';
  /** To follow the verb: `435 NICs and 2 VMs`. */
  what: string;
  /** `Also deletes 2 NICs and 2 disks`. */
  alsoDeletes?: string;
  /** The same, item by item. */
  alsoDeletesByItem: string[];
  notes: string[];
  /** What it frees and saves, as sentences. */
  gains: string[];
  prices?: string;
}

export function planView(items: readonly ShownItem[], kinds: readonly KindInfo[]): PlanView {
  const isRepair = kinds.some((kind) => kind.isRepair && kind.name === items[0]?.kind);
  const taken = items.flatMap((item) => item.takes);
  const holdings = holdingsOf(items);
  const snapshots = snapshotHoldings(items);
  return {
    verb: isRepair ? 'Repair' : 'Delete',
    what: isRepair ? listed(items.map(({ name }) => name)) : countByKind(items, kinds),
    alsoDeletes: taken.length > 0 ? `${ALSO_DELETES} ${countByKind(taken, kinds)}` : undefined,
    alsoDeletesByItem: items.flatMap(({ name, takes }) =>
      takes.length > 0 ? `With ${name}: ${describeRefs(takes)}.` : [],
    ),
    notes: items.flatMap((item) => item.notes.map((note) => `${placedName(item)}: ${note}`)),
    gains: gainsOf(holdings, snapshots),
    prices: describePrices(holdings, snapshots),
  };
}

export function gainsOf(gone: Holdings, snapshots: Holdings): string[] {
  const savings = describeSavings(gone, snapshots);
  return [...gone.subnets.map((hold) => `Frees ${describeHold(hold)}.`), ...(savings ? [savings] : [])];
}

/** The view of items that have gone. */
export function doneView(items: readonly ShownItem[], kinds: readonly KindInfo[]): PlanView {
  const { alsoDeletes, ...view } = planView(
    items.map((item) => ({ ...item, notes: notesOnceGone(item, kinds) })),
    kinds,
  );
  return { ...view, alsoDeletes: alsoDeletes?.replace(ALSO_DELETES, ALSO_DELETED) };
}

export function notesOnceGone(
  { kind, notes }: Pick<ShownItem, 'kind' | 'notes'>,
  kinds: readonly KindInfo[],
): string[] {
  return kinds.some(({ name, notesEndWithIt }) => name === kind && notesEndWithIt) ? [] : notes;
}

/** Its totals, as sentences. */
export function effectsOf({ alsoDeletes, gains }: PlanView): string[] {
  return [...(alsoDeletes ? [`${alsoDeletes}.`] : []), ...gains];
}

/** What must be said beside the offer of a snapshot. */
export function describeKeptBySnapshot({ canSnapshot, cannotSnapshot }: Confirmation<ShownItem>): string[] {
  if (canSnapshot.length === 0 || cannotSnapshot.length === 0) return [];
  const names = listed(cannotSnapshot.map(({ name }) => name));
  return [`Flotsam cannot snapshot ${names}, so choosing a snapshot leaves that alone.`];
}

/** What the user will have to type. `cluster` is that of a teardown. */
export function describeTyping({ review, machines }: Confirmation<ShownItem>, cluster?: string): string[] {
  const what = cluster === undefined ? "that may hold data or not be this cluster's" : 'that may hold data';
  return [
    ...(cluster === undefined ? [] : ["You will be asked to type the cluster's name."]),
    ...(machines ? ['You will be asked to type the number of machines.'] : []),
    ...(review.length > 0
      ? [`You will be asked to type the name of ${counted(review.length, 'resource')} ${what}.`]
      : []),
  ];
}

/** The same for a selection that is still changing, by the rule that will ask for it. */
export function forecastTyping(items: readonly ShownItem[], facts: MachineLimitFacts, cluster?: string): string[] {
  return describeTyping(confirmationOf(items, facts, { isClusterConfirmed: cluster !== undefined }), cluster);
}

export function describeRefs(resources: readonly ResourceRef[]): string {
  return resources.map((resource) => `${resource.kind} ${placedName(resource)}`).join(', ');
}
