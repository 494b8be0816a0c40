import { describe, expect, test } from 'vitest';
import {
  addEksMachine,
  addLeakedInstance,
  csiVolume,
  days,
  EKS,
  hours,
  launchTags,
  lease,
  minutes,
  node,
  nodeClaim,
  plainVolume,
  type EksMachine,
  type InstanceOptions,
} from '../../src/sandbox/index.ts';
import { transitionReason } from '../../src/sandbox/aws/resources.ts';
import { eks, type World } from './world.ts';

test('an instance with no claim and no Node is an orphan, and goes with its interface and root volume', async () => {
  const world = await eks();
  const { id, eni, rootVolume } = addLeakedInstance(world, 'general-leaks');
  expect(await world.judged(id)).toMatchObject({
    verdict: 'orphan',
    // $0.192 an hour.
    cost: { sku: 'm6i.xlarge', monthlyUsd: 140.16, source: expect.stringContaining('2026-07-20') },
    takes: [{ id: eni.NetworkInterfaceId }, { id: rootVolume.VolumeId }],
    chain: [{ type: 'NodePool' }, { type: 'NodeClaim', state: 'missing' }, { type: 'Node', state: 'missing' }],
    portalUrl: `https://console.aws.amazon.com/ec2/home?region=us-east-1#InstanceDetails:instanceId=${id}`,
  });

  expect(await world.sweep()).toMatchObject([{ id, outcome: 'deleted' }]);
  expect([id, eni, rootVolume, world.live.id].map((each) => world.aws.has(each))).toEqual([false, false, false, true]);
  expect(world.aws.list('instance').map((instance) => instance.InstanceId)).toContain(id);
  expect(await world.judged(id)).toBeUndefined();
});

test.each<[string, InstanceOptions, string]>([
  ['is new', { ageMs: minutes(14) }, 'in-flight'],
  ['is pending', { state: 'pending' }, 'in-flight'],
  ['is stopping', { state: 'stopping' }, 'in-flight'],
  ['is shutting down', { state: 'shutting-down' }, 'in-flight'],
  [
    'was just stopped',
    { state: 'stopped', overrides: { StateTransitionReason: transitionReason(Date.now()) } },
    'in-flight',
  ],
  ['is tagged to be kept', { tags: { 'flotsam-keep': '' } }, 'protected'],
  ["is another cluster's", { cluster: 'other' }, 'foreign'],
  ['is of a cluster whose name only starts alike', { cluster: `${EKS.clusterName}-2` }, 'foreign'],
  ['is of a cluster whose name differs in case', { cluster: EKS.clusterName.toUpperCase() }, 'foreign'],
  ['is of a same-named cluster in another VPC', { vpc: 'vpc-0other' }, 'foreign'],
  ['is tagged for a second cluster too', { tags: { 'kubernetes.io/cluster/other': 'owned' } }, 'review'],
  [
    'is only shared with this cluster',
    { cluster: null, tags: { 'kubernetes.io/cluster/demo-eks': 'shared' } },
    'review',
  ],
  ['names no NodePool', { tags: { 'karpenter.sh/nodepool': null } }, 'foreign'],
  ['names no EC2NodeClass', { tags: { 'karpenter.k8s.aws/ec2nodeclass': null } }, 'review'],
  ['is in an Auto Scaling group', { tags: { 'aws:autoscaling:groupName': 'workers' } }, 'foreign'],
  [
    'is managed by EKS Auto Mode',
    { overrides: { Operator: { Managed: true, Principal: 'eks.amazonaws.com' } } },
    'foreign',
  ],
])('one that %s survives', async (_, options, verdict) => {
  const world = await eks();
  const { id } = addLeakedInstance(world, 'general-leaks', options);
  expect(await world.judged(id)).toMatchObject({ verdict });
  await world.sweep();
  expect(world.aws.traffic.writes()).toEqual([]);
});

