import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rulesOf } from '../../src/sandbox/aws/security-groups.ts';
import {
  addBalancer,
  backendSecurityGroup,
  balancerEni,
  EKS,
  ingress,
  minutes,
  plainBalancer,
  plainEni,
  plainSecurityGroup,
  ruleNaming,
  service,
} from '../../src/sandbox/index.ts';
import { GATEWAY_TYPE } from '../../src/sandbox/kubernetes/resource-types.ts';
import { spelled } from '../support/session.ts';
import { balancing } from './balancers.ts';

const shop = { namespace: 'shop' };
const CONTROLLER = 'elbv2.k8s.aws/v1beta1';

type World = Awaited<ReturnType<typeof balancing>>;

describe('both', () => {
  test.each([
    ['ingress', ['orphan', 'orphan']],
    ['service', ['orphan', 'orphan']],
    ['gateway', ['orphan', 'orphan']],
    ['cloud-classic', ['orphan']],
    ['cloud-nlb', ['orphan', 'review']],
    ['v1-ingress', ['review', 'review']],
    ['auto-mode-ingress', ['review', 'review']],
    ['auto-mode-service', ['review', 'review']],
  ] as const)(
    '%s: with no load balancer and no owner they are %j, and with an owner in use',
    async (maker, verdicts) => {
      const world = await balancing();
      world.cluster.install(GATEWAY_TYPE);
      const { ids, owner } = world.leakGroups('shop/web', { maker });
      expect(await world.verdicts(ids)).toEqual(verdicts);
      world.cluster.put(owner);
      expect(await world.verdicts(ids)).toEqual(ids.map(() => 'in-use'));
    },
  );

  test("they stop at review where the cluster does not serve their owner's API", async () => {
    const world = await balancing();
    expect(await world.verdicts(world.leakGroups('shop/web', { maker: 'gateway' }).ids)).toEqual(['review', 'review']);
  });

  test('a name, a description or tags that are not quite the controller’s stop them at review', async () => {
    const world = await balancing();
    const [named, described] = [world.leakGroups('shop/named'), world.leakGroups('shop/described')];
    world.aws.elb.patch(named.targetGroup, { TargetGroupName: 'web-blue' });
    world.aws.patch(named.groupId, { GroupName: 'k8s-shop-named-0123456789' });
    world.aws.patch(described.groupId, { Description: 'Managed by Terraform' });
    const bare = world.leakGroups('shop/bare', { tags: { 'ingress.k8s.aws/resource': null } });
    const classic = world.leakGroups('shop/old', { maker: 'cloud-classic' });
    world.aws.patch(classic.groupId, { Description: 'by hand' });
    const ids = [...named.ids, described.groupId, ...bare.ids, classic.groupId];
    expect(await world.verdicts(ids)).toEqual(ids.map(() => 'review'));
  });

  test('their grace runs from the first scan that finds them ownerless, and again from their last use', async () => {
    const world = await balancing();
    const { ids, owner } = world.leakGroups();
    const doubted = world.leakGroups('shop/auto', { maker: 'auto-mode-service' }).groupId;
    /** Makes all that earlier scans remember this many minutes older. */
    const after = (waited: number) => {
      const folder = world.env.FLOTSAM_STATE_DIR;
      for (const path of readdirSync(folder)
        .filter((name) => name.endsWith('.json'))
        .map((name) => join(folder, name))) {
        const older = (time: string) => new Date(Date.parse(time) - minutes(waited)).toISOString();
        writeFileSync(path, readFileSync(path, 'utf8').replace(/\d{4}-[\d-]+T[\d:.]+Z/g, older));
      }
      return world.verdicts([...ids, doubted], {});
    };

    expect((await world.resource(ids[0], {})).reason).toMatch(/no creation time, so scan again in (29|30) min/);
    expect(await after(29)).toEqual(['in-flight', 'in-flight', 'in-flight']);
    expect(await after(2)).toEqual(['orphan', 'orphan', 'in-flight']);
    world.cluster.put(owner);
    expect(await after(30)).toEqual(['in-use', 'in-use', 'review']);
    world.cluster.remove('ingresses', 'web', 'shop');
    expect(await after(29)).toEqual(['in-flight', 'in-flight', 'review']);
    expect(await after(2)).toEqual(['orphan', 'orphan', 'review']);
  });

  test("a stranger's load balancer uses them", async () => {
    const world = await balancing();
    const { ids, targetGroup, groupId } = world.leakGroups();
    const stranger = plainBalancer('by-hand', { securityGroups: [groupId] });
    world.aws.elb.put(stranger);
    world.aws.elb.patch(targetGroup, { LoadBalancerArns: [stranger.LoadBalancerArn!] });
    expect(await world.verdicts(ids)).toEqual(['in-use', 'in-use']);
  });

  test("the controller's own TargetGroupBinding outlives the owner, and blocks them", async () => {
    const world = await balancing();
    const { ids, targetGroup, groupId } = world.leakGroups();
    const labels = { 'ingress.k8s.aws/stack-namespace': 'shop', 'ingress.k8s.aws/stack-name': 'web' };
    const spec = {
      targetGroupARN: targetGroup,
      networking: { ingress: [{ from: [{ securityGroup: { groupID: groupId } }] }] },
    };
    world.add(CONTROLLER, 'TargetGroupBinding', 'k8s-shop-web', { spec }, { ...shop, labels });
    expect(await world.verdicts(ids)).toEqual(['blocked', 'blocked']);
    expect(spelled((await world.resource(targetGroup)).release![0]!)).toContain(
      'delete targetgroupbindings.elbv2.k8s.aws k8s-shop-web -n shop',
    );
  });
});

