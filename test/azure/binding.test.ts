import { describe, expect, test } from 'vitest';
import { ChoiceNeeded } from '../../src/common/errors.ts';
import { addLeakedNic, addLeakedVm, addMachine, AKS, groupId, machine, node } from '../../src/sandbox/index.ts';
import { spelled } from '../support/session.ts';
import { openWorld, type World } from './world.ts';

const LEAK = 'aks-general-aaaaa';
const cluster = (name: string | null) => ({ 'karpenter.azure.com_cluster': name });

/** A cluster that Karpenter has scaled to nothing: only its system pool shows where it runs. */
async function scaledDown(resourceGroup: string, options: { groupTag?: string; label?: string }): Promise<World> {
  const world = await openWorld({ empty: true });
  world.azure.putGroup({
    resourceGroup,
    tags: options.groupTag ? { 'aks-managed-cluster-name': options.groupTag } : {},
  });
  const set = `${groupId({ resourceGroup: resourceGroup.toLowerCase() })}/providers/Microsoft.Compute/virtualMachineScaleSets/system`;
  const labels: Record<string, string> = options.label ? { 'kubernetes.azure.com/cluster': options.label } : {};
  world.cluster.put(node('system-0', { providerID: `azure://${set}/virtualMachines/0`, labels }));
  addLeakedNic(world, 'general-aaaaa', { resourceGroup, tags: cluster('prod') });
  return world;
}

test('a cluster with only a scale set and no Karpenter API is scanned completely, with no option', async () => {
  const world = await scaledDown('MC_team_prod_eastus', {});
  world.cluster.serveKarpenter([]);
  addLeakedVm(world, 'memory-aaaaa', { resourceGroup: 'MC_team_prod_eastus', tags: cluster('prod') });
  const report = await world.scan();
  expect(report.complete).toBe(true);
  expect([report.find('nic', LEAK).verdict, report.find('vm', 'aks-memory-aaaaa').verdict]).toEqual([
    'orphan',
    'review',
  ]);
});

test.each([
  ['neither its claim nor its Lease, as in a virtual cluster', [], 'review'],
  ['its claim', ['claim'], 'orphan'],
  ['its Lease', ['lease'], 'orphan'],
] as const)("when the only Node is Karpenter's and has %s", async (_, objects, verdict) => {
  const world = await openWorld({ empty: true });
  const host = machine('general-live1');
  world.azure.put(host.nic, host.vm);
  world.cluster.put(host.node, ...objects.map((key) => host[key]));
  addLeakedNic(world, 'general-aaaaa');
  expect((await world.scan()).find('nic', LEAK).verdict).toBe(verdict);
});

describe('with no VM of our own to learn the cluster tag from', () => {
  test.each([
    ["the group's tag names the cluster", 'nodes', { groupTag: 'prod' }, 'orphan'],
    ['the group has the default name', 'MC_team_prod_eastus', {}, 'orphan'],
    ["a Node's label names the group", 'nodes(1)x', { label: 'nodes-1-x' }, 'orphan'],
    ['nothing speaks for it', 'nodes', {}, 'review'],
    ["the default name is another cluster's", 'MC_team_preprod_eastus', {}, 'review'],
    ['the label names another group', 'nodes', { label: 'others' }, 'review'],
    [
      "the group's tag names another cluster",
      'MC_team_prod_eastus',
      { groupTag: 'team_prod', label: 'MC_team_prod_eastus' },
      'review',
    ],
  ])('when %s', async (_, group, options, verdict) => {
    const world = await scaledDown(group, options);
    expect((await world.scan()).find('nic', LEAK).verdict).toBe(verdict);
  });

  test('the label is not enough when the group shows two names', async () => {
    const world = await scaledDown('nodes', { label: 'nodes' });
    addLeakedVm(world, 'general-bbbbb', { resourceGroup: 'nodes', tags: cluster('staging') });
    expect((await world.scan()).summary.verdicts).toMatchObject({ orphan: 0, review: 2 });
  });

  test("the group's tag is not enough while VMs, which could show another name, are hidden", async () => {
    const world = await scaledDown('nodes', { groupTag: 'prod' });
    world.azure.forbid('Microsoft.Compute/virtualMachines/read');
    const { evidence } = (await world.scan()).find('nic', LEAK);
    expect(evidence).toContainEqual(expect.objectContaining({ check: 'Cluster tag', verdict: 'unknown' }));
  });

  test("the scan is complete without the group's tags, and proves less", async () => {
    const world = await scaledDown('nodes', { groupTag: 'prod' });
    world.azure.forbid('Microsoft.Resources/subscriptions/resourceGroups/read');
    const scan = await world.scan();
    expect(scan).toMatchObject({ complete: true, notices: [expect.stringContaining('own tags could not be read')] });
    expect(scan.find('nic', LEAK).verdict).toBe('review');
  });
});

