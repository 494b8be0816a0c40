import { describe, expect, test } from 'vitest';
import { subnetsHeadline } from '../../src/report/views/subnets.ts';
import { addLeakedBalancer } from '../../src/sandbox/aws/elb/stacks.ts';
import { controlPlaneEni, serviceEni } from '../../src/sandbox/aws/retired.ts';
import {
  addEksMachine,
  addLeakedInstance,
  cniEni,
  days,
  ec2Error,
  EKS,
  node,
  plainEni,
  plainInstance,
  type EniOptions,
} from '../../src/sandbox/index.ts';
import { addressesByHolder, roomIn, subnetsIn } from '../support/cloud-subnets.ts';
import { eks, type World } from './world.ts';

const PODS = 'subnet-0aaaaaaaaaaaaaaa1';

const at = (addresses: string[], prefixes: string[] = []) => ({
  PrivateIpAddresses: addresses.map((PrivateIpAddress) => ({ PrivateIpAddress })),
  Ipv4Prefixes: prefixes.map((Ipv4Prefix) => ({ Ipv4Prefix })),
});

/** One Node in a /24. */
async function inSmallSubnet() {
  const world = await eks();
  world.aws.subnets.put(EKS.subnet, { name: 'private-a', cidr: '10.0.0.0/24' });
  return world;
}

function addPods({ aws, live }: World, options: EniOptions) {
  aws.put(cniEni('pods', { attachedTo: live.id, ...options }));
}

test('every address has its holder, and a sweep frees what it was said to', async () => {
  const world = await inSmallSubnet();
  const { aws } = world;
  addPods(world, { addresses: 9 });
  world.leakEni('leak', { addresses: 20 });
  addLeakedInstance(world, 'general-lost');
  const neighbour = addLeakedInstance(world, 'general-theirs', { cluster: 'staging' });
  const bastion = plainInstance('bastion', { tags: { Name: 'bastion' } });
  world.cluster.put(node('fargate-ip-10-0-0-77', { overrides: { status: { addresses: [{ address: '10.0.0.77' }] } } }));
  aws.put(
    bastion,
    plainEni('bastion', { attachedTo: bastion.InstanceId }),
    cniEni('untagged', { attachedTo: neighbour.id, cluster: null, addresses: 4 }),
    serviceEni('fargate', 'interface', { overrides: at(['10.0.0.77']) }),
    serviceEni('ELB app/k8s-shop-web/50dc6c495c0c9188', 'interface', { addresses: 2 }),
    serviceEni('Interface for NAT Gateway nat-05d2', 'nat_gateway'),
    controlPlaneEni(EKS.clusterName),
  );

  const before = await roomIn(world, EKS.subnet);
  expect(before).toMatchObject({ alias: 'private-a', cidrs: ['10.0.0.0/24'], size: 251, free: 209, reclaimable: 21 });
  expect(addressesByHolder(before)).toEqual({
    nodes: 1,
    pods: 10,
    orphans: 21,
    other: 6,
    'load-balancers': 2,
    services: 2,
  });
  expect(Object.fromEntries(before.holders.map(({ type, names }) => [type, names]))).toMatchObject({
    other: ['cluster staging', 'bastion'],
    'load-balancers': ['k8s-shop-web'],
    services: ['EKS control plane demo-eks', 'NAT gateway nat-05d2'],
  });
  expect([before.nodesThatFit, before.nodesThatFitAfterSweep]).toEqual([20, 23]);
  expect(aws.traffic.writes()).toEqual([]);

  await world.sweep();
  expect(await roomIn(world, EKS.subnet)).toMatchObject({ free: 230, reclaimable: 0, nodesThatFit: 23 });
});

test("a subnet with only another cluster's or a protected stranger's interfaces is left out", async () => {
  const world = await inSmallSubnet();
  world.leakEni('theirs', { subnet: PODS, cluster: 'staging' });
  world.aws.put(plainEni('kept', { subnet: PODS, tags: { 'flotsam-keep': '' } }));
  expect((await subnetsIn(world)).subnets.map(({ id }) => id)).toEqual([EKS.subnet]);

  world.leakEni('ours', { subnet: PODS });
  const room = await roomIn(world, PODS);
  expect([room.reclaimable, room.nodesThatFit]).toEqual([15, undefined]);
});

