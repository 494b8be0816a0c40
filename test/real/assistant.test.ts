import { afterAll, beforeAll, expect, it } from 'vitest';
import { addLeakedNic, addMachine, startSandbox, type Sandbox } from '../../src/sandbox/index.ts';
import { serviceWith } from '../assistant/samples.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

const LEAKED = 'aks-general-x7k2p';
const POLL = { timeout: 60_000 };

let sandbox: Sandbox;
let workbench: Workbench;

beforeAll(async () => {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-aaaaa');
  addLeakedNic(sandbox, 'general-x7k2p', { addresses: 30 });
  workbench = await startWorkbench({
    env: sandbox.env,
    files: {
      'service.yaml': serviceWith(`'{"exposed_ports": {"8080": {}}}'`),
      'runbook.md': `${LEAKED} has held addresses since Monday. Größe 😀\n`,
      'team/.flotsam.yml': `protect:\n  - name: ${LEAKED}\n`,
      '.flotsam.yaml': 'protect:\n  - name: "*-aaaaa"\n    reason: the build node\n',
    },
  });
});
screenshotFailures(() => workbench);
afterAll(async () => {
  await workbench?.close();
  await sandbox.close();
});

const editor = () => workbench.page.locator('.part.editor .monaco-editor').first();
const lens = (title: string | RegExp) => editor().locator('.codelens-decoration').getByText(title);

async function goTo(line: number, column: number) {
  await workbench.command('Go to Line/Column...');
  await workbench.type(`:${line}:${column}`);
}

/** Shows the hover at the cursor in both themes, and returns its text. */
async function hoverText(screenshot: string) {
  const hover = editor().locator('.monaco-hover:visible');
  let text = '';
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    await workbench.command('Show or Focus Hover');
    await expect.poll(() => hover.innerText(), POLL).toMatch(/flotsam/i);
    text = await hover.innerText();
    await workbench.screenshot(`${screenshot}-${theme}`);
    await workbench.page.keyboard.press('Escape');
  }
  return text;
}

it('squiggles a manifest and fixes it, with no connection', async () => {
  const { page } = workbench;
  await workbench.openFile('service.yaml');
  const squiggle = editor().locator('.squiggly-error');
  await squiggle.waitFor();
  await goTo(7, 49);
  expect(await hoverText('assistant-squiggle')).toContain('Port 8080 is exposed');

  await workbench.command('Show or Focus Hover');
  await editor().locator('.monaco-hover:visible').getByText('neg-annotation-invalid').click();
  const { webview } = workbench;
  const entry = webview.getByRole('heading', { name: 'neg-annotation-invalid' });
  await entry.waitFor();
  // The entry stands alone, so no scroll can land on another.
  expect(await webview.getByRole('heading').allInnerTexts()).toEqual(['neg-annotation-invalid']);
  expect(await entry.evaluate((heading) => heading.getBoundingClientRect().top < innerHeight)).toBe(true);
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    await webview.locator(`body.vscode-${theme}`).waitFor();
    await workbench.screenshot(`assistant-manual-${theme}`);
  }
  await webview.getByRole('link', { name: 'Findings' }).click();
  await webview.getByRole('heading', { name: 'launch-terminate-race' }).waitFor();
  await webview.getByRole('link', { name: 'Lifecycle diagnostics' }).click();
  await webview.getByRole('heading', { name: 'Who refused' }).waitFor();
  await workbench.command('View: Close Editor');

  await workbench.command('Quick Fix...');
  await page.locator('.action-widget').getByText("Expose the Service's port 80").waitFor();
  await workbench.screenshot('assistant-quick-fix');
  await page.keyboard.press('Enter');
  await squiggle.waitFor({ state: 'detached' });
  expect(await editor().locator('.view-lines').innerText()).toContain('{"80":');
  expect(sandbox.cluster.traffic.requests()).toEqual([]);
});

it('shows a verdict on a name in a runbook', async () => {
  await workbench.connect(sandbox.contexts[0]!);
  await workbench.row(/^NICs/).waitFor();
  await workbench.openFile('runbook.md');
  await goTo(1, 5);
  expect(await hoverText('assistant-hover')).toContain(`orphan: NIC ${LEAKED}`);
});

it('finds a resource by its verdict and type, and a NodePool with no diagnosis', async () => {
  await workbench.command('Go to Symbol in Workspace...');
  const rows = workbench.quickInput.locator('.monaco-list-row .label-name');
  for (const [query, found] of [
    ['orphan nic', `${LEAKED} (orphan NIC)`],
    ['nodepool general', 'general (NodePool)'],
  ]) {
    await workbench.quickInput.locator('input').fill(`#${query}`);
    await expect.poll(async () => (await rows.allInnerTexts()).map((text) => text.trim()), POLL).toEqual([found]);
  }
  await workbench.page.keyboard.press('Enter');
  await editor().getByText('karpenter.sh/v1').first().waitFor();
});

it('counts what a policy entry protects', async () => {
  await workbench.openFile('.flotsam.yaml');
  await lens(/Protects\s4\sresources:\s1\sNIC,\s1\sVM,\s1\sNode\sand\s1\snode\slease/).waitFor();
  await workbench.screenshot('assistant-policy');
});

it('marks a policy in a subfolder as not in force', async () => {
  await workbench.openFile('team/.flotsam.yml');
  await lens(/Not\sin\sforce/).waitFor();
  await editor().locator('.squiggly-warning').waitFor();
  await goTo(1, 3);
  expect(await hoverText('assistant-policy-not-in-force')).toContain('not in force, so it protects nothing');
});

it('opens the resource from its name, and deletes it from its lens once confirmed', async () => {
  await workbench.openFile('runbook.md');
  await goTo(1, 5);
  await workbench.page.keyboard.press('F12');
  await lens('Explain').waitFor();
  await editor().locator('.squiggly-warning').waitFor();
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    await workbench.screenshot(`assistant-resource-${theme}`);
  }

  await lens('Delete…').click();
  await workbench.dialog.waitFor();
  expect(sandbox.azure.names('nic')).toContain(LEAKED);
  await workbench.answer('Delete');
  await expect.poll(() => sandbox.azure.names('nic'), POLL).toEqual(['aks-general-aaaaa']);
  await editor()
    .getByText(/no\slonger\sexists/)
    .waitFor();
});
