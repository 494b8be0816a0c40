import { expect, onTestFinished, test } from 'vitest';
import { addLeakedVm, minutes, nodeClaim, startDemo } from '../../src/sandbox/index.ts';
import { commandLine, until } from '../cli/support.ts';
import { openSession } from '../support/session.ts';
import { boundSandbox, verdictIn, watchOf } from './support.ts';

const PLAYS = 'The demo now plays an incident';
const RACE = /"code":"launch-terminate-race",[^{]*"confidence":"proven"/;

test("a watch names each play's two races and its NICs, and nothing of the healthy machines", async () => {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  const { watch, until, updates } = await watchOf(demo.env);

  for (let play = 0; play < 2; play++) {
    const before = updates.length;
    const { launchRace, leaseRace, failedCreates, healthy } = await demo.playIncident({ speed: Infinity });
    const races = [
      ...launchRace.map((name) => `launch-terminate-race ${name.replace('aks-', '')}`),
      ...leaseRace.map((name) => `node-deleted-before-registered ${name}`),
    ];
    const news = () => updates.slice(before).flatMap(({ events }) => events);
    const proven = () =>
      news().flatMap((event) =>
        event.type === 'finding' && event.finding.confidence === 'proven'
          ? `${event.finding.code} ${event.finding.object.name}`
          : [],
      );
    await watch.refresh();
    await until((update) => failedCreates.every((name) => verdictIn(update, 'azure-nic', name) === 'orphan'));
    await until(() => races.every((race) => proven().includes(race)));
    expect(proven().sort()).toEqual(races);
    for (const name of healthy) expect(JSON.stringify(news())).not.toContain(name.replace('aks-', ''));
  }
});

test('a VM in its grace is told of once, though a launching claim could own it for a while', async () => {
  const sandbox = await boundSandbox();
  const { name } = addLeakedVm(sandbox, 'general-young', { ageMs: 0 });
  const { until, events } = await watchOf(sandbox.env);
  const isRipening = (expected: boolean) =>
    until(({ scanned }) =>
      scanned.report.resources.some(
        (each) =>
          each.kind === 'azure-vm' &&
          each.name === name &&
          (each.ripensAt !== undefined) === expected &&
          each.evidence.at(-1)?.check !== 'Watch',
      ),
    );
  sandbox.cluster.put(nodeClaim('general-other', { ageMs: minutes(1) }));
  await isRipening(false);
  sandbox.cluster.remove('nodeclaims', 'general-other');
  await isRipening(true);
  expect(events('verdict').map(({ resource }) => `${resource.name} ${resource.verdict}`)).toEqual([
    `${name} in-flight`,
  ]);
});

test('only demo-aks has an incident', async () => {
  const { api } = await openSession({}, { demo: true, context: 'demo-eks' });
  expect(api.hasIncident).toBe(false);
  await expect(api.playIncident()).rejects.toThrow('no incident');
});

test('watch --demo plays it, says so on stderr, and stops in the middle of it', async () => {
  const { child, output, ended } = commandLine().start(['watch', '--demo', '-o', 'json']);
  await until(() => RACE.test(output.stdout));
  child.kill('SIGINT');
  const { code, stdout, stderr } = await ended;
  expect([code, stderr.includes(PLAYS), stdout.includes(PLAYS)]).toEqual([0, true, false]);
});

test('sandbox --incident waits for a watch, and each sandbox has its own incident', async () => {
  const { start, run } = commandLine();
  for (let round = 0; round < 2; round++) {
    const sandbox = start(['sandbox', '--incident', '-o', 'json']);
    await until(() => sandbox.output.stderr.includes('The sandbox is up') && sandbox.output.stdout.endsWith('\n'));
    const { env } = JSON.parse(sandbox.output.stdout);
    expect((await run(['scan', '--kind', 'node-lease'], { env })).code).toBe(0);
    expect(sandbox.output.stderr).not.toContain(PLAYS);

    const watch = start(['watch', '-o', 'json'], { env });
    await until(() => RACE.test(watch.output.stdout));
    const race = watch.output.stdout.split('\n').find((line) => RACE.test(line));
    expect(JSON.parse(race ?? '').finding.severity).toBe('error');
    for (const { child, ended } of [watch, sandbox]) {
      child.kill('SIGINT');
      expect((await ended).code).toBe(0);
    }
    expect(sandbox.output.stderr).toContain(PLAYS);
  }
});