test("an abandoned load balancer's addresses are for review, in a subnet without Nodes too", async () => {
  const world = await inSmallSubnet();
  world.aws.subnets.put(PODS, { cidr: '10.0.1.0/28' });
  addLeakedBalancer(world, 'shop/web', { ageMs: days(41) });
  const eni = world.aws.list('eni').find(({ Description }) => String(Description).startsWith('ELB '))!;
  world.aws.patch(eni, { SubnetId: PODS, ...at(Array.from({ length: 10 }, (_, index) => `10.0.1.${index + 4}`)) });
  const room = await roomIn(world, PODS);
  expect([addressesByHolder(room), room.pressure?.cause]).toEqual([{ review: 10 }, 'unknown']);
});

test('a scan of other kinds gives the same holders', async () => {
  const world = await inSmallSubnet();
  addPods(world, { addresses: 9 });
  expect(addressesByHolder(await roomIn(world, EKS.subnet, { kinds: ['aws-volume'] }))).toEqual({ nodes: 1, pods: 9 });
});

test("in a shared subnet, other accounts' addresses are a remainder", async () => {
  const world = await eks();
  world.aws.subnets.put(EKS.subnet, { cidr: '10.0.0.0/24', hidden: 240, overrides: { OwnerId: '999988887777' } });
  const room = await roomIn(world, EKS.subnet);
  expect(addressesByHolder(room)).toEqual({ nodes: 1, unseen: 240 });
  expect([room.pressure?.cause, room.notes]).toEqual(['unknown', [expect.stringContaining('999988887777')]]);
});

test('machines that have a claim and never join are not Nodes, and room goes by the largest', async () => {
  const world = await inSmallSubnet();
  const stuck = addLeakedInstance(world, 'general-stuck');
  world.cluster.put(stuck.claim);
  world.aws.put(cniEni('warm', { attachedTo: stuck.id, addresses: 149 }));
  const room = await roomIn(world, EKS.subnet);
  expect(addressesByHolder(room)).toEqual({ nodes: 1, 'not-live': 150 });
  expect(room).toMatchObject({ free: 100, nodesThatFit: 0, pressure: { cause: 'unknown' } });
});

test('an IPv6-only subnet is not full', async () => {
  const world = await eks();
  world.aws.subnets.put(EKS.subnet, { cidr: null });
  world.aws.patch(world.live.eni, at([]));
  const report = await subnetsIn(world);
  expect(report).toMatchObject({
    complete: true,
    subnets: [{ cidrs: ['2001:db8:0:1::/64'], size: 0, pressure: undefined, nodesThatFit: undefined }],
  });
});

describe('prefix delegation', () => {
  /** The Node has a prefix, and an interface takes one address of each /28 that is left but one. */
  async function fragmented(strays: EniOptions) {
    const world = await inSmallSubnet();
    world.aws.patch(world.live.instance, { PrivateIpAddress: '10.0.0.5' });
    world.aws.patch(world.live.eni, at(['10.0.0.5'], ['10.0.0.16/28']));
    const spread = Array.from({ length: 12 }, (_, index) => `10.0.0.${16 * (index + 2) + 3}`);
    world.leakEni('strays', { ...strays, overrides: at(spread) });
    return roomIn(world, EKS.subnet);
  }

  test('free addresses are no room once orphans have broken up the /28s', async () => {
    const room = await fragmented({});
    expect(addressesByHolder(room)).toEqual({ nodes: 1, pods: 16, orphans: 12 });
    expect(room.limits.map(({ nodes }) => nodes)).toEqual([13, 1]);
    expect(room).toMatchObject({ nodesThatFit: 1, nodesThatFitAfterSweep: 13, pressure: { cause: 'leak' } });
    expect(structuredClone(room)).toEqual(room);
  });

  test.each([
    [{ cluster: null }, 'unknown'],
    [{ tags: { 'flotsam-keep': '' } }, 'unknown'],
  ])('what no sweep takes (%o) is no leak', async (strays, cause) => {
    expect(await fragmented(strays)).toMatchObject({ nodesThatFitAfterSweep: 1, pressure: { cause } });
  });
});

