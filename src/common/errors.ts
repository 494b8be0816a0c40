import { sentenceOf, type NextStep } from './next-step.ts';

/**
 * - `input`: an option or a file is wrong.
 * - `signed-out`: a credential is missing or has expired.
 * - `unavailable`: a service or the state folder failed.
 * - `refused`: a safety rule said no.
 */
export type ErrorCause = 'input' | 'signed-out' | 'unavailable' | 'refused';

/** A failure that the user can act on. Faces show its message and fix, never its stack. */
export class UserError extends Error {
  constructor(
    readonly kind: ErrorCause,
    message: string,
    readonly fix: NextStep,
  ) {
    super(message);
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
