import { formatDuration } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import type { Gap, Reading } from '../../../engine/model/source.ts';
import type { KubeObject, KubeSource } from '../object.ts';
import type { KubeFailure } from './failures.ts';
import { HeldObjects, type ObjectListener } from './held-objects.ts';
import type { Probe, StreamEnd, StreamEvent, WatchClient } from './watch-client.ts';
import type { WatchTiming } from './watch-timing.ts';

export interface ListListener extends ObjectListener {
  /** Every change up to this time has been told. Since then, silence may be a dead connection. */
  onFresh(at: number): void;
  /** A gap has opened, changed or closed, or the type has come to be served or ceased to be. */
  onState(): void;
  /** With a gap that has just closed, however brief. */
  onGapClosed(gap: Gap, since: number): void;
  /** Says why not, unless the cluster that was connected to still answers. It may throw, which ends the watch. */
  confirmCluster(signal: AbortSignal): Promise<KubeFailure | undefined>;
}

/** One list of a cluster, kept current by a watch. While that is in doubt it is a gap, and gives no objects. */
export class WatchedList<T extends KubeObject = KubeObject> {
  private readonly objects: HeldObjects<T>;
  private isAbsent = false;
  /** What the listener last heard of that. Nothing until the first reading. */
  private toldAbsent: boolean | undefined;
  private gap: { failure: KubeFailure; since: number } | undefined;
  /** The resourceVersion up to which `objects` holds every change. Without one, a list is due. */
  private version: string | undefined;
  /** A version that the store had reached at some time, and that the stream has yet to. */
  private target: { version: string; dueAt: number } | undefined;
  private isJustListed = false;
  /** Tries in a row that have not worked. */
  private failures = 0;
  private heardAt: number;
  /** When `version` was last set. A stream can end on time and yet leave changes out. */
  private advancedAt = 0;
  private isConfirmDue = false;
  /** Ends the wait or the stream that is under way. */
  private turn = new AbortController();
  private serverClockAheadMs: number | undefined;

  constructor(
    private readonly source: KubeSource<T>,
    private readonly context: { client: WatchClient; clock: Clock; listener: ListListener; timing: WatchTiming },
  ) {
    this.objects = new HeldObjects(source, context);
    this.heardAt = context.clock.now();
  }

  /** When the open gap began. */
  get gapSince(): number | undefined {
    return this.gap?.since;
  }

  get isServed(): boolean {
    return !this.isAbsent;
  }

  reading(): Reading<T> {
    const now = this.context.clock.now();
    this.doubtIfUnheard(now);
    // Nothing excuses a broken watch, as being out of reach does a list of an optional kind in a scan.
    if (this.gap) return { ...this.gap.failure, unreachable: undefined };
    if (this.isAbsent) return { status: 'absent' };
    const serverTime = this.serverClockAheadMs === undefined ? undefined : now + this.serverClockAheadMs;
    return { status: 'ok', items: this.objects.all(), serverTime };
  }

  /** Has `onFresh` come soon, or a gap: it resumes with a brief stream, or looks again for a type that is not served. */
  confirm(): void {
    if (this.gap || this.isConfirmDue) return;
    this.isConfirmDue = true;
    this.turn.abort();
  }

  /** Until the signal fires. The listener's `onState` tells when there is a first reading. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock, timing } = this.context;
    signal.addEventListener('abort', () => this.turn.abort());
    while (!signal.aborted) {
      await this.advance(signal);
      const isIdle = this.gap?.failure.status === 'forbidden';
      const retryMs = this.gap && this.failures > 0 ? (timing.retryMs[this.failures - 1] ?? timing.retryMs.at(-1)) : 0;
      if (this.isAbsent) await this.idle(signal);
      else await clock.sleep(isIdle && this.failures <= 1 ? timing.idleMs : (retryMs ?? 0), signal);
    }
  }

  /** However often it is asked to look again, it pauses first. */
  private async idle(signal: AbortSignal): Promise<void> {
    const { clock, timing } = this.context;
    await clock.sleep(timing.shortestMs, signal);
    if (signal.aborted || this.isConfirmDue) return;
    this.turn = new AbortController();
    await clock.sleep(Math.max(0, timing.idleMs - timing.shortestMs), this.turn.signal);
  }

