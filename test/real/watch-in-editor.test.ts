// One workbench watches one real API server through these tests, which build on each other.
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  addLeakedNic,
  addMachine,
  azureId,
  hours,
  lease,
  machine,
  minutes,
  namespace,
  node,
  nodeClaim,
  startSandbox,
  subnetId,
  uuidFor,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf, type Panel } from './panel-support.ts';
import { startKubernetes, type RealKubernetes } from './support/kubernetes.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { waitUntil } from './support/tools.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

let sandbox: Sandbox;
let kubernetes: RealKubernetes;
let workbench: Workbench;
let panel: Panel;

beforeAll(async () => {
  [sandbox, kubernetes] = await Promise.all([startSandbox({ throttle: false }), startKubernetes()]);
  for (const claim of ['general-aaaaa', 'general-bbbbb']) addMachine(sandbox, claim);
  for (let index = 0; index < 120; index++) addLeakedNic(sandbox, `general-n${1000 + index}`);
  await kubernetes.load(sandbox.cluster);
  workbench = await startWorkbench({ env: { ...sandbox.env, ...kubernetes.env } });
  panel = panelOf(workbench);
  await workbench.page.getByRole('tab', { name: /^Flotsam/ }).click();
  await workbench.command('Flotsam: Connect to Cluster');
  await workbench.quickInput.getByText('(current)').click();
  await workbench.row(/^NICs, 120 orphans/).waitFor();
});
afterAll(() => Promise.all([workbench?.close(), sandbox?.close(), kubernetes?.close()]));
screenshotFailures(() => workbench);

const context = () => workbench.sidebar.getByRole('treeitem', { level: 1 });
const says = (text: RegExp) => workbench.sidebar.locator('.message').getByText(text).waitFor();
const incidents = async () => (await workbench.log()).match(/\[warning\].*(A new leak.*|\. \([a-z-]+\)$)/gm) ?? [];
const leakLeases = (...names: string[]) =>
  Promise.all(names.map((name) => kubernetes.putBackdated(lease(name, { ageMs: hours(2), renewedAgoMs: hours(1) }))));

async function openOtherGroups() {
  await workbench.sidebar.locator('.monaco-list').focus();
  await workbench.page.keyboard.press('End');
  await workbench.row(/^Other resource groups/).click();
  await workbench.row(/^Nothing found/).waitFor({ state: 'attached' });
  await workbench.page.keyboard.press('Home');
}

async function screenshots(name: string) {
  await workbench.screenshot(`${name}-dark`);
  await workbench.setTheme('light');
  await workbench.page.waitForTimeout(500);
  await workbench.screenshot(`${name}-light`);
  await workbench.setTheme('dark');
}

test('a race shows in the tree untouched, is announced once, and its timeline opens from its row', async () => {
  await context().hover();
  await context().getByRole('button', { name: 'Watch', exact: true }).click();
  await says(/120 orphans.* Watching\.$/);
  await workbench.row(/^Seen by the watch, 0 findings/).waitFor();
  expect(await incidents()).toEqual([]);

  const { name, providerID, vm, nic } = machine('general-raced', { ageMs: 0 });
  sandbox.azure.put(nic, vm);
  await kubernetes.create(nodeClaim('general-raced', { providerID, stage: 'launched', ageMs: 0 }));
  const joined = await kubernetes.create(node(name, { providerID, ageMs: 0 }));
  await kubernetes.request('DELETE', kubernetes.pathOf(joined));
  await kubernetes.create(lease(name, { ageMs: 0, renewedAgoMs: minutes(3) }));

  const race = workbench.row(/^node-deleted-before-registered, .*proven/);
  await race.waitFor();
  await workbench
    .notification(/node-deleted-before-registered/)
    .getByRole('button', { name: 'Show Timeline' })
    .waitFor();
  await workbench.contextMenu(race, 'Show Timeline');
  await panel.details.getByText(/Lease/).first().waitFor();
  await panel.text('Seen by the watch.').waitFor();
  await screenshots('watch-race');
  expect(await panel.violations()).toEqual([]);
  expect(await incidents()).toHaveLength(1);

  await panel.tab('Overview').click();
  await workbench.expand(workbench.row(/^In flight, 1$/).first());
  const leaked = workbench.row(/^aks-general-raced, in-flight/).first();
  await leaked.hover();
  await leaked.getByRole('button', { name: 'Show Timeline' }).click();
  await panel.details.getByText('node-deleted-before-registered').first().waitFor();
});

