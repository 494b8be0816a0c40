// Sweeping the load balancers of the demo's GKE cluster in the real workbench.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDemo, type Demo } from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf } from './panel-support.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

let demo: Demo;
let workbench: Workbench;

beforeAll(async () => {
  demo = await startDemo({ throttle: false });
  workbench = await startWorkbench({ env: demo.env });
});

screenshotFailures(() => workbench);

afterAll(async () => {
  await workbench?.close();
  await demo?.close();
});

test('a chain is a tree, and unticking its URL map spares all below it and nothing above', async () => {
  const panel = panelOf(workbench);
  const named = (pattern: RegExp) => demo.gcp.list().flatMap(({ name }) => pattern.exec(name)?.[0] ?? []);
  await workbench.connect('demo-gke');
  await workbench.row(/^Forwarding rules/).waitFor();
  await workbench.command('Flotsam: Dry Run');
  await panel.heading(/^Would delete/).waitFor();
  await clearNotifications(workbench);

  const map = panel.row('Plan', /k8s2-um-.*spring-sale/);
  expect(await map.locator('.branch').count()).toBe(2);
  await map.getByRole('checkbox').click();
  const backend = panel.row('Plan', /spring-sale.*backend service.*left out with its holder/i);
  await backend.click();
  expect(await backend.getByRole('checkbox').isDisabled()).toBe(true);
  expect(await panel.details.innerText()).toMatch(/Goes after[^]*k8s2-um-/i);
  await panel.button('Close details').click();
  expect(await panel.violations()).toEqual([]);
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    await workbench.screenshot(`chains-${theme}`);
  }

  const below = named(/^k8s1-.*spring-sale.*/);
  await panel.button(/^Delete \d+…/).click();
  await workbench.answer('Delete');
  await panel.heading('Finished').waitFor();
  expect(named(/^k8s2-\w\w(?=-.*spring-sale)/)).toEqual(['k8s2-um']);
  expect([below.length, named(/^k8s1-.*spring-sale.*/)]).toEqual([3, below]);
});
