import { formatDuration } from '../../common/time.ts';
import { gatewayFor, type ListOptions } from '../../engine/model/ports.ts';
import { gapOf, type Item, type Reading, type Source } from '../../engine/model/source.ts';
import { readInOrder } from '../../engine/scan/read.ts';
import type { Connection } from '../connect/connection.ts';

export interface Listing<T extends Item = Item> {
  reading: Reading<T>;
  startedAt: number;
  endedAt: number;
}

/** The lists that cannot be watched, as they were last read: a cloud's, and single objects of the cluster. */
export class PolledLists {
  private readonly listings = new Map<Source, Listing>();
  /** When the last `listAll` began. A request in it may first wait for others to time out. */
  private askedAt: number | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly options: ListOptions & { staleMs: number },
  ) {}

  /** Whether trying again soon might help. */
  get hasFailure(): boolean {
    return [...this.listings.values()].some(({ reading }) => gapOf(reading) && reading.status !== 'forbidden');
  }

  held(source: Source): Listing | undefined {
    return this.listings.get(source);
  }

  /** For a list that is a gap: when it was asked for in vain, or else when it was last read. */
  gapSince(sourceName: string): number | undefined {
    const listing = [...this.listings].find(([{ name }]) => name === sourceName)?.[1];
    return listing && (listing.reading.status === 'ok' ? listing.endedAt : (this.askedAt ?? listing.startedAt));
  }

  /** Lists it only the first time. */
  async read<T extends Item>(source: Source<T>): Promise<Listing<T>> {
    const { clock, gateways } = this.connection;
    const listing =
      this.listings.get(source) ??
      (await this.timed(() => gatewayFor(source.side, gateways).list(source, this.options)));
    this.listings.set(source, listing);
    const { reading, startedAt, endedAt } = listing as Listing<T>;
    const ageMs = clock.now() - endedAt;
    if (reading.status !== 'ok') return { reading, startedAt, endedAt };
    if (ageMs > this.options.staleMs) {
      const error = 'Its last list is too old to go by.';
      const fix = `Nothing needs doing if this machine slept. Otherwise, listing takes over ${formatDuration(this.options.staleMs)}.`;
      return { reading: { status: 'failed', error, fix }, startedAt, endedAt };
    }
    // Ages count to the earliest server's clock, which has run on meanwhile.
    return {
      reading: { ...reading, serverTime: reading.serverTime && reading.serverTime + ageMs },
      startedAt,
      endedAt,
    };
  }

  /** In a scan's order, and shown all at once: a new list of parts beside an old one of their owners would mislead. */
  async listAll(): Promise<void> {
    const askedAt = this.connection.clock.now();
    const fresh = new Map<Source, Listing>();
    await readInOrder([...this.listings.keys()], this.connection, async (gateway, source) => {
      const listing = await this.timed(() => gateway.list(source, this.options));
      fresh.set(source, listing);
      return listing;
    });
    this.askedAt = askedAt;
    for (const [source, listing] of fresh) this.keep(source, listing);
  }

  /** For a list of owners, which may be newer than those of their parts. It resolves with false for a failure, which is left to the next `listAll`. */
  async listOne(source: Source): Promise<boolean> {
    const gateway = gatewayFor(source.side, this.connection.gateways);
    const listing = await this.timed(() => gateway.list(source, this.options));
    const isRead = listing.reading.status === 'ok';
    if (isRead) this.keep(source, listing);
    return isRead;
  }

  private keep(source: Source, listing: Listing): void {
    const isOvertaken = listing.reading.status === 'ok' && (this.listings.get(source)?.endedAt ?? 0) > listing.endedAt;
    if (!isOvertaken) this.listings.set(source, listing);
  }

  private async timed(list: () => Promise<Reading>): Promise<Listing> {
    const { clock } = this.connection;
    const startedAt = clock.now();
    return { reading: await list(), startedAt, endedAt: clock.now() };
  }
}