describe('reservations', () => {
  const reservations = { '10.0.0.64/26': 'prefix', '10.0.0.128/27': 'explicit' };

  test.each([0, 96])(
    'single addresses come from neither sort, whether EC2 counts %i of them as used',
    async (hidden) => {
      const world = await eks();
      world.aws.subnets.put(EKS.subnet, { cidr: '10.0.0.0/24', reservations, hidden });
      const room = await roomIn(world, EKS.subnet);
      expect([room.nodesThatFit, room.notes]).toEqual([250 - 96, [expect.stringContaining('10.0.0.64/26 (prefix)')]]);
      expect(addressesByHolder(room)).toEqual({ nodes: 1, ...(hidden && { other: 96 }) });
    },
  );

  test('prefixes come from a prefix reservation, and not from an explicit one', async () => {
    const world = await eks();
    world.aws.subnets.put(EKS.subnet, { cidr: '10.0.0.0/24', reservations });
    world.aws.patch(world.live.eni, at(['10.0.0.5'], ['10.0.0.64/28']));
    expect((await roomIn(world, EKS.subnet)).limits.map(({ nodes }) => nodes)).toEqual([11, 11]);
  });

  test('unreadable ones leave the room unknown, and the rest stands', async () => {
    const world = await inSmallSubnet();
    world.aws.forbid('GetSubnetCidrReservations');
    expect(await roomIn(world, EKS.subnet)).toMatchObject({
      free: 250,
      nodesThatFit: undefined,
      limitsGap: { fix: expect.stringContaining('ec2:GetSubnetCidrReservations') },
    });
  });
});

test('a subnet that leaks have left without a Node is not said to have room', async () => {
  const world = await inSmallSubnet();
  world.aws.subnets.put(PODS, { name: 'private-b', cidr: '10.0.1.0/24' });
  world.leakEni('leak', { subnet: PODS, addresses: 210 });
  expect(subnetsHeadline(await subnetsIn(world))).toBe(
    `1 subnet has room. Whether more Nodes fit in private-b (${PODS}) is unknown.`,
  );
});

