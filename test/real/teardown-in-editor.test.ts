// Tearing down the demo's retired cluster in the real workbench. Each test goes on from where the last one stopped.

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { leftovers } from '../../src/engine/scan/report.ts';
import { ec2Id, EKS } from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf, type Panel } from './panel-support.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { ROOT, startWorkbench, type Workbench } from './support/workbench.ts';

const CLUSTER = 'old-shop';
const VOLUME = ec2Id('volume', 'data-orders-0');
const TEAR_DOWN = 'Tear Down Retired Cluster…';

let workbench: Workbench;
let panel: Panel;

const holders = () => workbench.webview.getByRole('region', { name: 'What holds the VPC' });

/** The kinds of what the cluster has left, as the command line finds them in the demo's sandbox. */
async function left() {
  const words = ['scan', '--retired-cluster', CLUSTER, '--region', EKS.region, '-o', 'json'];
  const env = { HOME: workbench.folder, ...(await workbench.demoEnv()) };
  const { stdout } = await promisify(execFile)(process.execPath, [join(ROOT, 'dist', 'cli.js'), ...words], { env });
  return leftovers(JSON.parse(stdout))
    .map(({ kind }) => kind)
    .sort();
}

async function photograph(name: string) {
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    await workbench.screenshot(`teardown-${name}-${theme}`);
  }
}

beforeAll(async () => {
  workbench = await startWorkbench({ settings: { 'remote.autoForwardPorts': false } });
  panel = panelOf(workbench);
  await workbench.command('Flotsam: Open Demo');
  await workbench.row(/^NICs/).waitFor();
  await clearNotifications(workbench);
});

screenshotFailures(() => workbench);

afterAll(() => workbench?.close());

test("the palette offers the demo's retired cluster, and backing out at its name deletes nothing", async () => {
  await workbench.command(`Flotsam: ${TEAR_DOWN}`);
  await workbench.pick(`${CLUSTER} (retired)`);
  await workbench.dialog.getByText(/Delete .* in old-shop \(retired\) \(demo\)\?/).waitFor();
  expect(await workbench.dialog.innerText()).toContain("You will be asked to type the cluster's name.");
  const before = await left();
  await photograph('question');
  await workbench.answer('Delete Without a Snapshot');
  await workbench.type(VOLUME);
  await workbench.quickInput.getByText(`Tear down ${CLUSTER}`).waitFor();
  await workbench.type('old-shoq');
  await workbench.quickInput.getByText(`Type ${CLUSTER} to go on.`).waitFor();
  await photograph('name');
  await workbench.page.keyboard.press('Escape');

  await holders().getByText('5 resources would still hold VPC').waitFor();
  expect(await holders().innerText()).toMatch(/NAT gateway[^]*VPC CNI made it[^]*GuardDuty[^]*were not read: subnets/);
  expect(await panel.rows('Plan').filter({ hasText: 'needs its name' }).allInnerTexts()).toEqual([
    expect.stringContaining(VOLUME),
  ]);
  expect(await panel.violations()).toEqual([]);
  expect(before).toContain('aws-load-balancer');
  expect(await left()).toEqual(before);
});

test('an unticked load balancer stays with its groups, and a disk whose name is not typed stays too', async () => {
  await panel.row('Plan', 'k8s-shop-storefro').getByRole('checkbox').click();
  await holders().getByText('7 resources would still hold VPC').waitFor();
  await photograph('dry-run');
  await panel.button(/^Delete \d+…/).click();
  await workbench.answer('Snapshot, Then Delete');
  await workbench.quickInput.getByText('or nothing to keep it').waitFor();
  await photograph('disk');
  await workbench.type('');
  await workbench.type(CLUSTER);

  await holders().getByText('7 resources still hold VPC').waitFor();
  expect(await left()).toEqual(['aws-load-balancer', 'aws-security-group', 'aws-target-group', 'aws-volume']);
});

test("from the cluster's row, the rest goes and the strangers are all that holds the VPC", async () => {
  await clearNotifications(workbench);
  await panel.row('Plan', 'k8s-shop-storefro').getByRole('checkbox').click();
  await workbench.row(/^demo-aks/).click();
  await workbench.contextMenu(workbench.row(/^old-shop \(retired\)/), TEAR_DOWN);
  await workbench.answer('Snapshot, Then Delete');
  await workbench.type(VOLUME);
  await workbench.type(CLUSTER);

  await holders().getByText('5 resources still hold VPC').waitFor();
  await workbench.notification('4 deleted').waitFor();
  await photograph('results');
  expect(await left()).toEqual([]);
});
