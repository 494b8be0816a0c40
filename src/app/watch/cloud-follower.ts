import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import { SECOND } from '../../common/time.ts';
import type { Source } from '../../engine/model/source.ts';
import type { Blindness } from '../../lifecycle/recording/periods.ts';
import { TokenBucket } from '../../net/token-bucket.ts';
import { liveSides, type Connection } from '../connect/connection.ts';
import { Alarm } from './alarm.ts';
import type { DirectReads } from './direct-reads.ts';
import type { Pace } from './pace.ts';
import type { PolledLists } from './polled-lists.ts';
import type { Address } from './suspects.ts';

/** A fifth of what Resource Manager allows one user, whose other tools draw on the same bucket. */
const DIRECT_READS = { capacity: 100, refillPerSecond: 5 };
/** Looks for instances take at most one part in this many of the time, however large the cloud. */
const LOOK_PARTS = 5;
/** In a burst of failed creates, the other claims' instances are left to the next list. */
const MOST_AWAITED = 10;
/** An instance shows within seconds of its launch. */
const AWAITED_FOR_MS = 45 * SECOND;

interface Parts {
  lists: PolledLists;
  direct: DirectReads;
  pace: Pace;
  signal: AbortSignal;
  awaitedClaims(now: number): { name: string; goneAt: number }[];
  /** Something has been read that the next round should see. */
  onRead(): void;
  /** An awaited instance could not be looked for. Told when that begins, and again with `to`. */
  onBlind(gap: Blindness): void;
}

/** Decides when a watch reads its cloud: everything now and then, and sooner what an event has put in doubt. */
export class CloudFollower {
  /** When the last whole list began. */
  listedAt: number;
  private earliestPollAt: number;
  private toRead: readonly Address[] = [];
  private blindness: Blindness | undefined;
  private readonly slots: TokenBucket;
  private readonly alarms: Record<'poll' | 'read' | 'look', Alarm>;

  constructor(
    private readonly connection: Connection,
    private readonly parts: Parts,
  ) {
    const alarm = (): Alarm => new Alarm(connection.clock, parts.signal);
    this.alarms = { poll: alarm(), read: alarm(), look: alarm() };
    this.slots = new TokenBucket(DIRECT_READS, connection.clock);
    this.listedAt = connection.clock.now();
    // The start also signs in and lists the cluster, so its length says little of the cloud's.
    this.earliestPollAt = this.listedAt + parts.pace.earlyPollMs;
  }

  /** Call it once everything has been listed for the first time. */
  async run(): Promise<void> {
    await Promise.all([this.poll(), this.readSuspects(), this.lookForInstances()]);
  }

  listNow(): void {
    this.alarms.poll.set();
  }

  onOwnerGone(): void {
    this.listEarly();
    this.alarms.look.set();
  }

  /** The most urgent first. It replaces what has not been read yet. */
  want(addresses: readonly Address[]): void {
    this.toRead = addresses;
    if (addresses.length > 0) this.alarms.read.set();
  }

  /** Reads as many of these directly as one turn allows. */
  async read(addresses: readonly Address[]): Promise<void> {
    const batch = addresses.slice(0, DIRECT_READS.capacity);
    await this.slots.take(batch.length, this.parts.signal);
    for (const ofSource of groupBy(batch, ({ source }) => source.name).values()) {
      const [{ source }] = ofSource;
      const ids = [...new Map(ofSource.map(({ id }) => [idKey(id), id])).values()];
      await this.parts.direct.read(
        source,
        ids.slice(0, this.connection.gateways.get(source.side)?.batchLimit?.(source)),
      );
    }
  }

  private listEarly(): void {
    this.alarms.poll.set(Math.max(this.earliestPollAt, this.connection.clock.now() + this.parts.pace.directReadMs));
  }

  private async poll(): Promise<void> {
    const { clock } = this.connection;
    const { lists, pace } = this.parts;
    while (await this.alarms.poll.wait(lists.hasFailure ? 2 * pace.earlyPollMs : pace.pollMs)) {
      // The user may have signed in again meanwhile.
      for (const side of liveSides(this.connection)) side.forgetFailures();
      const startedAt = clock.now();
      // An owner that goes while this runs must not start the next at once.
      this.earliestPollAt = startedAt + Math.max(pace.earlyPollMs, this.earliestPollAt - this.listedAt);
      await lists.listAll();
      this.listedAt = startedAt;
      this.restAfter(startedAt);
      this.parts.onRead();
    }
  }

  private restAfter(startedAt: number): void {
    const { earlyPollMs, earlyPollParts, pollMs } = this.parts.pace;
    const tookMs = this.connection.clock.now() - startedAt;
    this.earliestPollAt = startedAt + Math.min(pollMs, Math.max(earlyPollMs, tookMs * earlyPollParts));
  }

  private async readSuspects(): Promise<void> {
    const { pace, signal } = this.parts;
    while (await this.alarms.read.wait(pace.pollMs)) {
      if (this.toRead.length === 0) continue;
      await this.read(this.toRead);
      this.toRead = [];
      this.parts.onRead();
      await this.connection.clock.sleep(pace.directReadMs, signal);
    }
  }

  /** A claim that went without a providerID may have been launching. Its instance is the second half of that race. */
  private async lookForInstances(): Promise<void> {
    const { clock, cloud, target } = this.connection;
    const { lists, pace, signal } = this.parts;
    const [catalog, scope] = [cloud?.machines, target.cloud];
    if (!catalog || !scope) return;
    while (await this.alarms.look.wait(pace.pollMs)) {
      const startedAt = clock.now();
      const awaited = this.parts.awaitedClaims(startedAt).filter(({ goneAt }) => startedAt - goneAt < AWAITED_FOR_MS);
      if (awaited.length === 0) this.endBlindness();
      if (awaited.length === 0) continue;
      const newest = awaited.toSorted((left, right) => right.goneAt - left.goneAt).slice(0, MOST_AWAITED);
      const ids = newest.flatMap(({ name }) => catalog.idForClaim?.(name, scope) ?? []);
      // A list that has failed is a gap already.
      if (lists.held(catalog.source)?.reading.status === 'ok') await this.look(catalog.source, ids);
      await clock.sleep(Math.max(pace.directReadMs, (clock.now() - startedAt) * LOOK_PARTS), signal);
      this.alarms.look.set();
    }
  }

  /** Without ids, it lists them all. A look that fails or is overdue is a gap from when it began. */
  private async look(source: Source, ids: readonly string[]): Promise<void> {
    const { clock } = this.connection;
    const { lists, direct, pace, signal } = this.parts;
    const from = clock.now();
    const onMissed = (): void => {
      if (!this.blindness) this.parts.onBlind((this.blindness = { source: source.name, from }));
      this.listEarly();
    };
    const overdue = setTimeout(onMissed, pace.lookMs);
    let isAnswered = false;
    try {
      isAnswered = await (ids.length > 0 ? direct.read(source, ids) : lists.listOne(source));
    } finally {
      clearTimeout(overdue);
      // Stopping cuts healthy looks short too.
      const isCutShort = signal.aborted && clock.now() - from < pace.directReadMs;
      if (isAnswered) this.endBlindness();
      else if (!isCutShort) onMissed();
    }
    if (ids.length === 0 || ids.some((id) => direct.of(source, id)?.status === 'found')) this.parts.onRead();
  }

  private endBlindness(): void {
    if (this.blindness) this.parts.onBlind({ ...this.blindness, to: this.connection.clock.now() });
    this.blindness = undefined;
  }
}
