import { ChoiceNeeded, messageOf, UserError, type ErrorCause, type ErrorDetails } from '../common/errors.ts';
import type { NextStep } from '../common/next-step.ts';

/** The `data` of an error response, in either direction. */
export interface ErrorData extends ErrorDetails {
  kind: ErrorCause;
  message: string;
  fix: NextStep;
  /** The target that the request was about. */
  targetId?: string;
  /** Set when connecting again with one of these values for the option would work. */
  choice?: { option: string; choices: readonly string[] };
}

/** An error from the server, which knows the target that it is about. */
export class TargetError extends UserError {
  readonly targetId: string | undefined;

  constructor({ kind, message, fix, targetId, ...details }: ErrorData) {
    super(kind, message, fix, details);
    this.targetId = targetId;
  }
}

export function errorDataOf(error: unknown): ErrorData {
  if (!(error instanceof UserError))
    return {
      kind: 'unavailable',
      message: `Unexpected error: ${messageOf(error).replace(/\.$/, '')}.`,
      fix: 'The Flotsam output channel has the details.',
    };
  const choice = error instanceof ChoiceNeeded ? { option: error.option, choices: error.choices } : undefined;
  const targetId = error instanceof TargetError ? error.targetId : undefined;
  const { kind, message, fix, side, unreachable, forbidden } = error;
  return { kind, message, fix, side, unreachable, forbidden, choice, targetId };
}

export function errorFrom(data: ErrorData): UserError {
  return data.choice
    ? new ChoiceNeeded(data.message, data.fix, data.choice.option, data.choice.choices)
    : new TargetError(data);
}
