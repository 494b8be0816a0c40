import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addLeakedNic, addLeakedVm } from '../../src/sandbox/index.ts';
import { leakyCluster, LIVE, namesWith, until } from './support.ts';

const USER_POLICY = 'config/flotsam/policy.yaml';

async function world(leaks: number, files: Record<string, string> = {}) {
  const made = await leakyCluster(leaks);
  const write = (name: string, text: string) => {
    mkdirSync(dirname(made.path(name)), { recursive: true });
    writeFileSync(made.path(name), text);
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { ...made, write, userPolicy: () => readFileSync(made.path(USER_POLICY), 'utf8') };
}

test('a sweep spares what .flotsam.yml plainly means, and takes the rest', async () => {
  const { run, azure, sandbox, leaked } = await world(4, {
    '.flotsam.yml':
      'protect:\n  - name: aks-general-00000, aks–general–00001\n  - name: .*-00002\n  - tag: team = payments\n',
  });
  addLeakedNic(sandbox, 'general-tagged', { tags: { team: 'payments' } });
  const { code, stdout } = await run(['sweep', '--yes']);
  expect(azure.names('nic').sort()).toEqual([...leaked.slice(0, 3), LIVE, 'aks-general-tagged']);
  expect([code, stdout]).toEqual([0, expect.not.stringContaining('warning')]);
});

describe('what protects nothing is named', () => {
  const files = {
    '.flotsam.yaml':
      'protect:\n  - name: typo1\n  - name: aks-general-00000, typo2\n  - {name: old3, until: 2001-01-01}\n',
    'flotsam.yaml': 'protect:\n  - name: aks-general-00001\n',
  };

  test.each(['scan', 'sweep --dry-run', 'delete aks-general-00001 --dry-run'])(
    'by %s, in every format',
    async (line) => {
      const { run } = await world(2, files);
      for (const format of ['table', 'json', 'markdown', 'csv']) {
        const { code, stdout, stderr } = await run([...line.split(' '), '-o', format]);
        const text = (format === 'csv' ? stderr : stdout).replaceAll('\\', '');
        expect(code).toBe(0);
        expect(text).toContain('.flotsam.yaml:2 (name: typo1) matches nothing');
        expect(text).toContain('.flotsam.yaml:3 (name: typo2) matches nothing');
        expect(text).toContain('(name: old3) expired on 2001-01-01');
        expect(text).toContain('flotsam.yaml is not in force');
      }
    },
  );

  test('but not an entry for what a machine would take along, even where only machines are scanned', async () => {
    const { json, sandbox } = await world(0, {
      '.flotsam.yaml': 'protect:\n  - id: "*/networkInterfaces/aks-spot-lost1"\n',
    });
    addLeakedVm(sandbox, 'spot-lost1');
    const { document } = await json(['scan', '--kind', 'azure-vm']);
    expect(document.resources).toContainEqual(expect.objectContaining({ name: 'aks-spot-lost1', verdict: 'blocked' }));
    expect(document.notices).toEqual([]);
  });

  test('with what the scan left out', async () => {
    const { json } = await world(1, {
      '.flotsam.yaml': 'protect:\n  - name: aks-general-00000\n  - {kind: azure-nic, name: a}\n',
    });
    const { document } = await json(['scan', '--kind', 'azure-disk']);
    expect(document.notices).toEqual([expect.stringMatching(/:2 .* none of what this scan saw, but it left out/)]);
  });
});

test.each([
  ['emptied', '.flotsam.yaml', ''],
  ['removed', USER_POLICY, undefined],
])('a policy that is %s between rounds stops all deleting until it is back', async (_, name, text) => {
  const policy = 'protect:\n  - name: aks-general-00000\n';
  const { start, write, path, sandbox, writes, azure, leaked } = await world(1, { [name]: policy });
  const { output } = start(['sweep', '--every', '1s', '--yes', '-o', 'json']);
  const failures = () => output.stderr.split('protected something earlier').length - 1;
  await until(() => output.stdout.endsWith('\n'));
  if (text === undefined) rmSync(path(name));
  else write(name, text);
  await until(() => failures() > 0);
  const later = addLeakedNic(sandbox, 'general-later');
  await until(() => failures() > 2);
  expect(writes()).toEqual([]);

  write(name, policy);
  await until(() => !azure.has(later.id));
  expect(azure.names('nic').sort()).toEqual([...leaked, LIVE]);
});

describe('protect and unprotect', () => {
  test('keep a resource from a sweep, and give it back', async () => {
    const { run, json, azure, leaked, userPolicy } = await world(2, { [USER_POLICY]: '# Mine\nprotect: []\n' });
    const [name = ''] = leaked;
    const { document } = await json(['protect', name, '--reason', 'INC-1: "odd" #2', '--until', '7d']);
    expect(document.results).toMatchObject([{ kind: 'azure-nic', name, outcome: 'protected' }]);
    expect((Date.parse(document.results[0].until) - Date.now()) / 86_400_000).toBeCloseTo(7, 1);
    expect((await run(['explain', name])).stdout).toContain('(INC-1: "odd" #2)');
    expect(namesWith((await json(['sweep', '--yes'])).document.results, 'deleted')).toEqual(leaked.slice(1));

    expect(await run(['unprotect', name])).toMatchObject({ code: 0, stdout: expect.stringContaining('unprotected:') });
    expect(userPolicy()).toBe('# Mine\nprotect: []\n');
    await run(['sweep', '--yes']);
    expect(azure.names('nic')).toEqual([LIVE]);
  });

  test('take a shared name for all that bear it, unless --kind says which', async () => {
    const { json } = await world(0);
    const kinds = async (...words: string[]) =>
      (await json(words)).document.results.map(({ kind }: { kind: string }) => kind).sort();
    expect(await kinds('protect', LIVE)).toEqual(['azure-nic', 'azure-vm', 'node-lease']);
    expect(await kinds('unprotect', LIVE, '--kind', 'azure-nic')).toEqual(['azure-nic']);
    const { resources } = (await json(['scan', '--verdict', 'protected'])).document;
    expect(resources.map(({ kind }: { kind: string }) => kind).sort()).toEqual(['azure-vm', 'node-lease']);
  });

  test.each([
    [['protect', 'aks-general-00000', 'typo'], 'Nothing is named "typo"'],
    [['unprotect', 'typo'], 'Nothing is named "typo"'],
    [['protect', 'aks-general-00000', '--until', '7'], 'takes a duration'],
    [['protect', 'aks-general-00000', '--until', '3M'], 'minutes or months'],
    [['protect', 'aks-general-00000', '--until', '2001-01-01'], 'would protect nothing'],
  ])('%j writes nothing', async (words, advice) => {
    const { run, path } = await world(1);
    expect(await run(words)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(advice) });
    expect(existsSync(path(USER_POLICY))).toBe(false);
  });

  test('unprotect leaves a glob and a namesake elsewhere alone, and says what still protects', async () => {
    const others = 'protect:\n  - name: aks-general-*\n  - id: /subscriptions/other/aks-general-00000\n';
    const { run, json, userPolicy } = await world(1, { [USER_POLICY]: others });
    await run(['protect', 'aks-general-00000']);
    const { code, document } = await json(['unprotect', 'aks-general-00000']);
    expect([code, userPolicy()]).toEqual([1, others]);
    expect(document.results).toMatchObject([
      { outcome: 'still-protected', reason: expect.stringContaining('policy.yaml:2') },
    ]);
  });

  test('unprotect works once the cluster is gone, and asks for the id of alike', async () => {
    const { run, cluster, userPolicy } = await world(0, {
      [USER_POLICY]: 'protect:\n  - id: /a/b/one\n  - id: /a/b/two\n  - id: /a/c/two\n',
    });
    await cluster.close();
    expect(await run(['unprotect', 'one', 'two'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('/a/c/two'),
    });
    expect(await run(['unprotect', 'one', '/a/b/two'])).toMatchObject({ code: 0 });
    expect(userPolicy()).toBe('protect:\n  - id: /a/c/two\n');
  });
});
