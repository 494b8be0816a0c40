import { expect, test } from 'vitest';
import { nodeInterface } from '../../src/sandbox/gcp/identity.ts';
import { subnetwork, type SubnetworkOptions } from '../../src/sandbox/gcp/subnetworks.ts';
import { computeResource, days, GKE, gkeIdentity, legacyChain } from '../../src/sandbox/index.ts';
import { addressesByHolder, roomIn, subnetsIn } from '../support/cloud-subnets.ts';
import { gke, type World } from './world.ts';

const REGION = `regions/${GKE.region}`;

/** Three Nodes, each with a /24 of a /20. */
async function withNodes(options: SubnetworkOptions = {}) {
  const world = await gke();
  const ours = gkeIdentity(world.cluster.uid);
  const subnet = subnetwork(GKE.subnet, options);
  const vms = ours.vms.map((vm, index) => ({
    ...vm,
    networkInterfaces: [{ ...nodeInterface(index), subnetwork: subnet.selfLink }],
  }));
  world.gcp.put(subnet, ...vms);
  return { ...world, ours, subnet, vms };
}

function addVm({ gcp }: World, name: string, nic: object, project?: string) {
  const vm = computeResource('instances', name, { scope: `zones/${GKE.zones[0]}`, project });
  gcp.put({ ...vm, networkInterfaces: [nic] });
}

test('each address of the primary range is counted once, and a sweep frees what it was said to', async () => {
  const world = await withNodes();
  const { gcp, ours, subnet } = world;
  const internal = { namespace: 'shop', isInternal: true, ageMs: days(12) };
  const live = legacyChain(ours, { ...internal, name: 'live', hasAddress: true });
  world.cluster.put(live.owner);
  gcp.put(...live.all, ...legacyChain(ours, { ...internal, name: 'gone' }).all, ...gkeIdentity('other', 'staging').vms);
  addVm(world, 'db', {
    subnetwork: subnet.selfLink,
    networkIP: '10.132.9.9',
    aliasIpRanges: [{ ipCidrRange: '10.132.10.0/30' }],
  });
  const address = (name: string, ip: string) => ({
    ...computeResource('addresses', name, { scope: REGION }),
    address: ip,
    addressType: 'INTERNAL',
    subnetwork: subnet.selfLink,
  });
  gcp.put(address('db', '10.132.9.9'), address('spare', '10.132.9.10'), address('six', 'fd20::1'));

  const room = await roomIn(world, GKE.subnet);
  expect(addressesByHolder(room)).toEqual({ nodes: 3, 'load-balancers': 1, orphans: 1, other: 9 });
  expect(room.holders[0]?.names).toEqual(['db', 'VMs of cluster staging', 'address spare']);
  expect(room).toMatchObject({ network: GKE.network, size: 65_532, free: 65_518, nodesThatFit: 10, notes: [] });
  expect(gcp.traffic.writes()).toEqual([]);

  await world.sweep();
  expect((await roomIn(world, GKE.subnet)).free).toBe(room.free + room.reclaimable);
});

test.each([
  ['with its load balancer', undefined, 1],
  ['by hand', 'mine', 0],
])('an address that was reserved %s is freed only by its own delete', async (_, name, freed) => {
  const world = await withNodes();
  const options = { namespace: 'shop', name: 'db', isInternal: true, hasAddress: true, ageMs: days(12) };
  const byHand = name && { ...computeResource('addresses', name, { scope: REGION }), description: '' };
  const { all } = legacyChain(world.ours, options);
  world.gcp.put(
    ...all.map((part) => (byHand && part.selfLink.includes('/addresses/') ? { ...part, ...byHand } : part)),
  );
  const { resources, summary } = await world.scan();
  expect(resources.filter(({ holds }) => holds.length > 0).map(({ kind }) => kind)).toEqual(['gce-address']);
  expect(summary.orphans.subnets).toHaveLength(freed);

  const before = await roomIn(world, GKE.subnet);
  const { items } = await world.plan();
  await world.sweep();
  expect(items.map(({ kind }) => kind)).toContain('gce-forwarding-rule');
  expect(items.flatMap(({ holds }) => holds)).toHaveLength(freed);
  expect((await roomIn(world, GKE.subnet)).free).toBe(before.free + freed);
});

test.each([
  [{ cidr: '10.132.0.0/29' }, [1, 13]],
  [{ secondary: { [GKE.podRange]: '10.4.0.0/22' } }, [65_529, 1]],
])('the lesser of addresses and pod blocks is the room in %o, and that is sizing', async (options, limits) => {
  const room = await roomIn(await withNodes(options), GKE.subnet);
  expect([room.limits.map(({ nodes }) => nodes), room.nodesThatFit, room.pressure?.cause]).toEqual([
    limits,
    1,
    'sizing',
  ]);
});