test("the user's own diagnosis and the watch's findings do not replace each other", async () => {
  await clearNotifications(workbench);
  await panel.button('Diagnose in Full').click();
  await panel.text(/This diagnosis does not change by itself/).waitFor();
  await leakLeases('aks-general-z1');
  await workbench.row(/^Lifecycle, out of date · \d+ finding/).waitFor();
  await panel.text(/This diagnosis is out of date/).waitFor();
  await screenshots('watch-diagnosis');
  await panel.text('Show What the Watch Sees').click();
  await panel.text('Show the Full Diagnosis').waitFor();
  await workbench.row(/^Lifecycle/).click();
});

test('selection, scroll and a search being typed survive, and an update that changes nothing draws nothing', async () => {
  await workbench.row(/^Show 100 more/).click();
  await workbench.row(/^aks-general-n1005/).click();
  await panel.details.getByText('aks-general-n1005').first().waitFor();
  await workbench.sidebar.locator('.monaco-list').hover();
  await workbench.page.mouse.wheel(0, 120);
  await panel.grid('Resources').getByRole('columnheader', { name: 'Name' }).click();
  await panel.grid('Resources').evaluate((table) => table.scrollTo(0, 1200));
  await panel.search.click();
  await workbench.page.keyboard.type('aks-gen');

  const treeScroll = () => workbench.sidebar.locator('.monaco-list-rows').evaluate((rows) => rows.style.top);
  const place = () => panel.row('Resources', 'aks-general-n1055').boundingBox();
  const before = [await treeScroll(), await place()];
  expect(before[0]).not.toBe('0px');
  await leakLeases('aks-general-a1', 'aks-general-a2');
  await says(/123 orphans/);
  await panel.text(/^132 of 132 resources, 1 selected/).waitFor();
  await workbench.page.keyboard.type('eral');

  expect([await treeScroll(), await place()]).toEqual(before);
  expect(await panel.search.inputValue()).toBe('aks-general');
  expect(await workbench.sidebar.getByRole('treeitem', { selected: true }).innerText()).toContain('aks-general-n1005');

  const redraws = await workbench.countRedraws();
  const path = kubernetes.pathOf(machine('general-aaaaa').node);
  for (const step of ['1', '2', '3']) {
    await kubernetes.request('PATCH', path, { metadata: { labels: { step } } });
    await workbench.page.waitForTimeout(700);
  }
  expect(await redraws()).toBe(0);
});

test('a resource stays selected when its verdict moves it', async () => {
  const name = 'aks-general-ripe';
  await workbench.page.mouse.wheel(0, -1000);
  await kubernetes.putBackdated(lease(name, { ageMs: hours(2), renewedAgoMs: minutes(3) }));
  await workbench.row(`${name}, in-flight`).click();
  await panel.details.getByText(name).first().waitFor();

  await leakLeases(name);
  await workbench.row(`${name}, orphan`).waitFor();
  expect(await workbench.sidebar.getByRole('treeitem', { selected: true }).allInnerTexts()).toEqual([
    expect.stringContaining(name),
  ]);
  await kubernetes.request('DELETE', kubernetes.pathOf(lease(name)));
  await says(/123 orphans/);
});

test('an open plan stays as it is, and a burst is one notification that leads to its resources', async () => {
  await workbench.command('Flotsam: Dry Run');
  await panel.button('Delete 123…').waitFor();
  await kubernetes.request('DELETE', kubernetes.pathOf(lease('aks-general-a1')));
  await leakLeases('aks-general-b1', 'aks-general-b2');
  await says(/124 orphans/);
  await panel.button('Delete 123…').click();
  await workbench.dialog.waitFor();
  const question = await workbench.dialog.innerText();
  await leakLeases('aks-general-b3');
  await says(/125 orphans/);
  expect(await workbench.dialog.innerText()).toBe(question);
  await workbench.answer('Cancel');

  await clearNotifications(workbench);
  const earlier = await incidents();
  for (const wave of [1, 2]) {
    for (let index = 0; index < 200; index++) addLeakedNic(sandbox, `burst-${wave}n${index}`, { ageMs: 0 });
    // Opening that row restarts the watch with a wider scope.
    if (wave === 1) await openOtherGroups();
    else await workbench.command('Flotsam: Scan');
    await says(new RegExp(`${200 * wave} NICs`));
  }
  expect((await incidents()).slice(earlier.length)).toEqual([expect.stringMatching(/A new leak: 200 NICs/)]);
  await workbench
    .notification(/A new leak: 200 NICs/)
    .getByRole('button', { name: 'Show Resources' })
    .click();
  await panel.text(/^400 of \d+ resources/).waitFor();
  expect(sandbox.azure.traffic.writes()).toEqual([]);

  // On a slow machine these would ripen during the later tests.
  for (const name of sandbox.azure.names('nic')) if (name.includes('burst')) sandbox.azure.remove(azureId('nic', name));
  await kubernetes.request('DELETE', kubernetes.pathOf(lease('aks-general-raced')));
  await workbench.command('Flotsam: Scan');
  await says(/^125 orphans/);
});

