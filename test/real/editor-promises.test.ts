// What the screen spares is spared, and a connection that fails stays in sight. Each test goes on from the last.

import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  addEksMachine,
  addLeakedInstance,
  addLeakedNic,
  addMachine,
  azureId,
  cniEni,
  startSandbox,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf, type Panel } from './panel-support.ts';
import { gate } from './support/gate.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { waitUntil } from './support/tools.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

/** More than a sweep has in flight at once, so that a stop leaves some unsent. */
const LEAKS = 130;
const SPARED = ['aks-leak-001', 'aks-leak-002'];
const LIVE = 'aks-general-alive';
const AKS = 'demo-aks';
const EKS = 'staging';

let sandbox: Sandbox;
let workbench: Workbench;
let panel: Panel;
let staging: Sandbox['cluster'];
let enis: string[];

const sees = (text: string | RegExp) => workbench.sidebar.getByText(text).first().waitFor();
const leaked = () => sandbox.azure.names('nic').filter((name) => name.startsWith('aks-leak-'));
const policy = () => readFileSync(join(workbench.env.XDG_CONFIG_HOME, 'flotsam', 'policy.yaml'), 'utf8');
const select = async (...rows: string[]) => {
  // On a slow machine the tooltip of the row under the mouse has time to cover the next.
  const leave = () => workbench.page.mouse.move(0, 0);
  await leave();
  await workbench.row(rows[0]).click({ position: { x: 100, y: 10 } });
  for (const row of rows.slice(1)) {
    await leave();
    await workbench.row(row).click({ modifiers: ['ControlOrMeta'] });
  }
  return workbench.row(rows[0]);
};

async function onCluster(command: string, context: string) {
  await workbench.command(`Flotsam: ${command}`);
  await workbench.pick(context);
}

async function filter(text: string) {
  await workbench.command('Flotsam: Filter');
  await workbench.type(text);
}

beforeAll(async () => {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-alive');
  staging = await sandbox.addCluster(EKS);
  addEksMachine({ ...sandbox, cluster: staging }, 'general-alive');
  workbench = await startWorkbench({ env: sandbox.env, viewport: { width: 1400, height: 1200 } });
  panel = panelOf(workbench);
});

screenshotFailures(() => workbench);

afterAll(async () => {
  await workbench?.close();
  await sandbox?.close();
});

