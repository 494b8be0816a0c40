import { readFile } from 'node:fs/promises';
import type { Locator } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { addLeakedVm, azureId, plainNic, startDemo, type Demo } from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf, saveAsOffered, type Panel } from './panel-support.ts';
import { gate } from './support/gate.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

const HTML = 'odd<img src=x onerror=document.body.remove()>';
const MARKDOWN = '[odd](command:flotsam.sweep)';
const FORMULA = '=HYPERLINK("odd")';
const FULL_WIDTH = { width: 1400, height: 900 };
/** Leaves the panel about half of its width. */
const HALF_WIDTH = { width: 860, height: 900 };

let demo: Demo;
let workbench: Workbench;
let panel: Panel;
const complaints: string[] = [];

const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 90_000 });

beforeAll(async () => {
  demo = await startDemo({ throttle: false });
  const tags = { [HTML]: MARKDOWN, formula: FORMULA };
  demo.azure.put(...[HTML, MARKDOWN, FORMULA].map((name) => plainNic(name, { tags })));
  const { vm } = addLeakedVm(demo, 'exotic-aaaaa');
  demo.azure.patch(vm.id, { properties: { hardwareProfile: { vmSize: 'Standard_Unheard_Of' } } });

  workbench = await startWorkbench({ env: demo.env, viewport: FULL_WIDTH });
  workbench.page.on('console', (message) => {
    if (message.location().url.includes('/dist/webview/')) complaints.push(message.text());
  });
  workbench.page.on('pageerror', ({ stack = '' }) => stack.includes('/dist/webview/') && complaints.push(stack));
  panel = panelOf(workbench);
});

screenshotFailures(() => workbench);

afterAll(async () => {
  await workbench?.close();
  await demo?.close();
});

/** Waits until keys would go to this control. */
function hasFocus(control: Locator) {
  const isFocused = () => control.evaluate((element) => element.ownerDocument.hasFocus() && element.matches(':focus'));
  return eventually(isFocused).toBe(true);
}

async function exportAs(format: string, name: string) {
  await panel.button('Export…').click();
  await workbench.pick(format);
  const path = await saveAsOffered(workbench, name);
  await workbench.notification(`Exported as ${format}`).waitFor();
  await hasFocus(panel.button('Export…'));
  await clearNotifications(workbench);
  return readFile(path, 'utf8');
}

test('with nothing connected it offers to connect, and then counts what the sandbox holds', async () => {
  await workbench.command('Flotsam: Open Panel');
  await panel.heading('Nothing is connected').waitFor();
  expect(await panel.violations()).toEqual([]);
  await panel.button('Connect to Cluster').click();
  await workbench.pick('demo-aks');

  const leaks = demo.planted.fleet.leakedNics.length;
  // Twice a day the burst straddles the edge between two bars.
  const most = /^The most: (\d+) orphans/;
  expect(Number(most.exec(await panel.text(most).innerText())?.[1])).toBeGreaterThanOrEqual(leaks / 2);
  await panel.button(`NICs: ${leaks} orphan`).click();
  await panel.text(new RegExp(`^${leaks} of `)).waitFor();
});

test('the keyboard alone selects rows, and the pane shows the checks and the missing links', async () => {
  const { keyboard } = workbench.page;
  await panel.search.focus();
  const isOnGrid = () => panel.grid('Resources').evaluate((grid) => grid === grid.ownerDocument.activeElement);
  for (let presses = 0; presses < 8 && !(await isOnGrid()); presses++) await keyboard.press('Tab');
  for (const key of ['ArrowDown', 'Shift+ArrowDown', 'Control+ArrowDown', 'Control+ArrowDown', 'Space']) {
    await keyboard.press(key);
  }
  await panel.text(/, 3 selected/).waitFor();
  await panel.heading('Checks').waitFor();
  expect(await panel.details.innerText()).toMatch(/NodeClaim\s+\S+\s+missing.*VM\s+\S+\s+missing/s);

  await keyboard.press('Control+a');
  await keyboard.press('Control+End');
  const leaks = demo.planted.fleet.leakedNics.length;
  await panel.text(new RegExp(`, ${leaks} selected`)).waitFor();
  await panel
    .grid('Resources')
    .locator(`[aria-rowindex="${leaks + 1}"]`)
    .waitFor();
  expect(await panel.rows('Resources').count()).toBeLessThan(60);
});

test('closing the pane gives the keyboard back to its row', async () => {
  await panel.button('Close details').click();
  await hasFocus(panel.grid('Resources'));
  await workbench.page.keyboard.press('ArrowUp');
  const row = panel.grid('Resources').locator('[aria-selected=true]');
  await eventually(() => row.count()).toBe(1);
  expect(await row.getAttribute('aria-rowindex')).toBe(String(demo.planted.fleet.leakedNics.length));
});

