import { randomUUID } from 'node:crypto';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import type { ComputeDeletion } from '../descriptor.ts';
import type { GcpConnection, GcpFailure } from './connection.ts';
import { operationSchema, waitForOperation, type Operation } from './operations.ts';

const RETRY_MS = 2 * SECOND;

/** Deletes resources: one request each, then waiting for its operation. */
export class Deleter {
  /** By unique id, while a request's fate is open. The server ignores a repeat that has the same request id. */
  private readonly requestIds = new Map<string, string>();

  constructor(private readonly connection: GcpConnection) {}

  async delete(resource: ComputeDeletion, signal: AbortSignal): Promise<WriteResult> {
    const requestId = this.requestIds.get(resource.uid) ?? randomUUID();
    this.requestIds.set(resource.uid, requestId);
    const reply = await this.connection.send({
      method: 'DELETE',
      path: resource.address.id,
      query: { requestId },
      signal,
    });
    if (!reply.ok) {
      if (reply.status !== undefined && !reply.isTransient) this.requestIds.delete(resource.uid);
      return resultOfRefusal(reply);
    }

    const operation = operationSchema.safeParse(reply.body).data;
    if (!operation)
      return { status: 'retry', afterMs: RETRY_MS, reason: 'The reply to the delete was not an operation.' };
    const watch = { address: resource.address, hasTakenEffect: () => this.isGone(resource, signal) };
    const ended = await waitForOperation(this.connection, operation, watch, signal);
    const result = ended && resultOfOperation(ended, resource);
    // A finished operation is all that its request id would ever get again.
    if (result) this.requestIds.delete(resource.uid);
    const reason = `Compute Engine accepted the delete, and operation ${operation.name} has not been seen to finish.`;
    return result ?? { status: 'deferred', afterMs: MINUTE, reason };
  }

  private async isGone({ address }: ComputeDeletion, signal: AbortSignal): Promise<boolean> {
    const reply = await this.connection.read({ path: address.id, signal });
    return !reply.ok && reply.reason === 'notFound';
  }
}

export function resultOfRefusal({
  status,
  reason,
  error,
  fix,
  isTransient,
  retryAfterMs,
  signedOut,
}: GcpFailure): WriteResult {
  if (reason === 'notFound') return { status: 'gone' };
  if (reason === 'resourceInUseByAnotherResource') return { status: 'kept', reason: error };
  if (isTransient || status === undefined) {
    const declined = status !== undefined && status < 500;
    return { status: 'retry', afterMs: retryAfterMs ?? RETRY_MS, reason: error, declined };
  }
  // A denial may be conditional on the resource, and records whose NEGs are gone need no such permission.
  return { status: 'failed', reason: error, fix, stopsSide: signedOut === true || reason === 'accessNotConfigured' };
}

/** DONE says only that it has ended. */
function resultOfOperation(operation: Operation, { uid }: ComputeDeletion): WriteResult {
  const { name, error, httpErrorStatusCode = 200, httpErrorMessage, targetId = uid } = operation;
  if (error === undefined && httpErrorStatusCode < 400) {
    if (targetId === uid) return { status: 'done' };
    return {
      status: 'failed',
      reason: `It was created again just as the delete was sent, so operation ${name} deleted id ${targetId} instead of ${uid}.`,
      fix: 'Check that whatever created it has done so again.',
    };
  }

  const [first] = error?.errors ?? [];
  const said = first?.message ?? first?.code ?? httpErrorMessage ?? 'no reason was given';
  const reason = `Operation ${name} failed: ${said.replace(/\.$/, '')}.`;
  if (first?.code === 'RESOURCE_NOT_FOUND') return { status: 'gone' };
  if (first?.code === 'RESOURCE_IN_USE_BY_ANOTHER_RESOURCE' || said.includes('is already being used by')) {
    return { status: 'kept', reason };
  }
  return {
    status: 'failed',
    reason,
    fix: 'Run it again, or look the operation up with gcloud compute operations describe.',
  };
}
