import { expect, test } from 'vitest';
import { Facts } from '../../src/engine/model/facts.ts';
import { azure } from '../../src/providers/azure/cloud.ts';
import { vms } from '../../src/providers/azure/descriptors/vm.ts';
import {
  addLeakedVm,
  AKS,
  azureId,
  azureProviderId,
  karpenterNic,
  karpenterVm,
  lease,
  minutes,
  node,
  nodeClaim,
  plainDisk,
  type MachineOptions,
} from '../../src/sandbox/index.ts';
import { LIVE, openWorld, properties } from './world.ts';

const LEAK = 'aks-memory-aaaaa';

test('a leaked VM is priced, and goes with its NIC and OS disk', async () => {
  const world = await openWorld();
  const { nic, disk } = addLeakedVm(world, 'memory-aaaaa', { osDisk: 'managed', addresses: 30 });
  expect((await world.scan()).find('vm', LEAK)).toMatchObject({
    verdict: 'orphan',
    cost: { sku: 'Standard_D4s_v5', monthlyUsd: 140.16, source: expect.stringContaining('2026-06-18') },
    holds: [{ subnet: 'aks-subnet', addresses: 30 }],
    takes: [
      { kind: 'azure-nic', id: nic.id, uid: nic.properties.resourceGuid },
      { kind: 'azure-disk', id: disk?.id, uid: disk?.properties.uniqueId },
    ],
  });
  expect(await world.sweep()).toMatchObject([{ kind: 'azure-vm', outcome: 'deleted' }]);
  expect([world.azure.names('vm'), world.azure.names('nic'), world.azure.names('disk')]).toEqual([[LIVE], [LIVE], []]);
});

test('a VM that runs but never joins is claimed, not leaked', async () => {
  const world = await openWorld();
  const { providerID } = addLeakedVm(world, 'memory-aaaaa');
  world.cluster.put(nodeClaim('memory-aaaaa', { providerID, stage: 'launched' }));
  expect((await world.scan()).find('vm', LEAK)).toMatchObject({
    verdict: 'in-use',
    reason: expect.stringContaining('has not registered'),
  });
});

test('only the true leaks among their look-alikes are swept', async () => {
  const world = await openWorld();
  const { azure: cloud, cluster } = world;
  const leak = (claim: string, options?: MachineOptions) => addLeakedVm(world, claim, options);

  cluster.put(node('aks-a-notready', { providerID: leak('a-notready').providerID, ready: false }));
  leak('a-detaches', { dataDisks: [{ name: 'data-1', deleteOption: 'Detach' }] });
  cluster.put(node('any-name', { providerID: leak('a-ready').providerID.toUpperCase().replace('AZURE', 'azure') }));
  cluster.put(lease(leak('a-renews').name, { renewedAgoMs: 0 }));
  cluster.put(lease(leak('a-renewed').name, { renewedAgoMs: minutes(5) }));
  leak('a-named');
  leak('b-any');
  cluster.put(nodeClaim('a-named', { pool: 'c' }), nodeClaim('b-launching', { ageMs: minutes(3 * 24 * 60) }));
  leak('a-young', { ageMs: minutes(14) });
  leak('a-data', { dataDisks: [{ name: 'data-2', deleteOption: 'Delete' }] });
  cloud.patch(leak('a-keptnic').nic.id, { tags: { 'flotsam-keep': 'yes' } });
  cloud.patch(leak('a-keptdisk', { osDisk: 'managed' }).disk?.id ?? '', { tags: { 'flotsam-keep': 'yes' } });
  const address = { id: azureId('publicIp', 'allow-listed'), properties: { deleteOption: 'Delete' } };
  cloud.patch(leak('a-address').nic.id, {
    properties: { ipConfigurations: [{ properties: { publicIPAddress: address } }] },
  });
  const stray = { id: azureId('nic', 'stray', { resourceGroup: 'network' }), properties: { deleteOption: 'Delete' } };
  leak('a-theirs', { tags: { 'karpenter.azure.com_cluster': 'staging' } });
  leak('a-machine', { tags: { 'karpenter.azure.com_aksmachine_nodeclaim': 'a-zzzzz' } });
  cloud.put(
    plainDisk('data-1', { vm: 'aks-a-detaches' }),
    karpenterVm('aks-a-stray', properties({ networkProfile: { networkInterfaces: [stray] } })),
    karpenterVm('aks-a-creating', { provisioningState: 'Creating' }),
    karpenterVm('aks-a-deleting', { provisioningState: 'Deleting' }),
    karpenterVm('aks-a-undated', properties({ timeCreated: null })),
    karpenterVm('aks-a-managed', { overrides: { managedBy: azureId('vm', 'manager') } }),
    karpenterVm('aks-aksmanagedap-a-x7k2p-41d7c2e9-vm'),
    karpenterVm('debug-clone'),
    karpenterVm('jumpbox', { overrides: { tags: null } }),
  );

  const scan = await world.scan();
  expect(scan.verdicts('vm')).toEqual({
    'aks-a-notready': 'orphan',
    'aks-a-detaches': 'review',
    [LIVE]: 'in-use',
    'aks-a-ready': 'in-use',
    'aks-a-renews': 'in-use',
    'aks-a-named': 'in-use',
    'aks-a-renewed': 'in-flight',
    'aks-b-any': 'in-flight',
    'aks-a-young': 'in-flight',
    'aks-a-creating': 'in-flight',
    'aks-a-deleting': 'in-flight',
    'aks-a-undated': 'in-flight',
    'aks-a-data': 'blocked',
    'aks-a-keptnic': 'blocked',
    'aks-a-keptdisk': 'blocked',
    'aks-a-address': 'blocked',
    'aks-a-stray': 'blocked',
    'aks-a-theirs': 'foreign',
    'aks-a-machine': 'foreign',
    'aks-a-managed': 'foreign',
    'aks-aksmanagedap-a-x7k2p-41d7c2e9-vm': 'foreign',
    jumpbox: 'foreign',
    'debug-clone': 'review',
  });
  expect(scan.find('vm', 'aks-a-notready').notes).toEqual([expect.stringContaining('NotReady Node aks-a-notready')]);
  await world.sweep();
  expect(world.deleted()).toEqual(['aks-a-notready']);
  expect(await world.remove('vm', 'aks-a-detaches', { confirm: true })).toMatchObject({ outcome: 'deleted' });
  expect(cloud.names('disk')).toContain('data-1');
});

