import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { addLeakedVm, azureId, GKE, groupId, plainNic, startDemo, type Demo } from '../../src/sandbox/index.ts';
import { screenshotFailures } from './support/screenshot-failures.ts';
import { waitUntil } from './support/tools.ts';
import { REDRAW_DELAY_MS, startWorkbench, type Workbench } from './support/workbench.ts';

// Tall, because the tree draws only the rows that are in sight.
const viewport = { width: 1400, height: 1600 };

let workbench: Workbench;

screenshotFailures(() => workbench);

/** Reads a sandbox that runs in the extension's server, as any client would. */
async function read(endpoint: string, token: string, path: string) {
  const reply = await fetch(new URL(path, endpoint), { headers: { authorization: `Bearer ${token}` } });
  expect(reply.status).toBe(200);
  return reply.json();
}

async function filter(text: string) {
  await workbench.command('Flotsam: Filter');
  await workbench.type(text);
}

/**
 * Clicks just as a scan's result redraws the tree: the extension host has let go of its rows, and the page does not know yet.
 * A synchronous request keeps the page from hearing of it until the click is on its way.
 */
async function clickAsScanEnds(demo: Demo, aim: () => Promise<Locator>) {
  const { page } = workbench;
  const scans = async () => (await workbench.log()).match(/Scanned demo-aks/g)?.length ?? 0;
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const hold = demo.azure.traffic.before({}, () => released);
  await workbench.command('Flotsam: Scan');
  await workbench.sidebar.locator('.codicon-sync').waitFor();
  const before = await scans();
  const target = await aim();
  await page.route(
    '**/until-scanned',
    async (route) => {
      release();
      await waitUntil('the scan has ended', async () => (await scans()) > before);
      await sleep(REDRAW_DELAY_MS);
      await route.fulfill();
    },
    { times: 1 },
  );
  await target.evaluate((element) => {
    const request = new element.ownerDocument.defaultView.XMLHttpRequest();
    request.open('GET', '/until-scanned', false);
    request.send();
    element.click();
  });
  hold.remove();
}