test('a block that a smaller one has broken up is no room', async () => {
  const world = await withNodes({ secondary: { [GKE.podRange]: '10.4.0.0/21' } });
  for (const block of [3, 4]) {
    const aliasIpRanges = [{ ipCidrRange: `10.4.${block}.16/28`, subnetworkRangeName: GKE.podRange }];
    addVm(world, `small-${block}`, { ...nodeInterface(block), aliasIpRanges });
  }
  expect((await roomIn(world, GKE.subnet)).nodesThatFit).toBe(3);
});

test.each([undefined, 'neighbour'])(
  'a pod range that other VMs fill (project: %s) is not too small',
  async (project) => {
    const world = await withNodes();
    for (let index = 3; index < 16; index++) addVm(world, `old-${index}`, nodeInterface(index), project);
    expect(await roomIn(world, GKE.subnet)).toMatchObject({
      nodesThatFit: 0,
      pressure: { cause: 'unknown', summary: expect.stringContaining('takes the room of 13 Nodes') },
    });
  },
);

test('nor is one that a dead Node helps to fill', async () => {
  const world = await withNodes({ secondary: { [GKE.podRange]: '10.4.0.0/22' } });
  const dead = world.cluster.list('nodes')[0]!;
  world.cluster.put({ ...dead, status: { conditions: [] } });
  const room = await roomIn(world, GKE.subnet);
  expect([addressesByHolder(room), room.pressure?.cause]).toEqual([{ nodes: 2, 'not-live': 1 }, 'unknown']);
});

test('a pod range that is full is not hidden by the room in another', async () => {
  const world = await withNodes({ secondary: { [GKE.podRange]: '10.4.0.0/23', 'gpu-pods': '10.4.2.0/23' } });
  const gpu = world.vms[2]!;
  const aliasIpRanges = [{ ipCidrRange: '10.4.2.0/24', subnetworkRangeName: 'gpu-pods' }];
  world.gcp.put({ ...gpu, networkInterfaces: [{ ...gpu.networkInterfaces[0], aliasIpRanges }] });
  const room = await roomIn(world, GKE.subnet);
  expect(Object.fromEntries(room.limits.slice(1).map(({ what, nodes }) => [what, nodes]))).toEqual({
    [`pod range ${GKE.podRange}`]: 0,
    'pod range gpu-pods': 1,
  });
  expect(room).toMatchObject({ nodesThatFit: 0, pressure: { summary: expect.stringContaining(GKE.podRange) } });
});

test('a routes-based cluster has a limit that cannot be told', async () => {
  const world = await withNodes();
  world.gcp.put(
    ...world.vms.map((vm) => ({ ...vm, networkInterfaces: [{ ...vm.networkInterfaces[0], aliasIpRanges: [] }] })),
  );
  expect(await roomIn(world, GKE.subnet)).toMatchObject({ free: 65_529, nodesThatFit: undefined });
});

test("with Shared VPC it is read in the host project, and other projects' VMs count unnamed", async () => {
  const world = await withNodes({ project: 'host' });
  world.gcp.put(subnetwork(GKE.subnet, { cidr: '10.9.0.0/24' }));
  addVm(world, 'theirs', { ...nodeInterface(7), subnetwork: world.subnet.selfLink }, 'neighbour');
  const room = await roomIn(world, GKE.subnet);
  expect(addressesByHolder(room)).toEqual({ nodes: 3, unseen: 1 });
  expect(room).toMatchObject({ size: 65_532, nodesThatFit: 12, notes: [expect.stringContaining('Project host')] });

  world.gcp.forbid('compute.subnetworks.get');
  expect((await subnetsIn(world)).subnets).toMatchObject([
    { status: 'unknown', fix: expect.stringContaining('compute.subnetworks.get in project host') },
  ]);
  expect((await world.scan()).complete).toBe(true);
});

test.each([
  ['lacks utilization', subnetwork()],
  ["is a proxy's", {}],
  [
    'has numbers that are none',
    { ...subnetwork(), utilizationDetails: { ipv4Utilizations: [{ totalFreeIp: 'many' }] } },
  ],
])('a reply that %s is unknown', async (_, body) => {
  const world = await withNodes();
  world.gcp.traffic.fail({ path: 'subnetworks' }, { status: 200, body });
  expect(await subnetsIn(world)).toMatchObject({ complete: false, subnets: [{ name: GKE.subnet, status: 'unknown' }] });
});

test("without instances the Nodes' subnets are unknown, and without rules only the holders are", async () => {
  const world = await withNodes();
  const allow = world.gcp.forbid('compute.instances.list');
  expect((await subnetsIn(world)).subnets).toMatchObject([
    { status: 'unknown', error: expect.stringContaining('compute.instances.list') },
  ]);
  allow();
  world.gcp.forbid('compute.forwardingRules.list');
  expect(await roomIn(world, GKE.subnet)).toMatchObject({
    nodesThatFit: 13,
    holdersGap: { error: expect.any(String) },
  });
});
