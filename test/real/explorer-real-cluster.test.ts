import { expect, onTestFinished, test } from 'vitest';
import { addLeakedNic, addLeakedVm, addMachine } from '../../src/sandbox/index.ts';
import { startAccessProxy } from './support/access-proxy.ts';
import { oneApiServer } from './support/stage.ts';
import { startWorkbench } from './support/workbench.ts';

const newScene = oneApiServer();

test('the editor sweeps the leaks of a real API server, and spares what an access proxy hides', async () => {
  const scene = await newScene();
  const { azure, cluster, kubernetes } = scene;
  const live = ['general-aaaaa', 'payments-aaaaa'].map((claim) => addMachine(scene, claim).name);
  for (const claim of ['general-nic1', 'general-nic2', 'general-nic3']) addLeakedNic(scene, claim);
  for (const claim of ['general-vm1', 'general-vm2']) addLeakedVm(scene, claim);
  await kubernetes.load(cluster);
  const proxy = await startAccessProxy(kubernetes, ({ metadata }) => metadata.name.includes('payments'));
  const workbench = await startWorkbench({ env: { ...scene.env, ...proxy.env } });
  onTestFinished(() => workbench.close());

  await workbench.page.getByRole('tab', { name: /^Flotsam/ }).click();
  await workbench.connect('proxied');
  await workbench.row(/^NICs, 3 orphans/).waitFor();
  await workbench.sidebar.getByText(/^Incomplete: could not judge VMs/).waitFor();
  await workbench.screenshot('real-cluster-dark');

  await workbench.setTheme('light');
  await workbench.command('Flotsam: Sweep Orphans');
  expect(await workbench.dialog.innerText()).toMatch(/Delete 3 NICs(,| and) 2 VMs/);
  await workbench.answer('Delete');
  // The machine limit: two machines, and one live Node in sight.
  await workbench.quickInput.getByText(/the cluster has 1 live Node/).waitFor();
  await workbench.screenshot('real-cluster-limit-light');
  expect(scene.cloudWrites()).toEqual([]);
  await workbench.type('2');

  await workbench.notification(/proxied: 5 deleted/).waitFor();
  await workbench.sidebar.getByText(/^Incomplete: could not judge VMs/).waitFor();
  expect([azure.names('vm'), azure.names('nic')]).toEqual([live, live]);
  expect(cluster.traffic.requests()).toEqual([]);
});
