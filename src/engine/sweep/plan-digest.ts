// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- Hashing is no I/O.
import { createHash } from 'node:crypto';
import { UserError } from '../../common/errors.ts';
import { isJson } from '../../common/json.ts';
import { withOptions } from '../../common/next-step.ts';
import { compareText } from '../../common/text.ts';
import type { Plan } from './plan.ts';

/** SHA-256 of all that a plan says, however its file is laid out. */
export function planDigest({ version, createdAt, target, items, skipped }: Plan): string {
  const text = JSON.stringify({ version, createdAt, target, items, skipped }, (_, value: unknown) =>
    isJson(value)
      ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => compareText(left, right)))
      : value,
  );
  return createHash('sha256').update(text).digest('hex');
}

/** A plan as it is saved or exported. The digest in it is for people: nothing reads it back. */
export function withDigest(plan: Plan): Plan & { digest: string } {
  const { version, ...rest } = plan;
  return { version, digest: planDigest(plan), ...rest };
}

/** Refuses any plan but the one that was reviewed. */
export function assertDigest(plan: Plan, typed: string): void {
  const expected = typed
    .trim()
    .toLowerCase()
    .replace(/^sha256:/, '');
  if (!/^[0-9a-f]{64}$/.test(expected)) {
    throw new UserError(
      'input',
      'A digest has 64 hexadecimal digits.',
      'Copy all of it from the dry run that was reviewed.',
    );
  }
  if (planDigest(plan) === expected) return;
  throw new UserError(
    'refused',
    `This is not the plan that was reviewed: its digest is not ${expected}. Nothing was deleted.`,
    withOptions('Use the file that was reviewed, or review this one first.', 'dryRun'),
  );
}
