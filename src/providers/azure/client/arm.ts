import * as z from 'zod';
import { UserError } from '../../../common/errors.ts';
import { parseTime, SECOND } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { networkGap, retryAfterMs } from '../../../net/http.ts';
import { retryRead, type RetryCause, type RetryPolicy } from '../../../net/retry.ts';
import { NoAnswer } from '../../../net/silence.ts';
import { Pacer } from './pacer.ts';
import { bodyOf, type ArmReply } from './reply.ts';
import type { ArmCall } from './resource-apis.ts';
import type { Sdk } from './sdk.ts';
import type { Tokens } from './tokens.ts';
import { isOn } from './transport.ts';

/** Four tries, as in the SDKs' own retry policy, which is turned off. */
const READ_RETRIES: RetryPolicy = {
  backoffMs: [SECOND / 2, SECOND, 1.5 * SECOND],
  maxRequestedWaits: 3,
  maxWaitMs: 30 * SECOND,
  longerWait: 'give-up',
};
const MAX_PAGES = 5000;

const pageSchema = z.object({ value: z.custom<unknown[]>(Array.isArray), nextLink: z.string().nullish() });

export interface ArmReadOptions {
  signal?: AbortSignal;
  /** `prepaid`: part of a re-check. `own`: the service has a quota of its own. By default it waits its turn. */
  slot?: 'prepaid' | 'own';
}

export interface ArmPage {
  rows: unknown[];
  isLast: boolean;
  serverTime?: number;
}

/** No reply came, so a write may or may not have arrived. */
export class NoReply extends UserError {
  readonly timedOut: boolean;

  constructor(endpoint: URL, cause: unknown) {
    const { error, fix, unreachable } = networkGap(endpoint.origin, cause);
    super('unavailable', error, fix, { unreachable });
    this.timedOut = cause instanceof NoAnswer;
  }
}

/** Sends a call exactly once. Any reply is returned, whatever the SDK makes of it. */
export async function exchange(endpoint: URL, call: ArmCall, token?: string, signal?: AbortSignal): Promise<ArmReply> {
  let reply: ArmReply | undefined;
  let failure: unknown;
  try {
    await call({
      abortSignal: signal,
      requestOptions: { headers: token ? { authorization: `Bearer ${token}` } : {} },
      onResponse({ status, headers, parsedBody }) {
        reply = { status, headers: headers.toJSON(), body: parsedBody };
      },
    });
  } catch (error) {
    failure = error;
  }
  if (reply) return reply;
  throw new NoReply(endpoint, failure);
}

export function serverTimeOf({ headers }: ArmReply): number | undefined {
  return parseTime(headers.date);
}

/** The signed-in connection to Resource Manager, for one subscription: reads are signed, paced and retried here, and writes only signed. */
export class Arm {
  readonly reads: Pacer;
  readonly deletes: Pacer;

  constructor(
    readonly endpoint: URL,
    readonly sdk: Sdk,
    readonly tokens: Tokens,
    readonly clock: Clock,
    private readonly closed: AbortSignal,
  ) {
    this.reads = new Pacer('reads', clock);
    this.deletes = new Pacer('deletes', clock);
  }

  untilClosed(signal?: AbortSignal): AbortSignal {
    return AbortSignal.any(signal ? [signal, this.closed] : [this.closed]);
  }

  /** Sends once, and at once. Throws `NoReply`. */
  async send(call: ArmCall, token: string, signal: AbortSignal): Promise<ArmReply> {
    return { ...(await exchange(this.endpoint, call, token, signal)), renewal: this.tokens.renewal };
  }

  /** Throws a `UserError` only when there is no token or no reply. */
  read(call: ArmCall, { slot, ...options }: ArmReadOptions): Promise<ArmReply> {
    const signal = this.untilClosed(options.signal);
    let token = '';
    const send = async (): Promise<ArmReply> => {
      if (slot !== 'own' && !(slot === 'prepaid' && this.reads.useCredit())) await this.reads.take(1, signal);
      token = await this.tokens.fresh();
      const reply = await this.send(call, token, signal);
      if (slot !== 'own') this.reads.heed(reply);
      return reply;
    };
    const causeOf = async (reply: ArmReply, isTokenNew: boolean): Promise<RetryCause | undefined> => {
      if (reply.status === 401 && !isTokenNew && (await this.tokens.replace(token, reply)))
        return { type: 'new-token' };
      return isTransient(reply) ? { type: 'transient', afterMs: requestedWaitMs(reply, this.clock.now()) } : undefined;
    };
    const isTransientError = (error: unknown): boolean => error instanceof NoReply && !error.timedOut;
    return retryRead({ send, causeOf, isTransientError }, READ_RETRIES, this.clock, signal);
  }

  /** Throws a `UserError` at the first page that cannot be read. */
  async *pages(first: ArmCall, options: ArmReadOptions): AsyncGenerator<ArmPage, void> {
    const followed = new Set<string>();
    for (let call = first; ;) {
      const reply = await this.read(call, options);
      const { value, nextLink } = bodyOf(reply, pageSchema);
      yield { rows: value, isLast: !nextLink, serverTime: serverTimeOf(reply) };
      if (!nextLink) return;
      if (!isOn(this.endpoint, nextLink)) throw badLink('lies on another origin, so it was not followed');
      if (followed.has(nextLink) || followed.size >= MAX_PAGES) throw badLink('never leads to a last one');
      followed.add(nextLink);
      call = this.sdk.url(nextLink);
    }
  }
}

export function isTransient({ status }: ArmReply): boolean {
  return status === 408 || status === 429 || status >= 500;
}

/** How long a reply asks to be left alone, by a form of `Retry-After` or by Resource Graph's spent quota. */
export function requestedWaitMs({ headers }: ArmReply, now: number): number | undefined {
  const inMs = Number(headers['retry-after-ms'] ?? headers['x-ms-retry-after-ms']);
  if (inMs >= 0) return inMs;
  const resetsAfter =
    headers['x-ms-user-quota-remaining'] === '0' ? headers['x-ms-user-quota-resets-after'] : undefined;
  const seconds = resetsAfter?.split(':').reduce((total, part) => total * 60 + Number(part), 0) ?? NaN;
  return retryAfterMs(headers['retry-after'], now) ?? (seconds >= 0 ? seconds * SECOND : undefined);
}

function badLink(fault: string): UserError {
  return new UserError('unavailable', `The link to the next page ${fault}.`, 'Check any proxy on the way to Azure.');
}
