import type { Environment } from '../common/environment.ts';
import { codeOf, messageOf, UserError } from '../common/errors.ts';
import { parseTime, SECOND } from '../common/time.ts';
import type { Gap } from '../engine/model/source.ts';

const DEFAULT_REQUEST_TIMEOUT_MS = 30 * SECOND;

/** How long a server may stay silent before a request is given up. */
export function requestTimeoutMs(env: Environment): number {
  const seconds = Number(env.FLOTSAM_REQUEST_TIMEOUT_SECONDS);
  return seconds > 0 ? seconds * SECOND : DEFAULT_REQUEST_TIMEOUT_MS;
}

/** A `Retry-After` header, which holds seconds or a date. */
export function retryAfterMs(header: string | null | undefined, now: number): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * SECOND : (parseTime(header) ?? NaN) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127(\.\d+){3}$/.test(hostname);
}

/** An endpoint that the user configured. A token may travel in the clear only to this machine. */
export function parseEndpoint(setting: string, value: string): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))) return url;
  throw new UserError('input', `${setting} is not an https URL.`, 'Use https, or http only for this machine.');
}

/** Why no reply came from a server. */
export function networkGap(origin: string, error: unknown): Gap {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  const code = codeOf(error) ?? codeOf(cause) ?? '';
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    return {
      error: `The certificate of ${origin} is not trusted (${messageOf(cause)}).`,
      fix: 'Check the configured certificate authority, or set NODE_EXTRA_CA_CERTS behind an inspecting proxy.',
    };
  }
  return {
    error: `Cannot reach ${origin}: ${NETWORK_FAILURES[code] ?? (messageOf(cause) || code)}.`,
    fix: 'Check the address, your VPN and your proxy, then try again.',
    unreachable: true,
  };
}

export function gapOfError({ message, fix, kind, unreachable }: UserError): Gap {
  return { error: message, fix, signedOut: kind === 'signed-out' || undefined, unreachable };
}

/** For a gap that nothing can be done without. */
export function errorOfGap(side: string, gap: Gap & { status?: string }): UserError {
  const { error, fix, signedOut, unreachable, status } = gap;
  const details = { side, unreachable, forbidden: status === 'forbidden' || undefined };
  return new UserError(signedOut ? 'signed-out' : 'unavailable', error, fix, details);
}

const NETWORK_FAILURES: Record<string, string | undefined> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  ENOTFOUND: 'its name does not resolve',
  EAI_AGAIN: 'its name does not resolve',
  ETIMEDOUT: 'it did not answer in time',
};