describe('a target group', () => {
  const action = (target: object) => ({
    'alb.ingress.kubernetes.io/actions.blue': JSON.stringify({ forwardConfig: { targetGroups: [target] } }),
  });
  const route = (kind: string) => (world: World, _: string, name: string) =>
    world.add(
      'gateway.networking.k8s.io/v1',
      kind,
      'a',
      { spec: { rules: [{ backendRefs: [{ kind: 'TargetGroupName', name }] }] } },
      shop,
    );

  test.each<[string, (world: World, arn: string, name: string) => void]>([
    [
      'a binding by ARN',
      (world, arn) => world.add(CONTROLLER, 'TargetGroupBinding', 'a', { spec: { targetGroupARN: arn } }, shop),
    ],
    [
      'a binding by name',
      (world, _, name) => world.add(CONTROLLER, 'TargetGroupBinding', 'a', { spec: { targetGroupName: name } }, shop),
    ],
    [
      "Auto Mode's binding",
      (world, arn) =>
        world.add('eks.amazonaws.com/v1', 'TargetGroupBinding', 'a', { spec: { targetGroupARN: arn } }, shop),
    ],
    [
      'an action by ARN',
      (world, arn) => world.cluster.put(ingress('a', { annotations: action({ targetGroupARN: arn }) })),
    ],
    [
      'an action by name',
      (world, _, name) => world.cluster.put(ingress('a', { annotations: action({ targetGroupName: name }) })),
    ],
    ['an HTTPRoute', route('HTTPRoute')],
    ['a UDPRoute', route('UDPRoute')],
  ])('is kept by %s', async (_, refer) => {
    const world = await balancing();
    const [named, other] = [world.leakGroups(), world.leakGroups('shop/other')];
    refer(world, named.targetGroup, named.targetGroups[0]!.TargetGroupName);
    expect(await world.verdicts([named.targetGroup, other.targetGroup])).toEqual(['in-use', 'orphan']);
  });

  test("is at most a review with a target that is not one of this cluster's Nodes", async () => {
    const world = await balancing();
    const ids = [world.live.id, 'i-0123456789abcdef0', '10.9.8.7'].map(
      (Id, index) => world.leakGroups(`shop/web-${index}`, { targets: [{ Id, State: 'healthy' }] }).targetGroup,
    );
    expect(await world.verdicts(ids)).toEqual(['orphan', 'review', 'review']);
  });

  test('is not held by a load balancer that it names and a direct read shows to be gone', async () => {
    const world = await balancing();
    const { targetGroup, balancer } = world.leakGroups();
    world.aws.elb.patch(targetGroup, { LoadBalancerArns: [balancer.LoadBalancerArn!] });
    const { verdict, evidence } = await world.resource(targetGroup);
    expect(verdict).toBe('orphan');
    expect(evidence).toContainEqual(expect.objectContaining({ check: 'Asked by name', source: 'aws-load-balancers' }));
  });
});

