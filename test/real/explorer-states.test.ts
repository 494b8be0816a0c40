import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { addLeakedNic, addMachine, node, startSandbox, type Sandbox } from '../../src/sandbox/index.ts';
import { DEVICE_CODE, deviceCodeLogin } from '../support/plugin.ts';
import { connect } from '../support/test-session.ts';
import { clearNotifications } from './panel-support.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

let sandbox: Sandbox;
let workbench: Workbench;

const sees = (text: string | RegExp) => workbench.sidebar.getByText(text).first().waitFor();
const press = (button: string) => workbench.sidebar.getByRole('button', { name: button, exact: true }).last().click();
const openView = () => workbench.page.getByRole('tab', { name: /^Flotsam/ }).click();

/** The language servers among the processes that this workbench started. */
function serverPids() {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  const own = rows.filter((row) => row.includes(join(workbench.env.HOME, 'extensions')) && row.endsWith('server.js'));
  return own.map((row) => Number.parseInt(row));
}

async function start(options: (sandbox: Sandbox) => Parameters<typeof startWorkbench>[0]) {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-alive');
  workbench = await startWorkbench(options(sandbox));
  await openView();
}

async function stop() {
  await workbench?.close();
  await sandbox.close();
}

afterEach(async ({ task }) => {
  await workbench.screenshot(`state-${task.name.replace(/\W+/g, '-').slice(0, 40)}`);
});

describe('a trusted workspace', () => {
  beforeAll(() => start(({ env }) => ({ env, files: { 'values.yaml': 'replicas: 2\n' } })));
  afterAll(stop);

  test('not connected: no server runs, even with an unrelated document open', async () => {
    await sees('Nothing is contacted until you connect');
    await workbench.openFile('values.yaml');
    await workbench.page.getByRole('tab', { name: /values.yaml/ }).waitFor();
    await workbench.command('Flotsam: Scan');
    await workbench.notification('Nothing is connected').waitFor();
    expect(serverPids()).toEqual([]);
  });

  test('failed: keeps its row, which names the cause', async () => {
    sandbox.cluster.traffic.fail({}, 500);
    await press('Connect to Cluster');
    await workbench.pick('demo-aks');
    await workbench.row(/^Failed: demo-aks/).waitFor();
    await workbench.notification(/500/).waitFor();
    sandbox.cluster.traffic.heal();
  });

  test("signed out: the cluster's login has expired", async () => {
    const renew = sandbox.cluster.expireToken();
    await workbench.contextMenu(workbench.row(/^Failed: demo-aks/), 'Reconnect');
    await workbench.row(/^Expired: demo-aks/).waitFor();
    renew();
  });

  test('clean: names the cluster, and shows what is in use and what was not examined', async () => {
    await workbench.contextMenu(workbench.row(/^Expired: demo-aks/), 'Sign In');
    await sees('No orphans in what was examined of demo-aks. Scanned just now.');
    await workbench.screenshot('state-clean');
    await workbench.row('NICs, 1').waitFor();
    await workbench.row(/^Not examined, application gateways/).click();
    await workbench.row(/^DNS records/).waitFor();
  });

  test('incomplete: an unreadable source is never shown as clean', async () => {
    addLeakedNic(sandbox, 'general-leak1');
    const allow = sandbox.cluster.forbid('nodeclaims');
    await workbench.connect('demo-aks');
    await sees(/^Incomplete: could not read nodeclaims/);
    await workbench.row(/^Forbidden. Could not read nodeclaims/).waitFor();
    allow();
  });

  test('blind: a cloud that no live Node binds is never shown as clean', async () => {
    const { status } = sandbox.cluster.get('nodes', 'aks-general-alive')!;
    sandbox.cluster.patch('nodes', 'aks-general-alive', { status: node('dead', { ready: false }).status });
    await workbench.command('Flotsam: Scan');
    await sees(/^Incomplete: could not judge NICs/);
    await workbench.row(/^Could not judge NICs/).waitFor();
    await workbench.command('Flotsam: Open Panel');
    await workbench.webview.getByText(/^Could not judge NICs/).waitFor();
    sandbox.cluster.patch('nodes', 'aks-general-alive', { status });
  });

  test('crashed: is reported, and a restart brings the cluster back', async () => {
    const [pid, ...others] = serverPids();
    expect(others).toEqual([]);
    process.kill(pid, 'SIGKILL');
    await workbench.notification('stopped unexpectedly').waitFor();
    await workbench.row(/^Failed: demo-aks/).waitFor();
    await sees('The Flotsam server stopped unexpectedly');
    await workbench.screenshot('state-crashed');
    expect(serverPids()).toEqual([]);

    await workbench.notification('stopped unexpectedly').getByRole('button', { name: 'Restart Server' }).click();
    await workbench.row('aks-general-leak1, orphan').waitFor();
    expect(serverPids()).toHaveLength(1);
  });

  test('a choice of resource groups becomes a quick pick', async () => {
    addMachine(sandbox, 'general-other', { resourceGroup: 'second-group' });
    await workbench.connect('demo-aks');
    await workbench.pick('second-group');
    await workbench.row(/^Subscription.*second-group/).waitFor();
    expect([...sandbox.azure.traffic.writes(), ...sandbox.cluster.traffic.requests({ method: 'DELETE' })]).toEqual([]);
  });
});

