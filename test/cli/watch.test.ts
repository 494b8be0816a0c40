import { expect, test } from 'vitest';
import { lease } from '../../src/sandbox/index.ts';
import { commandLine, leakyCluster, until } from './support.ts';

const linesOf = (stdout: string) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('JSON is one document to a line: what is there, then what happens, and Ctrl-C ends it with 0', async () => {
  const { start, cluster, leaked, writes } = await leakyCluster(2);
  const { child, output, ended } = start(['watch', '-o', 'json']);
  await until(() => output.stdout.includes('"type":"scan"'));
  cluster.put(lease('left-behind'));
  await until(() => output.stdout.includes('left-behind'));
  cluster.remove('leases', 'left-behind');
  await until(() => output.stdout.includes('"gone":true'));
  child.kill('SIGINT');

  const { code, stdout } = await ended;
  const lines = linesOf(stdout);
  expect(code).toBe(0);
  for (const line of lines) expect(line).toMatchObject({ version: 1, at: expect.stringMatching(/^\d{4}-.*Z$/) });
  expect(lines.find(({ type }) => type === 'scan')).toMatchObject({
    complete: true,
    summary: { verdicts: { orphan: 2 } },
  });
  const verdicts = lines
    .filter(({ type }) => type === 'verdict')
    .map(({ resource, gone }) => [resource.name, gone ?? resource.verdict]);
  expect(verdicts).toEqual([
    ...leaked.map((name) => [name, 'orphan']),
    ['left-behind', 'orphan'],
    ['left-behind', true],
  ]);
  expect(writes()).toEqual([]);
});

test('the table folds alike lines and tells a gap once, and an open gap ends it with 1', async () => {
  const { start, cluster } = await leakyCluster(8);
  const { child, output, ended } = start(['watch', '--rows', '2']);
  await until(() => output.stdout.includes('totals'));
  cluster.goDown();
  await until(() => output.stdout.includes('Incomplete'));
  child.kill('SIGTERM');

  const { code, stdout } = await ended;
  expect(stdout).toMatch(/^\d\d:\d\d:\d\dZ orphan +8 NICs: aks-general-00000, aks-general-00001 and 6 more\./m);
  expect(stdout).toMatch(/Z gap +Cannot follow .* Cannot reach /);
  expect(stdout).not.toMatch(/Z (gone|resolved)/);
  expect(code).toBe(1);
});

test('a reader that goes away ends it', async () => {
  const { start, cluster } = await leakyCluster(1);
  const { child, output, ended } = start(['watch', '-o', 'json']);
  await until(() => output.stdout.includes('"type":"scan"'));
  child.stdout.destroy();
  cluster.put(lease('left-behind'));
  expect((await ended).code).toBe(0);
});

test('a cluster that cannot be reached is one line of JSON, and exit code 1', async () => {
  const { run, cluster } = await leakyCluster(0);
  cluster.goDown();
  const { code, stdout } = await run(['watch', '-o', 'json']);
  expect([code, linesOf(stdout)]).toMatchObject([1, [{ version: 1, type: 'gap', source: 'run', complete: false }]]);
});

test('files, a retired cluster and other formats are refused', async () => {
  const { run, path } = await leakyCluster(0);
  await run(['snapshot', path('saved.json')]);
  const refusals = [
    await run(['watch', '--from', path('saved.json')]),
    await commandLine().run(['watch', '--demo', '--retired-cluster', 'old-shop']),
    await run(['watch', '-o', 'csv']),
  ];
  expect(refusals).toMatchObject([
    { code: 2, stderr: expect.stringContaining('Files have nothing to watch') },
    { code: 2, stderr: expect.stringContaining('A retired cluster has nothing to watch') },
    { code: 2, stderr: expect.stringContaining('table, json') },
  ]);
});