test('an orphan links to its cause, and the cause back to its orphans', async () => {
  await panel.details.getByRole('button', { name: /NICs from failed VM creates/ }).click();
  await panel.heading(/NICs from failed VM creates/).waitFor();
  await panel.button(/^Show \d+ Resources$/).click();
  await panel.text(new RegExp(`^${demo.planted.fleet.leakedNics.length} of `)).waitFor();
});

test('cost sorts most expensive first, and an unknown price is never a low one', async () => {
  await panel.button('Clear filters').click();
  await panel.choose('Verdict', 'orphan');
  await panel.choose('Kind', 'VMs');
  const costs = async () =>
    (await panel.rows('Resources').locator('[role=gridcell]:last-child').allInnerTexts()).map((text) =>
      text === 'unknown' ? text : Number(text.replace(/[$,]/g, '')),
    );
  const prices = (await costs()).filter((cost) => cost !== 'unknown').sort((left, right) => left - right);
  expect(new Set(prices).size).toBeGreaterThan(1);

  await panel.button('Est. / month').click();
  await eventually(costs).toEqual([...prices.toReversed(), 'unknown']);
  await panel.button('Est. / month').click();
  await eventually(costs).toEqual([...prices, 'unknown']);
  await panel.button('Est. / month').click();
});

test('names and tags stay text in rows, tooltips, the pane and exports', async () => {
  await panel.button('Clear filters').click();
  await panel.search.fill('odd');
  await panel.text(/^3 of /).waitFor();
  for (const name of [HTML, MARKDOWN, FORMULA]) {
    const cell = panel.grid('Resources').getByRole('gridcell', { name, exact: true });
    expect(await cell.getAttribute('title')).toBe(name);
    await cell.click();
    await panel.heading(name).waitFor();
    await panel.heading('Tags and labels').waitFor();
    for (const text of [HTML, MARKDOWN, FORMULA]) expect(await panel.details.innerText()).toContain(text);
    expect(await workbench.webview.locator('img, a').count()).toBe(0);
  }

  const csv = await exportAs('CSV', 'flotsam-scan.csv');
  expect(csv.trim().split('\n')).toHaveLength(4);
  expect(csv).toContain(`"'=HYPERLINK(""odd"")"`);
  expect(csv).not.toMatch(/(^|,)"?=/m);
  const markdown = await exportAs('Markdown', 'flotsam-scan.md');
  expect(markdown).toMatch(/Filter: search "odd"\n- Listed: 3 of /);
  expect(markdown).toContain('\\[odd\\]');
  expect(markdown).not.toMatch(/(?<!\\)(<img|\]\(command)/);
  const { resources } = JSON.parse(await exportAs('JSON', 'flotsam-scan.json')) as { resources: { name: string }[] };
  expect(resources.map(({ name }) => name).sort()).toEqual([HTML, MARKDOWN, FORMULA].sort());
});

test('the panel and the tree lead to each other, and Protect shows in both', async () => {
  const [name] = demo.planted.fleet.leakedNics;
  await panel.search.fill(name);
  await panel.choose('Kind', 'NICs');
  await panel.rows('Resources').first().click();
  await panel.button('Show in Tree').click();
  const row = workbench.row(new RegExp(`^${name},`)).and(workbench.sidebar.locator('[aria-selected=true]'));
  await row.waitFor();

  await panel.tab('Overview').click();
  await workbench.contextMenu(row, 'Explain');
  await panel.heading(name).waitFor();
  await panel.button('Protect').click();
  await panel.details.getByText('protected', { exact: true }).waitFor();
  await workbench.row(new RegExp(`^NICs, ${demo.planted.fleet.leakedNics.length - 1} orphans`)).waitFor();
  expect(demo.azure.has(azureId('nic', name))).toBe(true);
  await clearNotifications(workbench);
});

test('a finding opens with its timeline and race window, and leads to the race explorer', async () => {
  await workbench.command('Flotsam: Diagnose Lifecycle');
  await panel.row('Findings', /error.*launch-terminate-race/).click();
  const timeline = panel.details.getByRole('table', { name: /^Timeline of / });
  expect(await timeline.innerText()).toMatch(/Claim\s+Instance\s+NIC\s+Node\s+Lease.*Race window/s);
  const lanes = await timeline.locator('.race .dot').evaluateAll((dots) => dots.map((dot) => dot.ariaLabel));
  expect(new Set(lanes)).toEqual(new Set(['Claim', 'Instance']));

  await panel.button('Explore This Race').click();
  await panel.text(/They start as this cluster has them: Karpenter/).waitFor();
  await panel.text(/^Step 1 of/).waitFor();
  await panel.button('Next Step').click();
  await panel.text(/^Step 2 of/).waitFor();
  expect(await workbench.webview.locator('[aria-current=step]').innerText()).toMatch(/deletes the claim/);

  const toggle = (name: string) => workbench.webview.getByRole('checkbox', { name }).click();
  const leaks = () =>
    workbench.webview.getByRole('group', { name: 'What can go wrong' }).getByRole('button').allInnerTexts();
  await toggle('One worker launches and finalizes');
  await toggle('Registered before Initialized');
  await eventually(leaks).toEqual(['The Lease leaks']);
  await toggle('Delete only registered Nodes');
  await panel.heading('Nothing leaks').waitFor();
  await panel.button('Reset').click();
  await eventually(leaks).toHaveLength(3);
});

test('a scan brings the diagnosis up to date, and the header gives its own time', async () => {
  const { launch } = demo.planted.lifecycle.races;
  await panel.tab('Lifecycle').click();
  await panel.row('Findings', new RegExp(`error.*launch-terminate-race${launch}`)).waitFor();
  demo.azure.remove(azureId('vm', `aks-${launch}`));
  const { open, wait } = gate();
  demo.cluster.traffic.before({ when: ({ path }) => /\/log\b/.test(path) }, wait);
  await panel.button('Scan').click();
  await panel.text(/^This diagnosis is out of date/).waitFor();
  await workbench.screenshot('panel-out-of-date');
  open();
  await panel.row('Findings', new RegExp(`info.*launch-terminate-race${launch}`)).waitFor();
  await panel.text(/^Diagnosed /).waitFor();
  await panel.text(/^This diagnosis is out of date/).waitFor({ state: 'detached' });
});

test('a repair is tried as a dry run, confirmed and made', async () => {
  await panel.tab('Lifecycle').click();
  await panel.row('Findings', 'node-missing-finalizer').click();
  const node = (await panel.details.getByRole('heading').first().innerText()).replace('Node ', '');
  const finalizers = () => demo.cluster.get('nodes', node)?.metadata.finalizers ?? [];
  await panel.button('Dry Run').click();
  await panel.heading('Would make 1 repair').waitFor();
  expect(finalizers()).toEqual([]);
  await panel
    .row('Plan', 'Node finalizer')
    .getByRole('checkbox', { name: `Include ${node}`, exact: true })
    .waitFor();
  await panel
    .grid('Plan')
    .getByRole('checkbox', { name: /^Include all/ })
    .waitFor();
  await workbench.screenshot('panel-repair');

  await panel.button('Repair 1…').click();
  // VS Code polls a webview's focus, and only loses it in a dialog that is open for long enough to read.
  await workbench.dialog.waitFor();
  await workbench.page.waitForTimeout(600);
  await workbench.answer('Cancel');
  await hasFocus(panel.button('Repair 1…'));

  await panel.tab('Lifecycle').click();
  await panel.button('Repair…').click();
  await workbench.answer('Repair');
  await panel.row('Findings', 'node-missing-finalizer').waitFor({ state: 'detached' });
  expect(finalizers()).toEqual(['karpenter.sh/termination']);
  await clearNotifications(workbench);
});

describe('every view passes axe and fits', () => {
  const views: Record<string, () => Promise<unknown>> = {
    Overview: () => panel.heading('Verdicts').waitFor(),
    Resources: () =>
      panel
        .rows('Resources')
        .nth(1)
        .click()
        .then(() => panel.heading('Checks').waitFor()),
    'Dry Run': () => panel.heading(/^Would delete/).waitFor(),
    Lifecycle: () => panel.heading('Timeline').waitFor(),
    Races: () => panel.text(/^Step \d/).waitFor(),
    History: () =>
      panel
        .rows('Resources of the sweep')
        .first()
        .click()
        .then(() => panel.heading('Last state').waitFor()),
  };

  beforeAll(async () => {
    await workbench.command('Flotsam: Dry Run');
    await panel.heading(/^Would delete/).waitFor();
    await panel.tab('Lifecycle').click();
    await panel.row('Findings', /warning.*node-deleted-before-registered/).click();
  });

  test.each([
    ['light', 'full', FULL_WIDTH],
    ['high-contrast', 'full', FULL_WIDTH],
    ['dark', 'full', FULL_WIDTH],
    ['dark', 'half', HALF_WIDTH],
  ] as const)('in the %s theme at %s width', async (theme, width, viewport) => {
    await workbench.setTheme(theme);
    await workbench.page.setViewportSize(viewport);
    for (const [view, open] of Object.entries(views)) {
      await panel.tab(view).click();
      await open();
      expect.soft(await panel.violations(), view).toEqual([]);
      const spilling = await workbench.webview
        .locator('.view, .scroll, .table, .detail')
        .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className));
      expect.soft(spilling, view).toEqual([]);
      await workbench.screenshot(
        `panel-${theme}-${width}-${view.replace(' ', '-')}`,
        workbench.page.locator('.part.editor'),
      );
    }
    await workbench.page.setViewportSize(FULL_WIDTH);
  });
});

