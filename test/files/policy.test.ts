import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PolicyStore } from '../../src/files/policy-store.ts';
import { scratchFolder } from '../support/session.ts';

function storeWith(text?: string | Buffer) {
  const user = join(scratchFolder(), 'policy.yaml');
  if (text !== undefined) writeFileSync(user, text);
  const store = new PolicyStore({ user, named: [], optional: [] }, ['azure-nic', 'azure-vm']);
  return { user, store, entries: async () => (await store.load()).protections.map(({ entry }) => entry) };
}

test.each([undefined, '', '# nothing yet\n', 'version: 1\nprotect:\n', 'protect: []'])(
  '%j protects nothing',
  async (text) => {
    expect(await storeWith(text).entries()).toEqual([]);
  },
);

test('a policy saved on Windows reads the same, and names stay text', async () => {
  const text = 'protect:\r\n  - name: 007\r\n  - tag: keep=true\r\n    kind: azure-*\r\n';
  for (const saved of [text, `\uFEFF${text}`, Buffer.from(`\uFEFF${text}`, 'utf16le')]) {
    expect(await storeWith(saved).entries()).toEqual([{ name: '007' }, { tag: 'keep=true', kind: 'azure-*' }]);
  }
});

test.each([
  ['lone carriage returns', '# Ours\rprotect:\r  - name: a\r'],
  ['a Markdown fence', '```yaml\nprotect:\n  - name: a\n```\n'],
])('a policy with %s protects the same, also after an entry is added', async (_, text) => {
  const { store, entries } = storeWith(text);
  expect(await entries()).toEqual([{ name: 'a' }]);
  await store.protect([{ id: 'b' }]);
  expect(await entries()).toEqual([{ name: 'a' }, { id: 'b' }]);
});

test.each([
  ['a misspelt section', 'version: 1\nprotected:\n  - name: a\n', /line 3: .*protected/],
  ['a misspelt field', 'protect:\n  - name: a\n  - nmae: b\n', /line 3: .*nmae/],
  ['a misspelt kind', 'protect:\n  - kind: azure-vms\n', /line 2: No kind matches/],
  ['an entry that matches nothing', 'protect:\n  - reason: mine\n', /line 2: An entry needs/],
  ['an unquoted star', 'protect:\n  - name: *-gpu\n', /must be quoted/],
  ['an unquoted bang', 'protect:\n  - name: !gpu a\n', /line 2/],
  ['a repeated section', 'protect:\n  - name: a\nprotect:\n  - name: b\n', /line 3/],
  ['a second document', 'protect: []\n---\nprotect:\n  - name: a\n', /line 2/],
  ['a later version', 'version: 2\n', /only version 1/],
  ['a price in words', 'prices:\n  azure-vm/x: cheap\n', /line 2: Expected US dollars/],
])('%s is an error', async (_, text, message) => {
  await expect(storeWith(text).store.load()).rejects.toThrow(message);
});

test('a policy that vanishes after a scan stops deleting until the next scan', async () => {
  const { store, user } = storeWith('protect:\n  - name: a\n');
  await store.load();
  rmSync(user);
  await expect(store.load()).rejects.toThrow(/does not exist/);
  store.forgetSeen();
  expect((await store.load()).protections).toEqual([]);
});

test.each([undefined, ''])('a named policy may not be %j', async (text) => {
  const store = new PolicyStore({ user: storeWith().user, named: [storeWith(text).user], optional: [] }, []);
  await expect(store.load()).rejects.toThrow(/does not exist|is empty/);
});

test('Protect keeps comments, adds each id once and loses no concurrent entry', async () => {
  const { store, user, entries } = storeWith('# mine\nprotect:\n  - name: a # why\n');
  await Promise.all(['x', 'y', 'x', '*: #z'].map((id) => store.protect([{ id }])));
  expect((await entries()).map((entry) => entry.name ?? entry.id).sort()).toEqual(['*: #z', 'a', 'x', 'y']);
  expect(readFileSync(user, 'utf8')).toMatch(/# mine[^]*# why/);
});

test.each([undefined, '', 'protect:\n'])('Protect can start from %j', async (text) => {
  const { store, entries } = storeWith(text);
  await store.protect([{ id: 'x' }]);
  expect(await entries()).toEqual([{ id: 'x' }]);
});

test('Protect leaves a broken policy as it is', async () => {
  const { store, user } = storeWith('protect: [');
  await expect(store.protect([{ id: 'x' }])).rejects.toThrow(/broken/);
  expect(readFileSync(user, 'utf8')).toBe('protect: [');
});

test('a policy that is emptied during a sweep, as by a torn save, stops it', async () => {
  const { store, user } = storeWith('protect:\n  - name: a\n');
  await store.load();
  writeFileSync(user, '');
  await expect(store.load()).rejects.toThrow(/is empty/);
  store.forgetSeen();
  await store.load();
  expect((await store.load()).protections).toEqual([]);
});
