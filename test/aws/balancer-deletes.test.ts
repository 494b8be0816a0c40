import { writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { elbIdOf } from '../../src/sandbox/aws/elb/resources.ts';
import {
  addBalancer,
  addLeakedInstance,
  backendSecurityGroup,
  EKS,
  ec2Error,
  elbError,
  frontNlb,
  plainSecurityGroup,
  plainTargetGroup,
  ruleNaming,
  type Maker,
  type SandboxOptions,
} from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { balancing, KINDS, NO_GRACE } from './balancers.ts';

const ELB_ACTIONS = ['DescribeLoadBalancers', 'DescribeTargetGroups', 'DescribeTags'];
const EC2_ACTIONS = ['DescribeSecurityGroups', 'DescribeVpcEndpointServiceConfigurations'];

async function withCommands(options?: SandboxOptions) {
  const world = await balancing(options);
  const cli = commandLine(world.env);
  const outcomes = async (...words: string[]) => {
    const { results } = (await cli.json([...words, '--yes'])).document;
    return Object.fromEntries(results.map(({ id, outcome }: Record<string, string>) => [id, outcome]));
  };
  return {
    ...world,
    cli,
    outcomes,
    remove: (name: string, ...more: string[]) =>
      outcomes('delete', name, '--kind', 'aws-load-balancer', '--confirm', name, ...more),
    sweepGroups: () => outcomes('sweep', '--all-kinds', '--grace', '0s'),
    sent: () => world.aws.traffic.writes().map(({ body }) => new URLSearchParams(body).get('Action')),
    asked: (action: string) => world.aws.traffic.requests({ body: `Action=${action}&` }),
  };
}

const all = (ids: string[], outcome: string) => Object.fromEntries(ids.map((id) => [id, outcome]));

const carriedOut = (outcomes: object) =>
  Object.fromEntries(Object.entries(outcomes).filter(([, outcome]) => outcome !== 'skipped'));

describe('deleting', () => {
  test.each(['ingress', 'cloud-classic', 'cloud-nlb', 'auto-mode-service'] as const)(
    '%s: confirming a load balancer takes its own groups, and not the one that is shared',
    async (maker) => {
      const world = await withCommands();
      const backend = backendSecurityGroup();
      world.aws.put(backend);
      const { ids, balancer } = world.leak('shop/web', { maker, securityGroups: [backend.GroupId] });
      const live = addBalancer(world, 'shop/live', { maker });

      expect(carriedOut(await world.remove(balancer.LoadBalancerName, '--dry-run'))).toEqual(all(ids, 'would-delete'));
      expect(world.sent()).toEqual([]);
      expect(carriedOut(await world.remove(balancer.LoadBalancerName))).toEqual(all(ids, 'deleted'));
      expect(world.sent()[0]).toBe('DeleteLoadBalancer');
      expect(world.aws.traffic.writes().map(({ status }) => status)).toEqual(ids.map(() => 200));
      expect([...ids, backend.GroupId, ...live.ids].filter((id) => world.aws.has(id))).toEqual([
        backend.GroupId,
        ...live.ids,
      ]);
    },
  );

  test('a security group waits for the interfaces that outlast its load balancer', async () => {
    const world = await withCommands();
    const { ids, balancer } = world.leak();
    world.aws.elb.lingerMs = 1500;
    expect(await world.remove(balancer.LoadBalancerName)).toEqual(all(ids, 'deleted'));
    expect(world.aws.traffic.writes().map(({ status }) => status)).toEqual([200, 200, 200]);
  });

  test("the Nodes' group is never edited, and what its rule names stays", async () => {
    const world = await withCommands();
    const { ids, balancer, securityGroup } = world.leak();
    world.aws.put(plainSecurityGroup('nodes', { ingress: [ruleNaming(securityGroup.GroupId)] }));
    expect(await world.remove(balancer.LoadBalancerName)).toMatchObject(all(ids.slice(0, 2), 'deleted'));
    expect(await world.sweepGroups()).toEqual({ [securityGroup.GroupId]: 'skipped' });
    expect(world.sent()).toEqual(['DeleteLoadBalancer', 'DeleteTargetGroup']);
  });

  test("the Nodes' rule is told at once, with its command: by the scan, the delete, and a scan within the grace", async () => {
    const world = await withCommands();
    const { balancer, securityGroup } = world.leak('shop/web', { maker: 'cloud-classic' });
    world.aws.put(plainSecurityGroup('nodes', { ingress: [ruleNaming(securityGroup.GroupId)] }));
    const name = balancer.LoadBalancerName;
    const remove = ['delete', name, '--kind', 'aws-load-balancer', '--confirm', name, '--yes'];
    const command = /aws ec2 revoke-security-group-ingress --region \S+ --group-id \S+ --security-group-rule-ids sgr-/;

    expect((await world.resource(securityGroup.GroupId, {})).reason).toMatch(
      /Delete that first\. Even then .* Rule sgr-/,
    );
    expect((await world.cli.json([...remove, '--dry-run'])).document.results[1]).toMatchObject({
      reason: expect.stringMatching(/^Rule sgr-/),
      fix: expect.stringMatching(command),
    });
    const { code, stdout } = await world.cli.run(remove);
    expect([code, stdout]).toEqual([0, expect.stringMatching(command)]);
    expect(stdout).not.toContain('abandoned');

    expect(await world.resource(securityGroup.GroupId, {})).toMatchObject({
      verdict: 'in-flight',
      reason: expect.stringMatching(/scan again in .* Rule sgr-/),
    });
    expect((await world.cli.run(['scan'])).stdout).toMatch(command);
  });

  test.each(['tag', 'policy'])('nothing advises against a load balancer that a %s protects', async (way) => {
    const world = await withCommands();
    const { ids, balancer, securityGroup } = world.leak();
    world.aws.put(plainSecurityGroup('nodes', { ingress: [ruleNaming(securityGroup.GroupId)] }));
    if (way === 'tag') world.aws.elb.tag(ids[0]!, { 'flotsam-keep': '' });
    else writeFileSync(world.cli.path('.flotsam.yaml'), `version: 1\nprotect:\n  - id: ${ids[0]}\n`);
    const { resources } = (await world.cli.json(['scan'])).document;
    const groups = resources.filter(({ id }: { id: string }) => ids.slice(1).includes(id));
    const reason = `The protected load balancer ${balancer.LoadBalancerName} holds it, so it stays too.`;
    expect(groups).toMatchObject([{ reason }, { reason }]);
    expect(JSON.stringify(groups)).not.toMatch(/abandoned|Delete that|revoke-security/);
  });

  test.each<[Maker, 1 | 2, object]>([
    ['ingress', 1, { TargetGroupName: 'terraform-blue' }],
    ['ingress', 2, { GroupName: 'corp-vpn' }],
    ['ingress', 2, { Description: 'Managed by Terraform' }],
    ['auto-mode-ingress', 1, { TargetGroupName: 'terraform-blue' }],
    ['v1-ingress', 2, { GroupName: 'corp-vpn' }],
  ])('%s: a group that a person made needs its own name (%i, %j)', async (maker, index, fields) => {
    const world = await withCommands();
    const { ids, balancer, securityGroup } = world.leak('shop/web', { maker });
    if (index === 1) world.aws.elb.patch(ids[1]!, { ...fields });
    else world.aws.patch(securityGroup, { ...fields });
    expect(await world.remove(balancer.LoadBalancerName)).toEqual({ ...all(ids, 'deleted'), [ids[index]!]: 'skipped' });
    expect(await world.verdicts([ids[index]!])).toEqual(['review']);
  });

  test.each([
    ['instance', 'blog', 'skipped'],
    ['address', 'blog', 'skipped'],
    ['address', EKS.clusterName, 'deleted'],
  ])(
    'a target group whose target is an %s of cluster %s is %s with its load balancer',
    async (type, cluster, outcome) => {
      const world = await withCommands();
      const node = addLeakedInstance(world, 'general-other', { cluster });
      world.aws.patch(node.eni, { PrivateIpAddresses: [{ PrivateIpAddress: '10.9.9.9' }] });
      const targets = [{ Id: type === 'instance' ? node.id : '10.9.9.9', State: 'unhealthy' }];
      const { ids, balancer } = world.leak('shop/web', { targets });
      expect(await world.remove(balancer.LoadBalancerName)).toEqual({ ...all(ids, 'deleted'), [ids[1]!]: outcome });
    },
  );

  test('what a re-created Service left is said to be of an earlier one', async () => {
    const world = await withCommands();
    const { ids } = world.leak('shop/re', { maker: 'cloud-classic' });
    addBalancer(world, 'shop/re', { maker: 'cloud-classic', uid: '0f8fad5b-d9cb-469f-a165-70867728950e' });
    const [balancer, group] = await Promise.all(ids.map((id) => world.resource(id)));
    for (const reason of [balancer?.reason, group?.pending?.reason])
      expect(reason).toContain('made it for an earlier Service named shop/re, which is gone');
  });

  test('a Network Load Balancer in front goes before its ALB, and each needs its own name', async () => {
    const world = await withCommands();
    const stack = world.leak();
    const front = frontNlb(stack);
    world.aws.elb.put(...front);
    const names = [stack.balancer, front[0]].map((each) => each.LoadBalancerName);
    await world.remove(names[0]!);
    expect(world.sent()).toEqual([]);
    expect(carriedOut(await world.remove(names[1]!, '--dry-run'))).toEqual(all(front.map(elbIdOf), 'would-delete'));

    const confirmed = names.flatMap((name) => ['--confirm', name]);
    expect(await world.outcomes('delete', ...names, ...confirmed)).toEqual(
      all([...stack.ids, ...front.map(elbIdOf)], 'deleted'),
    );
    expect(
      world.asked('DeleteLoadBalancer').map(({ body }) => new URLSearchParams(body).get('LoadBalancerArn')),
    ).toEqual([elbIdOf(front[0]), stack.ids[0]]);
  });

  test.each(['owner', 'target', 'protection', 'tag'] as const)(
    'a new %s after the scan keeps all of it',
    async (change) => {
      const world = await withCommands();
      const { ids, balancer, owner } = world.leak();
      const [arn = '', group = ''] = ids;
      const changes = {
        owner: () => world.cluster.put(owner),
        target: () => world.aws.elb.patch(group, { targets: [{ Id: '10.0.0.1', State: 'initial' }] }),
        protection: () => world.aws.elb.patch(arn, { isProtected: true }),
        tag: () => world.aws.elb.tag(arn, { 'flotsam-keep': '' }),
      };
      // Only a re-check asks for it by its ARN.
      const fault = world.aws.traffic.before({ body: 'LoadBalancerArns.member.1', times: 1 }, changes[change]);
      expect(await world.remove(balancer.LoadBalancerName)).toEqual(all(ids, 'skipped'));
      expect([fault.hits, world.sent()]).toEqual([1, []]);
    },
  );

  test('a Classic load balancer that is created again under its name is another', async () => {
    const world = await withCommands();
    const { ids, balancer } = world.leak('shop/web', { maker: 'cloud-classic' });
    world.aws.traffic.before({ body: /Action=DescribeLoadBalancers&.*LoadBalancerNames/, times: 1 }, () =>
      world.aws.elb.patch(ids[0]!, { CreatedTime: '2020-01-01T00:00:00Z' }),
    );
    expect(await world.remove(balancer.LoadBalancerName)).toEqual(all(ids, 'skipped'));
    expect(world.sent()).toEqual([]);
  });

  test('a delete counts once a read shows it gone', async () => {
    const world = await withCommands();
    const { ids, balancer } = world.leak();
    const body = '<DeleteLoadBalancerResponse><DeleteLoadBalancerResult/></DeleteLoadBalancerResponse>';
    world.aws.traffic.fail({ body: 'Action=DeleteLoadBalancer' }, { status: 200, body });
    // The re-check reads it once, and then three polls still find it.
    world.aws.traffic.before({ body: 'LoadBalancerArns.member.1', skip: 4, times: 1 }, () => {
      expect(world.sent()).toEqual(['DeleteLoadBalancer']);
      world.aws.elb.remove(ids[0]!);
    });
    expect(await world.remove(balancer.LoadBalancerName)).toEqual(all(ids, 'deleted'));
  });

  test('what AWS says is held is kept, and what it throttles is sent again after a re-check', async () => {
    const world = await withCommands();
    const held = world.leakGroups();
    world.aws.traffic.fail({ body: 'Action=DeleteTargetGroup', times: 1 }, elbError('ResourceInUse'));
    world.aws.traffic.fail({ body: 'Action=DeleteSecurityGroup', times: 1 }, ec2Error('DependencyViolation'));
    expect(await world.sweepGroups()).toEqual(all(held.ids, 'skipped'));
    world.aws.traffic.fail({ body: 'Action=DeleteTargetGroup', times: 1 }, elbError('Throttling'));
    expect(await world.sweepGroups()).toEqual(all(held.ids, 'deleted'));
    expect(world.asked('DeleteTargetGroup')).toHaveLength(3);
  });

  test("a sweep stays within ELB's limits", async () => {
    const world = await withCommands({ throttle: true });
    const ids = Array.from({ length: 8 }, (_, index) => world.leakGroups(`shop/web-${index}`).ids).flat();
    expect(await world.sweepGroups()).toEqual(all(ids, 'deleted'));
    const elb = world.aws.traffic.requests({ body: 'Version=2015-12-01' });
    const refused = elb.filter(({ status, body }) => status !== 200 && !body.includes('TargetGroupArns'));
    expect(refused).toEqual([]);
  });

  test("a retired cluster's load balancer goes without a cluster, unless it serves", async () => {
    const world = await withCommands();
    const dead = world.leak('shop/dead', { cluster: 'old' });
    const serving = world.leak('shop/serving', { cluster: 'old', targets: [{ Id: '10.0.0.1', State: 'healthy' }] });
    const retired = ['--retired-cluster', 'old', '--region', EKS.region, '--kubeconfig', world.cli.path('none')];
    expect(await world.remove(serving.balancer.LoadBalancerName, ...retired)).toEqual(
      all(serving.ids.slice(0, 1), 'skipped'),
    );
    expect(await world.remove(dead.balancer.LoadBalancerName, ...retired)).toEqual(all(dead.ids, 'deleted'));
  });
});

describe('reading', () => {
  test('every page is read, tags go 20 to a call, and only candidates are asked about', async () => {
    const world = await withCommands();
    for (let index = 0; index < 23; index++) addBalancer(world, `shop/live-${index}`);
    const { ids } = world.leak();
    world.aws.limitPageSize(22);
    const { resources, complete } = await world.report();
    expect([complete, resources.length]).toEqual([true, 24 * 3]);
    expect(resources.flatMap(({ id, verdict }) => (verdict === 'in-use' ? [] : id)).sort()).toEqual([...ids].sort());
    const counts = ['DescribeTags', 'DescribeTargetHealth', 'DescribeLoadBalancerAttributes'].map(
      (action) => world.asked(action).length,
    );
    expect(counts).toEqual([6, 1, 1]);
  });

  test('one that vanishes before its tags are read does not fail the others', async () => {
    const world = await withCommands();
    const [gone, ...others] = ['a', 'b', 'c'].map((name) => world.leakGroups(`shop/${name}`).targetGroup);
    world.aws.traffic.before({ body: 'Action=DescribeTags', times: 1 }, () => world.aws.elb.remove(gone!));
    expect(await world.verdicts([gone!, ...others])).toEqual([undefined, 'orphan', 'orphan']);
  });

  test.each([...ELB_ACTIONS, 'DescribeTargetHealth', 'DescribeNetworkInterfaces', 'DescribeInstances'])(
    'without %s the scan is incomplete, and what needs it is no orphan',
    async (action) => {
      const world = await withCommands();
      const held = world.leak('shop/held');
      const { targetGroup, groupId } = world.leakGroups();
      world.aws.forbid(action);
      const { complete, resources } = await world.report();
      const needing = {
        DescribeNetworkInterfaces: [groupId],
        DescribeLoadBalancers: [groupId],
        DescribeInstances: [targetGroup, groupId],
      }[action] ?? [targetGroup];
      expect(complete).toBe(false);
      expect(
        resources.filter(({ id, verdict }) => [...needing, ...held.ids.slice(1)].includes(id) && verdict === 'orphan'),
      ).toEqual([]);
    },
  );

  test("a page that is not ELB's is not an empty list", async () => {
    const world = await withCommands();
    world.aws.elb.put(plainTargetGroup('a'));
    world.aws.traffic.fail({ body: 'Version=2012-06-01' }, { status: 200, body: '<html><body>Sign in</body></html>' });
    expect((await world.report()).sources.find(({ name }) => name === 'aws-load-balancers')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining("not in Elastic Load Balancing's format"),
    });
  });

  test('each API goes to the endpoint that is set for it', async () => {
    const [world, other] = await Promise.all([withCommands(), balancing()]);
    const hosts = async (variable: string) => {
      other.aws.traffic.clearLog();
      await world.cli.run(['scan'], { env: { [variable]: other.aws.url } });
      return new Set(other.aws.traffic.requests().map(({ body }) => new URLSearchParams(body).get('Version')));
    };
    expect(await hosts('AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING')).toEqual(new Set(['2012-06-01']));
    expect(await hosts('AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING_V2')).toEqual(new Set(['2015-12-01']));
  });

  test.each(['silent', 'refused by a proxy'])('an ELB that is %s costs the other kinds nothing', async (fault) => {
    const world = await withCommands();
    const eni = world.leakEni();
    const elb = { body: /Version=(2012-06-01|2015-12-01)/ };
    if (fault === 'silent') world.aws.traffic.hang(elb);
    else world.aws.traffic.fail(elb, 403);
    // Slower than the second chance that a silent server gets.
    world.aws.traffic.before({ body: /Action=Describe(Instances|VpcEndpoint)/ }, () => setTimeout(500));
    const env = { FLOTSAM_REQUEST_TIMEOUT_SECONDS: '3' };
    const { document } = await world.cli.json(['sweep', '--yes'], { env });
    const unread = document.sources.filter(({ error }: { error?: string }) => error);
    expect(unread.map(({ name }: { name: string }) => name).sort()).toEqual([
      'aws-load-balancers',
      'aws-target-groups',
    ]);
    expect([world.aws.has(eni), world.aws.traffic.requests(elb).length]).toEqual([false, 2]);
  });

  test('doctor tries each read, names one that is refused, and deletes nothing', async () => {
    const world = await withCommands();
    world.aws.forbid('DescribeTargetHealth');
    const { checks } = (await world.cli.json(['doctor'])).document;
    const find = (name: string) => checks.find(({ check }: { check: string }) => check === name);
    expect(
      ['Read load balancers', 'Delete load balancers', 'Read security groups'].map((name) => find(name).status),
    ).toEqual(['ok', 'unknown', 'ok']);
    expect(find('Read target groups').found).toContain('elasticloadbalancing:DescribeTargetHealth');
    expect(world.sent()).toEqual([]);
  });
});

