// Next steps as text. A command is aimed at the target that it is about, or a pasted one could reach another cluster.
import type { ConnectOptions } from '../common/connect-options.ts';
import { sentenceOf, type NextStep } from '../common/next-step.ts';
import { joined, shellWord } from '../common/text.ts';

/** The options that say what a command connects to, and what protects it there. */
const CONNECTION_OPTIONS = [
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
  'grace',
] as const satisfies (keyof ConnectOptions)[];

/** Stands where files do not tell the context. Pasted as it is, it reaches no cluster. */
const SOME_CONTEXT = ['--context', 'CONTEXT'];

/** What commands are aimed at. */
export interface Aim extends Pick<ConnectOptions, (typeof CONNECTION_OPTIONS)[number]> {
  /** Only logs were read. */
  logsOnly?: boolean;
  /** The kinds that `grace` is too short for unless they are named. A command that names one leaves `grace` out. */
  guardedKinds?: readonly string[];
}

/** A step's words, and the command that follows them. That is kept apart, because it must never be wrapped. */
export interface StepText {
  text: string;
  command?: string;
}

/** How one face puts a step into a line of text. */
export type StepWriter = (step: NextStep) => string;

export function isOffline({ from, logsOnly }: Aim): boolean {
  return Boolean(from?.length) || logsOnly === true;
}

export function forTerminal(step: NextStep, given: Aim): StepText {
  if (typeof step === 'string') return { text: step };
  const { sentence, action } = step;
  const aim = aimAtKind(given, 'kind' in action ? action.kind : undefined);
  const run = (command: string): StepText => ({ text: `${sentence} Run:`, command });
  const runOnCluster = (...words: string[]): StepText =>
    isOffline(aim)
      ? {
          text: `${sentence} Against the cluster itself, run:`,
          command: shellCommand('flotsam', ...words, ...SOME_CONTEXT, ...flagsOf(aim, ['policy', 'grace'])),
        }
      : run(commandFor(aim, ...words));

  switch (action.type) {
    case 'doctor':
      return runOnCluster('doctor');
    case 'list-resources':
      return run(commandFor(aim, 'scan', '--all'));
    case 'history':
      return run('flotsam history');
    case 'save-snapshot':
      return runOnCluster('snapshot', 'FILE');
    case 'save-plan':
      return runOnCluster('sweep', '--dry-run', '--save', 'FILE');
    case 'diagnose':
      return run(commandFor(aim, 'diagnose', action.name));
    case 'repair':
      return runOnCluster('repair', action.name);
    case 'delete':
      return runOnCluster('delete', action.name ?? action.id, ...flagsOf(action, ['kind', 'confirm']));
    case 'sweep':
      return runOnCluster('sweep', ...flagsOf(action, ['kind', 'namespace', 'dryRun', 'wait']));
    case 'kubectl':
      return run(kubectlFor(aim, action.words));
    case 'command':
      return run(action.command);
    case 'reconnect':
      return { text: sentence };
    case 'wait':
      return { text: `${sentence} Or add --wait.` };
    case 'set-options': {
      const flags = Object.keys(action.options).map((name) => shellCommand(...flagsOf(action.options, [name])));
      return { text: `${sentence} Use ${flags.join(', ')}.` };
    }
    case 'unset-options':
      return { text: `${sentence} Leave out ${joined(action.names.map(flagOf))}.` };
  }
}

export function terminalWriter(aim: Aim): StepWriter {
  return (step) => inOneLine(forTerminal(step, aim));
}

/** The editor has a button for what Flotsam does itself, so only other programs' commands are spelled out. */
export function forEditor(step: NextStep, aim: Aim | undefined): StepText {
  const isOthers = typeof step === 'object' && ['kubectl', 'command'].includes(step.action.type);
  return aim && isOthers ? forTerminal(step, aim) : { text: sentenceOf(step) };
}

export function editorWriter(aim: Aim | undefined): StepWriter {
  return (step) => inOneLine(forEditor(step, aim));
}

function inOneLine({ text, command }: StepText): string {
  return command ? `${text} ${command}` : text;
}

/** Naming a kind must not shorten a grace that the user's own command left whole. */
export function aimAtKind(aim: Aim, kind: string | undefined): Aim {
  return kind !== undefined && aim.guardedKinds?.includes(kind) ? { ...aim, grace: undefined } : aim;
}

/** A command for the same target, policy and grace. */
export function commandFor(aim: Aim, ...words: string[]): string {
  return shellCommand('flotsam', ...words, ...flagsOf(aim, CONNECTION_OPTIONS));
}

export function flagsOf<Name extends string>(
  options: Partial<Record<Name, boolean | string | string[]>>,
  names: readonly Name[],
): string[] {
  return names.flatMap((name) => {
    const flag = flagOf(name);
    const value: boolean | string | string[] | undefined = options[name];
    if (!value) return [];
    return value === true ? [flag] : [value].flat().flatMap((each) => [flag, each]);
  });
}

/** Without a context of its own, a command from files or the demo would reach the user's current cluster. */
function kubectlFor(aim: Aim, words: readonly string[]): string {
  const isUnaimed = isOffline(aim) || (aim.demo === true && aim.context === undefined);
  return shellCommand('kubectl', ...(isUnaimed ? SOME_CONTEXT : flagsOf(aim, ['kubeconfig', 'context'])), ...words);
}

function shellCommand(...words: string[]): string {
  return words.map(shellWord).join(' ');
}

/** `--resource-group` for `resourceGroup`. */
export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
