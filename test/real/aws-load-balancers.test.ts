// moto refuses no delete and reports every target healthy, so here only Flotsam's own checks keep anything.
import { writeFileSync } from 'node:fs';
import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { balancerStack, launchTags, node, tagList, type StackOptions } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { startKubernetes, type RealKubernetes } from './support/kubernetes.ts';
import { startMoto, type Moto } from './support/moto.ts';

const REGION = 'eu-west-1';
const CLUSTER = 'prod';
const KINDS = ['aws-load-balancer', 'aws-target-group', 'aws-security-group'].flatMap((kind) => ['--kind', kind]);
/** All that moto makes is brand new. */
const NO_GRACE = ['--grace', '0s'];

let moto: Moto;
let kubernetes: RealKubernetes;
let elb: ElasticLoadBalancingV2;
let classic: ElasticLoadBalancing;
let VpcId: string;
let Subnets: string[];
let instance: string;

beforeAll(async () => {
  [moto, kubernetes] = await Promise.all([startMoto(REGION), startKubernetes()]);
  const { ec2 } = moto;
  const credentials = await ec2.config.credentials();
  const config = {
    region: REGION,
    endpoint: moto.env.AWS_ENDPOINT_URL,
    credentials,
    defaultsMode: 'standard',
  } as const;
  [elb, classic] = [new ElasticLoadBalancingV2(config), new ElasticLoadBalancing(config)];

  VpcId = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc!.VpcId!;
  const subnets = ['a', 'b'].map((zone, index) =>
    ec2.createSubnet({ VpcId, CidrBlock: `10.0.${index}.0/24`, AvailabilityZone: REGION + zone }),
  );
  Subnets = (await Promise.all(subnets)).map(({ Subnet }) => Subnet!.SubnetId!);
  const { Instances } = await ec2.runInstances({
    ImageId: 'ami-12c6146b',
    MinCount: 1,
    MaxCount: 1,
    SubnetId: Subnets[0],
    TagSpecifications: [{ ResourceType: 'instance', Tags: tagList(launchTags({ cluster: CLUSTER })) }],
  });
  instance = Instances![0]!.InstanceId!;
  await kubernetes.putBackdated(node('alive', { providerID: `aws:///${REGION}a/${instance}` }));
});

afterAll(() => Promise.all([moto.daemon.stop(), kubernetes.close()]));

/** Makes in moto what a controller would for `default/<name>`. */
async function create(name: string, options: StackOptions & { isServing?: boolean } = {}) {
  const stack = balancerStack(`default/${name}`, { cluster: CLUSTER, ...options });
  const { balancer, targetGroups, securityGroup } = stack;
  const { GroupId = '' } = await moto.ec2.createSecurityGroup({
    VpcId,
    GroupName: securityGroup.GroupName,
    Description: securityGroup.Description as string,
    TagSpecifications: [{ ResourceType: 'security-group', Tags: securityGroup.Tags }],
  });
  const { LoadBalancerName: Name, Tags } = balancer;
  const [group] = targetGroups;
  if (!group) {
    const Listeners = [{ Protocol: 'tcp', LoadBalancerPort: 80, InstancePort: 30080 }];
    await classic.createLoadBalancer({ LoadBalancerName: Name, Listeners, Subnets, SecurityGroups: [GroupId], Tags });
    return { ...stack, name: Name, ids: [`elb/${Name}`, GroupId] };
  }

  const made = await elb.createLoadBalancer({ Name, Subnets, SecurityGroups: [GroupId], Tags });
  const { LoadBalancerArn = '' } = made.LoadBalancers![0]!;
  const http = { Protocol: 'HTTP', Port: 80 } as const;
  const { TargetGroups } = await elb.createTargetGroup({
    Name: group.TargetGroupName,
    VpcId,
    Tags: group.Tags,
    ...http,
  });
  const { TargetGroupArn = '' } = TargetGroups![0]!;
  await elb.createListener({ LoadBalancerArn, DefaultActions: [{ Type: 'forward', TargetGroupArn }], ...http });
  if (options.isServing) await elb.registerTargets({ TargetGroupArn, Targets: [{ Id: instance }] });
  if (options.isProtected) {
    const Attributes = [{ Key: 'deletion_protection.enabled', Value: 'true' }];
    await elb.modifyLoadBalancerAttributes({ LoadBalancerArn, Attributes });
  }
  return { ...stack, name: Name, ids: [LoadBalancerArn, TargetGroupArn, GroupId] };
}

