import { flagOf, shellWord } from '../engine/text.ts';
import type { TargetOptions } from './options.ts';
import { QUOTED_PROGRAM } from './terminal/text.ts';

const CONNECTION = [
  'demo',
  'from',
  'kubeconfig',
  'context',
  'subscription',
  'resourceGroup',
  'tenant',
  'azureCloud',
  'project',
  'region',
  'retiredCluster',
  'policy',
] as const;

const SELECTION = ['kind', 'subnet', 'namespace', 'wholeSubscription', 'grace'] as const;

/** What acts on a cluster. `history` takes no target, and a user's own words may follow either program's name. */
const AIMED_VERB = /^ (scan|sweep|delete|repair|diagnose|doctor|get|describe|drain|label|logs)\b/;

/** A command for the same target and policy. Without them, a pasted suggestion could reach another cluster. */
export function commandFor(options: TargetOptions, ...words: string[]): string {
  return ['flotsam', ...words, ...flagsOf(options, CONNECTION)].map(shellWord).join(' ');
}

/** As `commandFor`, and for the same resources too. */
export function narrowedCommandFor(options: TargetOptions, ...words: string[]): string {
  return commandFor(options, ...words, ...flagsOf(options, SELECTION));
}

/** Points the commands that a sentence quotes at the same cluster, for the same reason. */
export function aimCommands(options: Partial<TargetOptions>, sentence: string): string {
  return sentence.replace(QUOTED_PROGRAM, (program, at: number) => {
    const rest = sentence.slice(at + program.length);
    if (!AIMED_VERB.test(rest)) return program;
    const flags = flagsOf(options, program === 'kubectl' ? ['kubeconfig', 'context'] : CONNECTION);
    return [program, ...flags].map(shellWord).join(' ');
  });
}

function flagsOf(
  options: Partial<TargetOptions>,
  names: readonly (typeof CONNECTION | typeof SELECTION)[number][],
): string[] {
  return names.flatMap((name) => {
    const flag = flagOf(name);
    const value = options[name];
    if (!value) return [];
    return value === true ? [flag] : [value].flat().flatMap((each) => [flag, each]);
  });
}
