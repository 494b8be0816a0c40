import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf } from '../../../common/errors.ts';
import { parseJson } from '../../../common/json.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { parseTime, SECOND } from '../../../common/time.ts';
import { retryAfterMs } from '../../../net/http.ts';
import { unlessAborted, widelyShared } from '../../../net/signals.ts';
import type { KubeCredentials } from './credentials.ts';
import { rootUrlOf, type ClusterAccess } from './kubeconfig.ts';

/** The waits between tries of a read. Together they outlast a dropped connection, not an outage. */
const READ_BACKOFF_MS = [250, SECOND];
/** As in client-go. A busy server sheds load with `Retry-After`, and does answer in the end. */
const MAX_WAITS_ASKED_FOR = 10;
const MAX_RETRY_AFTER_MS = 10 * SECOND;

export interface ApiRequest {
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** From the server's root, with its query. */
  path: string;
  body?: unknown;
  signal?: AbortSignal;
  /** Credentials that are at hand, for a request that must not wait for any. */
  signed?: RequestOptions;
}

export interface ApiReply {
  status: number;
  /** Nothing when the body is not JSON. */
  body: unknown;
  serverTime?: number;
  retryAfterMs?: number;
}

/** HTTP to one API server. It follows no redirect, so credentials go nowhere else. */
export class KubeTransport {
  constructor(
    readonly access: ClusterAccess,
    readonly credentials: KubeCredentials,
    readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {}

  /** For requests that change nothing: tries again after throttling, a server error or a stale token. */
  async read(request: ApiRequest): Promise<ApiReply> {
    const backoffsMs = [...READ_BACKOFF_MS];
    let [isRenewed, waitsAskedFor] = [false, 0];
    for (;;) {
      const reply = await this.send(request).catch((error: unknown) => {
        if (!isDroppedConnection(error) || backoffsMs.length === 0) throw error;
      });
      if (reply?.status === 401 && !isRenewed) {
        isRenewed = true;
        continue;
      }
      if (reply && reply.status !== 429 && reply.status < 500) return reply;
      const askedMs = reply?.retryAfterMs;
      const isSpent = askedMs === undefined ? backoffsMs.length === 0 : waitsAskedFor++ === MAX_WAITS_ASKED_FOR;
      if (reply && isSpent) return reply;
      await this.clock.sleep(Math.min(askedMs ?? backoffsMs.shift() ?? 0, MAX_RETRY_AFTER_MS), request.signal);
    }
  }

  /** Sends once. Throws only when no whole reply came. */
  async send(request: ApiRequest): Promise<ApiReply> {
    const { response, body } = await this.open(request);
    return this.collect(response, body);
  }

  async collect(response: IncomingMessage, body: Readable): Promise<ApiReply> {
    const chunks: Buffer[] = [];
    for await (const chunk of body) chunks.push(chunk as Buffer);
    return {
      status: response.statusCode ?? 0,
      body: parseJson(Buffer.concat(chunks).toString('utf8')),
      serverTime: parseTime(response.headers.date),
      retryAfterMs: retryAfterMs(response.headers['retry-after'], this.clock.now()),
    };
  }

  async open({
    method = 'GET',
    path,
    body,
    signal,
    signed: atHand,
  }: ApiRequest): Promise<{ response: IncomingMessage; body: Readable }> {
    const { server, cluster } = this.access;
    const signed = atHand ?? (await unlessAborted(this.credentials.fresh(), signal));
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers: OutgoingHttpHeaders = {
      ...(signed.headers as OutgoingHttpHeaders),
      Accept: 'application/json, */*',
      'User-Agent': 'flotsam',
    };
    if (!cluster['disable-compression']) headers['Accept-Encoding'] = 'gzip';
    if (payload) {
      headers['Content-Type'] = method === 'PATCH' ? 'application/json-patch+json' : 'application/json';
      headers['Content-Length'] = Buffer.byteLength(payload);
    }

    return new Promise((resolve, reject) => {
      const url = rootUrlOf(this.access) + path;
      const options = { ...signed, method, headers, signal: widelyShared(signal), timeout: this.timeoutMs };
      let received: IncomingMessage | undefined;
      const request = (server.protocol === 'https:' ? https : http).request(url, options, (response) => {
        received = response;
        if (response.statusCode === 401) this.credentials.forget(signed);
        const zipped = response.headers['content-encoding'] === 'gzip';
        // Whoever reads the body sees its errors.
        resolve({
          response,
          body: zipped ? pipeline(response, createGunzip({ chunkSize: 1 << 18 }), () => undefined) : response,
        });
      });
      request.on('timeout', () => {
        (received ?? request).destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }));
      });
      request.on('error', reject).end(payload);
    });
  }
}

function isDroppedConnection(error: unknown): boolean {
  return ['ECONNRESET', 'ECONNREFUSED', 'EPIPE'].includes(codeOf(error) ?? '');
}
