import { expect, test } from 'vitest';
import { transitionReason } from '../../src/sandbox/aws/resources.ts';
import {
  ec2Id,
  EKS,
  hours,
  karpenterInstance,
  lease,
  minutes,
  node,
  nodeClaim,
  type cniEni,
  type InstanceOptions,
} from '../../src/sandbox/index.ts';
import { eks } from './world.ts';

const CREATOR = ec2Id('instance', 'creator');
const terminated = (agoMs: number): InstanceOptions => ({
  state: 'terminated',
  overrides: { StateTransitionReason: transitionReason(Date.now() - agoMs) },
});

test('one left by a terminated instance is leaked, and one that is being attached is left alone', async () => {
  const world = await eks();
  world.aws.put(karpenterInstance('creator', terminated(hours(1))));
  const leaked = world.leakEni('leaked', { instance: CREATOR, addresses: 10 });
  const control = world.leakEni('control', { instance: world.live.id, ageMs: minutes(1) });

  expect(await world.ruling(leaked)).toMatchObject({
    verdict: 'orphan',
    holds: [{ subnet: EKS.subnet, addresses: 10 }],
    chain: [{ type: 'Instance', name: CREATOR, state: 'missing' }],
  });
  expect(await world.ruling(control)).toMatchObject({
    verdict: 'in-flight',
    reason: expect.stringContaining('being attached'),
  });
  expect(await world.sweep()).toMatchObject([
    { id: leaked, outcome: 'deleted' },
    { id: control, outcome: 'skipped' },
  ]);
  expect([world.aws.has(leaked), world.aws.has(control)]).toEqual([false, true]);
});

test('a delegated prefix holds 16 addresses', async () => {
  const world = await eks();
  const Ipv4Prefixes = [{ Ipv4Prefix: '10.0.0.16/28' }, { Ipv4Prefix: '10.0.0.32/28' }];
  const id = world.leakEni('leak', { addresses: 1, overrides: { Ipv4Prefixes } });
  expect(await world.ruling(id)).toMatchObject({ holds: [{ addresses: 33 }] });
});

test.each<[string, Parameters<typeof cniEni>[1], string]>([
  ['is under 5 minutes old', { ageMs: minutes(4) }, 'in-flight'],
  [
    'has no creation time, and is seen for the first time',
    { tags: { 'node.k8s.amazonaws.com/createdAt': null } },
    'in-flight',
  ],
  ['has an unreadable creation time', { tags: { 'node.k8s.amazonaws.com/createdAt': 'soon' } }, 'in-flight'],
  ['is attached to another instance', { instance: CREATOR, attachedTo: 'i-0abc' }, 'in-use'],
  ['is in use by something that is no instance', { overrides: { Status: 'in-use' } }, 'in-use'],
  ['is detaching', { overrides: { Status: 'detaching' } }, 'in-flight'],
  ['has an Elastic IP', { overrides: { Association: { PublicIp: '203.0.113.7' } } }, 'blocked'],
  ['is in another VPC', { vpc: 'vpc-0other' }, 'foreign'],
  ["is another account's, in a shared VPC", { overrides: { OwnerId: '444455556666' } }, 'foreign'],
  ["is another cluster's", { cluster: 'other' }, 'foreign'],
  ['names no cluster', { cluster: null }, 'review'],
  ['has no instance tag', { tags: { 'node.k8s.amazonaws.com/instance_id': null } }, 'review'],
  [
    'has a tag for another instance than its description',
    { tags: { 'node.k8s.amazonaws.com/instance_id': 'i-0abc' } },
    'review',
  ],
  ['has another description', { overrides: { Description: 'failover <aws-K8S-i-0abc> & more' } }, 'foreign'],
  ["is the user's own", { tags: { 'node.k8s.amazonaws.com/no_manage': 'true' } }, 'foreign'],
  ['is a trunk', { overrides: { InterfaceType: 'trunk' } }, 'foreign'],
  ['is a branch', { overrides: { InterfaceType: 'branch' } }, 'foreign'],
  ["is a service's", { overrides: { RequesterManaged: true } }, 'foreign'],
  ['is tagged to be kept', { tags: { 'flotsam-keep': 'yes' } }, 'protected'],
])('one that %s survives', async (_, options, verdict) => {
  const world = await eks();
  expect(await world.judged(world.leakEni('leak', options))).toMatchObject({ verdict });
  await world.sweep();
  expect(world.aws.traffic.writes()).toEqual([]);
});

test.each<[string, InstanceOptions, string]>([
  ['is running', {}, 'in-use'],
  ['is stopped', { state: 'stopped' }, 'in-use'],
  ['is shutting down', { state: 'shutting-down' }, 'in-flight'],
  ['ended a minute ago', terminated(minutes(1)), 'in-flight'],
])('one whose instance %s survives', async (_, options, verdict) => {
  const world = await eks();
  world.aws.put(karpenterInstance('creator', options));
  expect(await world.judged(world.leakEni('leak', { instance: CREATOR }))).toMatchObject({ verdict });
});

test('a Ready Node saves it when EC2 does not list the instance', async () => {
  const world = await eks();
  world.cluster.put(node('unlisted', { providerID: `aws:///${EKS.zone}/${CREATOR}` }));
  expect(await world.judged(world.leakEni('leak', { instance: CREATOR }))).toMatchObject({ verdict: 'in-use' });
});

test('so does the renewing Lease of a Node that is not Ready, and a stale one does not', async () => {
  const world = await eks();
  const id = world.leakEni('leak', { instance: CREATOR });
  world.cluster.put(node('unlisted', { providerID: `aws:///${EKS.zone}/${CREATOR}`, ready: false }), lease('unlisted'));
  expect(await world.ruling(id)).toMatchObject({ verdict: 'orphan' });
  world.cluster.put(lease('unlisted', { renewedAgoMs: 0 }));
  expect(await world.ruling(id)).toMatchObject({ verdict: 'in-use' });
});

test('so does a renewing Lease without a Node, under the name that only its claim still gives', async () => {
  const world = await eks();
  const id = world.leakEni('leak', { instance: CREATOR });
  const nodeName = 'ip-10-0-9-9.ec2.internal';
  world.cluster.put(nodeClaim('general-aaaaa', { providerID: `aws:///${EKS.zone}/${CREATOR}`, nodeName }));
  expect(await world.judged(id)).toMatchObject({ verdict: 'orphan' });
  world.cluster.put(lease(nodeName, { renewedAgoMs: 0 }));
  expect(await world.judged(id)).toMatchObject({ verdict: 'in-use', reason: expect.stringContaining(nodeName) });
  world.cluster.forbid('nodeclaims');
  expect(await world.judged(id)).toMatchObject({ verdict: 'unknown' });
});

test('it is unknown without the instances or the Nodes, and needs no claims', async () => {
  const world = await eks();
  const id = world.leakEni();
  for (const forbid of [() => world.aws.forbid('DescribeInstances'), () => world.cluster.forbid('nodes')]) {
    const allow = forbid();
    expect(await world.judged(id, { region: EKS.region })).toMatchObject({ verdict: 'unknown' });
    allow();
  }
  world.cluster.forbid('nodeclaims');
  expect(await world.judged(id)).toMatchObject({ verdict: 'orphan' });
});
