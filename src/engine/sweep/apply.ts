import { unapproved, type Approval } from './approval.ts';
import type { MachineLimitFacts } from './machine-limit.ts';
import { Door } from './door.ts';
import { explainError } from '../../common/errors.ts';
import type { Actor, Journal } from './journal.ts';
import { sourcesOf } from '../model/kind.ts';
import type { Plan, PlanItem } from './plan.ts';
import { assertTruthful } from './plan-checks.ts';
import { planDigest } from './plan-digest.ts';
import type { RecheckContext } from './recheck.ts';
import { idKey, refOf } from '../model/resource.ts';
import type { ItemOutcome, Result, SweepEvent, SweepReport } from './result.ts';
import { SweepAbort, Run, type RunContext } from './run.ts';
import { assertSameTarget, CLUSTER_SIDE } from '../model/target.ts';
import type { Task } from './task.ts';
import { isoTime, parseTime, SECOND } from '../../common/time.ts';

/** After a stop, how long requests that have left are given to report back. */
const SETTLE_MS = 15 * SECOND;

export interface SweepOptions {
  approval: Approval;
  signal?: AbortSignal;
  onEvent?: (event: SweepEvent) => void;
}

export interface ApplyOptions extends SweepOptions {
  /** Wait out graces and reservations instead of deferring. */
  wait?: boolean;
  /** To journal, where the plan is what is left of a larger one that was reviewed. */
  digest?: string;
}

export interface SweepContext extends RecheckContext, Pick<RunContext, 'recentScan'> {
  /** Left out, the scan's own kinds and no earlier sweep. */
  brake?: Omit<MachineLimitFacts, 'liveNodes'>;
}

export interface ApplyContext extends SweepContext {
  journal: Journal;
  actor: Actor;
}

/** A dry run: everything that `apply` does, up to the write. */
export async function rehearse(plan: Plan, context: SweepContext, options: SweepOptions): Promise<SweepReport> {
  assertApplicable(plan, context);
  const results = await following(options.signal, (stop) =>
    runPlan(plan, { ...context, stop }, { ...options, wait: false }),
  );
  return { version: 1, dryRun: true, stopped: options.signal?.aborted ?? false, results };
}

/** Re-checks and carries out a plan that the user has confirmed. */
export async function apply(plan: Plan, context: ApplyContext, options: ApplyOptions): Promise<SweepReport> {
  assertApplicable(plan, context);
  if (plan.items.length === 0) return { version: 1, dryRun: false, stopped: false, results: plan.skipped };
  return following(options.signal, (stop) => runJournaled(plan, context, options, stop));
}

async function runJournaled(
  plan: Plan,
  context: ApplyContext,
  options: ApplyOptions,
  stop: AbortController,
): Promise<SweepReport> {
  const { journal, clock, gateways, actor, scan } = context;
  const at = (): string => isoTime(clock.now());
  await journal.append({
    type: 'begin',
    version: 1,
    at: at(),
    actor,
    target: scan.target,
    digest: options.digest ?? planDigest(plan),
    items: plan.items.map((item) => ({ ...refOf(item), takes: item.takes.length > 0 ? item.takes : undefined })),
  });

  const stopWaiting = new AbortController();
  stop.signal.addEventListener('abort', () => {
    void clock.sleep(SETTLE_MS, stopWaiting.signal).then(() => stopWaiting.abort());
  });

  let journalError: string | undefined;
  const onJournalError = (error: unknown): void => {
    journalError ??= explainError(error);
    stop.abort(new SweepAbort(error));
  };
  const door = new Door({
    gateways,
    journal,
    clock,
    stopSending: stop.signal,
    stopWaiting: stopWaiting.signal,
    onJournalError,
  });
  const recorded: Promise<void>[] = [];
  const onEvent = (event: SweepEvent): void => {
    if (event.type === 'finished') {
      const { result } = event;
      const listedUid = scan.judgements.get(idKey(result.id))?.resource.uid;
      const wasListed = (result.outcome === 'already-gone' && listedUid === result.uid) || undefined;
      recorded.push(journal.append({ type: 'result', at: at(), result, wasListed }).catch(onJournalError));
    }
    options.onEvent?.(event);
  };

  const results = await runPlan(plan, { ...context, stop, pass: door.pass.bind(door) }, { ...options, onEvent });
  const stopped = options.signal?.aborted ?? false;
  await Promise.all(recorded);
  await journal.append({ type: 'end', at: at(), stopped: stop.signal.aborted }).catch(onJournalError);
  stopWaiting.abort();
  return { version: 1, dryRun: false, stopped, journalError, results };
}

export function assertApplicable(plan: Plan, { scan }: Pick<RecheckContext, 'scan'>): void {
  const planned = scan.kinds.filter((kind) => plan.items.some((item) => item.kind === kind.name));
  const needsCloud = sourcesOf(planned).some((source) => source.side !== CLUSTER_SIDE);
  assertSameTarget(plan.target, scan.target, { needsCloud });
  assertTruthful(plan, scan);
}

async function runPlan(
  plan: Plan,
  context: SweepContext & Omit<RunContext, 'finish'>,
  options: ApplyOptions,
): Promise<Result[]> {
  const { approval, onEvent, wait = false } = options;
  const results = new Map<PlanItem, Result>();
  const finish = (item: PlanItem, itemOutcome: ItemOutcome): void => {
    const result = { ...refOf(item), ...itemOutcome };
    results.set(item, result);
    onEvent?.({ type: 'finished', id: item.id, result });
  };

  const { kinds, liveNodes } = context.scan;
  const refusals = unapproved(plan, { kinds, machinesEnded: 0, ...context.brake, liveNodes }, approval);
  const tasks: Task[] = [];
  for (const item of plan.items) {
    const kind = kinds.find(({ name }) => name === item.kind);
    const refusal = refusals.get(item);
    if (refusal || !kind) {
      finish(item, refusal ?? { outcome: 'skipped', refused: true, reason: `This target has no kind ${item.kind}.` });
      continue;
    }
    const dueAt = (wait ? parseTime(item.notBefore) : undefined) ?? 0;
    if (dueAt > context.clock.now())
      onEvent?.({ type: 'waiting', id: item.id, until: isoTime(dueAt), reason: item.reason });
    const snapshotFirst = approval.snapshotFirst === true && kind.canSnapshot === true;
    tasks.push({ item, kind, done: [], snapshotFirst, wait: wait, dueAt, expiries: 0, retries: 0, waits: 0 });
  }

  await new Run(tasks, { ...context, onEvent, finish: (task, itemOutcome) => finish(task.item, itemOutcome) }).complete();
  return [...plan.items.flatMap((item) => results.get(item) ?? []), ...plan.skipped];
}

/** Gives `work` a controller that it can fire itself, and that also fires with the user's signal. */
async function following<T>(signal: AbortSignal | undefined, work: (stop: AbortController) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  try {
    return await work(stop);
  } finally {
    // The user's signal outlives every round, and through this listener would keep each round's scan.
    signal?.removeEventListener('abort', abort);
  }
}
