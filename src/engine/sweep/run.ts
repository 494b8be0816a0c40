import { messageOf, UserError } from '../../common/errors.ts';
import { isoTime, MINUTE } from '../../common/time.ts';
import type { Kind, Write } from '../model/kind.ts';
import { gatewayFor } from '../model/ports.ts';
import type { Scan } from '../scan/scan.ts';
import type { SendResult } from './gateway.ts';
import { recheck, type Clearance, type RecheckContext } from './recheck.ts';
import type { ItemOutcome, SweepEvent } from './result.ts';
import { afterRecheck, afterWrite, awaitPredecessors, isLastTry, unfinished, type Next, type Task } from './task.ts';

const MAX_IN_FLIGHT = 100;
/** Every batch lists the owners again, so batches are large; their evidence ages together, so not too large. */
const MAX_BATCH = 50;
const MIN_BATCH = 25;
/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const MAX_NAP_MS = MINUTE;

export interface RunContext extends Omit<RecheckContext, 'isDryRun'> {
  /** Asked before each batch, so that a sweep that waits for hours does not go by the binding of its start. */
  recentScan?: (signal: AbortSignal) => Promise<Scan>;
  /** Fires when the user stops the sweep or it halts itself. */
  stop: AbortController;
  /** What to do with a cleared write. A dry run has nothing here. */
  pass?: (clearance: Clearance, attempt: { isLastTry: boolean }) => Promise<SendResult>;
  onEvent?: (event: SweepEvent) => void;
  finish(task: Task, itemOutcome: ItemOutcome): void;
}

/** Schedules tasks: one batch is re-checked at a time, while earlier writes complete. */
export class Run {
  private queue: Task[];
  private inFlight = 0;
  private batchLimit = MAX_BATCH;
  private wakeUp = new AbortController();
  private readonly closedSides = new Map<string, ItemOutcome>();

  constructor(
    tasks: readonly Task[],
    private readonly context: RunContext,
  ) {
    this.queue = [...tasks];
    context.stop.signal.addEventListener('abort', () => this.wakeUp.abort());
  }

  /** Adds tasks whose turn has come. */
  add(tasks: readonly Task[]): void {
    this.queue.push(...tasks);
  }

  async complete(): Promise<void> {
    const { stop, clock } = this.context;
    while (this.inFlight > 0 || (this.queue.length > 0 && !stop.signal.aborted)) {
      // One reading of the clock, or a task that falls due between two would be neither taken nor woken for.
      const now = clock.now();
      const [first, ...rest] = stop.signal.aborted ? [] : this.takeBatch(now);
      if (first) {
        await this.runBatch(first.kind, [first, ...rest]);
      } else {
        this.wakeUp = new AbortController();
        await clock.sleep(this.napMs(now), this.wakeUp.signal);
      }
    }
    const reason: unknown = stop.signal.reason;
    for (const task of this.queue)
      this.context.finish(task, reason instanceof SweepAbort ? reason.itemOutcome : unfinished(task));
  }

  private takeBatch(now: number): Task[] {
    const kind = this.queue.find((task) => task.dueAt <= now)?.kind;
    const gateway = kind && this.context.gateways.get(kind.candidates.side);
    const limit = Math.min(this.batchLimit, (kind && gateway?.batchLimit?.(kind.candidates)) ?? Infinity);
    const due = this.queue.filter((task) => task.kind === kind && task.dueAt <= now).slice(0, limit);
    const room = MAX_IN_FLIGHT - this.inFlight;
    if (room < Math.min(MIN_BATCH, due.length)) return [];
    const batch = new Set(due.slice(0, room));
    this.queue = this.queue.filter((task) => !batch.has(task));
    return [...batch];
  }

  private napMs(now: number): number {
    return this.queue.reduce((nap, { dueAt }) => (dueAt > now ? Math.min(nap, dueAt - now) : nap), MAX_NAP_MS);
  }

  private async runBatch(kind: Kind, batch: Task[]): Promise<void> {
    const { stop, recentScan } = this.context;
    const scan = await recentScan?.(stop.signal).catch((error: unknown) => {
      stop.abort(new SweepAbort(error));
      return undefined;
    });
    if (stop.signal.aborted) {
      this.queue.unshift(...batch);
      return;
    }
    await this.recheckAndWrite(kind, batch, scan ?? this.context.scan);
  }

