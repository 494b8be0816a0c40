import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const manifest = read('package.json');
const { contributes } = JSON.parse(manifest);
const commands: { command: string; title: string }[] = contributes.commands;
const settings = Object.entries<{ default: unknown; scope: string; markdownDescription: string }>(
  contributes.configuration.properties,
);

/** The first two cells of each row of the table under a heading of docs/editor.md. */
function documented(heading: string) {
  const section = read('docs/editor.md').split(`\n## ${heading}\n`)[1].split('\n## ')[0];
  const rows = section.split('\n').filter((line) => line.startsWith('|'));
  return rows
    .slice(2)
    .map((row) =>
      row
        .split('|')
        .slice(1, 3)
        .map((cell) => cell.trim().replaceAll('`', '')),
    )
    .sort();
}

test('the docs list every command with its title', () => {
  const own = commands.filter(({ command }) => !command.startsWith('flotsam.view.'));
  expect(documented('Commands')).toEqual(own.map(({ title, command }) => [title, command]).sort());
});

test('the docs list every setting with its default', () => {
  expect(documented('Settings')).toEqual(
    settings.map(([key, setting]) => [key, JSON.stringify(setting.default)]).sort(),
  );
});

test('every setting is described, and a workspace can set only the sort order', () => {
  expect(settings.filter(([, setting]) => !setting.markdownDescription)).toEqual([]);
  expect(settings.filter(([, { scope }]) => scope !== 'machine').map(([key]) => key)).toEqual([
    'flotsam.explorer.sortBy',
  ]);
});

test('every command that a menu, a welcome text or the walkthrough names is in the table of commands', () => {
  const table = read('src/extension/commands/table.ts');
  const named = [...manifest.matchAll(/[cC]ommand"?: ?"?(flotsam\.[\w.]+)/g)].map(([, id]) => id);
  expect(named).toContain('flotsam.retry');
  expect(named.filter((id) => !table.includes(`'${id}'`))).toEqual([]);
});