  private async advance(signal: AbortSignal): Promise<void> {
    const failure = await this.prepare(signal);
    if (signal.aborted) return;
    if (failure) this.fail(failure);
    else if (this.version !== undefined) await this.follow(this.version);
  }

  /** Finds a version to watch from, unless the type is not served. */
  private async prepare(signal: AbortSignal): Promise<KubeFailure | undefined> {
    const { client, listener } = this.context;
    if (this.version !== undefined) {
      const probe = await client.probe(this.source, signal);
      if (probe && 'status' in probe) return probe;
      if (!probe || !this.keepsUp(this.version, probe)) this.version = undefined;
    }
    if (this.version === undefined) return this.list(signal);
    return this.failures > 0 || this.gap ? listener.confirmCluster(signal) : undefined;
  }

  /** An open socket proves nothing: the stream must reach, in time, what a consistent read has shown. */
  private keepsUp(version: string, { store, object }: Probe): boolean {
    const { clock, timing } = this.context;
    const now = clock.now();
    if (this.target && !isBefore(version, this.target.version)) this.target = undefined;
    // A store that was restored is behind us, and would answer a watch from its future with silence.
    if (isBefore(store, version) || (this.target && now >= this.target.dueAt)) return false;
    // A change of this very type must come with the next stream. The store's other changes show only in a bookmark.
    if (object && isBefore(version, object)) this.target = { version: object, dueAt: now + timing.streamMs / 2 };
    this.target ??= { version: store, dueAt: now + timing.unprovenMs };
    return true;
  }

  private async list(signal: AbortSignal): Promise<KubeFailure | undefined> {
    const { client, clock, listener } = this.context;
    const startedAt = clock.now();
    this.isConfirmDue = false;
    const { reading, version } = await client.list(this.source, signal);
    if (reading.status === 'forbidden' || reading.status === 'failed') return reading;
    if (reading.status === 'partial') return { status: 'failed', error: reading.error, fix: reading.fix };
    if (reading.status === 'ok' && version === undefined) return UNVERSIONED;
    const doubt = await listener.confirmCluster(signal);
    if (doubt) return doubt;

    const wasAbsent = this.isAbsent;
    const hadChanged = this.objects.replace(reading.status === 'ok' ? reading.items : []);
    const missed = wasAbsent ? reading.status === 'ok' && INSTALLED : hadChanged && MISSED;
    if (missed && !this.gap) {
      listener.onGapClosed(missed, this.advancedAt);
      listener.onState();
    }
    [this.version, this.target, this.isJustListed] = [version, undefined, true];
    this.heardAt = this.advancedAt = clock.now();
    listener.onFresh(startedAt);
    this.isAbsent = reading.status === 'absent';
    if (this.isAbsent) {
      this.failures = 0;
      this.closeGap();
    }
    return undefined;
  }

  private async follow(from: string): Promise<void> {
    const { client, clock, timing, listener } = this.context;
    const { isJustListed, isConfirmDue } = this;
    this.isJustListed = false;
    const isCatchingUp = this.gap !== undefined && !isJustListed;
    const lastsMs = isCatchingUp ? timing.catchUpMs : isConfirmDue ? timing.confirmMs : timing.streamMs;
    // A stream that is resumed begins with old events, so only its end shows how far it has got.
    const isLive = isJustListed || !(isCatchingUp || isConfirmDue || this.failures > 0);
    const turn = (this.turn = new AbortController());
    let openedAt: number | undefined;
    const end = await client.stream(this.source, {
      from,
      lastsMs,
      silenceLimitMs: lastsMs + timing.slackMs,
      signal: turn.signal,
      onOpen: (serverTime) => {
        openedAt = clock.now();
        if (serverTime !== undefined) this.serverClockAheadMs = serverTime - openedAt;
        if (isJustListed) this.closeGap();
      },
      onEvent: (event) => {
        this.apply(event);
        if (isLive && !this.gap) listener.onFresh(this.heardAt);
      },
    });
    if (turn.signal.aborted) {
      this.isJustListed = isJustListed && openedAt === undefined;
      return;
    }
    const hasWorked = openedAt !== undefined && clock.now() - openedAt >= Math.min(timing.shortestMs, lastsMs / 2);
    this.conclude(end, { hasWorked, isJustListed });
  }