describe('the demo', () => {
  /** Every demo starts the same, so this one says what the extension's was planted with. */
  let twin: Demo;
  let env: Record<string, string>;

  async function nics() {
    const names: string[] = [];
    let next: string | undefined = `${groupId()}/providers/Microsoft.Network/networkInterfaces?api-version=2024-05-01`;
    while (next) {
      const page = await read(env.FLOTSAM_AZURE_ENDPOINT, env.FLOTSAM_AZURE_TOKEN, next);
      names.push(...page.value.map(({ name }: { name: string }) => name));
      next = page.nextLink;
    }
    return names.sort();
  }

  async function negs() {
    const path = `/compute/v1/projects/${GKE.project}/aggregated/networkEndpointGroups`;
    const { items } = await read(env.FLOTSAM_GCP_ENDPOINT, env.FLOTSAM_GCP_TOKEN, path);
    const scopes = Object.values<{ networkEndpointGroups?: { name: string }[] }>(items);
    return [...new Set(scopes.flatMap((scope) => scope.networkEndpointGroups ?? []).map(({ name }) => name))].sort();
  }

  beforeAll(async () => {
    twin = await startDemo();
    await twin.close();
    workbench = await startWorkbench({ viewport });
  });
  afterAll(() => workbench?.close());

  test('opens with its orphans first, counted, and explained in a tooltip', async () => {
    await workbench.command('Flotsam: Open Demo');
    await workbench.row(/^NICs, 435 orphans/).waitFor();
    env = await workbench.demoEnv();
    await workbench.row('demo-aks (demo), 453 orphans').waitFor();
    await workbench.row(/^VMs, 3 orphans of \d+ · \$[\d.]+\/mo/).waitFor();
    await workbench.sidebar.getByText(/8,700 IPs in nodes-a.*Scanned just now/).waitFor();
    expect(await workbench.page.getByRole('tab', { name: /^Flotsam/ }).innerText()).toBe('453');

    await workbench.row(`${twin.planted.fleet.leakedNics[0]}, orphan`).hover();
    await workbench.page.locator('.monaco-hover').getByText('No VM has its name').waitFor();
    await workbench.screenshot('explorer-dark');
  });

  test('a right-click deletes one NIC, and a cancelled delete deletes none', async () => {
    const [first, second] = twin.planted.fleet.leakedNics;
    const before = await nics();
    await workbench.contextMenu(workbench.row(`${first}, orphan`), 'Delete…');
    expect(await workbench.dialog.innerText()).toMatch(/Delete 1 NIC[^]*Cluster: demo-aks[^]*Subscription: 3f2a9c1e-/);
    expect(await nics()).toEqual(before);
    await workbench.answer('Delete');
    await workbench.row(/^NICs, 434 orphans/).waitFor();
    expect(await nics()).toEqual(before.filter((name) => name !== first));

    await workbench.contextMenu(workbench.row(`${second}, orphan`), 'Delete…');
    await workbench.answer('Cancel');
    await workbench.dialog.waitFor({ state: 'hidden' });
    expect(await nics()).toEqual(before.filter((name) => name !== first));
  });

  test('Sweep Orphans deletes the leaked NICs and no other', async () => {
    const before = await nics();
    await workbench.setTheme('light');
    await workbench.command('Flotsam: Sweep Orphans');
    expect(await workbench.dialog.innerText()).toMatch(/Delete 434 NICs, 3 VMs/);
    await workbench.screenshot('explorer-confirm-light');
    await workbench.answer('Delete');
    await workbench.notification(/demo-aks \(demo\): 452 deleted/).waitFor({ timeout: 300_000 });
    await workbench.sidebar.getByText(/^0 orphans in what was examined, \d+ wait for review/).waitFor();
    expect(await nics()).toEqual(before.filter((name) => !twin.planted.fleet.leakedNics.includes(name)));
  });

  test('the GKE cluster is added beside it, and its leaked NEGs and load balancers are swept', async () => {
    await workbench.command('Flotsam: Open Demo');
    await workbench.pick('demo-gke');
    await workbench.row(/^NEGs, \d+ orphans/).waitFor();
    env = await workbench.demoEnv();
    await workbench.screenshot('explorer-two-clusters-light');
    const before = await negs();
    const { leakedNeg, leakedRecords, leakedParts } = twin.planted.gke;
    const behindLoadBalancers = leakedParts.filter(({ kind }) => kind === 'compute#networkEndpointGroup');
    const leaked = [leakedNeg, ...leakedRecords, ...behindLoadBalancers.map(({ name }) => name)];
    expect(before).toEqual(expect.arrayContaining(leaked));

    await workbench.command('Flotsam: Sweep Orphans');
    await workbench.pick('demo-gke (demo)');
    expect(await workbench.dialog.innerText()).toContain(`Project: ${GKE.project}`);
    await workbench.answer('Delete');
    await workbench.notification(`demo-gke (demo): ${3 + leakedParts.length} deleted (and 6 with them)`).waitFor();
    expect(await negs()).toEqual(before.filter((name) => !leaked.includes(name)));
  });
});