  private async recheckAndWrite(kind: Kind, batch: Task[], scan: Scan): Promise<void> {
    const { stop, onEvent, pass } = this.context;
    const closed = await this.prepare(kind, batch.length);
    if (closed && !stop.signal.aborted) {
      for (const task of batch) this.context.finish(task, closed);
      return;
    }

    for (const { item } of batch) onEvent?.({ type: 're-checking', id: item.id });
    const rechecks = await recheck(kind, batch, { ...this.context, scan, isDryRun: !pass }, stop.signal).catch(
      (error: unknown) => {
        stop.abort(new SweepAbort(error));
        return [];
      },
    );
    if (stop.signal.aborted) {
      this.queue.unshift(...batch);
      return;
    }

    // On a slow link a smaller batch may still fit in the time that evidence lasts.
    const now = this.context.clock.now();
    const expired = rechecks.some(([, result]) => result.status === 'cleared' && !result.clearance.isFresh(now));
    this.batchLimit = expired ? Math.ceil(batch.length / 5) : Math.min(MAX_BATCH, this.batchLimit * 2);

    for (const [task, result] of rechecks) {
      if (result.status === 'held' || result.status === 'gone') {
        this.advance(task, (pass && awaitPredecessors(task, result, now)) ?? afterRecheck(task, result, now));
        continue;
      }
      task.lastRead = result.read;
      if (result.status === 'foreseen') this.foresee(task, result.write, result.reason);
      else void this.write(task, result.clearance, result.reason);
    }
  }

  /** Gets tokens and rate slots before any evidence is read. Returns the outcome if a side cannot be used. */
  private async prepare(kind: Kind, count: number): Promise<ItemOutcome | undefined> {
    const { gateways, stop, pass } = this.context;
    const witnessSides = kind.witnesses.map((witness) => witness.source.side).filter((side) => gateways.has(side));
    for (const side of new Set([kind.candidates.side, ...witnessSides])) {
      const closed = this.closedSides.get(side);
      if (closed) return closed;
      const reads = side === kind.candidates.side ? count : 0;
      try {
        await gatewayFor(side, gateways).prepare(
          { reads, writes: pass ? count : 0, source: kind.candidates },
          stop.signal,
        );
      } catch (error) {
        const itemOutcome: ItemOutcome = { ...new SweepAbort(error).itemOutcome, outcome: 'failed' };
        this.closedSides.set(side, itemOutcome);
        return itemOutcome;
      }
    }
    return undefined;
  }

  private foresee(task: Task, { backup }: Write, reason: string): void {
    const outcome = task.kind.isRepair ? 'would-repair' : 'would-delete';
    this.context.finish(task, { outcome, reason, ...(backup && { backup }) });
  }

  private async write(task: Task, clearance: Clearance, reason: string): Promise<void> {
    const { pass, stop, clock } = this.context;
    if (!pass) {
      this.foresee(task, clearance.write, reason);
      return;
    }
    this.inFlight++;
    this.context.onEvent?.({ type: 'writing', id: task.item.id });
    try {
      const sent = await pass(clearance, { isLastTry: isLastTry(task) });
      if (sent.status === 'failed' && sent.stopsSide) {
        const { reason, fix } = sent;
        this.closedSides.set(clearance.write.side, {
          outcome: 'skipped',
          refused: true,
          reason: `Not sent. ${reason}`,
          fix,
        });
      }
      if (sent.status === 'not-sent' && stop.signal.aborted) this.queue.push(task);
      else this.advance(task, afterWrite(task, clearance.write, sent, { reason, now: clock.now() }));
    } catch (error) {
      this.queue.push(task);
      stop.abort(new SweepAbort(error));
    } finally {
      this.inFlight--;
      this.wakeUp.abort();
    }
  }

  private advance(task: Task, next: Next): void {
    if ('itemOutcome' in next) {
      this.context.finish(task, next.itemOutcome);
      return;
    }
    task.dueAt = next.againAt;
    this.queue.push(task);
    if (next.reason === undefined) return;
    const wait = { until: isoTime(next.againAt), reason: next.reason, sent: task.isUnconfirmed || undefined };
    this.context.onEvent?.({ type: 'waiting', id: task.item.id, ...wait });
  }
}

/** Why a sweep stopped itself: a broken policy, a journal that cannot be written, another cluster. */
export class SweepAbort {
  readonly itemOutcome: ItemOutcome;

  constructor(error: unknown) {
    const fix = error instanceof UserError ? error.fix : 'Run it again.';
    this.itemOutcome = { outcome: 'skipped', refused: true, reason: messageOf(error), fix };
  }
}