describe('an upgrade', () => {
  test('an unattended sweep takes groups only when it is asked to', async () => {
    const world = await withCommands();
    const { ids } = world.leakGroups();
    expect(await world.outcomes('sweep', '--grace', '0s')).toEqual(all(ids, 'skipped'));
    expect(world.sent()).toEqual([]);
  });

  test.each(['AWS', 'the cluster'])(
    'under an earlier role in %s they are not examined, and every command exits as it did',
    async (side) => {
      const world = await withCommands();
      const eni = world.leakEni();
      world.leak('shop/web', { group: 'team' });
      if (side === 'AWS') for (const action of [...ELB_ACTIONS, ...EC2_ACTIONS]) world.aws.forbid(action);
      else world.cluster.forbid('ingressclasses');

      const { code, document } = await world.cli.json(['scan']);
      expect([code, document.complete]).toEqual([0, true]);
      expect(document.coverage.notExamined.flatMap(({ kinds = [] }) => kinds)).toEqual(expect.arrayContaining(KINDS));
      for (const words of [
        ['doctor'],
        ['diagnose'],
        ['snapshot', world.cli.path('s.json')],
        ['scan', '--from', world.cli.path('s.json')],
      ]) {
        expect((await world.cli.run(words)).code, words.join(' ')).toBe(0);
      }
      expect((await world.cli.run(['scan', '--kind', 'aws-load-balancer'])).code).toBe(1);
      expect(carriedOut(await world.outcomes('sweep'))).toEqual({ [eni]: 'deleted' });
      expect(
        (await world.report(NO_GRACE)).resources.filter(({ verdict }) => ['orphan', 'review'].includes(verdict)),
      ).toEqual([]);
    },
  );
});
