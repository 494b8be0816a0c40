// What an approver sees, what a plan may say, and what the journal records of it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import { addLeakedNic, addLeakedVm, addMachine, AKS } from '../../src/sandbox/index.ts';
import { namesWith, until } from '../cli/support.ts';
import { oneApiServer } from './support/stage.ts';

const newScene = oneApiServer();
const SAVE = ['sweep', '--dry-run', '--save', 'plan.json'];
const APPLY = ['sweep', '--yes', '--plan', 'plan.json'];
const NIC = 'aks-general-plain';
const VM = 'aks-general-stray';

/** A leaked NIC, and a leaked VM that takes its own NIC and its disk along. */
async function leaks() {
  const scene = await newScene();
  addMachine(scene, 'general-aaaaa');
  const nic = addLeakedNic(scene, 'general-plain');
  const { vm } = addLeakedVm(scene, 'general-stray', { osDisk: 'managed' });
  const cli = await scene.open();
  const edit = (name: string, change: (plan: Plan) => unknown) => {
    const plan = JSON.parse(readFileSync(cli.path('plan.json'), 'utf8'));
    change(plan);
    writeFileSync(cli.path(name), JSON.stringify(plan));
  };
  const journals = async (...words: string[]) => (await cli.json(['history', ...words])).document.sweeps;
  const remain = () => [nic, vm].map(({ id }) => scene.azure.has(id));
  return { ...scene, ...cli, nic, edit, journals, remain };
}

test('with PLAN unset, sweep --yes --save $PLAN --dry-run deletes nothing', async () => {
  const { run, path, cloudWrites, remain } = await leaks();
  const { code, stderr } = await run(['sweep', '--yes', '--save', '--dry-run']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('--save')]);
  expect((await run(['sweep', '--yes', '--save', '', '--dry-run'])).code).toBe(2);
  expect((await run(['sweep', '--yes', '--save', 'plan.json', '--dry-run'])).code).toBe(0);
  expect([cloudWrites(), existsSync(path('--dry-run'))]).toEqual([[], false]);

  expect([(await run(APPLY)).code, remain()]).toEqual([0, [false, false]]);
});

test.each(['table', 'markdown', 'csv', 'json'])(
  'a plan as %s shows the cluster, account, cost, what goes along, and the digest that applies it',
  async (format) => {
    const { run, remain } = await leaks();
    const { stdout } = await run([...SAVE, '-o', format]);
    expect(stdout, "the cluster's context").toMatch(/\breal\b/);
    expect(stdout).toContain(AKS.subscriptionId);
    expect(stdout).toMatch(/\b1\d\d\.\d\d\b/);
    if (format === 'json') {
      const { takes } = JSON.parse(stdout).results.find(({ name }: { name: string }) => name === VM);
      expect(takes.map(({ kind }: { kind: string }) => kind).sort()).toEqual(['azure-disk', 'azure-nic']);
    } else {
      for (const kind of ['azure-disk', 'azure-nic']) expect(stdout).toContain(`${kind} ${VM}`);
    }

    const [digest = ''] = /\b[0-9a-f]{64}\b/.exec(stdout) ?? [];
    expect([(await run([...APPLY, '--digest', digest])).code, remain()]).toEqual([0, [false, false]]);
  },
);

test('--digest refuses a plan that grew after its review, and the journal names the one that ran', async () => {
  const { run, json, edit, journals, cloudWrites, remain } = await leaks();
  const { digest } = (await json(['sweep', '--dry-run', '--kind', 'azure-nic', '--save', 'reviewed.json'])).document;
  await run(SAVE);
  edit('plan.json', (plan) => Object.assign(plan, { digest }));
  expect([(await run([...APPLY, '--digest', digest])).code, cloudWrites(), await journals()]).toEqual([1, [], []]);

  const { code } = await run(['sweep', '--yes', '--plan', 'reviewed.json', '--digest', digest]);
  expect([code, remain(), await journals()]).toMatchObject([0, [false, true], [{ digest }]]);
});

const MISLEADING: Record<string, (item: Plan['items'][number], plan: Plan) => unknown> = {
  "a name that is not its resource's": (item) => (item.name = 'aks-harmless'),
  'an unknown key': (item) => Object.assign(item, { skip: true }),
  'an entry under skipped too': ({ id, kind, name }, { skipped }) =>
    skipped.push({ id, kind, name, outcome: 'skipped', reason: 'Keep this one.' }),
  'a mistyped name in its id': (item) => (item.id = item.id.slice(0, -1)),
  'a mistyped type in its id': (item) => (item.id = item.id.replace('networkInterfaces', 'networkInterface')),
  'a mistyped group in its id': (item) => (item.id = item.id.replace(/eastus/i, 'eastsu')),
};

test.each(Object.entries(MISLEADING))('an item with %s is refused, not journaled and not hidden', async (_, change) => {
  const { run, json, edit, journals, cloudWrites, remain } = await leaks();
  await run(SAVE);
  edit('edited.json', (plan) =>
    change(
      plan.items.find(({ name }) => name === NIC)!,
      plan,
    ),
  );
  const { code, stderr } = await run(['sweep', '--yes', '--plan', 'edited.json']);
  expect([code, cloudWrites(), await journals()], stderr).toEqual([2, [], []]);
  expect((await json(['scan'])).document.resources).toContainEqual(
    expect.objectContaining({ name: NIC, verdict: 'orphan' }),
  );

  expect([(await run(APPLY)).code, remain()]).toEqual([0, [false, false]]);
});

test.each([
  ['a delete whose reply was lost', 'deleted'],
  ["somebody else's delete", 'already-gone'],
])('%s is journaled as %s', async (_, outcome) => {
  const { run, azure, nic, journals, remain } = await leaks();
  await run(SAVE);
  const lost = azure.traffic.dropReply({ method: 'DELETE', path: NIC, times: 1 });
  if (outcome === 'already-gone') azure.remove(nic.id);
  expect([(await run(APPLY)).code, remain(), lost.hits]).toEqual([0, [false, false], outcome === 'deleted' ? 1 : 0]);

  const [{ items }] = await journals('last');
  expect(namesWith(items, outcome)).toContain(NIC);
  expect(namesWith(items, 'deleted')).toContain(VM);
});

test('a sweep is running while it lives, and not once it is killed and its pid reused', async () => {
  const { start, run, path, azure, journals, remain } = await leaks();
  const hung = azure.traffic.hang({ method: 'DELETE' });
  const { child, ended } = start(['sweep', '--yes']);
  await until(() => hung.hits > 0);
  const [{ id, status }] = await journals();
  expect(status).toBe('running');
  child.kill('SIGKILL');
  await ended;

  // No test can choose a pid, so the journal is given that of a live process.
  const file = path(`state/journal/${id}.jsonl`);
  writeFileSync(file, readFileSync(file, 'utf8').replace(`"pid":${child.pid}`, `"pid":${process.pid}`));
  expect(await journals()).toMatchObject([{ status: 'interrupted', actor: { pid: process.pid } }]);

  hung.remove();
  expect([(await run(['sweep', '--yes'])).code, remain()]).toEqual([0, [false, false]]);
});
