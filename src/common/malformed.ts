import { ZodError } from 'zod';
import { messageOf } from './errors.ts';

/** A validation failure in one line, with the path of the field. */
export function describeMalformed(error: unknown): string {
  const issue = error instanceof ZodError ? error.issues[0] : undefined;
  if (!issue) return messageOf(error);
  return issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message;
}
