import * as z from 'zod';
import { formatDuration, MINUTE } from '../../../common/time.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import { pollUntilDone, type PollSchedule } from '../../../net/poll.ts';
import { isTransient, requestedWaitMs, type Arm } from './arm.ts';
import { RETRY_WAIT_MS } from './outcomes.ts';
import { errorOf, isSuccess, ReadRefused, type ArmReply } from './reply.ts';
import { isOn } from './transport.ts';

const LOOK_AGAIN_MS = MINUTE;

const operationSchema = z.object({ status: z.string() });

interface Watch {
  polling: PollSchedule;
  /** What a refusal of this write means. */
  outcomeOf: (reply: ArmReply) => WriteResult;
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

  let last: ArmReply | undefined = accepted;
  const check = async (): Promise<WriteResult | undefined> => {
    last = url ? await arm.read(arm.sdk.url(url), { signal: stop }).catch(() => undefined) : undefined;
    // A read has already tried a new token, so no later poll would fare better.
    if (last?.status === 401) {
      const reason = 'Azure accepted the request, and the sign-in expired before it had finished.';
      return { status: 'failed', reason, fix: new ReadRefused(last).fix, stopsSide: true };
    }
    const state = last && stateOf(last, 'azure-asyncoperation' in accepted.headers, watch);
    if (typeof state === 'object') return state;
    if (state === 'succeeded' && !watch.mustShow) return { status: 'done' };
    if (state === 'succeeded' || state === 'hidden') url = undefined;
    return !url && (await watch.hasTakenEffect()) ? { status: 'done' } : undefined;
  };
  const poll = { check, requestedWaitMs: () => last && requestedWaitMs(last, clock.now()) };
  const result = await pollUntilDone(poll, watch.polling, clock, stop);
  return (
    result ??
    stillRunning(stop.aborted ? 'when the sweep was stopped' : `after ${formatDuration(watch.polling.limitMs)}`)
  );
}

/** `hidden`: the operation cannot be read, which says nothing about how it went. */
function stateOf(
  poll: ArmReply,
  hasStatus: boolean,
  { outcomeOf }: Watch,
): 'running' | 'succeeded' | 'hidden' | WriteResult {
  if (isTransient(poll)) return 'running';
  if (!isSuccess(poll)) return !hasStatus && [400, 409].includes(poll.status) ? outcomeOf(poll) : 'hidden';
  if (!hasStatus) return poll.status === 202 ? 'running' : 'succeeded';
  switch (operationSchema.safeParse(poll.body).data?.status.toLowerCase()) {
    case undefined:
      return 'hidden';
    case 'succeeded':
      return 'succeeded';
    case 'failed':
      return errorOf(poll).code
        ? outcomeOf(poll)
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
