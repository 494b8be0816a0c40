import type { EC2, ResourceType, TagSpecification } from '@aws-sdk/client-ec2';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { matchResources } from '../../src/app/scan/select.ts';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { planTargeted } from '../../src/engine/sweep/plan.ts';
import {
  ago,
  EC2_NODE_CLASS,
  hours,
  launchTags,
  node,
  nodeClaim,
  persistentVolume,
  registeredNode,
  tagList,
} from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { roomIn } from '../support/cloud-subnets.ts';
import { openSession, scanAndPlan, sweep } from '../support/session.ts';
import type { TestSession } from '../support/test-session.ts';
import { startKubernetes, type RealKubernetes } from './support/kubernetes.ts';
import { startMoto, type Moto } from './support/moto.ts';

const REGION = 'eu-west-1';
const ZONE = 'eu-west-1a';
const CLUSTER = 'prod';
/** All that moto makes is brand new, and the grace of machines and disks shortens only for kinds that are named. */
const NO_GRACE = { grace: '0', kinds: ['aws-instance', 'aws-eni', 'aws-volume'] };

let moto: Moto;
let kubernetes: RealKubernetes;
let ec2: EC2;
let env: Record<string, string>;
let subnet: string;
let live: string;

beforeAll(async () => {
  [moto, kubernetes] = await Promise.all([startMoto(REGION), startKubernetes()]);
  env = { ...kubernetes.env, ...moto.env };
  ec2 = moto.ec2;

  subnet = await createSubnet();
  live = await launch();
  const claim = nodeClaim('general-alive', {
    providerID: providerId(live),
    nodeClass: EC2_NODE_CLASS,
    nodeName: 'alive',
  });
  await kubernetes.putBackdated(claim, registeredNode('alive', claim));
});

afterAll(() => Promise.all([moto.daemon.stop(), kubernetes.close()]));

const open = (options: ConnectOptions = NO_GRACE) => openSession(env, options);
const providerId = (id: string) => `aws:///${ZONE}/${id}`;
const tagged = (type: ResourceType, tags: Record<string, string>): TagSpecification[] => [
  { ResourceType: type, Tags: tagList(tags) },
];

async function createSubnet() {
  const { Vpc } = await ec2.createVpc({ CidrBlock: '10.0.0.0/16' });
  const { Subnet } = await ec2.createSubnet({ VpcId: Vpc?.VpcId, CidrBlock: '10.0.0.0/20', AvailabilityZone: ZONE });
  return Subnet!.SubnetId!;
}

async function launch({ cluster = CLUSTER, SubnetId = subnet } = {}) {
  const { Instances } = await ec2.runInstances({
    ImageId: 'ami-12c6146b',
    InstanceType: 'm5.large',
    MinCount: 1,
    MaxCount: 1,
    SubnetId,
    Placement: { AvailabilityZone: ZONE },
    TagSpecifications: tagged('instance', launchTags({ cluster })),
  });
  return Instances![0]!.InstanceId!;
}

async function createEni(instance: string, place: { SubnetId?: string; PrivateIpAddress?: string } = {}) {
  const { NetworkInterface } = await ec2.createNetworkInterface({
    SubnetId: subnet,
    ...place,
    Description: `aws-K8S-${instance}`,
    TagSpecifications: tagged('network-interface', {
      'node.k8s.amazonaws.com/instance_id': instance,
      'node.k8s.amazonaws.com/createdAt': ago(hours(1)),
      'cluster.k8s.amazonaws.com/name': CLUSTER,
    }),
  });
  return NetworkInterface!.NetworkInterfaceId!;
}

async function createVolume() {
  const tags = tagged('volume', { 'ebs.csi.aws.com/cluster': 'true', [`kubernetes.io/cluster/${CLUSTER}`]: 'owned' });
  return (await ec2.createVolume({ AvailabilityZone: ZONE, Size: 50, VolumeType: 'gp3', TagSpecifications: tags }))
    .VolumeId!;
}

async function stateOf(id: string) {
  return (await ec2.describeInstances({ InstanceIds: [id] })).Reservations?.[0]?.Instances?.[0]?.State?.Name;
}

async function verdicts(session: TestSession, ids: string[]) {
  const { report } = await session.scan();
  expect(report.complete).toBe(true);
  return ids.map((id) => report.resources.find((resource) => resource.id === id)?.verdict);
}

