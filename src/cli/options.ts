// Options that several commands share. `--help` loads this file, so it imports nothing heavy.

import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Narrowing } from '../app/index.ts';
import type { ConnectOptions } from '../common/connect-options.ts';
import type { ExportFormat } from '../report/export/export.ts';

const SELECTION = 'What to look at:';

export interface OutputOptions {
  output: 'table' | ExportFormat;
  rows?: number;
}

export interface TargetOptions extends Omit<ConnectOptions, 'kinds' | 'folders'>, Narrowing, OutputOptions {
  kind?: string[];
  verbose?: boolean;
  wholeSubscription?: boolean;
}

export interface WriteOptions extends TargetOptions {
  dryRun?: boolean;
  yes?: boolean;
  maxMachines?: number;
}

export function addConnectionOptions(command: Command): Command {
  // Where a command takes no argument of its own, `--from *.yaml` can mean only one thing.
  const paths = command.registeredArguments.length === 0 ? '<path...>' : '<path>';
  return command
    .optionsGroup('What to connect to:')
    .option('--kubeconfig <file>', 'as kubectl (default: KUBECONFIG, then ~/.kube/config)', once)
    .option('--context <name>', 'as kubectl; the cloud is discovered from the cluster', once)
    .option('--demo', 'use a fresh sandbox; needs no credentials')
    .option(`--from ${paths}`, 'read files or folders instead of connecting; repeatable', repeated)
    .option('--subscription <id>', 'Azure subscription', once)
    .option('--resource-group <name>', 'Azure node resource group', once)
    .option('--tenant <id>', 'Azure tenant', once)
    .option('--azure-cloud <name>', 'AzureCloud, AzureUSGovernment or AzureChinaCloud', once)
    .option('--project <id>', 'Google Cloud project', once)
    .option('--region <name>', 'AWS region', once)
    .option('--retired-cluster <id>', 'declare this cluster gone (EKS name, or GKE kube-system UID or node tag)', once)
    .option('-v, --verbose', "log each request's method, path, status, time and id on stderr")
    .optionsGroup('How to judge:')
    .option('--policy <file>', 'more protection, beside your own policy and any .flotsam.yaml', once)
    .option('--grace <duration>', 'another grace; a shorter one for machines, disks or leases needs --kind', once);
}

export function addKindOption(command: Command): Command {
  return command
    .optionsGroup(SELECTION)
    .option('--kind <kind>', 'only this kind, such as azure-nic; repeatable', commaSeparated);
}

export function addNamespaceOption(command: Command): Command {
  return command.optionsGroup(SELECTION).option('-n, --namespace <name>', 'only what belongs to this namespace', once);
}

export function addWideOption(command: Command): Command {
  return command
    .optionsGroup(SELECTION)
    .option('--whole-subscription', "also list the subscription's other resource groups");
}

export function addSelectionOptions(command: Command): Command {
  addKindOption(command).option('--subnet <name>', 'only what is in this subnet, by name or id', once);
  return addWideOption(addNamespaceOption(command));
}

export function addOutputOptions(command: Command): Command {
  return addFormats(command, ['table', 'json', 'csv', 'markdown']);
}

/** For a command that prints until it is interrupted. */
export function addStreamOutputOptions(command: Command): Command {
  return addFormats(command, ['table', 'json']);
}

function addFormats(command: Command, formats: readonly OutputOptions['output'][]): Command {
  return command
    .optionsGroup('Output:')
    .addOption(new Option('-o, --output <format>', 'format').choices(formats).default('table'))
    .option('--rows <count|all>', 'how many alike rows a table shows (default: 5 on a terminal, else all)', (value) =>
      value === 'all' ? Infinity : atLeast(1)(value),
    );
}

/** The last value must not quietly win: a second `--policy` would drop the first one's protection. */
export function once(value: string, previous?: string): string {
  if (previous !== undefined) throw new InvalidArgumentError('It can be given only once.');
  return filled(value);
}

export function repeated(value: string, previous: string[] = []): string[] {
  return [...previous, filled(value)];
}

export function commaSeparated(value: string, previous: string[] = []): string[] {
  return [...previous, ...value.split(',').map((word) => filled(word).trim())];
}

export function atLeast(least: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

/** An unset shell variable must not quietly mean "no limit". */
function filled(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return value;
}
