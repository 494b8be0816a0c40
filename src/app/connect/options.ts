import ms, { type StringValue } from 'ms';
import type { ConnectOptions } from '../../common/connect-options.ts';
import { UserError } from '../../common/errors.ts';
import { nextStep } from '../../common/next-step.ts';
import { graceMs, type GraceOverride } from '../../engine/scan/judge.ts';
import type { Aim } from '../../report/next-steps.ts';
import { allKinds, KINDS } from '../catalog.ts';

const MAX_DURATION = '10y';

/** Such as `90s`, `5m` or `1h30m`. A unit is required: a bare `5` could mean anything. */
export function parseDuration(option: string, text: string): number {
  const parts = text.match(/\d+(\.\d+)?\s*[a-z]+/gi) ?? [];
  const total = parts.reduce((sum, part) => sum + ms(part as StringValue), 0);
  const isWhole = parts.join('').replaceAll(' ', '') === text.replaceAll(' ', '');
  if (isWhole && total > ms(MAX_DURATION)) {
    throw new UserError('input', `${option} takes at most ${MAX_DURATION}, not "${text}".`, 'Give a shorter time.');
  }
  if (text === '0' || (parts.length > 0 && isWhole && Number.isFinite(total))) return total;
  throw new UserError('input', `${option} takes a duration, not "${text}".`, 'Write it like 90s, 5m or 1h30m.');
}

export function graceOf({ grace, kinds = [] }: ConnectOptions): GraceOverride | undefined {
  return grace === undefined ? undefined : { ms: parseDuration('The grace', grace), namedKinds: kinds };
}

/** What the commands that are suggested under these options are aimed at. */
export function aimOf(options: ConnectOptions): Aim {
  const grace = graceOf(options);
  const guarded = grace ? KINDS.filter((kind) => graceMs(kind, grace) > grace.ms) : [];
  return { ...options, guardedKinds: guarded.map(({ name }) => name) };
}

export function assertValidOptions(options: ConnectOptions): void {
  graceOf(options);
  const names = allKinds().map((kind) => kind.name);
  const unknown = options.kinds?.find((kind) => !names.includes(kind));
  if (unknown !== undefined)
    throw new UserError('input', `There is no kind "${unknown}".`, `The kinds are ${names.join(', ')}.`);
  if (options.demo && options.from?.length) {
    throw new UserError(
      'input',
      'The demo cannot be used together with files.',
      nextStep('Choose one.', { type: 'unset-options', names: ['demo'] }),
    );
  }
  // An unset shell variable must not quietly mean "the current context".
  const blank = Object.entries(options).find(([, value]) => value === '')?.[0];
  if (blank) {
    throw new UserError('input', `The option ${blank} is empty.`, 'Give it a value, or leave it out.');
  }
}
