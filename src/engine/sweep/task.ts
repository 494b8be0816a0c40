import { idKey } from '../../common/ids.ts';
import { nextStep, type NextStep } from '../../common/next-step.ts';
import { formatDuration, isoTime, MINUTE, SECOND } from '../../common/time.ts';
import type { Kind, Predecessor, Write } from '../model/kind.ts';
import { backupMade, type SendResult } from './gateway.ts';
import { MAX_EVIDENCE_AGE_MS, type Recheck, type RecheckItem } from './recheck.ts';
import { isLeftOver, type ItemOutcome } from './result.ts';

const MAX_EXPIRIES = 3;
const MAX_RETRIES = 5;
const MAX_WAITS = 10;
/** Far above any real removal: a svcneg has one step per zone and subnet. */
const MAX_STEPS = 200;
/** A service that asks for a longer pause than this gets it only if the user chose to wait. */
const MAX_RETRY_DELAY_MS = MINUTE;
const LOOK_AGAIN_MS = MINUTE;
/** How long a service may go on naming a holder that is gone. */
const STALE_HOLD_MS = 30 * SECOND;
/** How long a holder's remains, such as a load balancer's interfaces, are waited for unasked. */
const REMAINS_MS = 5 * MINUTE;
const MAX_PAUSE_MS = 15 * SECOND;

const NOT_COPIED: SendResult = {
  status: 'retry',
  afterMs: 0,
  reason: 'It was not found when its snapshot was asked for.',
  declined: true,
};

/** One plan item on its way through a sweep. */
export interface Task extends RecheckItem {
  kind: Kind;
  done: Write[];
  /** Whether the user chose to wait out graces and reservations. */
  wait: boolean;
  dueAt: number;
  expiries: number;
  retries: number;
  waits: number;
  /** A write left and may have taken effect: its reply was lost, or it was accepted and not seen to finish. */
  isUnconfirmed?: boolean;
  /** As the last re-check that cleared it read it. */
  lastRead?: Predecessor;
}

/** Either the task has ended, or it goes back to the queue for another re-check. */
export type Next = { itemOutcome: ItemOutcome } | { againAt: number; reason?: string };

export function afterRecheck(task: Task, recheck: Extract<Recheck, { status: 'held' | 'gone' }>, now: number): Next {
  if (recheck.status === 'held') {
    const { itemOutcome, ripensAt } = recheck;
    if (ripensAt !== undefined) return waitOrDefer(task, ripensAt, itemOutcome.reason);
    // What is at work on it may be this sweep's own request, whose reply was lost or which is slow.
    const mayBeOurs = itemOutcome.verdict === 'in-flight' && task.retries + task.waits > 0;
    return mayBeOurs ? waitOrDefer(task, now + LOOK_AGAIN_MS, itemOutcome.reason) : { itemOutcome };
  }
  if (task.done.length > 0) return succeeded(task, `${stepsOf(task)}, and it is gone.`);
  if (task.isUnconfirmed) return goneUnconfirmed(task);
  const reason = task.retries + task.waits > 0 ? 'It was gone when it was read again.' : 'It was already gone.';
  return { itemOutcome: { outcome: 'already-gone', reason } };
}

/** Set while what keeps a task in a real sweep may be no more than the wake of its predecessors. */
export function awaitPredecessors(task: Task, recheck: Recheck, now: number): Next | undefined {
  const { gone } = task;
  if (!gone || recheck.status !== 'held' || recheck.ripensAt !== undefined) return undefined;
  const { verdict, reason } = recheck.itemOutcome;
  const isStale = verdict === 'blocked' && recheck.heldBy?.every((id) => gone.ids.has(idKey(id))) === true;
  // With `heldBy`, it is in its grace.
  if (!isStale && (verdict !== 'in-flight' || recheck.heldBy)) return undefined;
  return (
    pause(task, isStale ? STALE_HOLD_MS : REMAINS_MS, reason, now) ?? waitOrDefer(task, now + LOOK_AGAIN_MS, reason)
  );
}

export function afterWrite(task: Task, write: Write, sent: SendResult, cleared: { reason: string; now: number }): Next {
  const { now } = cleared;
  if ((sent.status === 'retry' || sent.status === 'deferred') && !sent.declined) task.isUnconfirmed = true;
  switch (sent.status) {
    case 'not-sent':
      return ++task.expiries < MAX_EXPIRIES ? { againAt: now } : { itemOutcome: tooSlow() };
    case 'gone':
      // A snapshot of nothing is no step towards a delete. The next re-check tells whether it is really gone.
      if (write.backup) return afterWrite(task, write, NOT_COPIED, cleared);
      if (!write.last || task.done.length > 0) return afterStep(task, write, cleared);
      if (task.isUnconfirmed) return goneUnconfirmed(task);
      return { itemOutcome: { outcome: 'already-gone', reason: 'Something else deleted it first.' } };
    case 'done':
      return afterStep(task, { ...write, backup: backupMade(write, sent) }, cleared);
    case 'retry':
      if (sent.afterMs > MAX_RETRY_DELAY_MS) return waitOrDefer(task, now + sent.afterMs, sent.reason);
      if (++task.retries < MAX_RETRIES) return { againAt: now + sent.afterMs, reason: sent.reason };
      return failed(`${sent.reason} Gave up after ${MAX_RETRIES} tries.`, 'Run it again later.');
    case 'deferred':
      return waitOrDefer(task, now + sent.afterMs, sent.reason);
    case 'kept':
      return (
        pause(task, STALE_HOLD_MS, sent.reason, now) ?? {
          itemOutcome: { outcome: 'skipped', reason: sent.reason, refused: true },
        }
      );
    case 'failed':
      return failed(sent.reason, sent.fix);
  }
}

