import * as z from 'zod';
import type { WriteResult } from '../../../engine/model/ports.ts';
import { formatDuration, MINUTE, SECOND } from '../../../common/time.ts';
import { isTransient, requestedWaitMs, type Arm } from './arm.ts';
import { outcomeOf, RETRY_WAIT_MS } from './outcomes.ts';
import { errorOf, isSuccess, ReadRefused, type ArmReply } from './reply.ts';
import { isOn } from './transport.ts';

const MAX_POLL_INTERVAL_MS = 15 * SECOND;
const LOOK_AGAIN_MS = MINUTE;

const operationSchema = z.object({ status: z.string() });

export interface Patience {
  /** Every poll costs a read, so the first waits until the operation has probably ended. */
  firstPollMs: number;
  limitMs: number;
}

interface Watch extends Patience {
  /** Whether the resource itself shows that the write has completed. */
  hasTakenEffect(): Promise<boolean>;
  /** The operation's success is not enough: the resource must show it too. */
  mustShow?: boolean;
}

/** Follows an accepted write to its end, or to its time limit. */
export async function follow(arm: Arm, accepted: ArmReply, watch: Watch, stop: AbortSignal): Promise<WriteResult> {
  const { clock } = arm;
  // A NIC's delete answers 200 while it is still running, so the headers decide and not the status.
  let url = accepted.headers['azure-asyncoperation'] ?? accepted.headers.location;
  if (!url && accepted.status !== 202 && !watch.mustShow) return { status: 'done' };
  if (url && !isOn(arm.endpoint, url)) url = undefined;

  const deadline = clock.now() + watch.limitMs;
  let last: ArmReply | undefined = accepted;
  for (let intervalMs = watch.firstPollMs; clock.now() < deadline; intervalMs *= 2) {
    const askedMs = (last && requestedWaitMs(last, clock.now())) || Math.min(intervalMs, MAX_POLL_INTERVAL_MS);
    await clock.sleep(Math.min(askedMs, deadline - clock.now()), stop);
    if (stop.aborted) return stillRunning('when the sweep was stopped');

    last = url ? await arm.read(arm.sdk.url(url), { signal: stop }).catch(() => undefined) : undefined;
    // A read has already tried a new token, so no later poll would fare better.
    if (last?.status === 401) {
      const reason = 'Azure accepted the request, and the sign-in expired before it had finished.';
      return { status: 'failed', reason, fix: new ReadRefused(last).fix, stopsSide: true };
    }
    const state = last && stateOf(last, 'azure-asyncoperation' in accepted.headers, clock.now());
    if (typeof state === 'object') return state;
    if (state === 'succeeded' && !watch.mustShow) return { status: 'done' };
    if (state === 'succeeded' || state === 'hidden') url = undefined;
    if (!url && (await watch.hasTakenEffect())) return { status: 'done' };
  }
  return stillRunning(`after ${formatDuration(watch.limitMs)}`);
}

/** `hidden`: the operation cannot be read, which says nothing about how it went. */
function stateOf(poll: ArmReply, hasStatus: boolean, now: number): 'running' | 'succeeded' | 'hidden' | WriteResult {
  if (isTransient(poll)) return 'running';
  if (!isSuccess(poll)) return !hasStatus && [400, 409].includes(poll.status) ? outcomeOf(poll, now) : 'hidden';
  if (!hasStatus) return poll.status === 202 ? 'running' : 'succeeded';
  switch (operationSchema.safeParse(poll.body).data?.status.toLowerCase()) {
    case undefined:
      return 'hidden';
    case 'succeeded':
      return 'succeeded';
    case 'failed':
      return errorOf(poll).code
        ? outcomeOf(poll, now)
        : { status: 'failed', reason: 'Azure says that the operation failed, and not why.', fix: 'Run it again.' };
    case 'canceled':
    case 'cancelled':
      return {
        status: 'retry',
        afterMs: RETRY_WAIT_MS,
        reason: 'Azure canceled it, because another write won.',
        declined: true,
      };
    default:
      return 'running';
  }
}

function stillRunning(when: string): WriteResult {
  return {
    status: 'deferred',
    afterMs: LOOK_AGAIN_MS,
    reason: `Azure accepted the request and had not finished ${when}.`,
  };
}