describe('a connection that fails', () => {
  const HALF_CLEAN = `Expired: ${EKS} could not be read. No orphans in what was examined of ${AKS}. Scanned just now.`;
  let renew: () => void;

  test('keeps its row beside a clean cluster, from its first connect on', async () => {
    renew = staging.expireToken();
    await workbench.connect(AKS);
    await workbench.row(`${AKS}, no orphans`).waitFor();
    await workbench.connect(EKS);
    await workbench.row(`Expired: ${EKS}`).waitFor();
    await sees(HALF_CLEAN);
    await workbench.screenshot('two-clusters-one-expired-dark');
  });

  test.each(['Sign In', 'Reconnect', 'Restart Server', 'Scan'])('is still there after %s', async (command) => {
    await clearNotifications(workbench);
    await workbench.command(`Flotsam: ${command}`);
    await workbench.notification(new RegExp(`^${EKS}: |${EKS}: The cluster rejected`)).waitFor();
    await sees(HALF_CLEAN);
    await workbench.row(`Expired: ${EKS}`).waitFor();
  });

  test('is offered to commands, which say why they cannot run, and Doctor examines it', async () => {
    await onCluster('Sweep Orphans', EKS);
    await workbench.notification(`${EKS} is not connected`).waitFor();
    await workbench.contextMenu(workbench.row(`Expired: ${EKS}`), 'Doctor');
    await workbench.webview
      .getByText(/rejected the credentials/)
      .first()
      .waitFor();
    await workbench.screenshot('doctor-failed-dark');
    await workbench.command('Flotsam: Open Policy');
    // A webview can take the focus back after the palette, and the question must outlast that.
    await workbench.quickInput.getByPlaceholder('Which cluster?').waitFor();
    await workbench.webview
      .getByText(/rejected the credentials/)
      .first()
      .click();
    await workbench.pick(EKS);
    await workbench.page.locator('.monaco-editor').getByText('Flotsam never deletes').waitFor();
    await workbench.command('View: Close All Editors');
  });

  test('works on the next Scan once its token is renewed, also when that expires while it is open', async () => {
    renew();
    await workbench.command('Flotsam: Scan');
    await sees(`No orphans in what was examined of ${AKS} and ${EKS}.`);

    const kubeconfig = readFileSync(sandbox.kubeconfigPath, 'utf8');
    writeFileSync(sandbox.kubeconfigPath, kubeconfig.replace(staging.token, 'an-old-token'));
    await workbench.command('Flotsam: Reconnect');
    await sees(HALF_CLEAN);
    writeFileSync(sandbox.kubeconfigPath, kubeconfig);
    await workbench.command('Flotsam: Scan');
    await workbench.row(`${EKS}, no orphans`).waitFor();

    renew = staging.expireToken();
    await workbench.command('Flotsam: Scan');
    await sees(HALF_CLEAN);
    await workbench.row(/^Expired. Could not read/).waitFor();
    renew();
    await workbench.command('Flotsam: Scan');
    await workbench.row(`${EKS}, no orphans`).waitFor();
  });

  test('deletes nothing while it does not know its cluster, and learns that on the next Scan', async () => {
    const eni = cniEni('early');
    sandbox.aws.put(eni);
    const ban = staging.traffic.fail({ path: /namespaces\/kube-system$/ }, 403);
    await workbench.command('Flotsam: Reconnect');
    await workbench.row(/kube-system namespace cannot be read/).waitFor();
    ban.remove();
    await onCluster('Sweep Orphans', EKS);
    await workbench.notification('could not be read on connecting, so nothing can be deleted').waitFor();
    await workbench.command('Flotsam: Scan');
    await workbench.row(/kube-system namespace cannot be read/).waitFor({ state: 'detached' });
    await workbench.contextMenu(workbench.row(`${EKS}, 1 orphan`), 'Sweep Orphans');
    await workbench.answer('Delete');
    await workbench.row(`${EKS}, no orphans`).waitFor();
    expect(sandbox.aws.has(eni.NetworkInterfaceId)).toBe(false);
  });

  test('says unreachable when its server hangs, and holds up no other', async () => {
    const hang = staging.traffic.hang({});
    for (let index = 0; index < LEAKS; index++) addLeakedNic(sandbox, `leak-${String(index).padStart(3, '0')}`);
    await workbench.command('Flotsam: Scan');
    await workbench.row(`${AKS}, ${LEAKS} orphans`).waitFor();
    await workbench.row(`Unreachable: ${EKS}`).waitFor();
    hang.remove();
  });

  test('one context by two routes is one row, and is counted once', async () => {
    // The file dialog starts beside the policy, which was opened last.
    copyFileSync(sandbox.kubeconfigPath, join(workbench.env.XDG_CONFIG_HOME, 'flotsam', 'copy.yaml'));
    const connects = async () => (await workbench.log()).split(`Connected to ${AKS}`).length;
    const before = await connects();
    await workbench.command('Flotsam: Connect to Cluster');
    await workbench.pick('Another kubeconfig file…');
    await workbench.pick('copy.yaml');
    await workbench.pick(AKS);
    await waitUntil('it has connected', async () => (await connects()) > before);
    await workbench.row(`${AKS}, connecting`).waitFor({ state: 'detached' });
    await workbench.row(`${AKS}, ${LEAKS} orphans`).waitFor();
    await sees(`In ${AKS}: ${LEAKS} orphans`);
    await waitUntil('one row is left', async () => (await workbench.row(new RegExp(`^${AKS}`)).count()) === 1);
  });

  test('after a reload nothing is contacted until one click restores both', async () => {
    const requests = () => [sandbox.cluster, staging].map(({ traffic }) => traffic.requests().length);
    // The scan that the last test began may still be reading.
    let before: number[] = [];
    await waitUntil('the clusters are left alone', async () => {
      before = requests();
      await workbench.page.waitForTimeout(2000);
      return String(requests()) === String(before);
    });
    const reloaded = workbench.page.waitForEvent('load');
    await workbench.command('Developer: Reload Window');
    await reloaded;
    const restore = workbench.sidebar.getByRole('button', { name: 'Restore Connections' });
    await restore.waitFor();
    await workbench.screenshot('restorable-dark');
    expect(requests()).toEqual(before);
    await restore.click();
    await workbench.row(`${AKS}, ${LEAKS} orphans`).waitFor();
    await workbench.row(`${EKS}, no orphans`).waitFor();
  });
});

