import pLimit from 'p-limit';
import * as z from 'zod';
import { listed } from '../../../common/text.ts';
import { SECOND } from '../../../common/time.ts';
import type { ListOptions } from '../../../engine/model/ports.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { Gateway, WriteResult } from '../../../engine/sweep/gateway.ts';
import { MAX_EVIDENCE_AGE_MS, type Clearance } from '../../../engine/sweep/recheck.ts';
import type { KubeObject, KubeSource } from '../object.ts';
import type { KubeRequest } from '../writes.ts';
import { failureOfError, failureOfReply, statusOf } from './failures.ts';
import type { ApiReader } from './reader.ts';
import type { ApiReply, ApiRequest, KubeTransport } from './transport.ts';

/** Enough to hide latency, and well inside one user's share under API priority and fairness. */
const MAX_PARALLEL_GETS = 20;
const WRITES_PER_SECOND = 50;
const FINALIZER_WAIT_MS = 30 * SECOND;

const heldSchema = z.object({ metadata: z.object({ finalizers: z.array(z.string()).min(1) }) });

export class KubeGateway implements Gateway {
  private readonly limit = pLimit(MAX_PARALLEL_GETS);

  constructor(
    private readonly transport: KubeTransport,
    private readonly reader: ApiReader,
  ) {}

  list<T extends Item>(source: Source<T>, { signal }: ListOptions): Promise<Reading<T>> {
    return this.reader.list(asKubeSource(source), { signal });
  }

  async listDirectly<T extends Item>(
    source: Source<T>,
    ids?: readonly string[],
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    // Only a list tells an absent CRD from a missing object.
    if (!ids || asKubeSource(source).type.isCustom) return this.list(source, { signal });
    const fetched = await Promise.all(ids.map((id) => this.get(source, id, signal)));
    for (const each of fetched) if (each.status !== 'found' && each.status !== 'missing') return each;
    return { status: 'ok', items: fetched.flatMap((each) => (each.status === 'found' ? [each.item] : [])) };
  }

  listBy<T extends Item>(source: Source<T>, key: string, signal?: AbortSignal): Promise<Reading<T>> {
    return this.limit(() => this.reader.list(asKubeSource(source), { signal, key }));
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    return this.limit(() => this.reader.get(asKubeSource(source), id, signal));
  }

  async prepare(): Promise<void> {
    await this.transport.credentials.fresh(2 * MAX_EVIDENCE_AGE_MS);
  }

  async sendWrite(clearance: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const { transport } = this;
    const request = clearance.write.request as KubeRequest;
    try {
      // Another request's 401 can start the credential plugin again, and a login can take minutes.
      const signed = await transport.credentials.fresh();
      if (!clearance.isFresh(transport.clock.now())) {
        const reason = 'Its evidence grew old during a sign-in, so nothing was sent.';
        return { status: 'retry', afterMs: 0, reason, declined: true };
      }
      return this.resultOf(
        request,
        await transport.send({ ...this.wireRequest(request), signed, signal: stopWaiting }),
      );
    } catch (error) {
      const reason = `${failureOfError(error, this.transport.access).error} The request may have arrived.`;
      return { status: 'retry', afterMs: SECOND, reason };
    }
  }

  estimateMs(writes: number): number {
    return (writes / WRITES_PER_SECOND) * SECOND;
  }

  private wireRequest(request: KubeRequest): ApiRequest {
    const path = this.reader.pathOf(request.type, request);
    switch (request.verb) {
      case 'delete': {
        const preconditions = { uid: request.uid, resourceVersion: request.resourceVersion };
        return { method: 'DELETE', path, body: { kind: 'DeleteOptions', apiVersion: 'v1', preconditions } };
      }
      case 'patch':
        return { method: 'PATCH', path, body: request.operations };
      case 'create':
        return { method: 'POST', path, body: request.body };
    }
  }

  private resultOf(request: KubeRequest, reply: ApiReply): WriteResult {
    const { status } = reply;
    if (status >= 200 && status < 300) {
      const holders = heldSchema.safeParse(reply.body).data?.metadata.finalizers;
      if (!holders || request.verb !== 'delete' || request.leavesFinalizers) return { status: 'done' };
      return {
        status: 'deferred',
        afterMs: FINALIZER_WAIT_MS,
        reason: `It is being deleted, held by ${listed(holders)}.`,
      };
    }
    if (status === 404 && request.verb !== 'create' && statusOf(reply)) return { status: 'gone' };
    // A failed `test` of a JSON patch is a 422.
    if (status === 409 || (status === 422 && request.verb === 'patch')) {
      return {
        status: 'retry',
        afterMs: 0,
        reason: 'It changed between the re-check and the request.',
        declined: true,
      };
    }
    const { error, fix } = failureOfReply(reply, this.transport.access);
    if (status === 401 || status === 429 || status >= 500) {
      return { status: 'retry', afterMs: reply.retryAfterMs ?? SECOND, reason: error, declined: status < 500 };
    }
    return { status: 'failed', reason: error, fix };
  }
}

/** Sources are routed by side, and every source of the cluster's side is made by `kubeSource`. */
function asKubeSource<T extends Item>(source: Source<T>): KubeSource<T & KubeObject> {
  return source as KubeSource<T & KubeObject>;
}
