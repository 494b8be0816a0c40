import * as z from 'zod';
import { parseJsonText } from '../../../common/json.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { ArmReply } from './reply.ts';

export interface TokenSource {
  /** Answers a `WWW-Authenticate` challenge if given one. Throws a `signed-out` error. */
  getToken(challenge?: string): Promise<string>;
  /** What to do when Azure refuses its token. */
  readonly renewal: string;
}

/** Sources keep their own caches, but asking one can start a process or a round trip to the editor. */
const MAX_REUSE_MS = 5 * MINUTE;
const MIN_REUSE_MS = 30 * SECOND;
/** A sign-in that failed, perhaps after a long wait, is not tried again by the rest of a scan. */
const FAILURE_PAUSE_MS = 5 * SECOND;
const EXPIRY_MARGIN_MS = 2 * MINUTE;

const text = z.string().optional().catch(undefined);
const claimsSchema = z.object({
  exp: z.number().optional().catch(undefined),
  upn: text,
  unique_name: text,
  appid: text,
  oid: text,
  tid: text,
});

type Claims = z.output<typeof claimsSchema>;

/** What a token says about itself. It is not verified, so it serves only display and caching. */
export function claimsOf(token: string): Partial<Claims> {
  return parseJsonText(claimsSchema, Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? {};
}

/** The header of a reply that demands more of the sign-in, such as MFA. */
export function challengeOf({ headers }: ArmReply): string | undefined {
  const header = headers['www-authenticate'];
  return header && /\bclaims="/.test(header) ? header : undefined;
}

/** One token for all requests. However many need a new one at once, the source is asked once. */
export class Tokens {
  private cached?: { token: string; reuseUntil: number };
  private pending?: Promise<string>;
  /** Kept for a while, so that the other requests that it failed do not each prompt the user. */
  private rejected?: { token: string; until: number; replacement: Promise<string> };
  private failed?: { error: unknown; until: number };

  constructor(
    private readonly source: TokenSource,
    private readonly clock: Clock,
  ) {}

  /** The last token, without waiting. */
  get current(): string | undefined {
    return this.cached?.token;
  }

  get renewal(): string {
    return this.source.renewal;
  }

  async fresh(): Promise<string> {
    if (this.pending) return this.pending;
    const now = this.clock.now();
    if (this.cached && now < this.cached.reuseUntil) return this.cached.token;
    if (this.failed && now < this.failed.until) throw this.failed.error;
    return this.fetch();
  }

  forgetFailures(): void {
    if (!this.pending) this.rejected = this.failed = undefined;
  }

  /** Whether there is now another token than the one that `reply` rejected. */
  async replace(token: string, reply: ArmReply): Promise<boolean> {
    if (this.current !== token) return true;
    const now = this.clock.now();
    if (this.rejected?.token !== token || (now > this.rejected.until && !this.pending)) {
      this.rejected = { token, until: now + MIN_REUSE_MS, replacement: this.fetch(challengeOf(reply)) };
    }
    return (await this.rejected.replacement) !== token;
  }

  private async fetch(challenge?: string): Promise<string> {
    try {
      const token = await (this.pending = this.source.getToken(challenge));
      const now = this.clock.now();
      const usableMs = (claimsOf(token).exp ?? Infinity) * SECOND - EXPIRY_MARGIN_MS - now;
      this.cached = { token, reuseUntil: now + Math.max(MIN_REUSE_MS, Math.min(MAX_REUSE_MS, usableMs)) };
      return token;
    } catch (error) {
      this.failed = { error, until: this.clock.now() + FAILURE_PAUSE_MS };
      throw error;
    } finally {
      this.pending = undefined;
    }
  }
}
