import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDemo, type Demo } from '../../src/sandbox/index.ts';
import { panelOf, type Panel } from './panel-support.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

let demo: Demo;
let workbench: Workbench;
let panel: Panel;

const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 90_000 });

beforeAll(async () => {
  demo = await startDemo({ throttle: false });
  workbench = await startWorkbench({ env: demo.env, viewport: { width: 1400, height: 1000 } });
  panel = panelOf(workbench);
});

screenshotFailures(() => workbench);

afterAll(async () => {
  await workbench?.close();
  await demo?.close();
});

test('the tree looks for what is stuck only when asked, and opens each chain in the panel', async () => {
  await workbench.connect('demo-aks');
  const stuck = workbench.row(/^Stuck deleting, open to look/);
  await stuck.waitFor();
  expect(demo.cluster.traffic.requests().filter(({ path }) => path.includes('apiservices'))).toEqual([]);

  await stuck.click();
  await workbench.row(/^Lifecycle, \d+ findings/).waitFor();
  expect(await workbench.row(/^Lifecycle/).getAttribute('aria-expanded')).toBe('false');
  await workbench.row(/^preview-42, Namespace/).click();
  await workbench
    .row(/^preview-42, Namespace/)
    .locator('.monaco-tl-twistie')
    .click();
  await workbench.row(/^preview-42\/worker, ScaledObject · root cause/).waitFor();
  await panel.heading('What holds it').waitFor();
  expect(await panel.details.innerText()).toMatch(/finalizer\.keda\.sh, owned by KEDA \(not running\)[^]*If stripped/);

  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    expect(await panel.violations(), theme).toEqual([]);
    await workbench.screenshot(`stuck-${theme}`);
  }
});

test("a root cause's command is copied, aimed at the context, and its object opens", async () => {
  await panel.button('Copy Command').first().click();
  await eventually(() => workbench.page.evaluate('navigator.clipboard.readText()')).toMatch(
    /^kubectl .*--context demo-aks describe deployment\/keda-operator -n keda$/,
  );
  await panel.button('Open Namespace preview-42').click();
  await workbench.page.getByRole('tab', { name: /preview-42/ }).waitFor();
  expect(demo.cluster.traffic.writes()).toEqual([]);
});

test('a name opens its answer, and leaves the list of all that is stuck alone', async () => {
  await workbench.command('Flotsam: Diagnose by Name…');
  await workbench.type(`pvc/${demo.planted.stuck.volumeClaim}`);
  await panel.heading('PersistentVolumeClaim analytics/scratch').waitFor();
  await panel.text(/is PersistentVolumeClaim analytics\/scratch\./).waitFor();
  await workbench.screenshot('stuck-by-name');

  await workbench.row(/^preview-42, Namespace/).click();
  await panel.heading('Namespace preview-42').waitFor();
});

test('a list that is old, or could not be read, says so', async () => {
  await panel.button('Close details').click();
  await eventually(() => panel.rows('Findings').first().innerText()).toMatch(/435 resources\s+13,050 IPs/);
  await workbench.screenshot('stuck-order');
  await panel.tab('Overview').click();
  demo.cluster.forbid('persistentvolumeclaims');
  await workbench.command('Flotsam: Scan');
  await workbench.row(/^Stuck deleting, out of date/).waitFor();
  await workbench.row(/^Out of date\. Look again/).click();
  await workbench.row(/^Stuck deleting, \d+ · incomplete/).waitFor();
  await workbench.row(/^Not examined: stuck persistentvolumeclaims/).waitFor();
});

test("a dead Service's frontend has its commands, and opens with its verdict", async () => {
  await panel.tab('Resources').click();
  await panel.search.fill('azure-lb-frontend');
  await panel.row('Resources', 'blocked').click();
  await panel.text(/az network lb frontend-ip delete/).waitFor();
  await workbench.screenshot('dead-frontend');
  await panel.details.getByText('Open Resource').click();
  await workbench.page.getByText('Verdict: blocked').waitFor();
});

test('what to delete before destroying a cluster is folded away under the findings', async () => {
  await workbench.connect('demo-gke');
  await workbench.command('Flotsam: Diagnose Lifecycle');
  await workbench.type('demo-gke');
  await panel.row('Findings', 'neg-finalizer-stuck').waitFor();
  const command = panel.text(/kubectl .*--context demo-gke delete -n shop ingress\/www/);
  expect(await command.isVisible()).toBe(false);
  await panel.text('If you mean to destroy this cluster').click();
  await command.waitFor();
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    expect(await panel.violations(), theme).toEqual([]);
    await workbench.screenshot(`before-destroy-${theme}`);
  }
});
