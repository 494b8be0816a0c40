// What a dry run and a real sweep share.
import { CLUSTER_SIDE, idKey, refOf } from '../../common/ids.ts';
import { isoTime, parseTime } from '../../common/time.ts';
import { sourcesOf } from '../model/kind.ts';
import { assertSameTarget } from '../model/target.ts';
import type { Scan } from '../scan/scan.ts';
import { unapproved, type Approval } from './approval.ts';
import { behind, Dependencies, isGone } from './dependencies.ts';
import type { MachineLimitFacts } from './machine-limit.ts';
import { assertTruthful } from './plan-checks.ts';
import type { Plan, PlanItem } from './plan.ts';
import type { RecheckContext } from './recheck.ts';
import type { ItemOutcome, Result, SweepEvent } from './result.ts';
import { Run, type RunContext } from './run.ts';
import { unfinished, withBackup, withWhatWasSent, type Task } from './task.ts';

export interface SweepOptions {
  approval: Approval;
  signal?: AbortSignal;
  onEvent?: (event: SweepEvent) => void;
}

export interface SweepContext extends RecheckContext, Pick<RunContext, 'recentScan'> {
  /** Left out, the scan's own kinds and no earlier sweep. */
  machineLimit?: Omit<MachineLimitFacts, 'liveNodes'>;
}

export function assertApplicable(plan: Plan, { scan }: Pick<RecheckContext, 'scan'>): void {
  const planned = scan.kinds.filter((kind) => plan.items.some((item) => item.kind === kind.name));
  const needsCloud = sourcesOf(planned).some((source) => source.side !== CLUSTER_SIDE);
  assertSameTarget(plan.target, scan.target, { needsCloud });
  assertTruthful(plan, scan);
}

export async function runPlan(
  given: Plan,
  context: SweepContext & Omit<RunContext, 'finish'>,
  options: SweepOptions & { wait?: boolean },
): Promise<Result[]> {
  const { approval, onEvent, wait = false } = options;
  const { scan, clock, stop } = context;
  const { kinds, liveNodes } = scan;
  const plan = { ...given, items: given.items.map((item) => asScanned(item, scan)) };

  const refusals = unapproved(plan, { kinds, machinesEnded: 0, ...context.machineLimit, liveNodes }, approval);
  const tasks: Task[] = [];
  for (const item of plan.items.filter((each) => !refusals.has(each))) {
    const kind = kinds.find(({ name }) => name === item.kind);
    if (!kind) {
      refusals.set(item, { outcome: 'skipped', refused: true, reason: `This target has no kind ${item.kind}.` });
      continue;
    }
    const dueAt = (wait ? parseTime(item.notBefore) : undefined) ?? 0;
    if (dueAt > clock.now()) onEvent?.({ type: 'waiting', id: item.id, until: isoTime(dueAt), reason: item.reason });
    const snapshotFirst = approval.snapshotFirst === true && kind.canBackUp === true;
    tasks.push({ item, kind, done: [], snapshotFirst, wait, dueAt, expiries: 0, retries: 0, waits: 0 });
  }

  const dependencies = new Dependencies(plan.items, tasks, (item, holder) => isHeldBy(item, holder, scan));
  const results = new Map<PlanItem, Result>();
  const finish = (item: PlanItem, itemOutcome: ItemOutcome): void => {
    const result = { ...refOf(item), ...itemOutcome };
    results.set(item, result);
    onEvent?.({ type: 'finished', id: item.id, result });
    if (isGone(itemOutcome)) return;
    for (const task of dependencies.strandedBy(item))
      finish(task.item, stop.signal.aborted ? unfinished(task) : behind(item));
  };
  for (const item of plan.items) {
    const refusal = refusals.get(item);
    if (refusal) finish(item, refusal);
  }

  const run: Run = new Run(dependencies.first, {
    ...context,
    onEvent,
    finish(task, itemOutcome) {
      finish(task.item, withBackup(task, withWhatWasSent(task, itemOutcome)));
      if (isGone(itemOutcome)) run.add(dependencies.releasedBy(task, clock.now()));
    },
  });
  await run.complete();
  return [...plan.items.flatMap((item) => results.get(item) ?? []), ...plan.skipped];
}

/** Being its holders' own spares an item a typed name and a wait, so a plan's word for that is not enough. */
function asScanned(item: PlanItem, scan: Scan): PlanItem {
  if (!item.isHoldersOwn) return item;
  const isOwn = scan.judgements.get(idKey(item.id))?.pending?.isHoldersOwn;
  return isOwn && item.after?.some((id) => isHeldBy(item, id, scan)) ? item : { ...item, isHoldersOwn: undefined };
}

function isHeldBy(item: PlanItem, holderId: string, { judgements }: Scan): boolean {
  const { pending, resource } = judgements.get(idKey(item.id)) ?? {};
  return resource?.uid === item.uid && pending?.heldBy.some((id) => idKey(id) === idKey(holderId)) === true;
}

/** Gives `work` a controller that it can fire itself, and that also fires with the user's signal. */
export async function withStop<T>(
  signal: AbortSignal | undefined,
  work: (stop: AbortController) => Promise<T>,
): Promise<T> {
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
