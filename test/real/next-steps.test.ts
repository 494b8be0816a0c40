// The editor's form of a next step is a button, and of --verbose the output channel's debug level.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addLeakedNic, addMachine, startSandbox, type Sandbox } from '../../src/sandbox/index.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { waitUntil } from './support/tools.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

let sandbox: Sandbox;
let workbench: Workbench;

beforeAll(async () => {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-alive');
  addLeakedNic(sandbox, 'general-leak1');
  sandbox.cluster.forbid('nodeclaims');
  workbench = await startWorkbench({ env: sandbox.env });
  await workbench.page.getByRole('tab', { name: /^Flotsam/ }).click();
});
afterAll(async () => {
  await workbench?.close();
  await sandbox.close();
});
screenshotFailures(() => workbench);

async function screenshots(name: string) {
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    await workbench.screenshot(`${name}-${theme}`);
  }
}

async function doctorHasRun() {
  const preview = workbench.page.getByRole('tab', { name: /Doctor\.md/ });
  await preview.waitFor();
  await preview.click({ button: 'middle' });
  await preview.waitFor({ state: 'detached' });
}

test("a gap's row runs its action", async () => {
  await workbench.connect('demo-aks');
  const row = workbench.row(/^Forbidden. Could not read nodeclaims/);
  await row.hover();
  await row.getByRole('button', { name: 'Take the Next Step' }).click();
  await doctorHasRun();
});

test('the panel says the sentence, names no command line, and links the action', async () => {
  await workbench.command('Flotsam: Open Panel');
  const link = workbench.webview.getByText('Run Doctor').first();
  await link.waitFor();
  const text = await workbench.webview.locator('body').innerText();
  expect(text).toContain('Ask for that permission.');
  expect(text).not.toMatch(/flotsam doctor|--context/);
  await screenshots('next-step-panel');
  await link.click();
  await doctorHasRun();
});

test('requests are logged at the debug level alone, without their token', async () => {
  const request = /GET https:\S+\/api\/v1\/nodes 200 \d+ ms/;
  expect(await workbench.log()).not.toMatch(request);

  await workbench.command('Developer: Set Log Level...');
  await workbench.pick('Flotsam');
  await workbench.pick('Debug');
  await waitUntil('a scan is logged', async () => {
    await workbench.command('Flotsam: Scan');
    return /\/nodeclaims 403 /.test(await workbench.log());
  });
  await waitUntil('the Nodes are logged', async () => request.test(await workbench.log()));
  expect(await workbench.log()).not.toContain(sandbox.cluster.token);
});

test("an error's button opens the setting that fixes it", async () => {
  await workbench.configure({ 'flotsam.kubeconfig': join(workbench.folder, 'missing') });
  const error = workbench.notification('Cannot use the kubeconfig');
  await waitUntil('the setting is in force', async () => {
    await workbench.command('Flotsam: Connect to Cluster');
    return error.waitFor({ timeout: 3000 }).then(
      () => true,
      () => false,
    );
  });
  expect(await error.innerText()).not.toContain('--kubeconfig');
  await screenshots('next-step-error');
  await error.getByRole('button', { name: 'Open Settings' }).click();
  await workbench.page.locator('.settings-editor').getByText('flotsam.kubeconfig').first().waitFor();
});