test("the name on our own VMs counts, whatever the group's tag says", async () => {
  const world = await openWorld({ empty: true });
  addMachine(world, 'general-live1', { tags: cluster('free text') });
  addLeakedNic(world, 'general-aaaaa', { tags: cluster('free text') });
  addLeakedNic(world, 'general-bbbbb');
  expect((await world.scan()).verdicts('nic')).toMatchObject({ [LEAK]: 'orphan', 'aks-general-bbbbb': 'foreign' });
});

test('a NIC that names no cluster is an orphan only while no other cluster shows in the group', async () => {
  const world = await openWorld();
  addLeakedNic(world, 'general-aaaaa', { tags: cluster(null) });
  expect((await world.scan()).find('nic', LEAK).verdict).toBe('orphan');
  addLeakedVm(world, 'general-bbbbb', { tags: cluster('staging') });
  expect((await world.scan()).find('nic', LEAK).verdict).toBe('review');
});

test("nothing is deleted in another cluster's group, even one whose cluster has the same name", async () => {
  const world = await openWorld();
  const resourceGroup = `${AKS.nodeGroup}2`;
  addLeakedNic(world, 'general-aaaaa', { resourceGroup });
  addLeakedVm(world, 'general-bbbbb', { resourceGroup });
  const options = { connect: { resourceGroup } };
  const scan = await world.scan(options);
  expect([scan.verdicts('nic'), scan.verdicts('vm')].flatMap(Object.values)).toEqual(['foreign', 'foreign', 'foreign']);
  expect(scan.complete).toBe(false);
  expect(JSON.stringify(scan.coverage.notExamined)).toContain('No live Node of this cluster runs in resource group');
  await world.sweep(options);
  expect(await world.remove('nic', LEAK, { ...options, confirm: true })).toMatchObject({ outcome: 'skipped' });
  expect(world.deleted()).toEqual([]);
});

test('a group is unknown, not foreign, when the lists that could prove it are unreadable', async () => {
  const world = await openWorld();
  addLeakedNic(world, 'general-aaaaa');
  world.cluster.forbid('nodes');
  world.cluster.forbid('nodeclaims');
  const scan = await world.scan({ connect: { subscription: AKS.subscriptionId, resourceGroup: AKS.nodeGroup } });
  expect(scan.find('nic', LEAK).verdict).toBe('unknown');
});

test('Nodes in several groups need a choice, and the scan then names the others', async () => {
  const world = await openWorld();
  addMachine(world, 'general-live2', { resourceGroup: 'burst' });
  const error: unknown = await world.scan().catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(ChoiceNeeded);
  expect(error).toMatchObject({
    option: 'resourceGroup',
    choices: expect.arrayContaining(['burst', AKS.nodeGroup.toLowerCase()]),
  });
  const { notices } = await world.scan({ connect: { resourceGroup: AKS.nodeGroup } });
  expect(notices.map(spelled)).toEqual([expect.stringContaining('Nodes also run in burst')]);
});

test.each([
  [{ subscription: 'My Subscription', resourceGroup: 'nodes' }, 'not a subscription id'],
  [{ resourceGroup: "x' or 1==1" }, 'not the name of a resource group'],
  [{ resourceGroup: '..' }, 'not the name of a resource group'],
  [{ subscription: '11111111-1111-1111-1111-111111111111' }, 'shows a resource group in subscription'],
  [{ azureCloud: 'mars' }, 'no Azure cloud named mars'],
])('the scope %j is refused before any request', async (connect, message) => {
  const world = await openWorld();
  await expect(world.scan({ connect })).rejects.toMatchObject({
    kind: 'input',
    message: expect.stringContaining(message),
  });
  expect(world.azure.traffic.requests()).toEqual([]);
});
