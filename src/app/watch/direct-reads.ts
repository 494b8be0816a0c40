import { UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { gatewayFor } from '../../engine/model/ports.ts';
import { seenItems, type Item, type Reading, type Source } from '../../engine/model/source.ts';
import type { Connection } from '../connect/connection.ts';
import type { Listing, PolledLists } from './polled-lists.ts';

/** `at` is when the read began. */
export type DirectRead = { at: number } & (
  | { status: 'found'; item: Item }
  /** `listedAs` is the row that the list then had, which an index goes on showing for a while. */
  | { status: 'missing'; listedAs: string | undefined }
  | { status: 'failed' }
);

/** What single cloud resources were like when read directly, which is newer than their list and free of an index's lag. */
export class DirectReads {
  private readonly reads = new Map<Source, Map<string, DirectRead>>();

  constructor(
    private readonly connection: Connection,
    private readonly lists: PolledLists,
    private readonly options: { signal: AbortSignal; staleMs: number },
  ) {}

  of(source: Source, id: string): DirectRead | undefined {
    return this.reads.get(source)?.get(idKey(id));
  }

  /** When the list that they correct was begun. */
  listedAt(source: Source): number {
    return this.lists.held(source)?.startedAt ?? -Infinity;
  }

  /** Resolves with whether the cloud answered for each. */
  async read(source: Source, ids: readonly string[]): Promise<boolean> {
    const at = this.connection.clock.now();
    const { found, isWhole } = await this.request(source, ids);
    const items = byKey(found);
    const listed = byKey(seenItems(this.lists.held(source)?.reading ?? { status: 'absent' }));
    const reads = this.reads.get(source) ?? new Map<string, DirectRead>();
    this.reads.set(source, reads);
    for (const key of ids.map(idKey)) {
      const [item, row] = [items.get(key), listed.get(key)];
      if (item) reads.set(key, { at, status: 'found', item: (row && source.withListed?.(item, row)) ?? item });
      else
        reads.set(key, isWhole ? { at, status: 'missing', listedAs: JSON.stringify(row) } : { at, status: 'failed' });
    }
    return isWhole;
  }

  /** The list, corrected by what was read since. */
  over<T extends Item>(source: Source<T>, { reading, startedAt }: Listing<T>): Reading<T> {
    const reads = this.reads.get(source);
    const keptSince = this.connection.clock.now() - this.options.staleMs;
    for (const [key, { at }] of reads ?? []) if (at < keptSince) reads?.delete(key);
    if (!reads?.size || reading.status !== 'ok') return reading;
    const items = byKey(reading.items);
    for (const [key, read] of reads) {
      if (read.status === 'found' && read.at >= startedAt) items.set(key, read.item as T);
      if (read.status === 'missing' && read.listedAs === JSON.stringify(items.get(key))) items.delete(key);
    }
    return { ...reading, items: [...items.values()] };
  }

  private async request(source: Source, ids: readonly string[]): Promise<{ found: readonly Item[]; isWhole: boolean }> {
    const { signal } = this.options;
    const gateway = gatewayFor(source.side, this.connection.gateways);
    try {
      await gateway.prepare({ reads: ids.length, writes: 0, source }, signal);
    } catch (error) {
      if (error instanceof UserError) return { found: [], isWhole: false };
      throw error;
    }
    if (source === this.connection.cloud?.machines?.source) {
      const reading = await gateway.listDirectly(source, ids, signal);
      return { found: seenItems(reading), isWhole: reading.status === 'ok' };
    }
    // As a re-check reads its candidates: a direct list may leave out what only a candidate needs, such as ELB's tags.
    const fetched = await Promise.all(ids.map((id) => gateway.get(source, id, signal)));
    return {
      found: fetched.flatMap((each) => (each.status === 'found' ? [each.item] : [])),
      isWhole: fetched.every(({ status }) => status === 'found' || status === 'missing'),
    };
  }
}

function byKey<T extends Item>(items: readonly T[]): Map<string, T> {
  return new Map(items.map((item) => [idKey(item.id), item]));
}
