// One engineer's sitting in the real workbench. Each test goes on from where the last one stopped.

import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import {
  addLeakedNic,
  addLeakedVm,
  addMachine,
  azureId,
  plainNic,
  startSandbox,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf, saveAsOffered, type Panel } from './panel-support.ts';
import { gate } from './support/gate.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { ROOT, startWorkbench, type Workbench } from './support/workbench.ts';

/** More than a sweep has in flight at once, so that a stop leaves some unsent. */
const LEAKS = 180;
const KEPT = 'aks-leak-00002';
const LIVE = 'aks-general-aaaaa';

let sandbox: Sandbox;
let workbench: Workbench;
let panel: Panel;

const leaked = () => sandbox.azure.names('nic').filter((name) => name.startsWith('aks-leak-'));
const deletes = () => sandbox.azure.traffic.requests({ method: 'DELETE' });
const flotsam = (...args: string[]) =>
  promisify(execFile)(process.execPath, [join(ROOT, 'dist', 'cli.js'), ...args], {
    env: workbench.env,
    cwd: workbench.folder,
  });

const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 90_000 });

beforeAll(async () => {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-aaaaa');
  for (let index = 0; index < LEAKS; index++) addLeakedNic(sandbox, `leak-${String(index).padStart(5, '0')}`);
  sandbox.azure.put(plainNic('hand-made'));
  workbench = await startWorkbench({ env: sandbox.env, files: { 'notes.txt': 'Something else.' } });
  panel = panelOf(workbench);
  await workbench.connect(sandbox.contexts[0]);
});

screenshotFailures(() => workbench);

afterAll(async () => {
  await workbench?.close();
  await sandbox?.close();
});

test('a dry run shows the plan and what it leaves alone, and writes nothing', async () => {
  await workbench.row(/^NICs/).waitFor();
  await workbench.command('Flotsam: Dry Run');
  await panel.heading(`Would delete ${LEAKS} NICs`).waitFor();
  await panel.text(/Frees [\d,]+ addresses in subnet .* Should take about/).waitFor();

  await panel.button('Left alone (1)').click();
  expect(await panel.rows('Plan').allInnerTexts()).toEqual([expect.stringMatching(/review\s+hand-made/)]);
  await panel.button(`Planned (${LEAKS})`).click();
  expect(sandbox.azure.traffic.writes()).toEqual([]);
  expect(sandbox.cluster.traffic.writes()).toEqual([]);
});

test('an unticked item stays out of the plan while the tab is hidden', async () => {
  await panel.row('Plan', KEPT).getByRole('checkbox').click();
  await panel.heading(`Would delete ${LEAKS - 1} NICs`).waitFor();

  await workbench.openFile('notes.txt');
  await workbench.page.locator('iframe.webview').waitFor({ state: 'detached' });
  await workbench.page.locator('.tabs-container').getByText('Flotsam').click();
  await panel.heading(`Would delete ${LEAKS - 1} NICs`).waitFor();
  expect(await panel.row('Plan', KEPT).innerText()).toContain('left out');
});

test('a reload keeps the view, the filters and the plan, and connects only when asked', async () => {
  await panel.tab('Resources').click();
  await panel.search.fill('hand-made');
  await panel.text(/^1 of /).waitFor();
  await panel.tab('Dry Run').click();

  const requests = sandbox.cluster.traffic.requests().length;
  const reloaded = workbench.page.waitForEvent('load');
  await workbench.command('Developer: Reload Window');
  await reloaded;
  await panel.heading(/is not connected$/).waitFor();
  expect(sandbox.cluster.traffic.requests()).toHaveLength(requests);

  await panel.button('Connect and Scan').click();
  await panel.heading(`Would delete ${LEAKS - 1} NICs`).waitFor();
  await panel.tab('Resources').click();
  await eventually(() => panel.search.inputValue()).toBe('hand-made');
  await panel.tab('Dry Run').click();
});

test('a saved plan holds only what is ticked, and the command line reads it', async () => {
  await panel.button('Save Plan…').click();
  const path = await saveAsOffered(workbench, 'flotsam-plan.json');
  await eventually(async () => (JSON.parse(await readFile(path, 'utf8')) as Plan).items.length).toBe(LEAKS - 1);

  const { stdout } = await flotsam('sweep', '--plan', path, '--dry-run', '-o', 'json');
  const { results } = JSON.parse(stdout) as { results: { name: string; outcome: string }[] };
  const wouldDelete = results.filter(({ outcome }) => outcome === 'would-delete').map(({ name }) => name);
  expect(wouldDelete).toEqual(leaked().filter((name) => name !== KEPT));
});

test('declining the confirmation deletes nothing', async () => {
  await panel.button(`Delete ${LEAKS - 1}…`).click();
  expect(await workbench.dialog.innerText()).toContain(`${LEAKS - 1} NICs`);
  await workbench.answer('Cancel');
  await eventually(() => panel.button(`Delete ${LEAKS - 1}…`).isEnabled()).toBe(true);
  expect(deletes()).toEqual([]);
});

