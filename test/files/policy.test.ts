import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expiryOf, MAX_POLICY_BYTES } from '../../src/files/policy-format.ts';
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
  ['no-break spaces', 'version:\u00a01\nprotect:\n\u00a0\u00a0-\u00a0name:\u00a0a\n'],
  ['a long dash for a bullet', 'protect:\n  – name: a\n'],
  ['a last separator', '---\nprotect:\n  - name: a\n--- # end\n\n# of it\n'],
  ['a bare list of flow mappings', '# Ours\n- {name: a}\n'],
  ['a Markdown fence', '```yaml\nprotect:\n  - name: a\n```\n'],
])('a policy with %s protects the same, also after an entry is added', async (_, text) => {
  const { store, entries } = storeWith(text);
  expect(await entries()).toEqual([{ name: 'a' }]);
  await store.protect([{ id: 'b' }]);
  expect(await entries()).toEqual([{ name: 'a' }, { id: 'b' }]);
});

test.each([
  ['a misspelt section', 'version: 1\nprotected:\n  - name: a\n', /line 2: .*"protected"\. Write "protect"/],
  ['a misspelt field', 'protect:\n  - name: a\n  - nmae:\n      - b\n', /line 3: .*"nmae"\. Write "name"/],
  ['a plural', 'protect:\n  - namespaces: [a]\n', /Write "namespace"/],
  ['another tool’s word', 'protect:\n  - labels: a=b\n', /Write "tag"/],
  ['a key like no other', 'protect:\n  - name: a\n    colour: b\n', /line 3: .*The keys here are name, id/],
  ['a field outside its entry', 'protect:\n  - name: a\nkind: azure-vm\n', /line 3: "kind" belongs in an entry/],
  ['no space after a colon', 'protect:\n  - {name:a}\n', /line 2: Put a space after "name:"/],
  ['a bare name', 'protect:\n  - name: a\n  - b\n', /line 3: An entry is made of fields/],
  ['a misspelt kind', 'protect:\n  - kind: azure-vms\n', /line 2: No kind matches.*Write "azure-vm"/],
  ['an entry that matches nothing', 'protect:\n  - reason: mine\n', /line 2: An entry needs/],
  ['an unquoted star', 'protect:\n  - name: &a a\n  - id: *a\n  - name: *-gpu\n', /line 4: .*must be quoted/],
  ['an unquoted bang', 'protect:\n  - name: !gpu a\n', /line 2: .*never negates/],
  ['an unquoted colon', 'protect:\n  - name: a\n    reason: see: b\n', /line 3: .*must be quoted/],
  ['an open quote', 'protect:\n  - name: "a\n  - name: b\n', /line 2: This " is not closed/],
  ['an open bracket', 'protect:\n  - name: ["a", b\n  - name: c\n', /line 2: This \[ is not closed/],
  ['a field too far in', 'protect:\n  - name: a\n      reason: b\n', /line 3: This line is not indented like/],
  ['a field too far out', 'protect:\n  - name: a\n   reason: b\n', /line 3: This line is not indented like/],
  ['a missing colon', 'protect:\n  - name: a\n    reason\n  - name: b\n', /line 3: This line needs a colon/],
  ['a tab', 'protect:\n\t- name: a\n', /line 2: .*Use spaces/],
  ['plain text', 'keep the gpus\n', /line 1: A policy starts with "protect:"/],
  ['a repeated section', 'protect:\n  - name: a\nprotect:\n  - name: b\n', /line 3/],
  ['a second document', 'protect: []\n---\nprotect:\n  - name: a\n', /line 2: A policy is one YAML document/],
  ['a document after an empty one', 'protect: []\n---\n# more\n---\n- name: a\n', /line 2: A policy is one YAML/],
  ['an end in words', 'protect:\n  - name: a\n    until: 01/02/2027\n', /line 3: Expected a date/],
  ['a later version', 'version: 2\n', /only version 1/],
  ['a price in words', 'prices:\n  azure-vm/x: cheap\n', /line 2: Expected US dollars/],
])('%s is an error', async (_, text, message) => {
  await expect(storeWith(text).store.load()).rejects.toThrow(message);
});

test.each([
  [undefined, /does not exist/],
  ['', /is empty/],
  ['# Ours\nversion: 1\n', /has no entries/],
  ['protect:\n', /has no entries/],
])(
  'a policy that becomes %j stops deleting, across connections, until it says that it is meant',
  async (text, message) => {
    const { store, user } = storeWith('protect:\n  - name: a\n');
    await store.load();
    if (text === undefined) rmSync(user);
    else writeFileSync(user, text);
    const another = new PolicyStore({ user, named: [], optional: [] }, []);
    for (const each of [store, store, another]) await expect(each.load()).rejects.toThrow(message);
    await expect(store.protect([{ id: 'x' }])).rejects.toThrow(message);
    writeFileSync(user, 'protect: []');
    expect((await store.load()).protections).toEqual([]);
  },
);

test('a policy past the size limit is refused, and Protect does not write one', async () => {
  const comment = (bytes: number) => `#${'x'.repeat(bytes - 1)}`;
  await expect(storeWith(comment(MAX_POLICY_BYTES + 1)).store.load()).rejects.toThrow(/larger than 4 MB/);
  const { store, entries } = storeWith(comment(MAX_POLICY_BYTES));
  await expect(store.protect([{ id: 'x' }])).rejects.toThrow(/would not hold it/);
  expect(await entries()).toEqual([]);
});

test.each([
  ['2027-01-31', '2027-02-01T12:00:00Z'],
  ['2027-01-31T18:00Z', '2027-01-31T18:00:00Z'],
  ['2027-01-31 18:00 UTC', '2027-01-31T18:00:00Z'],
  ['2027-01-31T18:00:00+02:00', '2027-01-31T16:00:00Z'],
  ['2027-01-31 18:00', '2027-02-01T06:00:00Z'],
])('until: %s lasts until it has passed everywhere, at %s', (until, end) => {
  expect(expiryOf(until)).toBe(Date.parse(end));
});

test('an entry whose time is up is set apart', async () => {
  const { store } = storeWith('protect:\n  - {name: a, until: 2001-01-01}\n  - {name: b, until: 2999-01-01}\n');
  expect(await store.load()).toMatchObject({
    protections: [{ entry: { name: 'b' } }],
    expired: [{ entry: { name: 'a' } }],
  });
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

test('Protect lengthens an entry, and never shortens one', async () => {
  const { store, entries } = storeWith();
  const ends = [];
  for (const until of ['2998-01-01', '2997-01-01', '2999-01-01', undefined, '2997-01-01']) {
    await store.protect([{ id: 'x', until }]);
    ends.push(...(await entries()).map((entry) => entry.until));
  }
  expect(ends).toEqual(['2998-01-01', '2998-01-01', '2999-01-01', undefined, undefined]);
});

test.each([['a'], ['b'], ['c'], ['b', 'c'], ['a', 'b', 'c']])(
  'removing %s keeps the comments above entries',
  async (...ids) => {
    const { store, user, entries } = storeWith(
      '# top\nprotect:\n  # first\n  - id: a\n  # second\n  - id: b\n\n  # third\n  - id: c\n# end\n',
    );
    await store.remove((all) => all.filter(({ id }) => ids.some((each) => each === id)));
    expect((await entries()).map(({ id }) => id)).toEqual(['a', 'b', 'c'].filter((id) => !ids.includes(id)));
    await store.protect([{ id: 'd' }]);
    expect((await entries()).at(-1)).toEqual({ id: 'd' });
    expect(readFileSync(user, 'utf8')).toMatch(/# top[^]*# first[^]*# second[^]*# third[^]*# end/);
  },
);