describe('custom networking', () => {
  /** Each has the 20 pods of one Node. */
  async function withTwoPodSubnets(cidrA: string, cidrB: string) {
    const world = await inSmallSubnet();
    const other = 'subnet-0aaaaaaaaaaaaaaa2';
    world.aws.subnets.put(PODS, { name: 'pods-a', cidr: cidrA });
    world.aws.subnets.put(other, { name: 'pods-b', cidr: cidrB });
    addPods(world, { subnet: PODS, addresses: 20 });
    const { id } = addEksMachine(world, 'general-other');
    world.aws.put(cniEni('more', { attachedTo: id, subnet: other, addresses: 20 }));
    return world;
  }

  test("the pods' subnet limits the Nodes', and a leak there is not called sizing", async () => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { name: 'pods-a', cidr: '100.64.0.0/25' });
    addPods(world, { subnet: PODS, addresses: 20 });
    world.leakEni('leak', { subnet: PODS, addresses: 90 });

    expect(addressesByHolder(await roomIn(world, PODS))).toEqual({ pods: 20, orphans: 90 });
    expect(await roomIn(world, EKS.subnet)).toMatchObject({
      limits: [{ nodes: 250 }, { what: 'free addresses in pod subnet pods-a', nodes: 0 }],
      nodesThatFit: 0,
      nodesThatFitAfterSweep: 5,
      pressure: { cause: 'leak' },
    });
  });

  test.each([
    [{ addresses: 20 }, 90, 'unknown'],
    [{ addresses: 110 }, 0, 'sizing'],
  ])("the pods' subnet is too small only if they fill it (%o, %i hidden)", async (pods, hidden, cause) => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { cidr: '100.64.0.0/25', hidden });
    addPods(world, { subnet: PODS, ...pods });
    expect(await roomIn(world, EKS.subnet)).toMatchObject({ nodesThatFit: 0, pressure: { cause } });
  });

  test('a Node from before the switch does not hide that limit', async () => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { cidr: '100.64.0.0/27' });
    addPods(world, { addresses: 8 });
    const { id } = addEksMachine(world, 'general-new', { ageMs: 60_000 });
    world.aws.put(cniEni('more', { attachedTo: id, subnet: PODS, addresses: 20 }));
    expect((await roomIn(world, EKS.subnet)).limits).toMatchObject([{ nodes: 26 }, { nodes: 0 }]);
  });

  test('room in one subnet for pods does not make up for another that is full', async () => {
    const world = await withTwoPodSubnets('100.64.0.0/27', '100.65.0.0/24');
    expect(await roomIn(world, EKS.subnet)).toMatchObject({
      limits: [
        { nodes: 249 },
        { what: 'free addresses in pod subnet pods-a', nodes: 0 },
        { what: 'free addresses in pod subnet pods-b', nodes: 11 },
      ],
      nodesThatFit: 0,
    });
  });

  test.each([1, 4])(
    "a Node's interface of %i addresses that is not the CNI's does not hide that limit",
    async (addresses) => {
      const world = await inSmallSubnet();
      world.aws.subnets.put(PODS, { cidr: '100.64.0.0/27' });
      addPods(world, { subnet: PODS, addresses: 20 });
      world.aws.put(plainEni('storage', { attachedTo: world.live.id, addresses }));
      expect((await roomIn(world, EKS.subnet)).nodesThatFit).toBe(0);
    },
  );

  test('the subnet of an interface that the CNI is told to leave alone is not for pods', async () => {
    const world = await inSmallSubnet();
    const storage = 'subnet-0aaaaaaaaaaaaaaa2';
    world.aws.subnets.put(PODS, { name: 'pods', cidr: '100.64.0.0/24' });
    world.aws.subnets.put(storage, { cidr: '100.65.0.0/27' });
    addPods(world, { subnet: PODS, addresses: 20 });
    const tags = { 'node.k8s.amazonaws.com/no_manage': 'true' };
    world.aws.put(plainEni('storage', { attachedTo: world.live.id, subnet: storage, addresses: 14, tags }));
    const limitsIn = async (subnet: string) => (await roomIn(world, subnet)).limits.map(({ what }) => what);
    expect(await limitsIn(EKS.subnet)).toEqual(['free addresses', 'free addresses in pod subnet pods']);
    expect(await limitsIn(storage)).toEqual(['free addresses']);
  });

  test('a leak in one subnet for pods does not hide that live pods fill another', async () => {
    const world = await withTwoPodSubnets('100.64.0.0/25', '100.65.0.0/27');
    world.aws.put(cniEni('leak', { subnet: PODS, addresses: 100 }));
    const { pressure, nodesThatFitAfterSweep } = await roomIn(world, EKS.subnet);
    expect(nodesThatFitAfterSweep).toBe(0);
    expect(pressure?.summary).toMatch(
      /pods-a.*because of a leak: orphans hold 100 addresses\. Room is also short in .* pod subnet pods-b, which/,
    );
  });

  test.each([
    ['orphans that hold less than one Node takes', [58, 50, 45, 45], 45, '/24', 'leak'],
    ['a few orphans that happen to complete a Node', [30, 27, 27, 27, 27, 27, 27, 27], 3, '/24', 'sizing'],
    ['under a tenth free, though three Nodes fit', Array<number>(32).fill(15), 480, '/22', 'leak'],
  ])("the Nodes' subnet and the pods' have one cause: %s", async (_, [first, ...others], leaked, mask, cause) => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { cidr: `100.64.0.0${mask}` });
    addPods(world, { subnet: PODS, addresses: first });
    for (const [index, addresses] of others.entries()) {
      const { id } = addEksMachine(world, `general-n${index}`);
      world.aws.put(cniEni(`pods-${index}`, { attachedTo: id, subnet: PODS, addresses }));
    }
    world.leakEni('leak', { subnet: PODS, addresses: leaked });
    for (const subnet of [PODS, EKS.subnet]) expect((await roomIn(world, subnet)).pressure?.cause).toBe(cause);
  });

  test("reservations that fill the pods' subnet are not called sizing, and unread ones leave no number", async () => {
    const world = await inSmallSubnet();
    const reservations = { '100.64.0.0/25': 'explicit', '100.64.0.128/26': 'explicit' };
    world.aws.subnets.put(PODS, { cidr: '100.64.0.0/24', reservations });
    addPods(world, { subnet: PODS, addresses: 20 });
    for (const subnet of [PODS, EKS.subnet]) {
      expect(await roomIn(world, subnet)).toMatchObject({
        nodesThatFit: 1,
        pressure: { cause: 'unknown', summary: expect.stringContaining('held by CIDR reservations') },
      });
    }
    world.aws.traffic.fail(
      { body: new RegExp(`GetSubnetCidrReservations.*${PODS}`) },
      ec2Error('UnauthorizedOperation'),
    );
    expect(await roomIn(world, EKS.subnet)).toMatchObject({
      nodesThatFit: undefined,
      limitsGap: { fix: expect.stringContaining('ec2:GetSubnetCidrReservations') },
    });
  });

  test.each([
    ['in-use', 2],
    ['available', 9],
  ])("a pod's branch interface that is %s leaves room for %i Nodes", async (Status, nodesThatFit) => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { cidr: '100.64.0.0/25' });
    addPods(world, { subnet: PODS, addresses: 9 });
    const trunk = plainEni('trunk', { attachedTo: world.live.id, subnet: PODS, overrides: { InterfaceType: 'trunk' } });
    const tags = { 'vpcresources.k8s.aws/trunk-eni-id': trunk.NetworkInterfaceId };
    const overrides = { InterfaceType: 'branch', Description: 'aws-k8s-branch-eni', Status };
    world.aws.put(trunk);
    for (let index = 0; index < 22; index++) world.aws.put(plainEni(`pod-${index}`, { subnet: PODS, tags, overrides }));
    for (const subnet of [PODS, EKS.subnet]) expect(await roomIn(world, subnet)).toMatchObject({ nodesThatFit });
  });

  test('an interface whose no_manage is false is for pods', async () => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { cidr: '100.64.0.0/27' });
    addPods(world, { subnet: PODS, addresses: 20, tags: { 'node.k8s.amazonaws.com/no_manage': 'false' } });
    expect((await roomIn(world, EKS.subnet)).nodesThatFit).toBe(0);
  });

  test('a second subnet is no limit where pods are in the first too', async () => {
    const world = await inSmallSubnet();
    world.aws.subnets.put(PODS, { cidr: '100.64.0.0/27' });
    addPods(world, { subnet: PODS, addresses: 20 });
    world.aws.put(cniEni('more', { attachedTo: addEksMachine(world, 'general-other').id, addresses: 8 }));
    expect((await roomIn(world, EKS.subnet)).limits).toMatchObject([{ addressesPerNode: 9, nodes: 26 }]);
  });
});

describe('what cannot be read', () => {
  test('a subnet is unknown with the fix, and the scan stays complete', async () => {
    const world = await inSmallSubnet();
    world.aws.forbid('DescribeSubnets');
    expect(await subnetsIn(world)).toMatchObject({
      complete: false,
      subnets: [{ id: EKS.subnet, status: 'unknown', fix: expect.stringContaining('ec2:DescribeSubnets') }],
    });
    expect((await world.scan()).complete).toBe(true);
  });

  test('without interfaces it has its numbers, and neither holders nor room', async () => {
    const world = await inSmallSubnet();
    world.aws.forbid('DescribeNetworkInterfaces');
    const room = await roomIn(world, EKS.subnet);
    expect(room).toMatchObject({ free: 250, nodesThatFit: undefined, holdersGap: { error: expect.any(String) } });
    expect(addressesByHolder(room)).toEqual({ unseen: 1 });
  });

  test("without instances, the Nodes' subnets are unknown and not absent", async () => {
    const world = await inSmallSubnet();
    world.aws.forbid('DescribeInstances');
    expect((await subnetsIn(world)).subnets).toContainEqual(
      expect.objectContaining({ status: 'unknown', error: expect.stringContaining('ec2:DescribeInstances') }),
    );
  });
});