test('a sweep shows each row live, stops midway, and resumes', async () => {
  const { open, wait } = gate();
  sandbox.azure.traffic.before({ method: 'DELETE', when: ({ path }) => !/leak-0000\d/.test(path) }, wait);

  await panel.button(`Delete ${LEAKS - 1}…`).click();
  await workbench.answer('Delete');
  await panel.text(/^9 deleted, .*deleting/).waitFor();
  expect(await panel.row('Plan', 'aks-leak-00000').innerText()).toContain('deleted');
  expect(await panel.row('Plan', 'aks-leak-00010').innerText()).toContain('deleting');
  expect(leaked()).toHaveLength(LEAKS - 9);

  await panel.button('Stop').click();
  await panel.heading('Stopping…').waitFor();
  open();
  await panel.heading('Stopped').waitFor();
  const left = leaked().length - 1;
  expect(left).toBeGreaterThan(0);
  await panel.text(`${LEAKS - 1 - left} deleted, ${left} skipped.`).waitFor();

  await panel.button(`Resume ${left}…`).click();
  await workbench.answer('Delete');
  await panel.heading('Finished').waitFor();
  await panel.text(`${LEAKS - 1} deleted.`).waitFor();
  expect(sandbox.azure.names('nic')).toEqual([LIVE, KEPT, 'hand-made']);
  expect(deletes()).toHaveLength(LEAKS - 1);
});

test('history has both sweeps, the command line’s too, and each resource’s last state', async () => {
  await flotsam('delete', KEPT, '--yes');
  await clearNotifications(workbench);
  await panel.tab('History').click();
  await eventually(() => panel.rows('Sweeps').allInnerTexts()).toEqual([
    expect.stringMatching(/finished\s+1 deleted\s.*\(cli\)/s),
    expect.stringMatching(/finished\s+\d+ deleted\s.*\(editor\)/s),
    expect.stringMatching(/stopped\s+\d+ deleted, \d+ skipped\s.*\(editor\)/s),
  ]);

  await panel.row('Sweeps', 'stopped').click();
  await panel.row('Resources of the sweep', 'aks-leak-00000').click();
  const state = JSON.parse(await panel.details.locator('pre').innerText()) as { id: string };
  expect(state.id.toLowerCase()).toBe(azureId('nic', 'aks-leak-00000').toLowerCase());
  expect(await panel.violations()).toEqual([]);
});

test('a plan from the command line opens; a failure has its next step and a retry, a deferral its countdown', async () => {
  const [locked, reserved] = ['late-locked', 'late-reserved', 'late-plain'].map((name) => addLeakedNic(sandbox, name));
  await flotsam('sweep', '--dry-run', '--save', 'cli.json');
  await panel.tab('Dry Run').click();
  await panel.button('Open Plan…').click();
  await workbench.pick('cli.json');
  await panel.heading('Would delete 3 NICs').waitFor();

  const unlock = sandbox.azure.lock(locked.id);
  sandbox.azure.reserveNic(reserved.id);
  await panel.button('Delete 3…').click();
  await workbench.answer('Delete');
  await panel.heading('Finished').waitFor();
  expect(await panel.row('Plan', 'late-reserved').innerText()).toMatch(/deferred.*in \d:\d\d/s);
  await panel.row('Plan', 'late-locked').click();
  expect(await panel.details.innerText()).toMatch(/failed.*next step.*lock/is);
  await workbench.screenshot('panel-results');

  unlock();
  await panel.button('Retry 1 Failed…').click();
  await workbench.answer('Delete');
  await panel.text('2 deleted, 1 deferred.').waitFor();
  expect(sandbox.azure.names('nic')).toEqual([LIVE, 'aks-late-reserved', 'hand-made']);
  sandbox.azure.remove(reserved.id);
});

test('a resource under review is deleted only once its name is typed', async () => {
  await clearNotifications(workbench);
  await panel.tab('Resources').click();
  await panel.row('Resources', 'hand-made').click();
  await panel.button('Dry Run').click();
  await panel.text('You will be asked to type the name of 1 resource').waitFor();
  await panel.button('Delete 1…').click();
  await workbench.answer('Delete');
  await workbench.type('hand');
  await workbench.quickInput.getByText('Type hand-made to go on.').waitFor();
  expect(sandbox.azure.names('nic')).toContain('hand-made');

  await workbench.type('hand-made');
  await panel.heading('Finished').waitFor();
  expect(sandbox.azure.names('nic')).toEqual([LIVE]);
});

test('the machine limit asks for the number of machines, and a selection is applied alone', async () => {
  for (let index = 10; index < 22; index++) addLeakedVm(sandbox, `memory-000${index}`);
  await panel.button('New Dry Run').click();
  await panel.heading('Would delete 12 VMs').waitFor();
  await panel.text('You will be asked to type the number of machines.').waitFor();

  await panel.grid('Plan').focus();
  await workbench.page.keyboard.press('End');
  await workbench.page.keyboard.press('ArrowUp');
  await workbench.page.keyboard.press('Shift+Home');
  await panel.button('Delete 11 Selected…').click();
  await workbench.answer('Delete');
  await workbench.quickInput.getByText('Type the number of machines in this plan').waitFor();
  expect(sandbox.azure.names('vm')).toHaveLength(13);

  await workbench.type('11');
  await panel.heading('Finished').waitFor();
  expect(sandbox.azure.names('vm')).toEqual([LIVE, 'aks-memory-00021']);
});