test.each<[string, (world: World, machine: EksMachine) => unknown, string]>([
  [
    'a claim that has not registered',
    ({ cluster }, { providerID }) => cluster.put(nodeClaim('general-x', { providerID, stage: 'launched' })),
    'in-use',
  ],
  [
    'a claim whose providerID has no zone',
    ({ cluster }, { id }) => cluster.put(nodeClaim('general-x', { providerID: `aws:////${id}` })),
    'in-use',
  ],
  [
    'a Ready Node and no claim',
    ({ cluster }, { providerID }) => cluster.put(node('renamed', { providerID })),
    'in-use',
  ],
  ['a Node that has no providerID yet', ({ cluster }, { nodeName }) => cluster.put(node(nodeName)), 'in-use'],
  ['only a renewing Lease', ({ cluster }, { nodeName }) => cluster.put(lease(nodeName, { renewedAgoMs: 0 })), 'in-use'],
  [
    'an older claim of its pool still launching',
    ({ cluster }) => cluster.put(nodeClaim('general-x', { ageMs: days(3) })),
    'in-flight',
  ],
  ['no NodeClaim API', ({ cluster }) => cluster.serveKarpenter([]), 'review'],
  ['unreadable claims', ({ cluster }) => cluster.forbid('nodeclaims'), 'unknown'],
  ['unreadable volumes', ({ aws }) => aws.forbid('DescribeVolumes'), 'unknown'],
  ['a protected root volume', ({ aws }, { rootVolume }) => aws.tag(rootVolume, { 'flotsam-keep': 'x' }), 'blocked'],
  ['a protected interface', ({ aws }, { eni }) => aws.tag(eni, { 'flotsam-keep': 'x' }), 'blocked'],
  [
    'a data volume that would go with it',
    ({ aws }, { id }) => aws.put(plainVolume('data', { attachedTo: id, deleteOnTermination: true })),
    'blocked',
  ],
  [
    "a claim's volume that would go with it",
    ({ aws }, { id }) => aws.put(csiVolume('data', { attachedTo: id, deleteOnTermination: true, tags: launchTags() })),
    'blocked',
  ],
])('one with %s survives', async (_, arrange, verdict) => {
  const world = await eks();
  const machine = addLeakedInstance(world, 'general-leaks');
  arrange(world, machine);
  expect(await world.judged(machine.id)).toMatchObject({ verdict });
  await world.sweep({ kinds: ['aws-instance'] });
  expect(world.aws.traffic.writes()).toEqual([]);
});

test("a Ready Node of its name saves it, even with another instance's providerID", async () => {
  const world = await eks();
  const { id } = addLeakedInstance(world, 'general-leaks', { overrides: { PrivateDnsName: world.live.nodeName } });
  expect(await world.ruling(id)).toMatchObject({ verdict: 'in-use', reason: expect.stringContaining('has its name') });
});

test('a second volume from its launch goes with it, and a mounted one leaves it to review', async () => {
  const world = await eks();
  const { id } = addLeakedInstance(world, 'general-leaks');
  const containers = plainVolume('containers', { attachedTo: id, deleteOnTermination: true, tags: launchTags() });
  const mounted = csiVolume('data', { attachedTo: id });
  world.aws.put(containers, mounted);
  expect(await world.judged(id)).toMatchObject({
    verdict: 'review',
    reason: expect.stringContaining(mounted.VolumeId),
  });
  expect(await world.sweep()).toMatchObject([{ id, outcome: 'skipped' }]);
  expect(world.aws.traffic.writes()).toEqual([]);

  const plain = addLeakedInstance(world, 'general-plain');
  const second = plainVolume('second', { attachedTo: plain.id, deleteOnTermination: true, tags: launchTags() });
  world.aws.put(second);
  expect(await world.sweep()).toContainEqual(expect.objectContaining({ id: plain.id, outcome: 'deleted' }));
  expect([second, containers, mounted].map((volume) => world.aws.has(volume))).toEqual([false, true, true]);
});

test('Spot and unlisted types have no price, and a stopped instance costs nothing', async () => {
  const world = await eks();
  const spot = addLeakedInstance(world, 'general-a', { overrides: { InstanceLifecycle: 'spot' } });
  const rare = addLeakedInstance(world, 'general-b', { type: 'x2gd.metal' });
  const stopped = addLeakedInstance(world, 'general-c', { state: 'stopped' });
  expect((await world.judged(spot.id))?.cost).toEqual({ sku: 'm6i.xlarge Spot', monthlyUsd: null });
  expect((await world.judged(rare.id))?.cost).toEqual({ sku: 'x2gd.metal', monthlyUsd: null });
  expect(await world.judged(stopped.id)).toMatchObject({ verdict: 'orphan', cost: undefined });
});

