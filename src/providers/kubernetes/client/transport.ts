import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { codeOf } from '../../../common/errors.ts';
import { parseJson } from '../../../common/json.ts';
import type { RequestListener } from '../../../common/request-log.ts';
import { parseTime, SECOND } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { retryAfterMs } from '../../../net/http.ts';
import { logRequests, type WireFormat } from '../../../net/log-requests.ts';
import { retryRead, type RetryCause, type RetryPolicy } from '../../../net/retry.ts';
import { unlessAborted, widelyShared } from '../../../net/signals.ts';
import { readBody, SilenceLimit } from '../../../net/silence.ts';
import type { KubeCredentials } from './credentials.ts';
import { isCertificateRejected } from './credential-kind.ts';
import { rootUrlOf, type ClusterAccess } from './kubeconfig.ts';

const READ_RETRIES: RetryPolicy = {
  // Together they outlast a dropped connection, not an outage.
  backoffMs: [250, SECOND],
  // As in client-go. A busy server sheds load with `Retry-After`, and does answer in the end.
  maxRequestedWaits: 10,
  maxWaitMs: 10 * SECOND,
  longerWait: 'shorten',
};

export interface ApiRequest {
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  /** From the server's root, with its query. */
  path: string;
  body?: unknown;
  /** A media type to ask for ahead of plain JSON. */
  prefers?: string;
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

interface HttpRequest {
  url: string;
  options: RequestOptions & { method: string };
  payload?: string;
}

/** A reply whose body has yet to be read. */
interface OpenReply {
  response: IncomingMessage;
  body: Readable;
}

const WIRE_FORMAT: WireFormat<HttpRequest, OpenReply> = {
  request: ({ url, options }) => ({ method: options.method, url }),
  response: ({ response }) => ({
    status: response.statusCode ?? 0,
    requestId: response.headersDistinct['audit-id']?.[0],
  }),
};

/** HTTP to one API server. It follows no redirect, so credentials go nowhere else. */
export class KubeTransport {
  readonly silence: SilenceLimit;
  private readonly sendHttp: (request: HttpRequest) => Promise<OpenReply>;

  constructor(
    readonly credentials: KubeCredentials,
    readonly clock: Clock,
    private readonly timeoutMs: number,
    onRequest?: RequestListener,
  ) {
    this.sendHttp = logRequests(sendHttp, WIRE_FORMAT, onRequest);
    this.silence = new SilenceLimit(timeoutMs);
  }

  get access(): ClusterAccess {
    return this.credentials.access;
  }

  /** For requests that change nothing: tries again after throttling, a server error or a stale token. */
  read(request: ApiRequest): Promise<ApiReply> {
    const read = { send: () => this.send(request), causeOf: retryCauseOf, isTransientError: isDroppedConnection };
    return retryRead(read, READ_RETRIES, this.clock, request.signal);
  }

  /** Sends once. Throws only when no whole reply came. */
  async send(request: ApiRequest): Promise<ApiReply> {
    const signed = await this.sign(request);
    return this.silence.within(
      async (signal, heard) => this.collect(await this.start({ ...request, signal }, signed), heard),
      request.signal,
    );
  }

  /** For a body that is read as it arrives. */
  async open(request: ApiRequest, silenceLimitMs = this.timeoutMs): Promise<OpenReply> {
    return this.start(request, await this.sign(request), silenceLimitMs);
  }

  async collect({ response, body }: OpenReply, heard?: () => void): Promise<ApiReply> {
    const text = (await readBody(body, heard)).toString('utf8');
    return {
      status: response.statusCode ?? 0,
      body: parseJson(text),
      serverTime: parseTime(response.headers.date),
      retryAfterMs: retryAfterMs(response.headers['retry-after'], this.clock.now()),
    };
  }

  private async sign({ signed, signal }: ApiRequest): Promise<RequestOptions> {
    return signed ?? unlessAborted(this.credentials.fresh(), signal);
  }

  private async start(
    { method = 'GET', path, body, prefers, signal }: ApiRequest,
    signed: RequestOptions,
    timeout?: number,
  ): Promise<OpenReply> {
    const { cluster } = this.access;
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers: OutgoingHttpHeaders = {
      ...(signed.headers as OutgoingHttpHeaders),
      Accept: `${prefers ? `${prefers}, ` : ''}application/json, */*`,
      'User-Agent': 'flotsam',
    };
    if (!cluster['disable-compression']) headers['Accept-Encoding'] = 'gzip';
    if (payload) {
      headers['Content-Type'] = method === 'PATCH' ? 'application/json-patch+json' : 'application/json';
      headers['Content-Length'] = Buffer.byteLength(payload);
    }

    const options = { ...signed, method, headers, signal: widelyShared(signal), timeout };
    const reply = await this.sendHttp({ url: rootUrlOf(this.access) + path, options, payload }).catch(
      (error: unknown) => {
        if (isCertificateRejected(error)) this.credentials.forget(signed);
        throw error;
      },
    );
    if (reply.response.statusCode === 401) this.credentials.forget(signed);
    return reply;
  }
}

function sendHttp({ url, options, payload }: HttpRequest): Promise<OpenReply> {
  return new Promise((resolve, reject) => {
    let received: IncomingMessage | undefined;
    const request = (url.startsWith('https:') ? https : http).request(url, options, (response) => {
      received = response;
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

function retryCauseOf({ status, retryAfterMs: afterMs }: ApiReply): RetryCause | undefined {
  if (status === 401) return { type: 'new-token' };
  return status === 429 || status >= 500 ? { type: 'transient', afterMs } : undefined;
}

function isDroppedConnection(error: unknown): boolean {
  return ['ECONNRESET', 'ECONNREFUSED', 'EPIPE'].includes(codeOf(error) ?? '');
}
