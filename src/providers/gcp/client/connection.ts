import type { Agent } from 'node:http';
import type { Readable } from 'node:stream';
import { gaxios } from 'google-auth-library';
import * as z from 'zod';
import type { Environment } from '../../../common/environment.ts';
import { UserError } from '../../../common/errors.ts';
import { parseJsonText } from '../../../common/json.ts';
import { nextStep, type NextStep } from '../../../common/next-step.ts';
import type { RequestListener } from '../../../common/request-log.ts';
import { parseTime, SECOND } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import type { Gap } from '../../../engine/model/source.ts';
import { gapOfError, networkGap, parseEndpoint, requestTimeoutMs, retryAfterMs } from '../../../net/http.ts';
import { logRequests, type WireFormat } from '../../../net/log-requests.ts';
import { agentThrough } from '../../../net/proxy-agent.ts';
import { proxyFor } from '../../../net/proxy.ts';
import { retryRead, type RetryCause, type RetryPolicy } from '../../../net/retry.ts';
import { NoAnswer, readBody, SilenceLimit } from '../../../net/silence.ts';
import type { Credential } from './credentials.ts';

const DEFAULT_ENDPOINT = 'https://compute.googleapis.com';
/** A scan does not sit out a longer throttle. It reports the source as unreadable instead. */
const READ_RETRIES: RetryPolicy = {
  backoffMs: [SECOND / 2, SECOND, 2 * SECOND],
  maxRequestedWaits: 3,
  maxWaitMs: 20 * SECOND,
  longerWait: 'give-up',
};
/** A sign-in that failed, perhaps after a long wait, is not tried again by the rest of a scan. */
const SIGN_IN_PAUSE_MS = 5 * SECOND;
const RATE_LIMITS = ['rateLimitExceeded', 'userRateLimitExceeded'];

const errorBody = z.object({
  error: z.object({ message: z.string(), errors: z.object({ reason: z.string().optional() }).array().optional() }),
});

export interface GcpFailure extends Gap {
  ok: false;
  /** Left out when no reply came. */
  status?: number;
  /** Such as `notFound`. It tells more than the status, which is 403 for a rate limit too. */
  reason?: string;
  /** The same request may succeed later. */
  isTransient: boolean;
  retryAfterMs?: number;
}

export type GcpReply = { ok: true; body: unknown; serverTime?: number } | GcpFailure;

export interface GcpRequest {
  method?: 'GET' | 'POST' | 'DELETE';
  /** Below `/compute/v1/`. Never a URL, so that no reply or record can send the token elsewhere. */
  path: string;
  query?: Record<string, string | undefined>;
  body?: object;
  signal?: AbortSignal;
}

type HttpRequest = gaxios.GaxiosOptions & { method: string; url: URL };

const WIRE_FORMAT: WireFormat<HttpRequest, gaxios.GaxiosResponse<Readable>> = {
  request: ({ method, url }) => ({ method, url }),
  // Compute Engine's replies carry no id. A delete has the one that Flotsam gave it.
  response: ({ status }, { url }) => ({ status, requestId: url.searchParams.get('requestId') }),
};

/** The signed-in connection to the one configured origin. Nothing here throws, follows a redirect or repeats a write. */
export class GcpConnection {
  private readonly endpoint: URL;
  private readonly request: (request: HttpRequest) => Promise<gaxios.GaxiosResponse<Readable>>;
  private readonly agent: Agent | undefined;
  private readonly silence: SilenceLimit;
  private token?: string;
  private failedSignIn: { error: unknown; until: number } | undefined;

  constructor(
    private readonly credential: Credential,
    env: Environment,
    readonly clock: Clock,
    onRequest?: RequestListener,
  ) {
    const http = new gaxios.Gaxios();
    this.request = logRequests((request) => http.request<Readable>(request), WIRE_FORMAT, onRequest);
    this.endpoint = parseEndpoint('FLOTSAM_GCP_ENDPOINT', env.FLOTSAM_GCP_ENDPOINT || DEFAULT_ENDPOINT);
    const proxy = proxyFor(this.endpoint, env);
    this.agent = proxy === undefined ? undefined : agentThrough(proxy);
    this.silence = new SilenceLimit(requestTimeoutMs(env));
  }