  private conclude(end: StreamEnd, { hasWorked, isJustListed }: { hasWorked: boolean; isJustListed: boolean }): void {
    if (hasWorked) this.failures = 0;
    if (end.type === 'ended' && hasWorked) {
      this.heardAt = this.context.clock.now();
      this.isConfirmDue = false;
      this.closeGap();
      this.context.listener.onFresh(this.heardAt);
      return;
    }
    const failure = end.type === 'ended' ? CUT_SHORT : end.failure;
    if (end.type === 'lost') this.version = undefined;
    // Proxies cut connections and replicas differ in what they remember. One quick try more loses nothing.
    const mayPass = this.failures === 0 && end.type !== 'silent' && failure.status !== 'forbidden';
    if (mayPass && (hasWorked || !isJustListed)) this.failures = 1;
    else this.fail(failure);
  }

  private apply(event: StreamEvent<T>): void {
    const now = this.context.clock.now();
    this.doubtIfUnheard(now);
    this.heardAt = this.advancedAt = now;
    this.version = event.version ?? this.version;
    if (event.type === 'DELETED') this.objects.remove(event.object, true);
    else if (event.type !== 'BOOKMARK') this.objects.put(event.object, true);
  }

  /** Timers stand still while a laptop sleeps, so the clock is what tells. */
  private doubtIfUnheard(now: number): void {
    const { streamMs, slackMs } = this.context.timing;
    const silentMs = now - this.heardAt;
    if (this.gap || this.isAbsent || silentMs <= 2 * (streamMs + slackMs)) return;
    const error = `Nothing has been heard from the watch for ${formatDuration(silentMs)}.`;
    this.openGap({ status: 'failed', error, fix: 'Nothing needs doing if this machine slept: the watch catches up.' });
  }

  private fail(failure: KubeFailure): void {
    this.failures = failure.status === 'forbidden' ? 1 : this.failures + 1;
    this.isAbsent = false;
    this.openGap(failure);
  }

  private openGap(failure: KubeFailure): void {
    const isNews = this.gap?.failure.error !== failure.error;
    this.gap = { failure, since: this.gap?.since ?? this.heardAt };
    if (isNews) this.context.listener.onState();
  }

  private closeGap(): void {
    const { gap, isAbsent, toldAbsent } = this;
    [this.gap, this.toldAbsent] = [undefined, isAbsent];
    if (gap) this.context.listener.onGapClosed(gap.failure, gap.since);
    if (gap || isAbsent !== toldAbsent) this.context.listener.onState();
  }
}

const PROXY_FIX = 'Check that nothing between here and the API server, such as a proxy, keeps watches from working.';
const UNVERSIONED: KubeFailure = {
  status: 'failed',
  error: 'The list has no resourceVersion to watch from.',
  fix: PROXY_FIX,
};
const CUT_SHORT: KubeFailure = { status: 'failed', error: 'The watch ended as soon as it had begun.', fix: PROXY_FIX };
const MISSED: Gap = {
  error: 'A new list shows changes that the watch did not.',
  fix: 'Nothing needs doing: it has caught up.',
};
const INSTALLED: Gap = { error: 'The type was installed between two looks for it.', fix: MISSED.fix };

/** Kubernetes promises this order only from 1.35, so it never decides more than when to list again. */
function isBefore(version: string, other: string): boolean {
  return /^\d+$/.test(version + other) ? BigInt(version) < BigInt(other) : false;
}