export function isLastTry(task: Task): boolean {
  return task.retries + 1 >= MAX_RETRIES;
}

/** An item that did not go may still have lost parts, or have a request on its way. */
export function withWhatWasSent(task: Task, itemOutcome: ItemOutcome): ItemOutcome {
  if (!isLeftOver(itemOutcome)) return itemOutcome;
  const { outcome, verdict, reason } = itemOutcome;
  const isUnsettled = outcome === 'deferred' || (outcome === 'skipped' && verdict === undefined);
  return {
    ...itemOutcome,
    ...(task.isUnconfirmed && isUnsettled && { sent: true }),
    ...(task.done.length > 0 && { partlyDone: true, reason: `${reason} Done so far: ${stepsOf(task)}.` }),
  };
}

/** A snapshot stays, however its item ends. */
export function withBackup({ done }: Task, itemOutcome: ItemOutcome): ItemOutcome {
  const backup = done.find((write) => write.backup)?.backup;
  return backup ? { ...itemOutcome, backup } : itemOutcome;
}

/** How a task ends when the sweep stops before it does. */
export function unfinished(task: Task): ItemOutcome {
  const fix = 'Run it again to finish.';
  if (task.isUnconfirmed && task.done.length === 0)
    return { outcome: 'deferred', reason: 'Stopped after its request was sent, and before that was seen to end.', fix };
  if (task.done.length > 0) return { outcome: 'deferred', reason: 'Stopped partway.', fix };
  if (task.retries + task.waits > 0)
    return { outcome: 'deferred', reason: 'Stopped while waiting to try it again.', fix };
  return { outcome: 'skipped', reason: 'Stopped before anything was sent for it.', fix };
}

function afterStep(task: Task, write: Write, { reason, now }: { reason: string; now: number }): Next {
  task.done.push(write);
  task.expiries = task.retries = 0;
  task.isUnconfirmed = false;
  if (write.last) return succeeded(task, task.done.length > 1 ? `${reason} Steps: ${stepsOf(task)}.` : reason);
  if (task.done.length < MAX_STEPS) return { againAt: now };
  return failed(`It was still there after ${MAX_STEPS} steps.`, 'Check whether a controller keeps restoring it.');
}

/** Looks again, less and less often, until `limitMs` after its last predecessor went. */
function pause({ gone }: Task, limitMs: number, reason: string, now: number): Next | undefined {
  const waitedMs = gone ? now - gone.at : Infinity;
  if (waitedMs < 0 || waitedMs >= limitMs) return undefined;
  return { againAt: now + Math.min(MAX_PAUSE_MS, Math.max(SECOND, waitedMs)), reason };
}

function waitOrDefer(task: Task, until: number, reason: string): Next {
  if (task.wait && ++task.waits <= MAX_WAITS) return { againAt: until, reason };
  const fix = task.wait ? 'Run it again later.' : nextStep('Run it again later.', { type: 'wait' });
  return { itemOutcome: { outcome: 'deferred', reason, fix, retryAt: isoTime(until) } };
}

function tooSlow(): ItemOutcome {
  return {
    outcome: 'deferred',
    reason: `Its evidence was over ${formatDuration(MAX_EVIDENCE_AGE_MS)} old ${MAX_EXPIRIES} times before the request could be sent.`,
    fix: 'Run it again from a faster connection, or when the services are less busy.',
  };
}

function succeeded(task: Task, reason: string): Next {
  return { itemOutcome: { outcome: task.kind.isRepair ? 'repaired' : 'deleted', reason } };
}

function goneUnconfirmed(task: Task): Next {
  return succeeded(task, 'Its request was sent and never confirmed, and it was gone when it was read again.');
}

function failed(reason: string, fix: NextStep): Next {
  return { itemOutcome: { outcome: 'failed', reason, fix } };
}

/** The result names the resource already, and a NEG's name would take most of each step. */
function stepsOf({ done, item }: Task): string {
  return done
    .map(({ summary }) =>
      summary
        .split(' ')
        .filter((word) => word !== item.name)
        .join(' '),
    )
    .join('; ');
}
