import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import type { SubnetReport, SubnetRoom } from '../../src/report/subnet-documents.ts';
import { subnetsHeadline } from '../../src/report/views/subnets.ts';
import {
  addLeakedNic,
  addLeakedVm,
  addMachine,
  AKS,
  groupId,
  node,
  plainNic,
  seconds,
  subnetId,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { emptySandbox, openSession, sweep } from '../support/session.ts';

const NODES = subnetId('nodes');
const FLAT = { subnet: NODES, addresses: 30 };
const READS = [
  'Microsoft.Network/virtualNetworks/usages/read',
  'Microsoft.Network/virtualNetworks/subnets/read',
  'Microsoft.Compute/virtualMachineScaleSets/read',
  'Microsoft.ContainerService/managedClusters/read',
] as const;

/** A /24, of 251 addresses, with one healthy machine. */
async function cluster(machine: Parameters<typeof addMachine>[2] = FLAT) {
  const sandbox = await emptySandbox();
  sandbox.azure.networks.putSubnet(NODES, { prefixes: ['10.0.0.0/24'] });
  addMachine(sandbox, 'general-live0', machine);
  return sandbox;
}

async function read({ env }: Sandbox, options?: ConnectOptions) {
  const session = await openSession(env, options);
  return session.api.subnets(await session.scan());
}

const only = async (sandbox: Sandbox) => {
  const { subnets } = await read(sandbox);
  expect(subnets).toHaveLength(1);
  return subnets[0];
};

const heldIn = (subnet: SubnetReport | undefined) =>
  subnet?.status === 'read' && Object.fromEntries(subnet.holders.map(({ type, addresses }) => [type, addresses]));

test('a sweep frees exactly what was said, and nothing that is kept, doubted or too new', async () => {
  const sandbox = await cluster();
  addLeakedNic(sandbox, 'general-leak1', FLAT);
  addLeakedVm(sandbox, 'general-leak2', FLAT);
  addLeakedVm(sandbox, 'general-data0', { ...FLAT, addresses: 20, dataDisks: [{ name: 'd', deleteOption: 'Delete' }] });
  addLeakedNic(sandbox, 'general-young', { ...FLAT, addresses: 11, ageMs: seconds(20) });
  addLeakedNic(sandbox, 'general-kept0', { ...FLAT, addresses: 7, tags: { 'flotsam-keep': '' } });
  sandbox.azure.put(plainNic('jumpbox', { subnet: NODES }));
  sandbox.azure.networks.putScaleSet('aks-system', { subnetId: NODES, instances: 3, addresses: 30 });
  sandbox.azure.networks.putSubnet(NODES, { prefixes: ['10.0.0.0/24'], unlisted: 12 });

  const before = await only(sandbox);
  expect(heldIn(before)).toEqual({
    nodes: 1,
    pods: 29,
    'not-live': 90,
    orphans: 60,
    blocked: 20,
    'in-grace': 11,
    protected: 7,
    review: 1,
    unseen: 12,
  });
  expect(before).toMatchObject({
    ...{ id: NODES, name: 'nodes', network: 'aks-vnet', cidrs: ['10.0.0.0/24'], size: 251, free: 20 },
    ...{ reclaimable: 60, nodesThatFit: 0, nodesThatFitAfterSweep: 2, pressure: { cause: 'leak' } },
  });
  expect(sandbox.azure.traffic.writes()).toEqual([]);

  await sweep(await openSession(sandbox.env));
  expect(await only(sandbox)).toMatchObject({ free: 80, reclaimable: 0, nodesThatFit: 2 });
});

test('a subnet that healthy Nodes fill is too small, unless the scan could have missed a leak', async () => {
  const sandbox = await cluster();
  for (let index = 1; index < 8; index++) addMachine(sandbox, `general-live${index}`, FLAT);
  expect(await only(sandbox)).toMatchObject({ free: 11, pressure: { cause: 'sizing' } });
  expect((await read(sandbox, { kinds: ['azure-nic'] })).subnets).toMatchObject([{ pressure: { cause: 'unknown' } }]);
  sandbox.azure.forbid('Microsoft.Compute/virtualMachines/read');
  expect(await read(sandbox)).toMatchObject({ complete: false, subnets: [{ pressure: { cause: 'unknown' } }] });
});

test('subnets of one name stay apart, in another group and subscription too, and a refusal names the network', async () => {
  const sandbox = await cluster();
  const hub = { subscriptionId: '11111111-2222-4333-8444-555555555555', resourceGroup: 'hub', network: 'shared' };
  const far = subnetId('nodes', hub);
  sandbox.azure.networks.putSubnet(far, { prefixes: ['10.1.0.0/25', '10.1.1.0/25'] });
  addLeakedNic(sandbox, 'general-leak1', { subnet: far, addresses: 40 });
  expect((await read(sandbox)).subnets).toMatchObject([
    { id: far, network: 'shared', cidrs: ['10.1.0.0/25', '10.1.1.0/25'], size: 246, reclaimable: 40 },
    { id: NODES, reclaimable: 0 },
  ]);

  sandbox.azure.forbid('*', groupId(hub));
  const fix = expect.stringMatching(/assigned on \/subscriptions\/1111.*\/virtualNetworks\/shared\.$/);
  expect(await read(sandbox)).toMatchObject({
    complete: false,
    subnets: [
      { status: 'read' },
      { id: far, status: 'unknown', error: expect.stringContaining('AuthorizationF'), fix },
    ],
  });
});

test('without the subnet itself, the counts stand and the scan supplies its own holders', async () => {
  const sandbox = await cluster();
  addLeakedNic(sandbox, 'general-leak1', FLAT);
  sandbox.azure.networks.putScaleSet('aks-system', { subnetId: NODES, instances: 1, addresses: 30 });
  sandbox.azure.forbid(READS[1]);
  const { complete, subnets } = await read(sandbox);
  expect([complete, heldIn(subnets[0])]).toEqual([false, { nodes: 1, pods: 29, orphans: 30, unseen: 30 }]);
  expect(subnets).toMatchObject([{ free: 161, holdersGap: { error: expect.stringContaining(READS[1]) } }]);
});

test('a count of -1 is unknown, and a subnet on a later page is found', async () => {
  const sandbox = await cluster();
  sandbox.azure.networks.putSubnet(subnetId('gateway'), { prefixes: ['10.0.1.0/27'], isUncounted: true });
  sandbox.azure.put(plainNic('odd', { subnet: 'gateway' }));
  sandbox.azure.limits.pageSize = 1;
  expect((await read(sandbox)).subnets).toMatchObject([
    { name: 'nodes', free: 221 },
    { name: 'gateway', status: 'unknown', uncounted: true, error: 'Azure does not count its addresses.' },
  ]);
});

test('an overlay’s pod CIDR is a second limit, which is unknown without the AKS resource', async () => {
  const sandbox = await cluster({ subnet: NODES });
  addMachine(sandbox, 'general-live1', { subnet: NODES });
  sandbox.azure.networks.managedCluster = {
    networkProfile: { networkPluginMode: 'overlay', podCidr: '10.244.0.0/22' },
  };
  expect(await only(sandbox)).toMatchObject({
    nodesThatFit: 2,
    limits: [{ nodes: 249 }, { what: 'pod CIDR 10.244.0.0/22', nodes: 2, capacity: 4 }],
    pressure: { cause: 'sizing' },
  });
  sandbox.azure.forbid(READS[3]);
  const report = await read(sandbox);
  const limitsGap = { error: expect.stringContaining(READS[3]) };
  expect(report).toMatchObject({
    complete: false,
    subnets: [{ free: 249, nodesThatFit: undefined, pressure: undefined, limitsGap }],
  });
  expect(subnetsHeadline(report)).toBe('Whether more Nodes fit in nodes is unknown.');
});

test('the headline tells apart two subnets of one name', async () => {
  const report = await read(await cluster({ subnet: NODES }));
  const roomy = { ...(report.subnets[0] as SubnetReport & SubnetRoom), network: 'blue' };
  const unsure = { ...roomy, network: 'green', limits: [{ what: 'free addresses', basis: 'No Node is in it.' }] };
  expect(subnetsHeadline({ ...report, subnets: [roomy, unsure] })).toBe(
    '1 subnet has room. Whether more Nodes fit in nodes of green is unknown.',
  );
});

test('a pod CIDR that dead Nodes fill is not too small', async () => {
  const sandbox = await cluster({ subnet: NODES });
  sandbox.azure.networks.managedCluster = { networkProfile: { networkPlugin: 'kubenet', podCidr: '10.244.0.0/22' } };
  for (const name of ['dead0', 'dead1']) sandbox.cluster.put(node(name, { overrides: { status: { conditions: [] } } }));
  expect(await only(sandbox)).toMatchObject({ nodesThatFit: 1, pressure: { cause: 'unknown' } });
});

test.each<[string, string, (sandbox: Sandbox, claim: string) => unknown]>([
  [
    'protected leaks',
    'protected',
    (sandbox, claim) => addLeakedVm(sandbox, claim, { ...FLAT, tags: { 'flotsam-keep': '' } }),
  ],
  [
    'another cluster’s VMs',
    'other',
    (sandbox, claim) => addLeakedVm(sandbox, claim, { ...FLAT, tags: { 'karpenter.azure.com_cluster': 'other' } }),
  ],
  [
    'claims that never join',
    'not-live',
    (sandbox, claim) => sandbox.cluster.put(addLeakedVm(sandbox, claim, FLAT).claim),
  ],
  [
    'scale sets without Nodes',
    'not-live',
    ({ azure }, name) => azure.networks.putScaleSet(name, { subnetId: NODES, instances: 1, addresses: 30 }),
  ],
])('%s are neither Nodes nor pods, so what they fill is not too small', async (_, type, add) => {
  const sandbox = await cluster();
  for (let index = 0; index < 7; index++) add(sandbox, `general-else${index}`);
  const subnet = await only(sandbox);
  expect(heldIn(subnet)).toEqual({ nodes: 1, pods: 29, [type]: 210 });
  expect(subnet).toMatchObject({ pressure: { cause: 'unknown' } });
});

test('room goes by the largest Node, however many are smaller', async () => {
  const sandbox = await cluster({ subnet: NODES, addresses: 111 });
  sandbox.azure.networks.putScaleSet('aks-system', { subnetId: NODES, instances: 4, addresses: 11 });
  expect(await only(sandbox)).toMatchObject({
    free: 96,
    nodesThatFit: 0,
    limits: [{ basis: 'Its largest Node takes 111 addresses, and its smallest 11.' }],
    pressure: expect.anything(),
  });
});

test('a pod subnet is unknown, however empty Azure says it is', async () => {
  const sandbox = await cluster({ subnet: NODES });
  sandbox.azure.networks.putSubnet(subnetId('pods'), { prefixes: ['10.2.0.0/16'] });
  sandbox.azure.networks.managedCluster = {
    agentPoolProfiles: [{ vnetSubnetID: NODES, podSubnetID: subnetId('pods') }],
  };
  expect((await read(sandbox)).subnets).toMatchObject([
    { name: 'nodes', nodesThatFit: undefined, limits: [{ nodes: 250 }, { what: 'pod subnet pods' }] },
    { name: 'pods', status: 'unknown', uncounted: true },
  ]);
  expect(subnetsHeadline(await read(sandbox))).toBe('Whether more Nodes fit in nodes is unknown. 1 subnet is unknown.');
});

test('an IPv6 configuration is no pod', async () => {
  const sandbox = await cluster({ subnet: NODES });
  sandbox.azure.networks.putSubnet(NODES, { prefixes: ['10.0.0.0/24', 'fd00::/64'] });
  const { id, properties } = sandbox.azure.list('nic')[0]!;
  const second = { id: `${id}/ipConfigurations/ipv6config`, properties: { subnet: { id: NODES } } };
  sandbox.azure.patch(id, { properties: { ipConfigurations: [...(properties.ipConfigurations as []), second] } });
  const subnet = await only(sandbox);
  expect([heldIn(subnet), subnet]).toMatchObject([{ nodes: 1 }, { cidrs: ['10.0.0.0/24'], nodesThatFit: 250 }]);
});

test('a cluster of scale sets alone has its subnet found, or is told why not', async () => {
  const sandbox = await emptySandbox();
  const providerID = `azure://${groupId()}/providers/Microsoft.Compute/virtualMachineScaleSets/aks-system/virtualMachines/0`;
  sandbox.cluster.put(node('aks-system-vmss000000', { providerID }));
  expect(await read(sandbox)).toMatchObject({ subnets: [], whyNone: { error: expect.stringContaining('No subnet') } });

  sandbox.azure.networks.putScaleSet('aks-system', { subnetId: NODES, instances: 2, addresses: 31 });
  expect(await only(sandbox)).toMatchObject({
    holders: ['scale-sets', 'not-live'].map((type) => ({ type, addresses: 31, names: ['aks-system'] })),
    limits: [{ addressesPerNode: 31 }],
  });
  sandbox.azure.forbid(READS[2]);
  expect(await only(sandbox)).toMatchObject({ status: 'unknown', error: expect.stringContaining(READS[2]) });
});

test('neither a link nor an id in a reply leads to another origin', async () => {
  const [sandbox, elsewhere] = await Promise.all([cluster(), emptySandbox()]);
  const { url } = elsewhere.azure;
  sandbox.azure.putGroup({ managedBy: `${url}${groupId()}/providers/Microsoft.ContainerService/managedClusters/a` });
  sandbox.azure.networks.putScaleSet('odd', { subnetId: `${url}${NODES}`, instances: 1, addresses: 1 });
  sandbox.azure.traffic.fail({ path: '/usages' }, { status: 200, body: { value: [], nextLink: `${url}/next` } });
  expect(await only(sandbox)).toMatchObject({ status: 'unknown', error: expect.stringContaining('another origin') });
  expect(elsewhere.azure.traffic.requests()).toEqual([]);
});

test.each([
  ['a reply of another shape', { status: 200, body: { value: [{ id: NODES }] } }],
  ['a network that lacks it', { status: 200, body: { value: [] } }],
  ['an expired login', 401],
])('%s makes it unknown', async (_, reply) => {
  const sandbox = await cluster();
  sandbox.azure.traffic.fail({ path: '/usages' }, reply);
  expect(await only(sandbox)).toMatchObject({ status: 'unknown', fix: expect.anything() });
});

test('a scan reads no subnet, so it is complete without the right to', async () => {
  const sandbox = await cluster();
  for (const action of READS) sandbox.azure.forbid(action);
  expect((await (await openSession(sandbox.env)).scan()).report.complete).toBe(true);
  const paths = sandbox.azure.traffic.requests().map(({ path }) => path);
  expect(paths.filter((path) => /virtualNetworks|ScaleSets/.test(path) || path.endsWith(AKS.clusterName))).toEqual([]);
});

test.each(['scanner', 'sweeper'])('the bundled %s role has every read', (role) => {
  const definition = readFileSync(new URL(`../../deploy/azure/${role}-role.json`, import.meta.url), 'utf8');
  expect(JSON.parse(definition).Actions).toEqual(expect.arrayContaining([...READS]));
});
