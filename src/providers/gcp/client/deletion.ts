import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Clock, WriteResult } from '../../../engine/model/ports.ts';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { NegDeletion } from '../compute.ts';
import type { GcpFailure, GcpConnection } from './transport.ts';

const FIRST_POLL_MS = SECOND / 10;
const MAX_POLL_MS = 5 * SECOND;
/** A NEG usually goes within seconds. */
const MAX_WAIT_MS = 5 * MINUTE;
const RETRY_MS = 2 * SECOND;

const operationSchema = z.object({
  name: z.string().regex(/^[\w-]+$/),
  status: z.string(),
  targetId: z.string().optional(),
  httpErrorStatusCode: z.number().optional(),
  httpErrorMessage: z.string().optional(),
  error: z
    .object({ errors: z.object({ code: z.string(), message: z.string().optional() }).array().default([]) })
    .optional(),
});

type Operation = z.output<typeof operationSchema>;

/** Deletes NEGs: one request each, then waiting for its operation. */
export class Deleter {
  /** By unique id, while a request's fate is open. The server ignores a repeat that has the same request id. */
  private readonly requestIds = new Map<string, string>();

  constructor(
    private readonly transport: GcpConnection,
    private readonly clock: Clock,
  ) {}

  async delete(neg: NegDeletion, signal: AbortSignal): Promise<WriteResult> {
    const requestId = this.requestIds.get(neg.uid) ?? randomUUID();
    this.requestIds.set(neg.uid, requestId);
    const reply = await this.transport.send({ method: 'DELETE', path: neg.address.id, query: { requestId }, signal });
    if (!reply.ok) {
      if (reply.status !== undefined && !reply.isTransient) this.requestIds.delete(neg.uid);
      return resultOfRefusal(reply);
    }

    const operation = operationSchema.safeParse(reply.body).data;
    if (!operation)
      return { status: 'retry', afterMs: RETRY_MS, reason: 'The reply to the delete was not an operation.' };
    const result = await this.waitFor(operation, neg, signal);
    // A finished operation is all that its request id would ever get again.
    if (result) this.requestIds.delete(neg.uid);
    const reason = `Compute Engine accepted the delete, and operation ${operation.name} has not been seen to finish.`;
    return result ?? { status: 'deferred', afterMs: MINUTE, reason };
  }

  private async waitFor(first: Operation, neg: NegDeletion, signal: AbortSignal): Promise<WriteResult | undefined> {
    const path = `projects/${neg.address.project}/${neg.address.location}/operations/${first.name}`;
    const deadline = this.clock.now() + MAX_WAIT_MS;
    let operation = first;
    for (let waitMs = FIRST_POLL_MS; operation.status !== 'DONE'; waitMs = Math.min(2 * waitMs, MAX_POLL_MS)) {
      await this.clock.sleep(waitMs, signal);
      if (signal.aborted || this.clock.now() > deadline) return undefined;
      const reply = await this.transport.read({ path, signal });
      if (reply.ok) operation = operationSchema.safeParse(reply.body).data ?? operation;
      else if (reply.signedOut) return undefined;
      // Some roles may delete a NEG but not read operations. The NEG itself then tells.
      else if (await this.isGone(neg, signal)) return resultOfOperation({ ...operation, status: 'DONE' }, neg);
    }
    return resultOfOperation(operation, neg);
  }

  private async isGone({ address }: NegDeletion, signal: AbortSignal): Promise<boolean> {
    const reply = await this.transport.read({ path: address.id, signal });
    return !reply.ok && reply.reason === 'notFound';
  }
}

function resultOfRefusal({ status, reason, error, fix, isTransient, retryAfterMs, signedOut }: GcpFailure): WriteResult {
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
function resultOfOperation(operation: Operation, { uid }: NegDeletion): WriteResult {
  const { name, error, httpErrorStatusCode = 200, httpErrorMessage, targetId = uid } = operation;
  if (error === undefined && httpErrorStatusCode < 400) {
    if (targetId === uid) return { status: 'done' };
    return {
      status: 'failed',
      reason: `The NEG was created again just as the delete left, so operation ${name} deleted id ${targetId} instead of ${uid}.`,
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