test('the overview says how full each subnet is and why, or that it is unknown', async () => {
  const subnet = (name: string) => workbench.webview.getByRole('group', { name: `Subnet ${name}` });
  await panel.tab('Overview').click();
  await subnet('nodes-a')
    .getByText(/^It is nearly full because of a leak/)
    .waitFor();
  expect(await subnet('nodes-a').innerText()).toMatch(
    /9\d% used: [\d,]+ of 16,379 addresses free.*pods 6,960.*Dry Run/s,
  );
  expect(await subnet('nodes-b').innerText()).not.toContain('nearly full');
  expect(await subnet('aks-subnet').innerText()).toContain('not live Nodes 90');

  const allow = demo.azure.forbid('Microsoft.Network/virtualNetworks/usages/read');
  await panel.button('Scan').click();
  await subnet('nodes-a').getByText('unknown').waitFor();
  await panel.text(/^Could not read aks-subnet, nodes-a, nodes-b: AuthorizationFailed.*Flotsam Scanner/).waitFor();
  await panel.heading('Addresses held by orphans').waitFor();
  expect(await workbench.webview.getByRole('alert').count()).toBe(0);
  await workbench.screenshot('panel-subnets-unknown');

  allow();
  await panel.button('Scan').click();
  await panel.heading('Addresses held by orphans').waitFor({ state: 'detached' });
});

