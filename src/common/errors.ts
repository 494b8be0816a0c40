import { sentenceOf, type NextStep } from './next-step.ts';

/**
 * - `input`: an option or a file is wrong.
 * - `signed-out`: a credential is missing or has expired.
 * - `unavailable`: a service or the state folder failed.
 * - `refused`: a safety rule said no.
 */
export type ErrorCause = 'input' | 'signed-out' | 'unavailable' | 'refused';

/** Where a failure lies, and what its kind does not tell. */
export interface ErrorDetails {
  /** The cluster's side or a cloud's. Left out for a failure of neither, such as a broken policy. */
  side?: string;
  /** The server could not be reached, or did not answer. */
  unreachable?: boolean;
  /** The server knows who the user is, and does not let them read what was needed. */
  forbidden?: boolean;
}

/** A failure that the user can act on. Faces show its message and fix, never its stack. */
export class UserError extends Error implements ErrorDetails {
  side?: string;
  readonly unreachable?: boolean;
  readonly forbidden?: boolean;

  constructor(
    readonly kind: ErrorCause,
    message: string,
    readonly fix: NextStep,
    { side, unreachable, forbidden }: ErrorDetails = {},
  ) {
    super(message);
    this.side = side;
    this.unreachable = unreachable;
    this.forbidden = forbidden;
  }
}

/** Marks what the work throws as this side's, unless it is known to be another's. */
export async function onSide<T>(side: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UserError) error.side ??= side;
    throw error;
  }
}

/** Several values would fit one option. The editor offers them; the terminal prints the fix. */
export class ChoiceNeeded extends UserError {
  constructor(
    message: string,
    fix: NextStep /** The name of the connect option, such as `resourceGroup`. */,
    readonly option: string,
    readonly choices: readonly string[],
  ) {
    super('input', message, fix);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The cause and, where one is known, the next step. */
export function explainError(error: unknown): string {
  return error instanceof UserError ? `${error.message} ${sentenceOf(error.fix)}` : messageOf(error);
}

/** The `code` that Node and the SDKs put on their errors. */
export function codeOf(error: unknown): string | undefined {
  const code = error instanceof Object && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}
