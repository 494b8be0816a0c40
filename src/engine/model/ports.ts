import type { Clearance } from '../sweep/recheck.ts';
import type { Fetched, Item, Reading, Source } from './source.ts';

export interface Clock {
  now(): number;
  /** Resolves early, without an error, when the signal fires. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export interface ListOptions {
  signal?: AbortSignal;
  /** Also list the account's other groups. */
  wide?: boolean;
}

interface Unfinished {
  afterMs: number;
  reason: string;
  /** The service said that it did nothing; otherwise the request may have taken effect. */
  declined?: boolean;
}

export type WriteResult =
  /** The write has completed, not merely been accepted. */
  | { status: 'done' }
  /** There was nothing there to write to. */
  | { status: 'gone' }
  /** Worth a new re-check soon: throttled, challenged, in conflict, or the reply was lost. */
  | ({ status: 'retry' } & Unfinished)
  /** Not now, and not a failure: reserved, or accepted and still running. `--wait` comes back to it. */
  | ({ status: 'deferred' } & Unfinished)
  /** The service says that the resource is in use. */
  | { status: 'kept'; reason: string }
  /** `stopsSide` when every further write to this side would fail alike. */
  | { status: 'failed'; reason: string; fix: string; stopsSide?: boolean };

/** One side of a target: the cluster, or a cloud. Only `prepare` throws; the rest report failure as a value. */
export interface Gateway {
  /** For scans. May use an index. */
  list<T extends Item>(source: Source<T>, options: ListOptions): Promise<Reading<T>>;
  /** For re-checks: never an index or a cache. Given `ids`, it must cover those and may leave out the rest. */
  listDirectly<T extends Item>(
    source: Source<T>,
    ids: readonly string[] | undefined,
    signal?: AbortSignal,
  ): Promise<Reading<T>>;
  /** The objects under one value of the source's own key, such as a Node's pods. Without it, all are listed. */
  listBy?<T extends Item>(source: Source<T>, key: string, signal?: AbortSignal): Promise<Reading<T>>;
  /** Reads one object, never from an index or a cache. */
  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>>;
  /** Gets a token and waits for rate slots, so that the next reads and writes leave at once. */
  prepare(slots: { reads: number; writes: number }, signal?: AbortSignal): Promise<void>;
  /** Sends the cleared write exactly once and waits for it to complete. `stopWaiting` ends only the wait. */
  sendWrite(clearance: Clearance, stopWaiting: AbortSignal): Promise<WriteResult>;
  /** Roughly how long this many deletes take under the service's limits. */
  estimateMs?(writes: number): number;
}

/** By side. */
export type Gateways = ReadonlyMap<string, Gateway>;
