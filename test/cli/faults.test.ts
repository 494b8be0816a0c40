// Each fault must leave a true journal and a clear message, and a second run must finish the job.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sweep } from '../support/session.ts';
import { connect } from '../support/test-session.ts';
import { expectSecondRunFinishes, expectTrueJournal, leakyCluster, LIVE, namesWith, until } from './support.ts';

/** More than can be in flight at once, so that some are still unsent when a fault strikes. */
const LEAKS = 130;

test('SIGKILL in mid-sweep', async () => {
  const world = await leakyCluster(LEAKS);
  const { child, ended } = world.start(['sweep', '--yes']);
  world.azure.traffic.after({ method: 'DELETE', skip: 20, times: 1 }, () => child.kill('SIGKILL'));
  await ended;

  const journal = await expectTrueJournal(world);
  expect(journal.status).toBe('interrupted');
  expect(namesWith(journal.items, 'unconfirmed')).not.toEqual([]);
  expect((await world.run(['history', 'last'])).stdout).toContain('Its process ended before it had finished');
  await expectSecondRunFinishes(world);
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s stops sending, and all that was sent is reported', async (signal) => {
  const world = await leakyCluster(LEAKS);
  const { child, output, ended } = world.start(['sweep', '--yes', '-o', 'json']);
  const stopping = until(() => output.stderr.includes('Stopping'));
  world.azure.traffic.before({ method: 'DELETE', times: 1 }, () => child.kill(signal));
  world.azure.traffic.before({ method: 'DELETE' }, () => stopping);
  const { code, stdout, stderr } = await ended;

  expect(stderr).toContain('already sent');
  const { stopped, results } = JSON.parse(stdout);
  const left = world.azure.names('nic');
  expect([code, stopped]).toEqual([1, true]);
  expect(namesWith(results, 'deleted')).toEqual(world.leaked.filter((name) => !left.includes(name)));
  expect(namesWith(results, 'skipped').length).toBeGreaterThanOrEqual(30);
  expect((await expectTrueJournal(world)).status).toBe('stopped');
  await expectSecondRunFinishes(world);
});

test('a second Ctrl-C exits without waiting for replies', async () => {
  const world = await leakyCluster(1);
  const silence = world.azure.traffic.hang({ method: 'DELETE' });
  const { child, ended } = world.start(['sweep', '--yes']);
  await until(() => silence.hits > 0);
  const presses = setInterval(() => child.kill('SIGINT'), 300);
  const { code } = await ended.finally(() => clearInterval(presses));
  expect(code).toBe(130);
  expect((await expectTrueJournal(world)).items).toMatchObject([{ outcome: 'unconfirmed' }]);
});

test('a torn last line of the journal', async () => {
  const world = await leakyCluster(3);
  await world.run(['delete', world.leaked[0]!, '--yes'], { isolated: true });
  const folder = join(world.env.FLOTSAM_STATE_DIR, 'journal');
  const path = join(folder, readdirSync(folder)[0]!);
  const text = readFileSync(path, 'utf8');
  writeFileSync(path, text.slice(0, text.indexOf('"result"') + 20));

  expect(await expectTrueJournal(world)).toMatchObject({ status: 'interrupted', damagedLines: 1 });
  expect((await world.run(['history', 'last'])).stdout).toContain('1 line of its journal could not be read');
  await expectSecondRunFinishes(world);
  expect((await world.json(['history'])).document.sweeps).toHaveLength(2);
  expect((await world.json(['history', '--limit', '1'])).document.sweeps).toMatchObject([{ status: 'finished' }]);
});

test('a state folder that cannot be made', async () => {
  const world = await leakyCluster();
  writeFileSync(world.path('a-file'), '');
  const env = { FLOTSAM_STATE_DIR: join(world.path('a-file'), 'state') };
  const { code, stderr } = await world.json(['sweep', '--yes'], { env });
  expect([code, stderr, world.writes()]).toEqual([1, expect.stringContaining('Cannot write the journal'), []]);
  expect((await world.run(['scan'], { env })).code).toBe(0);
  await expectSecondRunFinishes(world);
});

test('the command line and an editor session sweeping at once', async () => {
  const world = await leakyCluster(LEAKS);
  const editor = await connect({}, { face: 'editor', env: world.env });
  const deleters = () => readdirSync(join(world.env.FLOTSAM_STATE_DIR, 'journal')).length;
  // No delete is carried out until both have begun.
  const gate = world.azure.traffic.before({ method: 'DELETE' }, () => until(() => deleters() === 2));
  const fromCli = world.json(['sweep', '--yes']);
  await until(() => gate.hits > 0);
  const [fromEditor, { code, document }] = await Promise.all([sweep(editor), fromCli]);
  await editor.close();

  expect([code, world.azure.names('nic')]).toEqual([0, [LIVE]]);
  const { sweeps } = (await world.json(['history'])).document;
  expect(sweeps).toMatchObject([
    { status: 'finished', damagedLines: 0, actor: { face: 'editor' } },
    { status: 'finished', damagedLines: 0, actor: { face: 'cli' } },
  ]);
  for (const results of [fromEditor.results, document.results, sweeps[0].items, sweeps[1].items]) {
    expect(namesWith(results, 'deleted', 'already-gone')).toEqual(world.leaked);
  }
});

test.each([
  ['the API server', 'cluster', { path: 'nodeclaims' }],
  ['Azure', 'azure', {}],
] as const)('%s accepts and never answers', async (_, side, match) => {
  const world = await leakyCluster();
  world[side].traffic.hang(match);
  const env = { FLOTSAM_REQUEST_TIMEOUT_SECONDS: '2' };
  const { code, stderr } = await world.json(['sweep', '--yes', '--kind', 'azure-nic'], { env });
  expect([code, stderr, world.writes()]).toEqual([1, expect.stringMatching(/answer|silent|reply/), []]);
  await expectSecondRunFinishes(world);
});

test.each(['cluster', 'azure'] as const)('the token for %s expires in mid-sweep', async (side) => {
  const world = await leakyCluster(LEAKS);
  let isExpired = false;
  world.azure.traffic.after({ method: 'DELETE', times: 1 }, () => (isExpired = true));
  world[side].traffic.fail({ when: () => isExpired }, 401);
  const { code, stdout } = await world.run(['sweep', '--yes']);

  expect([code, stdout]).toEqual([1, expect.stringMatching(/sign in|log in|token/i)]);
  expect(world.azure.names('nic').length).toBeGreaterThan(1);
  await expectTrueJournal(world);
  await expectSecondRunFinishes(world);
});
