import { shellWord } from '../common/text.ts';
import { CONNECTION_OPTIONS, flagsOf } from '../report/commands.ts';
import type { TargetOptions } from './options.ts';

const SELECTION_OPTIONS = ['kind', 'subnet', 'namespace', 'wholeSubscription', 'grace'] as const;

/** A command for the same target and policy. Without them, a pasted suggestion could reach another cluster. */
export function commandFor(options: TargetOptions, ...words: string[]): string {
  return ['flotsam', ...words, ...flagsOf(options, CONNECTION_OPTIONS)].map(shellWord).join(' ');
}

/** As `commandFor`, and for the same resources too. */
export function narrowedCommandFor(options: TargetOptions, ...words: string[]): string {
  return commandFor(options, ...words, ...flagsOf(options, SELECTION_OPTIONS));
}
