import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { permissionOf } from '../../src/providers/aws/client/ec2.ts';
import { EC2_DESCRIPTORS } from '../../src/providers/aws/cloud.ts';
import { enis } from '../../src/providers/aws/descriptors/eni.ts';
import { instances } from '../../src/providers/aws/descriptors/instance.ts';
import { volumes } from '../../src/providers/aws/descriptors/volume.ts';
import { launchTags, plainEni, plainInstance, plainVolume } from '../../src/sandbox/aws/builders.ts';
import { idOf, type Ec2Resource, type Tag } from '../../src/sandbox/aws/resources.ts';
import { cniEni, csiVolume, EKS, karpenterInstance } from '../../src/sandbox/index.ts';
import { eks } from './world.ts';

interface Statement {
  Effect: string;
  Action: string | string[];
  Resource: string;
  Condition?: Record<string, Record<string, string>>;
}

const SWEEPER = readFileSync('deploy/aws/sweeper-policy.json', 'utf8').replaceAll('CLUSTER_NAME', EKS.clusterName);

const OPERATORS: Record<string, (tag: string | undefined, wanted: string) => boolean> = {
  StringEquals: (tag, wanted) => tag === wanted,
  StringEqualsIfExists: (tag, wanted) => tag === undefined || tag === wanted,
  Null: (tag, wanted) => String(tag === undefined) === wanted,
};

/** IAM's evaluation, as far as the policy uses it. */
function mayDelete(resource: Ec2Resource, partition: string): boolean {
  const type = resource.InstanceId ? 'instance' : resource.VolumeId ? 'volume' : 'network-interface';
  const arn = `arn:${partition}:ec2:${EKS.region}:${EKS.account}:${type}/${idOf(resource)}`;
  const tags = new Map(
    ((resource.TagSet ?? resource.Tags) as Tag[]).map(({ Key, Value }) => [`aws:ResourceTag/${Key}`, Value]),
  );
  const effects = (JSON.parse(SWEEPER).Statement as Statement[])
    .filter(({ Action }) =>
      [Action]
        .flat()
        .includes(permissionOf({ instance: instances, 'network-interface': enis, volume: volumes }[type].remove)),
    )
    .filter(({ Resource }) => new RegExp(`^${Resource.replaceAll('*', '.*')}$`).test(arn))
    .filter(({ Condition = {} }) =>
      Object.entries(Condition).every(([operator, wanted]) =>
        Object.entries(wanted).every(([key, value]) => OPERATORS[operator]!(tags.get(key), value)),
      ),
    )
    .map(({ Effect }) => Effect);
  return effects.includes('Allow') && !effects.includes('Deny');
}

function allowedBy(name: string): string[] {
  const { Statement } = JSON.parse(readFileSync(`deploy/aws/${name}-policy.json`, 'utf8'));
  const statements: { Effect: string; Action: string | string[] }[] = Statement;
  return [...new Set(statements.flatMap(({ Effect, Action }) => (Effect === 'Allow' ? Action : [])))].sort();
}

test('the policies allow the calls that are made, and no others', () => {
  const actions = EC2_DESCRIPTORS.map(({ list, remove }) => ({
    describe: permissionOf(list),
    remove: permissionOf(remove),
  }));
  expect(allowedBy('scanner')).toEqual(actions.map(({ describe }) => describe).sort());
  const snapshots = ['ec2:CreateSnapshot', 'ec2:DescribeSnapshots'];
  expect(allowedBy('sweeper')).toEqual(
    [...actions.flatMap(({ describe, remove }) => [describe, remove]), ...snapshots].sort(),
  );
});

test('the sweeper may delete what Flotsam offers to, and nothing else, in every partition', async () => {
  const world = await eks();
  const inTree = (cluster: string) => ({
    tags: { 'kubernetes.io/created-for/pv/name': 'pv', [`kubernetes.io/cluster/${cluster}`]: 'owned' },
  });
  const offered = [
    ...[EKS.clusterName, null].flatMap((cluster) => [
      cniEni(`of ${cluster}`, { cluster }),
      csiVolume(`of ${cluster}`, { cluster }),
    ]),
    karpenterInstance('leak'),
    plainVolume('root', { tags: launchTags() }),
    plainVolume('in-tree', inTree(EKS.clusterName)),
    plainVolume('imported', { tags: { 'ebs.csi.aws.com/cluster': 'true' } }),
  ];
  const spared = [
    ...[{ cluster: 'other' }, { tags: { 'flotsam-keep': '' } }].flatMap((options, index) =>
      [karpenterInstance, cniEni, csiVolume].map((build) => build(`spared ${index}`, options)),
    ),
    ...[plainInstance, plainEni, plainVolume].map((build) => build('by hand')),
    plainVolume('root of other', { tags: launchTags({ cluster: 'other' }) }),
    plainVolume('in-tree of other', inTree('other')),
    karpenterInstance('scaled', { tags: { 'aws:autoscaling:groupName': 'group' } }),
    cniEni('unmanaged', { tags: { 'node.k8s.amazonaws.com/no_manage': 'true' } }),
  ];
  // Another cluster's instance makes every volume that names no cluster foreign, so it is judged last.
  const [neighbour, ...rest] = spared;
  const offeredNow = async () =>
    (await world.scan()).resources.filter(({ verdict }) => ['orphan', 'review'].includes(verdict)).map(({ id }) => id);
  world.aws.put(...offered, ...rest);
  expect((await offeredNow()).sort()).toEqual(offered.map(idOf).sort());
  world.aws.put(neighbour!);
  expect(await offeredNow()).not.toContain(idOf(neighbour!));

  for (const partition of ['aws', 'aws-us-gov', 'aws-cn']) {
    expect([...offered, ...spared].filter((each) => mayDelete(each, partition)).map(idOf)).toEqual(offered.map(idOf));
  }
});

test('the sweeper policy fits a managed policy with a long cluster name', () => {
  const named = SWEEPER.replaceAll(EKS.clusterName, 'x'.repeat(64));
  expect(named.replace(/\s/g, '').length).toBeLessThanOrEqual(6144);
});
