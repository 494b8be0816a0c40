import { expect, test } from 'vitest';
import { terminalWriter } from '../../src/report/next-steps.ts';
import {
  addLeakedInstance,
  csiVolume,
  EKS,
  hours,
  launchTags,
  persistentVolume,
  plainInstance,
  plainVolume,
  type Ec2Resource,
} from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { eks } from './world.ts';

const data = csiVolume('data', { namespace: 'shop' });
const { VolumeId: id } = data;
const ebs = { driver: 'ebs.csi.aws.com', volumeHandle: id };

test('one with no PersistentVolume is for review, and goes only when its name is typed', async () => {
  const world = await eks();
  world.aws.put(data);
  expect(await world.judged(id)).toMatchObject({
    verdict: 'review',
    reason: expect.stringContaining('claim shop/data'),
    cost: { monthlyUsd: 8 },
  });
  await world.sweep();
  expect(world.aws.traffic.writes()).toEqual([]);
  expect(await world.deleteById(id, [])).toMatchObject([{ outcome: 'skipped' }]);
  expect(world.aws.has(id)).toBe(true);
  expect(await world.deleteById(id, [id])).toMatchObject([{ outcome: 'deleted' }]);
  expect(world.aws.has(id)).toBe(false);
});

test.each([
  ['Available', 'in-use'],
  ['Bound', 'in-use'],
  ['Released', 'blocked'],
  ['Failed', 'blocked'],
] as const)('a %s PersistentVolume keeps an idle one as %s', async (phase, verdict) => {
  const world = await eks();
  world.aws.put(data);
  world.cluster.put(persistentVolume('pv', { ...ebs, phase }));
  expect(await world.ruling(id)).toMatchObject({ verdict, notes: [] });
});

test("a Released volume's attachment is stale only on this cluster's own instances", async () => {
  const world = await eks();
  world.cluster.put(persistentVolume('pv', { ...ebs, phase: 'Released', phaseForMs: hours(1) }));
  const attachedTo = (instance: string) => {
    world.aws.put(csiVolume('data', { attachedTo: instance }));
    return world.judged(id);
  };
  for (const instance of [world.live.id, addLeakedInstance(world, 'general-lost').id]) {
    const judged = await attachedTo(instance);
    expect(judged).toMatchObject({
      verdict: 'blocked',
      reason: expect.stringContaining(`attached to instance ${instance}`),
    });
    expect(judged?.release?.map(terminalWriter({})).join('\n')).toContain(
      `aws ec2 detach-volume --region us-east-1 --volume-id ${id} --instance-id ${instance}`,
    );
  }
  await world.deleteById(id, [id]);
  expect(world.aws.traffic.writes()).toEqual([]);

  for (const instance of [addLeakedInstance(world, 'general-theirs', { cluster: 'other' }).id, 'i-0unlisted']) {
    expect(await attachedTo(instance)).toMatchObject({ verdict: 'in-use', release: undefined });
  }
  const volumesInUse = [`kubernetes.io/csi/ebs.csi.aws.com^${id}`];
  world.cluster.put(merge(world.live.node, { status: { volumesInUse } }));
  expect(await attachedTo(world.live.id)).toMatchObject({ verdict: 'in-use', release: undefined });
});

test('an attachment made after the release, or to what was never a node, is in use', async () => {
  const world = await eks();
  world.cluster.put(persistentVolume('pv', { ...ebs, phase: 'Released', phaseForMs: hours(2) }));
  const bastion = plainInstance('bastion', { tags: { [`kubernetes.io/cluster/${EKS.clusterName}`]: 'owned' } });
  world.aws.put(bastion);
  const verdictOn = async (InstanceId: string, agoMs: number) => {
    const Attachments = [{ InstanceId, AttachTime: new Date(Date.now() - agoMs).toISOString() }];
    world.aws.put(csiVolume('data', { attachedTo: InstanceId, overrides: { Attachments } }));
    return (await world.judged(id))?.verdict;
  };
  expect(await verdictOn(world.live.id, hours(3))).toBe('blocked');
  expect(await verdictOn(world.live.id, hours(1))).toBe('in-use');
  expect(await verdictOn(bastion.InstanceId, hours(3))).toBe('in-use');
});

test('its grace starts when a stuck PersistentVolume goes', async () => {
  const world = await eks();
  world.aws.put(data);
  world.cluster.put(persistentVolume('pv', { ...ebs, phase: 'Released', phaseForMs: hours(1) }));
  expect([(await world.judged(id))?.verdict, (await world.judged(id))?.verdict]).toEqual(['blocked', 'blocked']);
  world.cluster.remove('persistentvolumes', 'pv');
  expect(await world.judged(id)).toMatchObject({ verdict: 'in-flight' });
});

test('an in-tree PersistentVolume keeps one that was made by hand', async () => {
  const world = await eks();
  world.aws.put(plainVolume('data'));
  const spec = { csi: null, awsElasticBlockStore: { volumeID: `aws://${EKS.zone}/${id}` } };
  world.cluster.put(persistentVolume('pv', { ...ebs, overrides: { spec } }));
  expect(await world.ruling(id)).toMatchObject({ verdict: 'in-use' });
});

test('it is unknown when PersistentVolumes cannot be listed', async () => {
  const world = await eks();
  world.aws.put(data);
  world.cluster.forbid('persistentvolumes');
  expect(await world.judged(id)).toMatchObject({ verdict: 'unknown' });
});

test.each<[string, Ec2Resource, string]>([
  ['is attached', csiVolume('data', { attachedTo: 'i-0abc' }), 'in-use'],
  ['is under a day old', csiVolume('data', { ageMs: hours(23) }), 'in-flight'],
  ['is being created', csiVolume('data', { overrides: { State: 'creating' } }), 'in-flight'],
  ["is another cluster's", csiVolume('data', { cluster: 'other' }), 'foreign'],
  ['was made by hand', plainVolume('data'), 'foreign'],
  ['is tagged to be kept', csiVolume('data', { tags: { 'flotsam-keep': '' } }), 'protected'],
])('one that %s cannot be deleted even by name', async (_, volume, verdict) => {
  const world = await eks();
  world.aws.put(volume);
  expect(await world.judged(id)).toMatchObject({ verdict });
  await world.deleteById(id, [id]);
  expect(world.aws.traffic.writes()).toEqual([]);
});

test('a root volume that outlived its instance is for review', async () => {
  const world = await eks();
  world.aws.put(plainVolume('data', { tags: launchTags() }));
  expect(await world.ruling(id)).toMatchObject({
    verdict: 'review',
    reason: expect.stringContaining('NodePool general'),
  });
});

test('one that names no cluster is for review only while no other cluster shows in the region', async () => {
  const world = await eks();
  world.aws.put(csiVolume('data', { cluster: null }));
  expect(await world.judged(id)).toMatchObject({ verdict: 'review' });
  addLeakedInstance(world, 'general-theirs', { cluster: 'other', vpc: 'vpc-0other' });
  expect(await world.judged(id)).toMatchObject({ verdict: 'foreign', reason: expect.stringContaining('other') });
  world.aws.forbid('DescribeInstances');
  expect(await world.judged(id)).toMatchObject({ verdict: 'unknown' });
});

test('a same-named cluster in another VPC could own it', async () => {
  const world = await eks();
  world.aws.put(data);
  addLeakedInstance(world, 'general-theirs', { vpc: 'vpc-0other' });
  expect(await world.ruling(id)).toMatchObject({ verdict: 'foreign', reason: expect.stringContaining('vpc-0other') });
});
