import { commandFor, flagsOf } from '../report/next-steps.ts';
import type { TargetOptions } from './options.ts';

const SELECTION_OPTIONS = ['kind', 'subnet', 'namespace', 'wholeSubscription'] as const;

/** As `commandFor`, and for the same resources too. */
export function narrowedCommandFor(options: TargetOptions, ...words: string[]): string {
  return commandFor(options, ...words, ...flagsOf(options, SELECTION_OPTIONS));
}