describe('binding', () => {
  test("claims restored from another cluster's backup do not make its instances ours", async () => {
    const world = await eks();
    world.cluster.put(addLeakedInstance(world, 'general-theirs', { cluster: 'other' }).claim);
    const { id } = addLeakedInstance(world, 'general-newer', { cluster: 'other', ageMs: hours(1) });
    expect(await world.ruling(id)).toMatchObject({ verdict: 'foreign' });
  });

  test('live Nodes on instances of several cluster names prove none of them', async () => {
    const world = await eks();
    addEksMachine(world, 'general-theirs', { cluster: 'other' });
    const { id } = addLeakedInstance(world, 'general-newer', { cluster: 'other', ageMs: hours(1) });
    expect(await world.ruling(id)).toMatchObject({ verdict: 'review' });
    expect((await world.scan()).notices).toEqual([expect.stringContaining('several cluster names')]);
  });

  test("with credentials that see none of the cluster's instances, nothing is ours", async () => {
    const world = await eks();
    const { id } = addLeakedInstance(world, 'general-leaks');
    world.aws.remove(world.live.id);
    expect(await world.ruling(id)).toMatchObject({ verdict: 'foreign' });
    const report = await world.scan();
    expect(report).toMatchObject({ complete: false, target: { cloud: { account: 'unknown' } } });
    expect(JSON.stringify(report.coverage.notExamined)).toContain('AWS_PROFILE');
  });

  test('--region says where to look, and proves nothing', async () => {
    const world = await eks();
    const { id } = addLeakedInstance(world, 'general-leaks', { zone: 'eu-west-1a' });
    expect(await world.judged(id)).toBeUndefined();
    expect(await world.judged(id, { region: 'eu-west-1' })).toMatchObject({ verdict: 'foreign' });
    await expect(world.open({ region: 'eu-west-1a' })).rejects.toThrow('is not an AWS region');
  });

  test('a Local Zone is of its region, and Nodes in two regions need a choice', async () => {
    const world = await eks();
    addEksMachine(world, 'general-local', { zone: 'us-east-1-bos-1a' });
    expect((await world.open()).target.cloud?.group).toBe('us-east-1');
    addEksMachine(world, 'general-far', { zone: 'us-gov-west-1a' });
    await expect(world.open()).rejects.toMatchObject({
      option: 'region',
      choices: expect.arrayContaining(['us-gov-west-1']),
    });
  });
});

describe('instances that outlive their cluster', () => {
  const retired = { retiredCluster: 'gone', region: EKS.region };

  test("they are another cluster's until it is declared retired, and then need their name typed", async () => {
    const world = await eks();
    const { id } = addLeakedInstance(world, 'general-left', { cluster: 'gone', vpc: 'vpc-0old' });
    expect(await world.judged(id)).toMatchObject({
      verdict: 'foreign',
      reason: expect.stringContaining('cluster gone'),
    });
    expect(await world.judged(world.live.id, retired)).toMatchObject({ verdict: 'foreign' });

    await world.cluster.close();
    await expect(world.open()).rejects.toThrow(/Cannot reach/);
    expect(await world.judged(id, retired)).toMatchObject({
      verdict: 'review',
      reason: expect.stringContaining('retired'),
    });
    expect((await world.open(retired)).target.cloud?.account).toBe(EKS.account);
    await world.sweep(retired);
    expect(world.aws.traffic.writes()).toEqual([]);
    expect(await world.deleteById(id, [id], retired)).toMatchObject([{ outcome: 'deleted' }]);
  });

  test("the connected cluster's own name is refused, also when its instances cannot be read", async () => {
    const world = await eks();
    const own = { ...retired, retiredCluster: EKS.clusterName };
    await expect(world.open(own)).rejects.toThrow('is not retired');
    world.aws.forbid('DescribeInstances');
    await expect(world.open(own)).rejects.toThrow('ec2:DescribeInstances is not allowed');
  });
});