test('without the NodeClaim API a VM is at most for review', async () => {
  const world = await openWorld();
  addLeakedVm(world, 'memory-aaaaa');
  world.cluster.serveKarpenter([]);
  expect((await world.scan()).verdicts('vm')).toEqual({ [LIVE]: 'in-use', [LEAK]: 'review' });
});

test('a VM is unknown while the disk that would go with it cannot be read', async () => {
  const world = await openWorld();
  addLeakedVm(world, 'memory-aaaaa', { osDisk: 'managed' });
  addLeakedVm(world, 'memory-bbbbb');
  world.azure.forbid('Microsoft.Compute/disks/read');
  expect((await world.scan()).verdicts('vm')).toMatchObject({ [LEAK]: 'unknown', 'aks-memory-bbbbb': 'orphan' });
});

test('a VM is kept when, after the plan, its kubelet joins or its NIC is protected or replaced', async () => {
  const world = await openWorld();
  const [joins, kept, swapped] = ['joins', 'kept', 'swapped'].map((suffix) => addLeakedVm(world, `memory-${suffix}`));
  const results = await world.sweep({
    afterPlan() {
      world.cluster.put(joins!.node);
      world.azure.patch(kept!.nic.id, { tags: { 'flotsam-keep': 'yes' } });
      world.azure.remove(swapped!.nic.id);
      world.azure.put(karpenterNic(swapped!.name, { vm: swapped!.name }));
    },
  });
  expect(results.map(({ outcome }) => outcome)).toEqual(['skipped', 'skipped', 'skipped']);
  expect(world.deleted()).toEqual([]);
});

test('the catalog answers only for plain VMs of the bound group', () => {
  const scope = { side: 'azure', account: AKS.subscriptionId, group: AKS.nodeGroup };
  const idOf = (providerId: string) => azure.machines?.idOf(providerId, scope)?.toLowerCase();
  expect(idOf(azureProviderId(LEAK))).toBe(azureId('vm', LEAK).toLowerCase());
  expect(idOf(azureProviderId(LEAK, { resourceGroup: `${AKS.nodeGroup}2` }))).toBeUndefined();
  expect(
    idOf(azureProviderId('system/virtualMachines/0').replace('virtualMachines', 'virtualMachineScaleSets')),
  ).toBeUndefined();
  expect(idOf('aws:///us-east-1a/i-0abc')).toBeUndefined();
});

test('the catalog tells present, terminating and missing machines apart', () => {
  const items = [karpenterVm('up'), karpenterVm('going', { provisioningState: 'Deleting' })].map((vm) => vms.parse(vm));
  const facts = new Facts(new Map([[vms, { reading: { status: 'ok', items } }]]));
  expect(['UP', 'going', 'gone'].map((name) => azure.machines?.find(facts, azureId('vm', name)))).toMatchObject([
    { value: { name: 'up', state: 'present', createdAt: expect.any(Number) } },
    { value: { state: 'terminating' } },
    { state: 'missing' },
  ]);
});

test('a keep label on its NotReady Node protects it', async () => {
  const world = await openWorld();
  const { providerID } = addLeakedVm(world, 'memory-aaaaa');
  const leftover = node(LEAK, { providerID, ready: false });
  world.cluster.put({ ...leftover, metadata: { ...leftover.metadata, labels: { 'flotsam-keep': '' } } });
  expect((await world.scan()).find('vm', LEAK)).toMatchObject({
    verdict: 'protected',
    reason: expect.stringContaining(`node ${LEAK}`),
  });
  await world.sweep();
  expect(world.deleted()).toEqual([]);
});
