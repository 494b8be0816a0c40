// Only for reads. A write is tried again by the engine, after a new re-check.
import type { Clock } from '../engine/model/ports.ts';

export interface RetryPolicy {
  /** The waits between tries, where the service asks for none. */
  backoffMs: readonly number[];
  /** How many times to wait as long as the service asks. */
  maxRequestedWaits: number;
  /** The longest such wait, and what to do when the service asks for more. */
  maxWaitMs: number;
  longerWait: 'shorten' | 'give-up';
}

/** Why a reply is worth another try: its token has been replaced, or the service is busy. */
export type RetryCause = { type: 'new-token' } | { type: 'transient'; afterMs?: number };

interface Read<Reply> {
  send(): Promise<Reply>;
  /** Nothing for a reply that is final. */
  causeOf(reply: Reply, isTokenNew: boolean): RetryCause | undefined | Promise<RetryCause | undefined>;
  /** Whether what `send` threw may pass. */
  isTransientError?(error: unknown): boolean;
}

/** Returns the last reply, or throws the last error. A rejected token is replaced once. */
export async function retryRead<Reply>(
  read: Read<Reply>,
  policy: RetryPolicy,
  clock: Clock,
  signal?: AbortSignal,
): Promise<Reply> {
  const backoffMs = [...policy.backoffMs];
  let requestedWaits = 0;
  let isTokenNew = false;
  const nextWaitMs = (requestedMs?: number): number | undefined => {
    if (signal?.aborted) return undefined;
    if (requestedMs === undefined) return backoffMs.shift();
    const isTooLong = requestedMs > policy.maxWaitMs && policy.longerWait === 'give-up';
    return isTooLong || requestedWaits++ >= policy.maxRequestedWaits
      ? undefined
      : Math.min(requestedMs, policy.maxWaitMs);
  };

  for (;;) {
    let reply: Reply;
    try {
      reply = await read.send();
    } catch (error) {
      const waitMs = read.isTransientError?.(error) ? nextWaitMs() : undefined;
      if (waitMs === undefined) throw error;
      await clock.sleep(waitMs, signal);
      continue;
    }
    const cause = await read.causeOf(reply, isTokenNew);
    if (cause?.type === 'new-token' && !isTokenNew) {
      isTokenNew = true;
      continue;
    }
    const waitMs = cause?.type === 'transient' ? nextWaitMs(cause.afterMs) : undefined;
    if (waitMs === undefined) return reply;
    await clock.sleep(waitMs, signal);
  }
}