  /** Gets or renews the token, and says whose it is. Throws a `signed-out` error. */
  async signIn(): Promise<string> {
    const { failedSignIn, clock } = this;
    if (failedSignIn && clock.now() < failedSignIn.until) throw failedSignIn.error;
    const { token, identity } = await this.credential.signIn().catch((error: unknown) => {
      this.failedSignIn = { error, until: clock.now() + SIGN_IN_PAUSE_MS };
      throw error;
    });
    // The error about an invalid header would quote it.
    if (!/^[!-~]+$/.test(token)) {
      throw new UserError('signed-out', 'The token has characters that no token has.', this.credential.fix);
    }
    this.token = token;
    return identity;
  }

  forgetFailures(): void {
    this.failedSignIn = undefined;
    this.silence.resume();
  }

  /** For requests that change nothing: signs in, and tries again after throttling and server errors. */
  async read(call: GcpRequest): Promise<GcpReply> {
    const send = async (): Promise<GcpReply> => {
      await this.signIn();
      return this.send(call);
    };
    const causeOf = (reply: GcpReply): RetryCause | undefined =>
      !reply.ok && reply.isTransient ? { type: 'transient', afterMs: reply.retryAfterMs } : undefined;
    try {
      return await retryRead({ send, causeOf }, READ_RETRIES, this.clock, call.signal);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ok: false, isTransient: false, ...gapOfError(error) };
    }
  }

  /** Sends at once, with the token that is at hand, so that a write's evidence cannot age during a sign-in. */
  async send({ method = 'GET', path, query = {}, body, signal }: GcpRequest): Promise<GcpReply> {
    const { endpoint } = this;
    const url = new URL(`${endpoint.origin}${endpoint.pathname.replace(/\/+$/, '')}/compute/v1/${path}`);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, value);
    const { token } = this;
    try {
      const { status, headers, data } = await this.silence.within(async (limited, heard) => {
        const reply = await this.request({
          url,
          method,
          data: body,
          headers: { authorization: `Bearer ${token ?? ''}`, 'user-agent': 'flotsam (gzip)' },
          responseType: 'stream',
          redirect: 'manual',
          retry: false,
          validateStatus: () => true,
          signal: limited,
          agent: this.agent,
          // Or the library would choose a proxy of its own from the process's environment.
          noProxy: [endpoint.hostname],
        });
        return { status: reply.status, headers: reply.headers, data: String(await readBody(reply.data, heard)) };
      }, signal);
      if (status === 401 && token !== undefined) this.credential.forget(token);
      if (status !== 200) return this.failureOf(status, data, headers);
      return { ok: true, body: parseJsonText(z.unknown(), data), serverTime: parseTime(headers.get('date')) };
    } catch (error) {
      // A read that timed out has used up the time that its retries would need.
      return { ok: false, isTransient: !(error instanceof NoAnswer), ...networkGap(endpoint.origin, error) };
    }
  }

  private failureOf(status: number, text: string, headers: Headers): GcpFailure {
    const body = parseJsonText(errorBody, text)?.error;
    const reason = body?.errors?.[0]?.reason;
    const isThrottled = status === 429 || RATE_LIMITS.includes(reason ?? '');
    const isTransient = isThrottled || status === 408 || status >= 500 || reason === 'resourceNotReady';
    const said = body ? `: ${body.message.replace(/\.$/, '')}` : '';
    return {
      ok: false,
      status,
      reason,
      isTransient,
      retryAfterMs: retryAfterMs(headers.get('retry-after'), this.clock.now()),
      signedOut: status === 401 || undefined,
      error: `Compute Engine answered ${status}${said}.`,
      fix: isTransient ? 'Try again in a few minutes.' : this.fixFor(status, reason),
    };
  }

  private fixFor(status: number, reason: string | undefined): NextStep {
    if (status === 401) return this.credential.fix;
    if (reason === 'accessNotConfigured')
      return 'Check the project, or run gcloud services enable compute.googleapis.com.';
    if (status === 403) return nextStep('Grant that permission in the project.', { type: 'doctor' });
    return 'Check the project ID, and FLOTSAM_GCP_ENDPOINT if it is set.';
  }
}
