import { SECOND } from '../../../common/time.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import type { ArmDescriptor } from '../descriptors/descriptor.ts';
import { isTransient, requestedWaitMs } from './arm.ts';
import { errorOf, ROLE_FIX, SCOPE_FIX, type ArmError, type ArmReply } from './reply.ts';

const BUSY_WAIT_MS = 10 * SECOND;
export const RETRY_WAIT_MS = 2 * SECOND;

export const DENY_FIX =
  'No role overrides a deny assignment. On AKS it is the lockdown of the node resource group. On AKS Automatic it cannot be lifted, so ask Azure support to delete these. On AKS Standard, lift it with: az aks update --resource-group GROUP --name CLUSTER --nrg-lockdown-restriction-level Unrestricted';

/** What a refused write, or a failed operation, means for the sweep. */
export function outcomeOf(reply: ArmReply, now: number, { deletion }: ArmDescriptor): WriteResult {
  const error = errorOf(reply);
  const { code, text: reason } = error;
  const waitMs = requestedWaitMs(reply, now) ?? waitInMessage(error);

  const reservation = deletion.reservations?.[code];
  if (reservation)
    return {
      status: 'deferred',
      afterMs: reservation.afterMs,
      reason: `${reservation.reason} (${code}).`,
      declined: true,
    };
  if (deletion.inUseCodes.includes(code)) return inUse(error);

  switch (code) {
    case 'OperationNotAllowed':
      // Compute also uses this code for throttling and for much else.
      if (reply.status !== 429 && /attached|in use/i.test(error.message)) return inUse(error);
      break;
    case 'AnotherOperationInProgress':
    case 'RetryableError':
      return declined(waitMs ?? BUSY_WAIT_MS, `Azure is busy with it. ${reason}`);
    case 'Canceled':
    case 'OperationPreempted':
      return declined(RETRY_WAIT_MS, `Another write to it won. ${reason}`);
    case 'InternalServerError':
    case 'InternalOperationError':
    case 'InternalExecutionError':
      return { status: 'retry', afterMs: waitMs ?? RETRY_WAIT_MS, reason };
    case 'ScopeLocked':
      return {
        status: 'failed',
        reason,
        fix: 'Remove the lock if it is no longer wanted. To see it, run: az lock list',
      };
    case 'DenyAssignmentAuthorizationFailed':
      return { status: 'failed', reason, fix: DENY_FIX, stopsSide: true };
    case 'RequestDisallowedByPolicy':
      return { status: 'failed', reason, fix: 'Ask the owner of that Azure Policy assignment for an exemption.' };
    case 'ResourceGroupNotFound':
    case 'SubscriptionNotFound':
      return { status: 'failed', reason, fix: SCOPE_FIX };
  }

  if (reply.status === 429) return declined(waitMs ?? BUSY_WAIT_MS, `Azure throttled it. ${reason}`);
  if (isTransient(reply)) return { status: 'retry', afterMs: waitMs ?? RETRY_WAIT_MS, reason };
  if (reply.status === 403 || code.endsWith('AuthorizationFailed')) return { status: 'failed', reason, fix: ROLE_FIX };
  return { status: 'failed', reason, fix: "See the resource's activity log in the Azure portal, then run it again." };
}

function declined(afterMs: number, reason: string): WriteResult {
  return { status: 'retry', afterMs, reason, declined: true };
}

function inUse({ text }: ArmError): WriteResult {
  return { status: 'kept', reason: `Azure says that it is in use, so it was kept. ${text}` };
}

function waitInMessage({ message, details }: ArmError): number | undefined {
  const seconds = /(?:after|in) '?(\d+)'? seconds?/i.exec(
    [message, ...details.map((each) => each.message)].join(' '),
  )?.[1];
  return seconds === undefined ? undefined : Number(seconds) * SECOND;
}
