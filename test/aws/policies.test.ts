import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sourcesOf } from '../../src/engine/model/kind.ts';
import { permissionOf } from '../../src/providers/aws/client/ec2.ts';
import { ELB_REQUESTS, elbPermissionOf } from '../../src/providers/aws/client/elb-requests.ts';
import { aws } from '../../src/providers/aws/cloud.ts';
import type { Ec2List } from '../../src/providers/aws/descriptors/descriptor.ts';
import { enis } from '../../src/providers/aws/descriptors/eni.ts';
import { instances } from '../../src/providers/aws/descriptors/instance.ts';
import { securityGroups } from '../../src/providers/aws/descriptors/security-group.ts';
import { cidrReservations } from '../../src/providers/aws/descriptors/subnet.ts';
import { volumes } from '../../src/providers/aws/descriptors/volume.ts';
import { launchTags, plainEni, plainInstance, plainVolume } from '../../src/sandbox/aws/builders.ts';
import { idOf, type Ec2Resource, type Ec2SecurityGroup, type Tag } from '../../src/sandbox/aws/resources.ts';
import {
  backendSecurityGroup,
  balancerStack,
  cniEni,
  csiVolume,
  EKS,
  karpenterInstance,
  plainSecurityGroup,
  type StackOptions,
} from '../../src/sandbox/index.ts';
import { MAKERS } from './balancers.ts';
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

function mayDelete(resource: Ec2Resource, partition: string): boolean {
  const type = resource.InstanceId ? 'instance' : resource.VolumeId ? 'volume' : 'network-interface';
  const arn = `arn:${partition}:ec2:${EKS.region}:${EKS.account}:${type}/${idOf(resource)}`;
  const action = permissionOf({ instance: instances, 'network-interface': enis, volume: volumes }[type].remove);
  return allows(SWEEPER, action, arn, (resource.TagSet ?? resource.Tags) as Tag[]);
}

/** IAM's evaluation, as far as the policies use it. */
function allows(policy: string, action: string, arn: string, tagged: Tag[]): boolean {
  const tags = new Map(tagged.map(({ Key, Value }) => [`aws:ResourceTag/${Key}`, Value]));
  const effects = (JSON.parse(policy).Statement as Statement[])
    .filter(({ Action }) => [Action].flat().includes(action))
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
  const lists = [...sourcesOf(aws.kinds), ...(aws.detailSources ?? []), cidrReservations].filter(
    (source) => 'list' in source,
  ) as Ec2List[];
  const elb = Object.values(ELB_REQUESTS).map((request) => elbPermissionOf(request('' as never)));
  const reads = new Set([
    ...lists.map(({ list }) => permissionOf(list)),
    ...elb.filter((each) => each.includes(':Describe')),
  ]);
  const deletes = [instances, enis, volumes].map(({ remove }) => permissionOf(remove));
  const snapshots = ['ec2:CreateSnapshot', 'ec2:DescribeSnapshots'];
  expect(allowedBy('scanner')).toEqual([...reads].sort());
  expect(allowedBy('sweeper')).toEqual([...reads, ...deletes, ...snapshots].sort());
  const balancing = new Set([permissionOf(securityGroups.remove), ...elb.filter((each) => !reads.has(each))]);
  expect(allowedBy('load-balancer')).toEqual([...balancing].sort());
});

test("the load balancer policy may delete what this cluster's controllers made, and nothing else", () => {
  const owned = { [`kubernetes.io/cluster/${EKS.clusterName}`]: 'owned' };
  const nodes = plainSecurityGroup('nodes', { tags: owned });
  const policy = readFileSync('deploy/aws/load-balancer-policy.json', 'utf8')
    .replaceAll('CLUSTER_NAME', EKS.clusterName)
    .replace('NODE_SECURITY_GROUP_ID', nodes.GroupId);
  const mayDeleteGroup = ({ GroupId, Tags }: Ec2SecurityGroup) =>
    allows(
      policy,
      'ec2:DeleteSecurityGroup',
      `arn:aws:ec2:${EKS.region}:${EKS.account}:security-group/${GroupId}`,
      Tags,
    );
  const answers = (options: StackOptions) =>
    new Set(
      MAKERS.flatMap((maker) => {
        const { balancer, targetGroups, securityGroup } = balancerStack('shop/web', { ...options, maker });
        return [
          allows(policy, 'elasticloadbalancing:DeleteLoadBalancer', '', balancer.Tags),
          ...targetGroups.map(({ Tags }) => allows(policy, 'elasticloadbalancing:DeleteTargetGroup', '', Tags)),
          mayDeleteGroup(securityGroup),
        ];
      }),
    );
  expect([{}, { cluster: 'other' }, { tags: { 'flotsam-keep': '' } }].map(answers)).toEqual(
    [true, false, false].map((each) => new Set([each])),
  );
  const cluster = plainSecurityGroup('eks-cluster-sg', { tags: { ...owned, 'aws:eks:cluster-name': EKS.clusterName } });
  expect([backendSecurityGroup(), nodes, cluster].map(mayDeleteGroup)).toEqual([true, false, false]);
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
