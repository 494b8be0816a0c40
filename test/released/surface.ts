// Everything that a user's script can depend on, as lists of names.
import { readFileSync } from 'node:fs';
import type { Demo } from '../../src/sandbox/demo.ts';

export type Run = (words: string[]) => Promise<{ code: number | null; stdout: string }>;
export type Surface = Record<'flags' | 'json' | 'commandIds' | 'settings' | 'exitCodes', string[]> & {
  csv: Record<string, string>;
};

/** Maps whose keys are the user's data, not fields. */
const FREE_FORM = new Set(['marks', 'identities', 'lastState', 'takenStates']);

/** Deletes from `demo`, through a command line that reaches it. */
export async function surfaceOf(run: Run, manifestPath: string, demo: Demo): Promise<Surface> {
  const { contributes } = JSON.parse(readFileSync(manifestPath, 'utf8'));
  const surface: Surface = {
    flags: await flagsOf(run),
    json: [],
    csv: {},
    exitCodes: [],
    commandIds: contributes.commands.map(({ command }: { command: string }) => command),
    settings: Object.entries<{ type: string; default: unknown }>(contributes.configuration.properties).map(
      ([key, setting]) => `${key}: ${setting.type} = ${JSON.stringify(setting.default)}`,
    ),
  };
  const [nic] = demo.planted.fleet.leakedNics;
  const commands = [
    'scan',
    'scan --context demo-eks --check',
    'scan --context demo-gke',
    `explain ${nic} --kind azure-nic`,
    'sweep --context demo-eks --dry-run',
    `delete ${nic} --kind azure-nic --yes`,
    'diagnose',
    `repair ${demo.planted.lifecycle.stuck.nodeless} --dry-run`,
    'doctor --context demo-gke',
    'snapshot saved.json --context demo-gke',
    'history',
    'races',
  ];
  for (const command of commands) {
    const words = command.split(' ');
    const { code, stdout } = await run([...words, '-o', 'json']);
    surface.json.push(...fieldsOf(JSON.parse(stdout), words[0]));
    surface.exitCodes.push(`${command}: ${code}`);
  }
  for (const command of ['scan', 'explain', 'sweep --dry-run', 'diagnose', 'doctor', 'snapshot saved.json']) {
    const [name, ...rest] = command.split(' ');
    const operands =
      name === 'explain'
        ? [JSON.parse((await run(['scan', '--context', 'demo-gke', '-o', 'json'])).stdout).resources[0].name]
        : rest;
    [surface.csv[name]] = (await run([name, ...operands, '--context', 'demo-gke', '-o', 'csv'])).stdout.split('\n');
  }
  for (const name of ['history', 'races']) [surface.csv[name]] = (await run([name, '-o', 'csv'])).stdout.split('\n');
  return { ...surface, json: [...new Set(surface.json)].sort() };
}

async function flagsOf(run: Run): Promise<string[]> {
  const { stdout } = await run(['--help']);
  const commands = /^Commands:\n([^]*?)\n\n/m.exec(stdout)![1].match(/(?<=^ {2})(?!help)[a-z]+/gm)!;
  const flags: string[] = [];
  for (const command of commands) {
    const lines = (await run([command, '--help'])).stdout.match(/^ {2}(-\w, )?--[\w-]+( <)?/gm)!;
    flags.push(...lines.map((line) => `${command} ${line.trim().replace(' <', ' VALUE')}`));
  }
  return flags;
}

/** `scan.resources[].name: string`, for every value. */
function fieldsOf(value: unknown, path: string): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) return [`${path}: array`, ...new Set(value.flatMap((each) => fieldsOf(each, `${path}[]`)))];
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  if (FREE_FORM.has(path.slice(path.lastIndexOf('.') + 1).replace('[]', ''))) return [`${path}: object`];
  return Object.entries(value).flatMap(([key, each]) => fieldsOf(each, `${path}.${key}`));
}