describe('a connected cluster', () => {
  let demo: Demo;
  const hasNic = (name: string) => demo.azure.has(azureId('nic', name));

  beforeAll(async () => {
    demo = await startDemo({ throttle: false });
    workbench = await startWorkbench({ viewport, env: demo.env });
  });
  afterAll(async () => {
    await workbench?.close();
    await demo.close();
  });

  test('is not contacted until the user connects, and shows large groups in pages', async () => {
    await workbench.command('Flotsam: Connect to Cluster');
    await workbench.quickInput.getByText('demo-aks').waitFor();
    expect(demo.cluster.traffic.requests()).toEqual([]);
    await workbench.pick('demo-aks');

    const sixth = workbench.row(`${demo.planted.fleet.leakedNics[5]}, orphan`);
    await workbench.row('Show 100 more, of 430').waitFor();
    expect(await sixth.count()).toBe(0);
    await workbench.row('Show 100 more, of 430').click();
    await sixth.waitFor();
  });

  test('several rows are protected, copied and deleted at once', async () => {
    const [first, second, third, fourth] = demo.planted.fleet.leakedNics;
    const selectBoth = async (...names: string[]) => {
      for (const name of names) await workbench.row(`${name}, orphan`).click({ modifiers: ['ControlOrMeta'] });
      return workbench.row(`${names[0]}, orphan`);
    };
    await workbench.contextMenu(await selectBoth(first, second), 'Protect');
    await workbench.answer('Protect');
    await workbench.row(/^NICs, 433 orphans/).waitFor();

    const selected = await selectBoth(third, fourth);
    await workbench.contextMenu(selected, 'Copy ID');
    const copied = [third, fourth].map((name) => azureId('nic', name).toLowerCase()).join('\n');
    await expect
      .poll(async () => ((await workbench.page.evaluate('navigator.clipboard.readText()')) as string).toLowerCase(), {
        timeout: 30_000,
      })
      .toBe(copied);

    await workbench.contextMenu(selected, 'Delete…');
    expect(await workbench.dialog.innerText()).toContain('Delete 2 NICs');
    await workbench.answer('Delete');
    await workbench.row(/^NICs, 431 orphans/).waitFor();
    expect([first, second, third, fourth].map(hasNic)).toEqual([true, true, false, false]);
  });

  test('a disk under review needs its name typed, and is snapshotted first', async () => {
    const name = demo.planted.storageAndAddresses.disks.withoutVolume;
    const ask = async () => {
      await workbench.contextMenu(workbench.row(`${name}, review`), 'Delete…');
      await workbench.answer('Snapshot, Then Delete');
    };
    await filter(name);
    await ask();
    await workbench.type('yes');
    await workbench.quickInput.getByText(`Type ${name} to go on.`).waitFor();
    await workbench.page.keyboard.press('Escape');
    expect(demo.azure.has(azureId('disk', name))).toBe(true);

    await ask();
    await workbench.type(name);
    await waitUntil('the disk is gone', () => !demo.azure.has(azureId('disk', name)));
    expect(demo.azure.names('snapshot')).toHaveLength(1);
    await workbench.row(`${name}, review`).waitFor({ state: 'detached' });
  });

  test('the machine limit asks for the number of machines', async () => {
    const names = Array.from(
      { length: 11 },
      (_, index) => addLeakedVm(demo, `limit-vm${100 + index}`, { ageMs: 2e9 }).name,
    );
    const left = () => demo.azure.names('vm').filter((name) => names.includes(name));
    await workbench.command('Flotsam: Scan');
    await filter('aks-limit azure-vm');
    const sweep = async () => {
      await workbench.contextMenu(workbench.row(/^VMs, 11 orphans/), 'Sweep Orphans');
      await workbench.answer('Delete');
      await workbench.quickInput.getByText('Delete 11 machines').waitFor();
    };
    await sweep();
    await workbench.page.keyboard.press('Escape');
    expect(left()).toHaveLength(11);

    await sweep();
    await workbench.type('11');
    await workbench.notification(/11 deleted/).waitFor();
    await workbench.row(/^VMs, 11 orphans/).waitFor({ state: 'detached' });
    expect(left()).toEqual([]);
    expect(demo.planted.lookAlikes.leakedVms.every((name) => demo.azure.has(azureId('vm', name)))).toBe(true);
  });

  test('the subnets, which arrive after their scan, do not redraw the tree', async () => {
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    const hold = demo.azure.traffic.before({ path: /virtualNetworks/i }, () => released);
    await workbench.command('Flotsam: Clear Filter');
    await workbench.command('Flotsam: Scan');
    await waitUntil('the subnets are asked for', () => hold.hits > 0);
    const redraws = await workbench.countRedraws();
    hold.remove();
    release();
    await sleep(3000);
    expect(await redraws()).toBe(0);
  });

  test('a selected row inside a closed one is not deleted with the others', async () => {
    const vms = workbench.row(/^VMs, 3 orphans/);
    await workbench
      .row(`${demo.planted.lookAlikes.leakedVms[0]}, orphan`)
      .first()
      .click({ modifiers: ['ControlOrMeta'] });
    const nic = workbench.row(`${demo.planted.fleet.leakedNics[4]}, orphan`);
    await nic.click({ modifiers: ['ControlOrMeta'] });
    const question = async () => {
      await workbench.contextMenu(nic, 'Delete…');
      const text = await workbench.dialog.innerText();
      await workbench.answer('Cancel');
      return text;
    };
    await vms.locator('.monaco-tl-twistie').click();
    expect(await question()).toContain('Delete 1 NIC in demo-aks?');
    await vms.locator('.monaco-tl-twistie').click();
    expect(await question()).toContain('Delete 1 NIC and 1 VM');
  });

  test("a row's command that crosses a redraw does not act on the whole cluster instead", async () => {
    await workbench.row(/^Likely causes/).waitFor();
    await clickAsScanEnds(demo, async () => {
      await workbench.row(/^VMs, 3 orphans/).hover();
      return workbench.row(/^VMs, 3 orphans/).getByRole('button', { name: 'Dry Run' });
    });
    await workbench.notification('The tree was redrawn').waitFor();
    expect(await workbench.page.locator('iframe.webview').count()).toBe(0);
  });

  test('opening Lifecycle diagnoses even across a redraw, and a finding is repaired', async () => {
    const name = demo.planted.lifecycle.stuck.unprotected;
    await workbench.expand(workbench.row(/^Likely causes/));
    await workbench.row(/^4\d\d NICs from/).waitFor();
    await clickAsScanEnds(demo, async () => workbench.row(/^Lifecycle/));
    const finding = workbench.row(`node-missing-finalizer, ${name}`);
    await finding.waitFor();
    await workbench.screenshot('explorer-findings-dark');

    await workbench.contextMenu(finding, 'Repair…');
    expect(await workbench.dialog.innerText()).toContain(`Repair ${name}`);
    await workbench.answer('Repair');
    await finding.waitFor({ state: 'detached' });
    expect(demo.cluster.get('nodes', name)?.metadata.finalizers).toContain('karpenter.sh/termination');
  });

  test('other resource groups are read on demand, and a name that looks like a link stays text', async () => {
    const name = '[open](command:flotsam.sweep)';
    demo.azure.put(plainNic('stray', { resourceGroup: 'elsewhere', tags: { 'flotsam-keep': name } }));
    await workbench.sidebar.getByRole('button', { name: 'Collapse All' }).click();
    await workbench.row(/^demo-aks/).click();
    await workbench.row(/^Subscription/).click();
    await workbench.row('Other resource groups').click();
    await workbench.row(/^elsewhere/).click();
    await workbench.row('stray, protected').waitFor();

    await workbench.command('Flotsam: Diagnose by Name…');
    await workbench.type(name);
    const message = workbench.notification('Found no Namespace');
    expect(await message.innerText()).toContain('(command:flotsam.sweep)');
    expect(await message.locator('.notification-list-item-message a').count()).toBe(0);
  });

  test('Doctor names a missing permission', async () => {
    const undo = demo.azure.forbid('Microsoft.Network/networkInterfaces/delete');
    await workbench.command('Flotsam: Doctor');
    await workbench.notification(/1 check failed/).waitFor();
    await workbench.webview.getByText('networkInterfaces/delete').first().waitFor();
    await workbench.screenshot('doctor-dark');
    undo();
  });

  test('a sweep is cancelled from its progress, and reports what was sent', async () => {
    demo.azure.traffic.clearLog();
    let held = 0;
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    demo.azure.traffic.before({ method: 'DELETE', times: Infinity }, () => (held++, released));
    await workbench.command('Flotsam: Sweep Orphans');
    await workbench.answer('Delete');
    // The 11 machines of the test before still count against the hour.
    await workbench.quickInput.getByText('The plan has 3 machines, the journal counts 11 more').waitFor();
    await workbench.type('3');
    await waitUntil('a delete has left', () => held > 0);
    await workbench
      .notification(/Deleting in demo-aks/)
      .getByRole('button', { name: 'Cancel' })
      .click();
    await workbench.notification(/Stopping in demo-aks.*already sent/).waitFor();
    release();
    await workbench.notification(/Stopped/).waitFor();

    const deleted = Number(/Stopped.*?(\d+) deleted/.exec(await workbench.log())?.[1]);
    expect(deleted).toBe(
      demo.azure.traffic.writes().length + demo.cluster.traffic.requests({ method: 'DELETE' }).length,
    );
    expect(demo.planted.fleet.leakedNics.filter(hasNic).length).toBeGreaterThan(2);
  });
});