describe('a credential plugin', () => {
  beforeAll(() => start(({ env }) => ({ env })));
  afterAll(stop);

  test('its device code shows until the sign-in is over or cancelled, and is never logged', async () => {
    const login = deviceCodeLogin(sandbox, workbench.folder);
    copyFileSync(login.kubeconfig, sandbox.kubeconfigPath);
    const prompt = workbench.notification(DEVICE_CODE);
    await workbench.connect('demo-aks');
    await prompt.getByRole('button', { name: 'Cancel' }).click();
    await workbench.row(/^Expired: demo-aks/).waitFor();

    await workbench.connect('demo-aks');
    await prompt.getByRole('link', { name: 'https://login.example/devicelogin' }).waitFor();
    login.signIn();
    await sees('No orphans in what was examined');
    await prompt.waitFor({ state: 'detached' });
    const log = await workbench.log();
    expect(log).toContain('Connected to demo-aks');
    for (const secret of [sandbox.cluster.token, DEVICE_CODE]) expect(log).not.toContain(secret);
  });
});

describe("VS Code's Microsoft account", () => {
  beforeAll(() =>
    start(({ kubeconfigPath, azure }) => ({
      theme: 'light',
      settings: { 'flotsam.kubeconfig': kubeconfigPath, 'flotsam.azure.endpoint': azure.url },
    })),
  );
  afterAll(stop);

  test('signed out: the user is asked once, and declines', async () => {
    await workbench.connect('demo-aks');
    expect(await workbench.dialog.innerText()).toMatch(/Flotsam.*wants to sign in using Microsoft/);
    await workbench.answer('Cancel');
    await workbench.row(/^Signed out of Azure: demo-aks/).waitFor();
    expect(await workbench.dialog.count()).toBe(0);
  });

  test('Sign In asks for the account when Azure wants one, and not when the cluster does', async () => {
    await workbench.command('Flotsam: Sign In');
    expect(await workbench.dialog.innerText()).toMatch(/wants to sign in using Microsoft/);
    await workbench.answer('Cancel');

    sandbox.cluster.expireToken();
    await workbench.command('Flotsam: Reconnect');
    await workbench.row(/^Expired: demo-aks/).waitFor();
    await clearNotifications(workbench);
    await workbench.command('Flotsam: Sign In');
    await workbench.notification(/rejected the credentials/).waitFor();
    expect(await workbench.dialog.count()).toBe(0);
  });

  test('the walkthrough opens', async () => {
    await workbench.command('Welcome: Open Walkthrough...');
    await workbench.pick('Get Started with Flotsam');
    await workbench.page.getByText('Try a dry run').waitFor();
    await workbench.webview.getByText('435 orphans').waitFor();
  });
});

describe('an untrusted workspace', () => {
  beforeAll(() => start(({ env }) => ({ env, trusted: false })));
  afterAll(stop);

  test('untrusted: refuses to connect', async () => {
    await sees('This workspace is not trusted');
    await workbench.command('Flotsam: Connect to Cluster');
    await workbench.notification('no credentials in an untrusted workspace').waitFor();
    expect(sandbox.cluster.traffic.requests()).toEqual([]);
  });

  test('a snapshot opens, and offers no delete', async () => {
    addLeakedNic(sandbox, 'general-leak1');
    const session = await connect({}, { face: 'cli', env: workbench.env });
    await session.api.saveSnapshot(join(workbench.folder, 'monday.json'));
    mkdirSync(join(workbench.folder, 'saved'));
    copyFileSync(join(workbench.folder, 'monday.json'), join(workbench.folder, 'saved', 'copy.json'));
    await session.close();

    await workbench.command('Flotsam: Open Snapshot');
    await workbench.pick('Files…');
    await workbench.pick('monday.json');
    await workbench.row('aks-general-leak1, orphan').click({ button: 'right' });
    await workbench.page.getByRole('menuitem', { name: 'Explain' }).waitFor();
    expect(await workbench.page.getByRole('menuitem', { name: 'Delete…' }).count()).toBe(0);
    await workbench.page.keyboard.press('Escape');
  });

  test('a folder opens too, and what both show is counted once', async () => {
    await workbench.command('Flotsam: Open Snapshot');
    await workbench.pick('A folder…');
    await workbench.pick('saved');
    await expect
      .poll(() => workbench.quickInput.locator('input').inputValue(), { timeout: 30_000 })
      .toMatch(/saved\/$/);
    await workbench.quickInput.getByRole('button', { name: 'OK' }).click();
    await workbench.row('saved (from files), 1 orphan · same cluster as monday.json').waitFor();
    await sees(/: 1 orphan,/);
  });
});