test('a gap shows in the row, the message and the panel, and closes by itself with no new notification', async () => {
  const earlier = await incidents();
  await kubernetes.stopApiServer();
  await says(/^The watch cannot see /);
  await workbench.row(/watch has a gap/).waitFor({ state: 'attached' });
  await panel.text(/^The watch cannot see /).waitFor();
  await panel.tab('Overview').click();
  expect(await workbench.webview.getByRole('alert').count()).toBe(1);
  await screenshots('watch-gap');

  await kubernetes.startApiServer();
  await says(/125 orphans.* Watching\.$/);
  expect(await incidents()).toEqual(earlier);
});

test('a subnet that runs out is told above the tree, and announced once', async () => {
  await clearNotifications(workbench);
  const resize = async (prefix: string) => {
    sandbox.azure.networks.putSubnet(subnetId('aks-subnet'), { prefixes: [prefix] });
    await workbench.command('Flotsam: Scan');
  };
  await resize('10.224.0.0/25');
  await says(/^Subnet aks-subnet is \d+% used, with room for /);
  await workbench
    .notification(/Subnet aks-subnet is/)
    .getByRole('button', { name: 'Show Subnets' })
    .click();
  await panel.text(/^Read \d+ s ago/).waitFor();
  await screenshots('watch-subnet');
  await resize('10.224.0.0/16');
  await says(/^125 orphans/);
  expect((await workbench.log()).match(/\[warning\].*Subnet aks-subnet/g)).toHaveLength(1);
});

test('it ends with a scan, keeps its findings, and does not come back after a reload', async () => {
  addLeakedNic(sandbox, 'general-late');
  await panel.button('Stop Watching').click();
  await says(/126 orphans.* Scanned just now\.$/);
  await workbench.row(/^Seen by the watch, until \d\d:\d\d UTC · [1-9]/).waitFor();
  await workbench
    .row(/^node-deleted-before-registered/)
    .first()
    .click();
  await panel.text(/^Seen by the watch until /).waitFor();
  await screenshots('watch-stopped');
  sandbox.azure.remove(azureId('nic', 'aks-general-late'));
  await panel.button('Watch').click();
  await says(/Watching\.$/);

  await workbench.reload();
  await workbench.sidebar.getByRole('button', { name: 'Restore Connections' }).click();
  await says(/125 orphans.* Scanned just now\.$/);
});

test('a protection and a sweep show through the watch, which goes on and takes neither for an incident', async () => {
  const earlier = await incidents();
  await workbench.command('Flotsam: Watch');
  await says(/Watching\.$/);
  await workbench.contextMenu(workbench.row(/^aks-general-n1000/), 'Protect');
  await says(/124 orphans/);
  await workbench.command('Flotsam: Sweep Orphans');
  await workbench.answer('Delete');
  await workbench.notification(/real: 124 deleted/).waitFor();
  await says(/^(0|No) orphans in what was examined.* Watching\.$/);
  expect(sandbox.azure.names('nic').filter((name) => name.includes('general-n'))).toEqual(['aks-general-n1000']);
  expect(await incidents()).toEqual(earlier);
});

test('a watch that finds another cluster at its address says that it has ended', async () => {
  await kubernetes.putBackdated(namespace('kube-system', { uid: uuidFor('another cluster') }));
  await kubernetes.restart();
  await workbench.notification(/The watch of real has ended/).waitFor();
  await says(/^The watch has ended/);
  await workbench.row(/watch ended/).waitFor();
  await workbench.command('Flotsam: Open Panel');
  await panel.text(/^The watch has ended/).waitFor();
  await screenshots('watch-ended');
  expect(await panel.text(/Watch Again/).count()).toBe(0);
  await panel
    .text(/^Reconnect$/)
    .first()
    .click();
  await says(/^(?!The watch).* Scanned just now\.$/);
});

test("the demo's incident is a few notifications, however much it leaks", async () => {
  await workbench.command('Flotsam: Disconnect');
  await clearNotifications(workbench);
  await workbench.command('Flotsam: Play Demo Incident');
  const ofDemo = async () => (await incidents()).filter((line) => line.includes('demo-aks'));
  await waitUntil('both races and the burst are told', async () => (await ofDemo()).length >= 3);
  await workbench
    .notification(/Playing an incident/)
    .getByRole('button', { name: 'Cancel' })
    .click();
  await workbench.command('Flotsam: Scan');
  await workbench.command('Notifications: Show Notifications');
  await workbench
    .notification(/launch-terminate-race/)
    .getByRole('button', { name: 'Show Timeline' })
    .click();
  await panel.details.getByText('launch-terminate-race').first().waitFor();
  await screenshots('watch-demo');
  expect(await ofDemo()).toHaveLength(3);
});
