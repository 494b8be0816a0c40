import { UserError } from '../../common/errors.ts';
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

export interface Slots {
  reads: number;
  writes: number;
  /** The list that they are for, where a side has several services with limits of their own. */
  source?: Source;
}

/** Reads one side of a target: the cluster, or a cloud. Only `prepare` throws; the rest report failure as a value. */
export interface Reader {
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
  /** The most resources of a source to re-check at once, where its rate limit is low. */
  batchLimit?(source: Source): number | undefined;
  /** Gets a token and waits for rate slots, so that the next reads and writes leave at once. */
  prepare(slots: Slots, signal?: AbortSignal): Promise<void>;
}

/** By side. */
export type Readers = ReadonlyMap<string, Reader>;

export function gatewayFor<Side extends Reader>(side: string, gateways: ReadonlyMap<string, Side>): Side {
  const gateway = gateways.get(side);
  if (!gateway) throw new UserError('refused', `There is no connection to ${side}.`, 'Connect to it and try again.');
  return gateway;
}
