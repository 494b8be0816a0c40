import { flagOf, shellWord } from '../engine/text.ts';
import type { TargetOptions } from './options.ts';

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

/** A command for the same target and policy. Without them, a pasted suggestion could reach another cluster. */
export function commandFor(options: TargetOptions, ...words: string[]): string {
  return ['flotsam', ...words, ...flagsOf(options, CONNECTION)].map(shellWord).join(' ');
}

/** As `commandFor`, and for the same resources too. */
export function narrowedCommandFor(options: TargetOptions, ...words: string[]): string {
  return commandFor(options, ...words, ...flagsOf(options, SELECTION));
}

/** Points the commands that a remedy quotes at the same cluster, for the same reason. */
export function aimCommands(options: TargetOptions, advice: string): string {
  const kubectl = ['kubectl', ...flagsOf(options, ['kubeconfig', 'context'])].map(shellWord).join(' ');
  return advice.replace(/(?<=: |\()(flotsam|kubectl)(?= )/g, (name) =>
    name === 'flotsam' ? commandFor(options) : kubectl,
  );
}

function flagsOf(options: TargetOptions, names: readonly (typeof CONNECTION | typeof SELECTION)[number][]): string[] {
  return names.flatMap((name) => {
    const flag = flagOf(name);
    const value = options[name];
    if (!value) return [];
    return value === true ? [flag] : [value].flat().flatMap((each) => [flag, each]);
  });
}