async function deleteByName(session: TestSession, id: string) {
  const { report } = await session.scan();
  const plan = planTargeted(report, matchResources(report, id));
  return (await session.apply(plan, { approval: { confirmedNames: [id] } })).results;
}

it('finds its scope from the cluster, and doctor changes nothing', async () => {
  const report = await (await open({})).api.doctor();
  expect(report).toMatchObject({
    healthy: true,
    target: { cloud: { side: 'aws', account: '123456789012', group: REGION } },
  });
  expect(await stateOf(live)).toBe('running');
});

it('a volume is kept by its PersistentVolume, and without one goes only by name', async () => {
  const [claimed, abandoned] = [await createVolume(), await createVolume()];
  await kubernetes.create(persistentVolume('claimed', { driver: 'ebs.csi.aws.com', volumeHandle: claimed }));
  const session = await open();
  expect(await verdicts(session, [claimed, abandoned])).toEqual(['in-use', 'review']);
  expect((await scanAndPlan(session)).items).toEqual([]);
  expect(await deleteByName(session, abandoned)).toMatchObject([{ outcome: 'deleted' }]);
  await expect(ec2.describeVolumes({ VolumeIds: [abandoned] })).rejects.toMatchObject({
    name: 'InvalidVolume.NotFound',
  });
  expect((await ec2.describeVolumes({ VolumeIds: [claimed] })).Volumes).toHaveLength(1);
});

it('a volume that goes with a snapshot first can be made again from it', async () => {
  const id = await createVolume();
  const session = await open();
  const { report } = await session.scan();
  const approval = { confirmedNames: [id], snapshotFirst: true };
  const { results } = await session.apply(planTargeted(report, matchResources(report, id)), { approval });
  const { Snapshots } = await ec2.describeSnapshots({ Filters: [{ Name: 'volume-id', Values: [id] }] });
  const SnapshotId = results[0].backup?.id;
  expect([results[0].outcome, Snapshots]).toMatchObject(['deleted', [{ SnapshotId, State: 'completed' }]]);
  await expect(ec2.describeVolumes({ VolumeIds: [id] })).rejects.toMatchObject({ name: 'InvalidVolume.NotFound' });
  expect(await ec2.createVolume({ SnapshotId, AvailabilityZone: ZONE })).toMatchObject({ Size: 50 });
});

it('a volume is blocked by a stuck reclaim unless it was attached since, and reported when it is retained', async () => {
  const [stuck, attached, retained] = [await createVolume(), await createVolume(), await createVolume()];
  await ec2.attachVolume({ VolumeId: attached, InstanceId: live, Device: '/dev/sdf' });
  const released = (volumeHandle: string, reclaimPolicy: 'Delete' | 'Retain') =>
    persistentVolume(volumeHandle, {
      driver: 'ebs.csi.aws.com',
      volumeHandle,
      reclaimPolicy,
      claim: { namespace: 'shop', name: 'gone' },
      phase: 'Released',
      phaseForMs: hours(2),
    });
  await kubernetes.putBackdated(released(stuck, 'Delete'), released(attached, 'Delete'), released(retained, 'Retain'));
  const session = await open({});
  expect(await verdicts(session, [stuck, attached, retained])).toEqual(['blocked', 'in-use', 'in-use']);
  const { report } = await session.scan();
  expect(report.resources.find(({ id }) => id === stuck)?.reason).toMatch(`Released for 2 h`);
  expect(report.resources.find(({ id }) => id === attached)?.reason).toBe(`It is attached to ${live}.`);
  expect(report.summary.retained).toMatchObject([{ kind: 'aws-volume', count: 1, since: expect.any(String) }]);
  expect(await deleteByName(session, stuck)).toMatchObject([{ outcome: 'skipped' }]);
});

