// Holds docs/cli.md and the examples in --help against the command definitions.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { allKinds } from '../../src/app/index.ts';
import { EXIT } from '../../src/cli/exit.ts';
import { buildProgram } from '../../src/cli/program.ts';
import { DEFAULT_MAX_MACHINES } from '../../src/engine/sweep/machine-limit.ts';
import { OUTCOMES } from '../../src/engine/sweep/result.ts';
import { VERDICTS } from '../../src/engine/model/verdict.ts';
import { commandLine } from './support.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const reference = readFileSync(join(ROOT, 'docs', 'cli.md'), 'utf8');
const newProgram = () => buildProgram({ run: () => Promise.resolve(), complain: () => undefined });
const { commands } = newProgram();

const sectionOf = (heading: string) =>
  reference.split(/^#+ /m).find((text) => new RegExp(`^\`?${heading}\\b`).test(text)) ?? '';
const codeIn = (text = '') => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code!);
const rowsOf = (section: string) =>
  section
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .slice(2)
    .map((line) => line.split(/(?<!\\)\|/).slice(1));
const flagsOf = ([cell = '']: string[]) => codeIn(cell).map((code) => code.split(' ')[0]);

function documentedFlags(name: string) {
  const says = (section: string) => codeIn(/^For .*/m.exec(sectionOf(section))?.[0]).includes(name);
  return [
    ...rowsOf(sectionOf(name)),
    ...(says('Connection') ? rowsOf(sectionOf('Connection')) : []),
    ...rowsOf(sectionOf('Selection')).filter((row) => codeIn(row[2]).includes(name)),
    ...(says('Output') ? [] : rowsOf(sectionOf('Output'))),
  ].flatMap(flagsOf);
}

function helpOf(command: Command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

test('the reference has exactly the commands that exist', () => {
  expect(reference.match(/(?<=^### `)\w+/gm)).toEqual(commands.map((command) => command.name()));
});

test.each(commands.map((command) => [command.name(), command] as const))(
  '%s has exactly the documented options',
  (name, command) => {
    const defined = command.options
      .filter(({ hidden }) => !hidden)
      .flatMap(({ short, long }) => (short ? [short, long] : [long]));
    expect(documentedFlags(name).sort()).toEqual(defined.sort());
  },
);

test('every example in the help and in the manual parses', async () => {
  const texts = [
    ...[newProgram(), ...commands].map(helpOf),
    reference,
    readFileSync(join(ROOT, 'docs', 'unattended.md'), 'utf8'),
  ];
  for (const command of commands) expect(helpOf(command)).toMatch(new RegExp(`Examples:[^]*flotsam ${command.name()}`));
  for (const example of texts.flatMap((text) => text.match(/(?<=^ *(?:run: )?flotsam )[^#>\n]+/gm) ?? [])) {
    await expect(newProgram().parseAsync(example.trim().split(/ +/), { from: 'user' }), example).resolves.toBeDefined();
  }
});

test('the reference has every kind, verdict, outcome, exit code and variable', () => {
  const valuesOf = (field: string) =>
    codeIn(rowsOf(sectionOf('JSON')).find(([name]) => name?.includes(field))?.[1]).sort();
  expect(codeIn(/^The kinds are .*/m.exec(reference)?.[0])).toEqual(
    expect.arrayContaining(allKinds().map(({ name }) => name)),
  );
  expect(valuesOf('.verdict')).toEqual([...VERDICTS].sort());
  expect(valuesOf('.outcome')).toEqual([...OUTCOMES].sort());
  expect(rowsOf(sectionOf('Exit codes')).map(([code]) => Number(code))).toEqual(Object.values(EXIT));
  expect(helpOf(commands.find((command) => command.name() === 'sweep')!)).toContain(
    `machine limit for an hour (default: ${DEFAULT_MAX_MACHINES})`,
  );

  const sources = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.ts'),
  );
  const variablesIn = (text: string) => new Set(text.match(/FLOTSAM_[A-Z_]+/g));
  const code = sources.map((path) => readFileSync(join(ROOT, 'src', path), 'utf8')).join('\n');
  expect(variablesIn(sectionOf('Environment'))).toEqual(variablesIn(code));
});

test('--help and --version succeed, and no command at all is bad usage', async () => {
  const { run } = commandLine();
  expect(await run(['--version'])).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  expect(await run(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Exit codes:') });
  expect(await run([])).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('Examples:') });
});