describe('what is shown is what is acted on', () => {
  test('Delete is offered on what is in use, and refuses with the reason', async () => {
    await filter(`${AKS} azure-nic alive`);
    await workbench.contextMenu(workbench.row(`${LIVE}, in-use`), 'Delete…');
    await workbench.notification(new RegExp(`Nothing was deleted. ${LIVE} is left alone \\(in-use\\). .*VM`)).waitFor();
    await clearNotifications(workbench);

    await onCluster('Delete…', AKS);
    await workbench.type('alive azure-nic');
    await workbench.notification(`${LIVE} is left alone`).waitFor();
    expect(sandbox.azure.traffic.writes()).toEqual([]);
  });

  test('a selection that holds one keeps the command, and a double click asks once', async () => {
    await filter('azure-nic aks-');
    await workbench.contextMenu(await select('aks-leak-000, orphan', `${LIVE}, in-use`), 'Delete…');
    expect(await workbench.dialog.innerText()).toMatch(
      new RegExp(`Delete 1 NIC[^]*${LIVE} is left alone \\(in-use\\)`),
    );
    await workbench.answer('Cancel');

    const row = await select('aks-leak-000, orphan');
    await row.getByRole('button', { name: 'Delete…' }).dblclick();
    await workbench.answer('Delete');
    await workbench.row(`${AKS}, ${LEAKS - 1} of ${LEAKS - 1} orphans`).waitFor();
    expect(await workbench.dialog.count()).toBe(0);
    await workbench.command('Flotsam: Clear Filter');
  });

  test('Protect asks about many, can be undone, and shows in the dry run', async () => {
    await workbench.contextMenu(workbench.row(`${AKS}, ${LEAKS - 1} orphans`), 'Dry Run');
    await panel.heading(`Would delete ${LEAKS - 1} NICs`).waitFor();
    await workbench.contextMenu(await select('aks-leak-003, orphan', 'aks-leak-004, orphan'), 'Protect');
    expect(await workbench.dialog.innerText()).toContain(`Protect 2 NICs in ${AKS}?`);
    await workbench.answer('Protect');
    await panel.tab('Dry Run').click();
    await panel.heading(`Would delete ${LEAKS - 3} NICs`).waitFor();
    expect(await panel.row('Plan', 'aks-leak-003').innerText()).toContain('skipped');

    await workbench.notification('Protected 2 NICs').getByRole('button', { name: 'Undo' }).click();
    await panel.heading(`Would delete ${LEAKS - 1} NICs`).waitFor();
    expect(policy()).not.toContain('aks-leak');
  });

  test('saving the policy refreshes the tree, and Unprotect removes an entry', async () => {
    await onCluster('Open Policy', AKS);
    await workbench.page.locator('.monaco-editor').getByText('Flotsam never deletes').click();
    const entry = `version: 1\nprotect:\n  - id: ${azureId('nic', 'aks-leak-005')}\n`;
    await workbench.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(entry)})`);
    await workbench.page.keyboard.press('ControlOrMeta+A');
    await workbench.page.keyboard.press('ControlOrMeta+V');
    await workbench.page.locator('.monaco-editor').getByText('Flotsam never deletes').waitFor({ state: 'detached' });
    await workbench.page.keyboard.press('ControlOrMeta+S');
    await workbench.row(`${AKS}, ${LEAKS - 2} orphans`).waitFor();
    await workbench.command('View: Close Editor');

    await workbench.row('Protected, 1').click();
    await workbench.contextMenu(workbench.row('aks-leak-005, protected'), 'Unprotect');
    await workbench.answer('Unprotect');
    await workbench.row(`${AKS}, ${LEAKS - 1} orphans`).waitFor();
    expect(policy()).not.toContain('aks-leak');
  });

  test('an untick outlasts Reconnect, a dry run of everything selected, and Sweep Orphans', async () => {
    const rest = LEAKS - 1 - SPARED.length;
    await clearNotifications(workbench);
    // The last test's plan looks just like the new one, and a click on it would be refused.
    await workbench.command('Flotsam: Reconnect');
    await panel.heading('No dry run yet').waitFor();
    await workbench.row(`${AKS}, ${LEAKS - 1} orphans`).waitFor();
    await onCluster('Dry Run', AKS);
    for (const name of SPARED) await panel.row('Plan', name).getByRole('checkbox').click();
    await panel.heading(`Would delete ${rest} NICs`).waitFor();

    await workbench.command('Flotsam: Reconnect');
    await panel.heading('No dry run yet').waitFor();
    await workbench.row(`${SPARED[0]}, orphan, unticked`).waitFor();
    await panel.tab('Resources').click();
    await panel.button('Select All').click();
    await panel.button('Dry Run').click();
    await panel.heading(`Would delete ${rest} NICs`).waitFor();

    await onCluster('Sweep Orphans', AKS);
    expect(await workbench.dialog.innerText()).toMatch(`Delete ${rest} NICs`);
    expect(await workbench.dialog.innerText()).toContain(`you unticked them: ${SPARED.join(', ')}`);
    await workbench.answer('Cancel');
    await workbench.contextMenu(workbench.row(`${SPARED[0]}, orphan`), 'Delete…');
    await workbench.notification(/Nothing was deleted. Left out, because you unticked it/).waitFor();
    await clearNotifications(workbench);
  });

  test("the header's tick under Not deleted does not reach what was spared", async () => {
    const { open, wait } = gate();
    const hold = sandbox.azure.traffic.before({ method: 'DELETE' }, wait);
    await panel.button(/^Delete \d+…$/).click();
    await workbench.answer('Delete');
    await waitUntil('a delete has left', () => hold.hits > 0);
    await workbench.command('Flotsam: Restart Server');
    await workbench.notification(/sweep .*running/).waitFor();
    await panel.button('Stop').click();
    await panel.heading('Stopping…').waitFor();
    open();
    await panel.heading('Stopped').waitFor();

    await panel.button(/^Not deleted/).click();
    const all = workbench.webview.getByRole('checkbox', { name: 'Include all' });
    await all.click();
    await panel.button(/^Resume/).waitFor({ state: 'detached' });
    await all.click();
    await panel.button(`Resume ${leaked().length - SPARED.length}…`).click();
    await workbench.answer('Delete');
    await panel.heading('Finished').waitFor();
    expect(leaked()).toEqual(SPARED);
  });

  test('a slow dry run leaves the panel where the user has taken it', async () => {
    enis = ['a', 'b', 'c'].map((key) => {
      const eni = cniEni(key);
      sandbox.aws.put(eni);
      return eni.NetworkInterfaceId;
    });
    await clearNotifications(workbench);
    await panel.choose('Target', EKS);
    await panel.heading('No dry run yet').waitFor();
    const { open, wait } = gate();
    const hold = staging.traffic.before({}, wait);
    await panel.button('Dry Run').click();
    await waitUntil('the scan has begun', () => hold.hits > 0);
    await panel.choose('Target', AKS);
    await panel.heading('Finished').waitFor();
    open();
    const offer = workbench.notification(`The dry run of ${EKS} is in the panel`);
    await offer.waitFor();
    expect(await panel.heading('Finished').count()).toBe(1);
    await offer.getByRole('button', { name: 'Show' }).click();
    await panel.heading('Would delete 3 ENIs').waitFor();
  });

  test('Sweep Orphans keeps to the filter, and says so', async () => {
    await filter(enis[0]);
    await onCluster('Sweep Orphans', EKS);
    expect(await workbench.dialog.innerText()).toMatch(
      /Delete 1 ENI[^]*Only what the filter "eni-\w+" shows.*3 orphans/,
    );
    await workbench.screenshot('sweep-filtered-dark');
    await workbench.answer('Delete');
    await workbench.row(`${EKS}, 0 of 2 orphans`).waitFor();
    expect(enis.map((id) => sandbox.aws.has(id))).toEqual([false, true, true]);
  });

  test("Disconnect clears the filter, and Sweep on a context's row reaches its cloud", async () => {
    await workbench.contextMenu(workbench.row(new RegExp(`^${AKS}`)), 'Disconnect');
    await workbench.contextMenu(workbench.row(`${EKS}, 2 orphans`), 'Sweep Orphans');
    await workbench.answer('Delete');
    await workbench.row(`${EKS}, no orphans`).waitFor();
    expect(enis.filter((id) => sandbox.aws.has(id))).toEqual([]);
  });

  test('Cancel says at once what was already sent and will still go', async () => {
    addLeakedInstance({ ...sandbox, cluster: staging }, 'general-slow');
    sandbox.aws.setShutdownDuration(600_000);
    await clearNotifications(workbench);
    await workbench.command('Flotsam: Sweep Orphans');
    await workbench.answer('Delete');
    await waitUntil('it is terminating', () =>
      sandbox.aws.traffic.requests({ body: 'Action=TerminateInstances' }).some(({ body }) => !body.includes('DryRun')),
    );
    await workbench
      .notification(/Deleting in/)
      .getByRole('button', { name: 'Cancel' })
      .click();
    await workbench.notification(/already sent/).waitFor();
  });
});