test("a subnet's orphans are planned from the overview, with the mouse alone", async () => {
  await panel.tab('Overview').click();
  await workbench.webview.getByRole('button', { name: /nodes-b/ }).click();
  await panel.button('Select All').click();
  await panel.text(/^(\d+) of .*, \1 selected/).waitFor();
  await panel.button('Dry Run').click();
  await panel.text(/^Frees [\d,]+ addresses in subnet nodes-b\. /).waitFor();
});

test('a source that cannot be read is announced, and nothing counts as an orphan on its word', async () => {
  demo.cluster.forbid('nodeclaims');
  await panel.tab('Overview').click();
  await panel.button('Scan').click();
  await workbench.webview
    .getByRole('alert')
    .getByText(/^Could not read nodeclaims/)
    .waitFor();
  await panel.button(/^NICs: \d+ unknown$/).waitFor();
  expect(await panel.button(/^NICs: \d+ orphan$/).count()).toBe(0);
  expect(await panel.violations()).toEqual([]);
  await workbench.screenshot('panel-gap');
});

test('each connected target has its own resources, plan and history', async () => {
  const { open, wait } = gate();
  demo.clusters['demo-gke'].traffic.before({}, wait);
  await workbench.connect('demo-gke');

  // The list stays open while its entry goes from connecting to connected.
  const option = await panel.openAt('Target', 'demo-gke');
  open();
  await workbench.sidebar.getByText(/In demo-aks and demo-gke: /).waitFor();
  await option.click();
  await panel.text('Project').waitFor();
  expect(await panel.button(/^NICs: /).count()).toBe(0);
  await workbench.screenshot('panel-gke');
  await panel.tab('Dry Run').click();
  await panel.heading('No dry run yet').waitFor();
  await panel.tab('History').click();
  await panel.heading('No sweeps of demo-gke yet').waitFor();
  await workbench.screenshot('panel-history-empty');
  await panel.button('All targets').click();
  await panel.row('Sweeps', 'demo-aks').waitFor();
  await panel.row('Resources of the sweep', 'Node finalizer').waitFor();
  await workbench.screenshot('panel-history-all');
  await panel.tab('Dry Run').click();
  await panel.choose('Target', 'demo-aks');
  // Its NICs have been unknown since nodeclaims became unreadable.
  await panel.heading('Would delete nothing').waitFor();
  await panel.row('Plan', /NIC.*skipped.*Could not read nodeclaims/).waitFor();
});

test('a stuck namespace is freed from its finding', async () => {
  await panel.choose('Target', 'demo-gke');
  await panel.tab('Lifecycle').click();
  await panel.row('Findings', /namespace-terminating.*preview-1842/).click();
  expect(await panel.details.innerText()).toContain('Next step: Delete what is left of its NEGs and release it.');
  await workbench.screenshot('panel-namespace');
  await panel.button('Dry Run').click();
  await panel.heading('Would delete 1 NEG record').waitFor();
  await panel.button('Delete 1…').click();
  await workbench.answer('Delete');
  await panel.heading('Finished').waitFor();
  await panel.tab('Lifecycle').click();
  await panel.row('Findings', 'neg-missing-finalizer').waitFor();
  await panel.row('Findings', 'namespace-terminating').waitFor({ state: 'detached' });
});

test('the page raised no error and never broke its content security policy', () => {
  expect(complaints).toEqual([]);
});
