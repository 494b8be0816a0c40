// `sweep --every`.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addLeakedNic, addLeakedVm, addMachine, minutes, seconds } from '../../src/sandbox/index.ts';
import { emptySandbox } from '../support/session.ts';
import { commandLine, leakyCluster, LIVE, namesWith, until } from './support.ts';

const EVERY_SECOND = ['sweep', '--every', '1s', '--yes', '-o', 'json'];

const roundsIn = ({ stdout }: { stdout: string }) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('prints a line for each round, survives failed ones, and plans anew', async () => {
  const { start, sandbox, azure, cluster, path, leaked } = await leakyCluster(1);
  cluster.traffic.fail({}, 401);
  const { child, output, ended } = start(EVERY_SECOND);
  const rounds = () => roundsIn(output);
  await until(() => rounds().length > 0);
  cluster.traffic.heal();
  await until(() => rounds().at(-1).complete);

  writeFileSync(path('.flotsam.yaml'), 'protect: [');
  await until(() => !rounds().at(-1).complete);
  addLeakedNic(sandbox, 'general-later');
  writeFileSync(path('.flotsam.yaml'), 'protect: []');
  await until(() => rounds().at(-1).complete && rounds().at(-1).results.length === 0);
  child.kill('SIGTERM');

  expect((await ended).code).toBe(0);
  expect(rounds()[0]).toMatchObject({ version: 1, dryRun: false, complete: false, results: [] });
  expect(
    namesWith(
      rounds().flatMap((round) => round.results),
      'deleted',
    ),
  ).toEqual([...leaked, 'aks-general-later']);
  expect(azure.names('nic')).toEqual([LIVE]);
});

test('each line has its time, its totals and an id, by which the history finds what it deleted', async () => {
  const { start, json, cluster, leaked } = await leakyCluster(2);
  cluster.traffic.fail({}, 401);
  const startedAt = new Date().toISOString();
  const { child, output, ended } = start(EVERY_SECOND);
  await until(() => roundsIn(output).length > 0);
  cluster.traffic.heal();
  await until(() => roundsIn(output).filter(({ complete }) => complete).length > 1);
  child.kill('SIGTERM');
  const rounds = roundsIn(await ended);

  const times = [startedAt, ...rounds.map(({ at }) => at), new Date().toISOString()];
  expect(times).toEqual(times.toSorted());
  expect(new Set(rounds.map(({ id }) => id)).size).toBe(rounds.length);
  const [failed] = rounds;
  const [busy, idle] = rounds.filter(({ complete }) => complete);
  expect(failed).toMatchObject({ complete: false, id: expect.any(String), totals: { deleted: 0, failed: 0 } });
  expect([busy.totals, idle.totals]).toEqual([{ ...failed.totals, deleted: 2 }, failed.totals]);
  const [sweep] = (await json(['history', busy.id])).document.sweeps;
  expect(namesWith(sweep.items, 'deleted')).toEqual(leaked);
});

test.each([
  ['table', 'stdout'],
  ['csv', 'stderr'],
] as const)('a round of -o %s ends with one line on %s, also when it fails', async (format, stream) => {
  const { start, cluster, azure } = await leakyCluster(2);
  cluster.traffic.fail({}, 401);
  const { child, output, ended } = start(['sweep', '--every', '1s', '--dry-run', '-o', format]);
  await until(() => /^Round \S+ failed at 2\S+Z\.$/m.test(output[stream]));
  cluster.traffic.heal();
  await until(() => /^Round \S+ ended at 2\S+Z: 2 would-delete\.$/m.test(output[stream]));
  azure.traffic.fail({}, 403);
  await until(() => /^Round \S+ ended at .* Its scan was incomplete\.$/m.test(output[stream]));
  child.kill('SIGTERM');
  expect((await ended)[stream === 'stdout' ? 'stderr' : 'stdout']).not.toContain('Round ');
});

test('ends when its reader has gone', async () => {
  const { start } = await leakyCluster(0);
  const { child, output, ended } = start(['sweep', '--every', '1s', '--dry-run']);
  await until(() => output.stdout !== '');
  child.stdout.destroy();
  expect((await ended).code).toBe(0);
});

test.each([[[]], [['--kind', 'azure-nic']]])(
  'begun with no Node and %j, sweeps the cloud once one appears',
  async (words) => {
    const sandbox = await emptySandbox();
    addLeakedNic(sandbox, 'general-00000');
    const { child, output, ended } = commandLine(sandbox.env).start([...EVERY_SECOND, ...words]);
    await until(() => roundsIn(output).length > 0);
    expect(roundsIn(output)[0].complete).toBe(false);

    addMachine(sandbox, 'general-live0');
    await until(() => roundsIn(output).some(({ results }) => namesWith(results, 'deleted').length > 0));
    child.kill('SIGTERM');
    await ended;
    expect(sandbox.azure.names('nic')).toEqual([LIVE]);
  },
);

test('24 machines whose graces end a second apart are held after 10, in the next process too', async () => {
  const { start, json, sandbox, azure } = await leakyCluster(0);
  for (let index = 10; index < 40; index++) addMachine(sandbox, `general-up0${index}`);
  const leak = (index: number, ageMs: number) => addLeakedVm(sandbox, `general-vm0${10 + index}`, { ageMs });
  const left = () => azure.names('vm').filter((name) => name.includes('-vm0')).length;
  // The first is ripe at once, so that some round has a small plan however slowly the rounds run.
  leak(0, minutes(20));
  const { child, output, ended } = start(EVERY_SECOND);
  await until(() => left() === 0);
  for (let index = 1; index < 24; index++) leak(index, minutes(15) - seconds(index));

  await until(() =>
    /Machine limit exceeded. The plan has \d+ machines?, the journal counts \d+ more/.test(output.stdout),
  );
  child.kill('SIGTERM');
  await ended;
  const held = left();
  expect(24 - held).toBeLessThanOrEqual(10);

  const again = await json(['sweep', '--yes']);
  expect([again.code, left()]).toEqual([1, held]);
});

test('sweeps that start together share one allowance', async () => {
  const { run, sandbox, azure } = await leakyCluster(0);
  for (let index = 10; index < 22; index++) {
    addMachine(sandbox, `general-up0${index}`);
    addLeakedVm(sandbox, `general-vm0${index}`, { subnet: index % 2 ? 'nodes-a' : 'nodes-b' });
  }
  const runs = await Promise.all(
    ['nodes-a', 'nodes-b'].map((subnet) => run(['sweep', '--yes', '--subnet', subnet], { isolated: true })),
  );
  expect(runs.map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(azure.names('vm').filter((name) => name.includes('-vm0'))).toHaveLength(6);
});
