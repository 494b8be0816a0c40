import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  addLeakedNic,
  addMachine,
  csiDisk,
  days,
  persistentVolume,
  publicIp,
  servicePublicIpName,
  startSandbox,
  uuidFor,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { clearNotifications, panelOf } from './panel-support.ts';
import { startWorkbench, type Workbench } from './support/workbench.ts';

const ADDRESS = servicePublicIpName(uuidFor('front'));

let sandbox: Sandbox;
let workbench: Workbench;

const sees = (text: string | RegExp) => workbench.sidebar.getByText(text).first().waitFor();

async function inBothThemes(name: string) {
  for (const theme of ['light', 'dark'] as const) {
    await workbench.setTheme(theme);
    expect(await panelOf(workbench).violations()).toEqual([]);
    await workbench.screenshot(`${name}-${theme}`);
  }
}

beforeAll(async () => {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-alive');
  const disk = csiDisk('pvc-invoices', { ageMs: days(40) });
  sandbox.azure.put(disk);
  const retained = { phase: 'Released', phaseForMs: days(12), reclaimPolicy: 'Retain' } as const;
  sandbox.cluster.put(persistentVolume(disk.name, { volumeHandle: disk.id, ...retained }));
  workbench = await startWorkbench({ env: sandbox.env });
  await workbench.connect(sandbox.cluster.context);
});

afterAll(async () => {
  await workbench?.close();
  await sandbox.close();
});

test('a retained disk keeps the tree from saying only that there are no orphans', async () => {
  await sees(/0 orphans in what was examined, 1 is retained without a claim/);
  await workbench.row(/^Retained, 1 · \$19\.71\/mo/).waitFor();
});

test('a leak in progress is told above the tree and in the overview', async () => {
  for (let index = 0; index < 60; index++) {
    addLeakedNic(sandbox, `burst-${10_000 + index}`, { addresses: 30, subnet: 'nodes-a', ageMs: index * 3000 });
  }
  sandbox.azure.put(publicIp(ADDRESS, { services: ['shop/front'], attached: true }));
  await workbench.command('Flotsam: Scan');
  await sees(/Possibly a leak in progress: 60 NICs, 1,800 IPs in nodes-a\./);
  await workbench.command('Flotsam: Open Panel');
  const panel = panelOf(workbench);
  await panel.text(/Possibly a leak in progress: 60 NICs/).waitFor();
  await panel.text(/about 20 a minute.* 1,800 addresses in subnet nodes-a/).waitFor();
  await panel.text(/1 disk is retained without a claim, released 12 d ago/).waitFor();
  await clearNotifications(workbench);
  await inBothThemes('held-overview');
});

test('a blocked address shows the commands that release it', async () => {
  const panel = panelOf(workbench);
  await panel.tab('Resources').click();
  await panel.row('Resources', ADDRESS).click();
  await panel.heading('To release it').waitFor();
  expect(await panel.details.locator('.release code').allTextContents()).toEqual(
    ['frontend-ip show', 'rule delete', 'probe delete', 'frontend-ip delete'].map((verb) =>
      expect.stringContaining(`az network lb ${verb} `),
    ),
  );
  await inBothThemes('held-release');
});
