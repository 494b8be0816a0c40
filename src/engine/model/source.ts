import type { ListKey } from '../../common/list-keys.ts';
import type { NextStep } from '../../common/next-step.ts';
import type { LeakClues, LeakExplanation } from './leak.ts';
import type { Billing } from './cost.ts';

/** One object of a source. `id` is the address by which a gateway can read it again. */
export interface Item {
  id: string;
}

/**
 * Sources are read stage by stage. An owner is created before what it owns, so reading it
 * later means that a resource is never seen without an owner that it already had.
 */
export const READ_STAGE = {
  /** NICs, disks, addresses, endpoint groups. */
  cloudPart: 0,
  /** Machines, backend services. */
  cloudOwner: 1,
  /** Leases, svcnegs. */
  clusterRecord: 2,
  /** Nodes, NodeClaims, Services, PersistentVolumes. */
  clusterOwner: 3,
} as const;

/** A list that rules can consult. Each side extends it with where to find the list. */
export interface Source<T extends Item = Item> {
  /** Unique, and public: it appears in reports and snapshots. */
  name: string;
  side: string;
  stage: (typeof READ_STAGE)[keyof typeof READ_STAGE];
  /**
   * Validates one object and throws if it is malformed. The result keeps the wire shape but only
   * the fields that Flotsam uses, so it holds no secret and can be saved and parsed again.
   */
  parse(raw: unknown): T;
  /** Whether an object from a file, where lists are mixed, belongs to this source. */
  recognises(raw: Readonly<Record<string, unknown>>): boolean;
  /** How users save the list to a file, where a cloud's own tool does that. */
  exported?: ExportCommand;
  /** How its objects come to leak. Nothing for one that no controller is known to have made. */
  explainLeak?(clues: LeakClues): LeakExplanation | undefined;
  /** The most that a snapshot of the object can be billed as. */
  backupBilling?(item: T): Billing | undefined;
  /** A direct read of an object, with what only its list tells, such as when it was made. */
  withListed?(direct: T, listed: T): Item;
  /** Set by `innerSource`. */
  within?: { source: Source; itemsIn(outer: Item): readonly Item[] };
  /** The id of the object that holds the one with this id, for a source that has inner ones. */
  outerIdOf?(id: string): string;
}

/** Objects that exist only inside those of another source, such as a load balancer's rules. They are read with it. */
export function innerSource<Outer extends Item, T extends Item>(
  source: Source<Outer>,
  itemsIn: (outer: Outer) => readonly T[],
): Source<T> {
  const { name, side, stage } = source;
  return {
    name,
    side,
    stage,
    explainLeak: (clues) => source.explainLeak?.(clues),
    within: { source, itemsIn },
    recognises: () => false,
    parse() {
      throw new Error(`It is parsed only as part of ${name}.`);
    },
  };
}

/** The list that is read for a source. */
export function listBehind(source: Source): Source {
  return source.within?.source ?? source;
}

export interface ExportCommand {
  /** The scope's parts are quoted for a shell already, and left out where the files do not tell them. */
  command(scope: { account?: string; group?: string }): string;
  /** The key of the list in its output, where that tells an empty list of this source from any other. */
  listKey?: ListKey;
}

/** Why a source could not be read, and what to do about it. */
export interface Gap {
  error: string;
  fix: NextStep;
  /** Signing in again would close the gap. */
  signedOut?: boolean;
  /** The server could not be reached, or did not answer. */
  unreachable?: boolean;
}

/** Just the gap, of something that holds more. */
export function onlyGap({ error, fix, signedOut, unreachable }: Gap): Gap {
  return { error, fix, signedOut, unreachable };
}

/** The outcome of listing a source. Only `ok` has `items`, so unreadable cannot pass for empty. */
export type Reading<T extends Item = Item> =
  | {
      status: 'ok';
      items: readonly T[];
      /** The server's clock at the time, so that a fast local clock cannot shorten a grace. */
      serverTime?: number;
      /** Something that the user should know about how it was read. */
      notice?: string;
    }
  /** The server proved that it does not serve this type at all. */
  | { status: 'absent' }
  | ({ status: 'partial'; found: readonly T[] } & Gap)
  | ({ status: 'forbidden' | 'failed' } & Gap);

/** The outcome of reading one object directly. `raw` is its full state, for the journal. */
export type Fetched<T extends Item = Item> =
  | { status: 'found'; item: T; raw: unknown; serverTime?: number }
  | { status: 'missing' }
  | ({ status: 'forbidden' | 'failed' } & Gap);

/** What a reading did see. Enough to show that something exists, never that it does not. */
export function seenItems<T extends Item>(reading: Reading<T>): readonly T[] {
  if (reading.status === 'ok') return reading.items;
  return reading.status === 'partial' ? reading.found : [];
}

export function gapOf(reading: Reading): Gap | undefined {
  return reading.status === 'ok' || reading.status === 'absent' ? undefined : reading;
}
