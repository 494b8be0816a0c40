// One delete in any AWS service: sent once, and done only when a read shows it gone.
import { isThrottlingError } from '@smithy/core/retry';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { Clock, Reader } from '../../../engine/model/ports.ts';
import type { Fetched } from '../../../engine/model/source.ts';
import type { Gateway, WriteResult } from '../../../engine/sweep/gateway.ts';
import { pollUntilDone, type PollSchedule } from '../../../net/poll.ts';
import type { ErrorCodes } from '../descriptors/descriptor.ts';
import { AwsError } from './failures.ts';

const RETRY_AFTER_MS = 2 * SECOND;
/** An instance usually shuts down within a minute or two. */
const UNTIL_GONE: PollSchedule = { firstWaitMs: SECOND / 20, maxWaitMs: 10 * SECOND, limitMs: 10 * MINUTE };

/** Of any type. `OperationNotPermitted` is protection against deletion. */
const HELD_CODES = ['IncorrectState', 'OperationNotPermitted'];

/** One service's part of `AwsGateway`. */
export interface ServiceGateway extends Reader {
  carryOut: Gateway['sendWrite'];
}

interface Deletion {
  /** Such as `EC2`. */
  api: string;
  errorCodes: ErrorCodes;
  send(): Promise<unknown>;
  readAgain(): Promise<Fetched>;
}

export async function deleteAndConfirm(
  deletion: Deletion,
  clock: Clock,
  stopWaiting: AbortSignal,
): Promise<WriteResult> {
  const { api } = deletion;
  try {
    await deletion.send();
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    if (!stopWaiting.aborted) return resultOf(error, deletion.errorCodes);
    return deferred('The request was sent, and its reply was not waited for.');
  }

  const check = async (): Promise<WriteResult | undefined> => {
    const fetched = await deletion.readAgain();
    if (fetched.status === 'missing') return { status: 'done' };
    const isHidden = fetched.status === 'forbidden' || (fetched.status === 'failed' && fetched.signedOut);
    return isHidden
      ? deferred(`${api} accepted the request, but its outcome cannot be read. ${fetched.error}`)
      : undefined;
  };
  const result = await pollUntilDone({ check }, UNTIL_GONE, clock, stopWaiting);
  return result ?? deferred(`${api} accepted the request, and is still carrying it out.`);
}

export function resultOf({ type, code = '', gap: { error: reason, fix } }: AwsError, codes: ErrorCodes): WriteResult {
  if (code === codes.notFound) return { status: 'gone' };
  const isHeld = [...HELD_CODES, ...codes.inUse].includes(code);
  if (isHeld || (code === 'InvalidParameterValue' && /in use/i.test(reason))) return { status: 'kept', reason };
  // Keys that have just expired are renewed before the next re-check, which ends the sweep if that fails.
  if (type === 'transient' || type === 'signed-out') {
    // EC2 throttles with a 503, so the code tells and not the status.
    const declined = type === 'signed-out' || isThrottlingError({ name: code, message: reason });
    return { status: 'retry', afterMs: RETRY_AFTER_MS, reason, declined };
  }
  return { status: 'failed', reason, fix };
}

function deferred(reason: string): WriteResult {
  return { status: 'deferred', afterMs: MINUTE, reason };
}