describe('a security group', () => {
  test.each<[string, (world: World, id: string, name: string) => void]>([
    [
      "an Ingress's annotation",
      (world, id) =>
        world.cluster.put(
          ingress('a', { annotations: { 'alb.ingress.kubernetes.io/security-groups': `sg-1, ${id}` } }),
        ),
    ],
    [
      "a Service's annotation, by name",
      (world, _, name) =>
        world.cluster.put(
          service('a', { annotations: { 'service.beta.kubernetes.io/aws-load-balancer-extra-security-groups': name } }),
        ),
    ],
    [
      'a binding',
      (world, groupID) =>
        world.add(
          CONTROLLER,
          'TargetGroupBinding',
          'a',
          { spec: { networking: { ingress: [{ from: [{ securityGroup: { groupID } }] }] } } },
          shop,
        ),
    ],
    [
      'a LoadBalancerConfiguration',
      (world, id) =>
        world.add(
          'gateway.k8s.aws/v1beta1',
          'LoadBalancerConfiguration',
          'a',
          { spec: { securityGroups: [id] } },
          shop,
        ),
    ],
    [
      'an EC2NodeClass',
      (world, id) => world.add('karpenter.k8s.aws/v1', 'EC2NodeClass', 'a', { status: { securityGroups: [{ id }] } }),
    ],
    [
      "Auto Mode's NodeClass",
      (world, id) => world.add('eks.amazonaws.com/v1', 'NodeClass', 'a', { status: { securityGroups: [{ id }] } }),
    ],
    [
      'an ENIConfig',
      (world, id) => world.add('crd.k8s.amazonaws.com/v1alpha1', 'ENIConfig', 'a', { spec: { securityGroups: [id] } }),
    ],
    [
      'a SecurityGroupPolicy',
      (world, id) =>
        world.add(
          'vpcresources.k8s.aws/v1beta1',
          'SecurityGroupPolicy',
          'a',
          { spec: { securityGroups: { groupIds: [id] } } },
          shop,
        ),
    ],
    [
      "an instance's interface",
      (world, GroupId) =>
        world.aws.put(plainEni('a', { attachedTo: world.live.id, overrides: { Groups: [{ GroupId }] } })),
    ],
  ])('is kept by %s', async (_, refer) => {
    const world = await balancing();
    const [named, other] = [world.leakGroups(), world.leakGroups('shop/other')];
    refer(world, named.groupId, named.securityGroup.GroupName);
    expect(await world.verdicts([named.groupId, other.groupId])).toEqual(['in-use', 'orphan']);
  });

  test('is in flight while the interface of a deleted load balancer lingers', async () => {
    const world = await balancing();
    const { groupId, balancer } = world.leakGroups();
    world.aws.put(balancerEni(balancer));
    expect(await world.resource(groupId)).toMatchObject({
      verdict: 'in-flight',
      reason: expect.stringContaining('yet to release'),
    });
  });

  test.each(['ingress', 'egress'] as const)(
    "is blocked by the %s rule of the Nodes' group, with the command that revokes it",
    async (direction) => {
      const world = await balancing();
      const { groupId } = world.leakGroups();
      const nodes = plainSecurityGroup('nodes', { [direction]: [ruleNaming('sg-0123'), ruleNaming(groupId)] });
      world.aws.put(nodes);
      const rule = rulesOf(nodes)[1]!.SecurityGroupRuleId;
      const revoke = `aws ec2 revoke-security-group-${direction} --region ${EKS.region} --group-id ${nodes.GroupId}`;
      const blocked = await world.resource(groupId);
      expect(blocked).toMatchObject({ verdict: 'blocked', reason: expect.stringContaining(rule), pending: undefined });
      expect(blocked.release?.map((step) => spelled(step))).toEqual([
        expect.stringContaining(`${revoke} --security-group-rule-ids ${rule}`),
      ]);

      world.aws.forbid('DescribeSecurityGroupRules');
      const permission = {
        IpProtocol: 'tcp',
        FromPort: 30000,
        ToPort: 32767,
        UserIdGroupPairs: [{ GroupId: groupId }],
      };
      expect(spelled((await world.resource(groupId)).release![0]!)).toContain(
        `${revoke} --ip-permissions '${JSON.stringify([permission])}'`,
      );
    },
  );

  test('is not held by its own rule, is by a peered VPC, and waits for no group that waits for it', async () => {
    const world = await balancing();
    const [own, peered, left, right] = ['own', 'peered', 'left', 'right'].map(
      (name) => world.leakGroups(`shop/${name}`).groupId,
    ) as [string, string, string, string];
    for (const [id, named] of [
      [own, own],
      [left, right],
      [right, left],
    ] as const) {
      world.aws.patch(id, { IpPermissions: [ruleNaming(named)] as never });
    }
    world.aws.patch(peered, { ReferencedFrom: ['vpc-0123'] });
    expect(await world.verdicts([own, peered, left, right])).toEqual(['orphan', 'blocked', 'blocked', 'blocked']);
    expect((await world.resource(left)).pending).toBeUndefined();
  });

  test('that all load balancers share is kept by any of them, and is no one load balancer’s own', async () => {
    const world = await balancing();
    const backend = backendSecurityGroup();
    world.aws.put(backend);
    expect(await world.resource(backend.GroupId)).toMatchObject({
      verdict: 'review',
      reason: expect.stringContaining('restart'),
    });
    const leaked = world.leak('shop/gone', { securityGroups: [backend.GroupId] });
    const { pending } = await world.resource(backend.GroupId);
    expect(pending).toMatchObject({ heldBy: [leaked.ids[0]], verdict: 'review' });
    expect(pending?.isHoldersOwn).toBeFalsy();
    addBalancer(world, 'shop/live');
    expect(await world.resource(backend.GroupId)).toMatchObject({
      verdict: 'in-use',
      reason: expect.stringContaining('finalizer'),
    });
  });
});
