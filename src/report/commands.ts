import type { ConnectOptions } from '../app/index.ts';
import { flagOf, shellWord } from '../common/text.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';

/** The options that say what a command connects to, and what protects it there. */
export const CONNECTION_OPTIONS = [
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

/** The program of a command that a sentence quotes, after a colon or in brackets. */
export const QUOTED_PROGRAM = /(?<=: |\()(?:flotsam|kubectl)(?= )/g;

/** What acts on a cluster. `history` takes no target, and a user's own words may follow either program's name. */
const AIMED_VERB = /^ (scan|sweep|delete|repair|diagnose|doctor|get|describe|drain|label|logs)\b/;

/** Points the commands that a sentence quotes at one target. Otherwise a pasted one could reach another cluster. */
export function aimCommands(options: ConnectOptions, sentence: string): string {
  return sentence.replace(QUOTED_PROGRAM, (program, at: number) => {
    if (!AIMED_VERB.test(sentence.slice(at + program.length))) return program;
    const flags = flagsOf(options, program === 'kubectl' ? ['kubeconfig', 'context'] : CONNECTION_OPTIONS);
    return [program, ...flags].map(shellWord).join(' ');
  });
}

export function aimRemedies(options: ConnectOptions, diagnosis: Diagnosis): Diagnosis {
  const findings = diagnosis.findings.map((each) => ({ ...each, remedy: aimCommands(options, each.remedy) }));
  return { ...diagnosis, findings };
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
