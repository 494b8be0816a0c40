import type { ErrorCause, ErrorDetails } from './errors.ts';

/** Why a side could not be read, in a word. `signed-out`: its credential is missing, refused or has expired. */
export type Trouble = 'signed-out' | 'unreachable' | 'forbidden';

/** An error, or a source of a scan. */
type Failure = ErrorDetails & { kind?: ErrorCause; status?: string; signedOut?: boolean };

/** Nothing for any other cause, which only the failure's sentence tells. */
export function troubleOf({ kind, status, signedOut, unreachable, forbidden }: Failure): Trouble | undefined {
  if (signedOut || kind === 'signed-out') return 'signed-out';
  if (unreachable) return 'unreachable';
  return forbidden || status === 'forbidden' ? 'forbidden' : undefined;
}