it('deletes what leaked, in order, and nothing that is used, held or another cluster’s', async () => {
  const live = await create('live');
  await kubernetes.putBackdated({ ...live.owner, status: undefined });
  const leaked = await create('leaked');
  const old = await create('old', { maker: 'cloud-classic' });
  const serving = await create('serving', { isServing: true });
  const guarded = await create('guarded', { isProtected: true });
  const neighbours = await create('leaked', { cluster: 'staging' });
  // Its target group goes on naming it.
  const halfGone = await create('half');
  await elb.deleteLoadBalancer({ LoadBalancerArn: halfGone.ids[0] });
  const { GroupId: nodes = '' } = await moto.ec2.createSecurityGroup({
    VpcId,
    GroupName: 'nodes',
    Description: 'Nodes',
  });
  const IpPermissions = [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId: old.ids[1] }] }];
  await moto.ec2.authorizeSecurityGroupIngress({ GroupId: nodes, IpPermissions });

  // One that never had a load balancer, or any tag.
  await elb.createTargetGroup({ Name: 'by-hand', VpcId, Protocol: 'HTTP', Port: 80 });

  const { json, path } = commandLine({ ...kubernetes.env, ...moto.env });
  const scan = async () => {
    const { code, document } = await json(['scan', ...KINDS, ...NO_GRACE]);
    expect([code, document.complete]).toEqual([0, true]);
    const resources: { id: string; verdict: string; release?: string[] }[] = document.resources;
    const find = (id?: string) => resources.find((each) => each.id === id);
    const stacks = Object.entries({ live, leaked, old, serving, guarded, neighbours, halfGone });
    const verdicts = stacks.map(([name, { ids }]) => [name, ids.map((id) => find(id)?.verdict ?? 'gone').join(' ')]);
    return { verdicts: Object.fromEntries(verdicts), release: find(old.ids[1])?.release };
  };
  const deleted = async (...words: string[]) => {
    const results: { id: string; outcome: string }[] = (await json([...words, ...NO_GRACE, '--yes'])).document.results;
    return results.flatMap(({ id, outcome }) => (outcome === 'deleted' ? id : [])).sort();
  };

  const kept = {
    live: 'in-use in-use in-use',
    serving: 'in-use in-use in-use',
    guarded: 'blocked blocked blocked',
    neighbours: 'foreign foreign foreign',
  };
  expect((await scan()).verdicts).toEqual({
    ...kept,
    leaked: 'review blocked blocked',
    old: 'review blocked',
    halfGone: 'gone orphan orphan',
  });

  writeFileSync(path('policy.yaml'), `protect:\n  - subnet: ${Subnets[1]}\n`);
  const { document } = await json(['scan', ...KINDS, ...NO_GRACE, '--policy', path('policy.yaml')]);
  for (const { ids } of [leaked, old])
    expect(document.resources).toContainEqual(expect.objectContaining({ id: ids[0], verdict: 'protected' }));

  expect(await deleted('sweep', ...KINDS)).toEqual(halfGone.ids.slice(1).sort());
  const names = [leaked.name, old.name, guarded.name];
  const confirmed = names.flatMap((name) => ['--confirm', name]);
  expect(await deleted('delete', ...names, ...confirmed)).toEqual([...leaked.ids, old.ids[0]].sort());

  const { verdicts, release } = await scan();
  expect(verdicts).toEqual({ ...kept, leaked: 'gone gone gone', old: 'gone blocked', halfGone: 'gone gone gone' });
  expect(release).toEqual([expect.stringContaining(`--group-id ${nodes} --security-group-rule-ids sgr-`)]);
});