it('a leaked instance goes, then the interface that it leaves, and no look-alike does', async () => {
  const leaked = await launch();
  const others = [await launch({ cluster: 'other' }), await launch({ SubnetId: await createSubnet() })];
  const [left, attaching] = [await createEni(leaked), await createEni(live)];
  const ids = [leaked, left, live, attaching, ...others];
  expect(await verdicts(await open({}), [leaked])).toEqual(['in-flight']);
  const session = await open();
  expect(await verdicts(session, ids)).toEqual(['orphan', 'in-use', 'in-use', 'in-use', 'foreign', 'foreign']);

  const deleted = async () =>
    (await sweep(session)).results.flatMap(({ id, outcome }) => (outcome === 'deleted' ? id : []));
  expect(await deleted()).toEqual([leaked]);
  expect(await deleted()).toEqual([left]);
  expect(await verdicts(session, ids)).toEqual([undefined, undefined, 'in-use', 'in-use', 'foreign', 'foreign']);
  expect(await Promise.all([leaked, live, ...others].map(stateOf))).toEqual([
    'terminated',
    'running',
    'running',
    'running',
  ]);
});

it('a Node that joins between plan and apply keeps its instance', async () => {
  const late = await launch();
  const session = await open();
  const plan = await scanAndPlan(session);
  expect(plan.items).toMatchObject([{ id: late }]);
  await kubernetes.create(node('late', { providerID: providerId(late) }));
  expect((await session.apply(plan, { approval: {} })).results[0]).toMatchObject({
    id: late,
    outcome: 'skipped',
    verdict: 'in-use',
  });
  expect(await stateOf(late)).toBe('running');
});

it('the Node of a terminated instance is diagnosed and repaired', async () => {
  const id = await launch();
  const stale = node('stale', { providerID: providerId(id), ready: false });
  await kubernetes.putBackdated(stale);
  await ec2.terminateInstances({ InstanceIds: [id] });
  const session = await open({});
  expect((await session.diagnose({ subject: 'stale' })).findings).toMatchObject([{ code: 'instance-gone' }]);
  const { results } = await session.apply(await session.planRepair('stale'), { approval: {} });
  expect(results).toMatchObject([{ outcome: 'repaired' }]);
  expect((await kubernetes.request('GET', kubernetes.pathOf(stale))).status).toBe(404);
});

it("a retired cluster's instance goes by name, and the connected cluster cannot be retired", async () => {
  const left = await launch({ cluster: 'gone' });
  await expect(open({ retiredCluster: CLUSTER, region: REGION })).rejects.toThrow('is not retired');
  const session = await open({ ...NO_GRACE, retiredCluster: 'gone', region: REGION });
  expect(await verdicts(session, [left, live])).toEqual(['review', 'foreign']);
  expect(await deleteByName(session, left)).toMatchObject([{ outcome: 'deleted' }]);
  expect(await stateOf(left)).toBe('terminated');
});

it("reads a subnet's free addresses and holders, and knows it by its Name tag", async () => {
  const { Subnets } = await ec2.describeSubnets({ SubnetIds: [subnet] });
  const { Subnet } = await ec2.createSubnet({
    VpcId: Subnets![0]!.VpcId,
    CidrBlock: '10.0.16.0/26',
    AvailabilityZone: ZONE,
    TagSpecifications: tagged('subnet', { Name: 'private-b' }),
  });
  const SubnetId = Subnet!.SubnetId!;
  await ec2.createSubnetCidrReservation({ SubnetId, Cidr: '10.0.16.32/28', ReservationType: 'prefix' });
  // moto would pick an address at random, even from the reservation.
  const leak = await createEni(await launch().then(terminate), { SubnetId, PrivateIpAddress: '10.0.16.5' });
  const roomOf = (id: string) => roomIn({ open }, id, NO_GRACE);

  expect(await roomOf(SubnetId)).toMatchObject({
    alias: 'private-b',
    size: 59,
    free: 42,
    holders: [
      { type: 'other', addresses: 16, names: ['prefix reservations'] },
      { type: 'orphans', addresses: 1, names: [leak] },
    ],
    notes: [expect.stringContaining('10.0.16.32/28 (prefix)')],
  });
  expect((await roomOf(subnet)).holders).toContainEqual(
    expect.objectContaining({ type: 'nodes', names: expect.arrayContaining(['alive']) }),
  );

  const words = ['sweep', '--yes', '--grace', '0', '--kind', 'aws-eni', '--subnet', 'private-b'];
  const { document } = await commandLine(env).json(words);
  expect(document.results).toMatchObject([{ id: leak, outcome: 'deleted' }]);
});

async function terminate(id: string) {
  await ec2.terminateInstances({ InstanceIds: [id] });
  return id;
}
