import { describe, expect, test } from 'vitest';
import { isBalancerName, isSecurityGroupName, isTargetGroupName } from '../../src/providers/aws/balancing/names.ts';
import { elbIdOf } from '../../src/sandbox/aws/elb/resources.ts';
import {
  addBalancer,
  addEksMachine,
  addLeakedInstance,
  backendSecurityGroup,
  balancerStack,
  EKS,
  frontNlb,
  gateway,
  hours,
  ingress,
  minutes,
  plainBalancer,
  plainSecurityGroup,
  plainTargetGroup,
  service,
} from '../../src/sandbox/index.ts';
import { GATEWAY_TYPE } from '../../src/sandbox/kubernetes/resource-types.ts';
import { spelled } from '../support/session.ts';
import { balancing, MAKERS, NO_GRACE } from './balancers.ts';

const LEAKED = ['review', 'blocked', 'blocked'];
const USED = ['in-use', 'in-use', 'in-use'];
const FOREIGN = ['foreign', 'foreign', 'foreign'];
const RETIRED = { ...NO_GRACE, region: EKS.region };
const OWNED = { [`kubernetes.io/cluster/${EKS.clusterName}`]: 'owned' };
const shop = { namespace: 'shop' };

describe('names', () => {
  const uid = '0f8fad5b-d9cb-469f-a165-70867728950e';
  const names = (...given: Parameters<typeof balancerStack>) => {
    const { balancer, securityGroup, targetGroups } = balancerStack(...given);
    return [balancer.LoadBalancerName, securityGroup.GroupName, targetGroups[0]?.TargetGroupName];
  };

  test.each([
    ['', { type: 'Ingress', namespace: 'awesome-ns', name: 'ing-1' }, 'k8s-awesomen-ing1-43b698093c'],
    ['prod', { type: 'Ingress', namespace: 'payments-eu', name: 'web' }, 'k8s-payments-web-41adc4d8bc'],
    ['prod', { type: 'Ingress group', name: 'team.shared-frontends' }, 'k8s-teamsharedfronten-d035d5adf4'],
    ['prod', { type: 'Ingress group', name: 'team.shared-frontends' }, 'k8s-teamsharedfronten-d035d5-nlb'],
  ] as const)("in cluster '%s', %j has %s, and in no other", (cluster, owner, name) => {
    expect([isBalancerName(name, cluster, owner), isBalancerName(name, 'other', owner)]).toEqual([true, false]);
  });

  test('the rules know the names of groups and of Services', () => {
    const web = { type: 'Ingress', namespace: 'payments-eu', name: 'web' } as const;
    const api = { type: 'Service', namespace: 'shop', name: 'api' } as const;
    expect(isSecurityGroupName('k8s-payments-web-15089879cb', 'prod', web)).toBe(true);
    expect(isSecurityGroupName('k8s-payments-web-41adc4d8bc', 'prod', web)).toBe(false);
    expect(isBalancerName('k8s-shop-api-5bd5a42bf2', 'prod', api)).toBe(true);
    expect(isSecurityGroupName('k8s-shop-api-d4354d28ee', 'prod', api)).toBe(true);
    expect(isSecurityGroupName('k8s-shop-web-d4354d28ee', 'prod', api)).toBe(false);
    const groups = ['k8s-default-servicea-7fa2e07508', 'k8s-tg-0123456789abc-80-31000', 'k8s-shop-api', 'shop-api'];
    expect(groups.map(isTargetGroupName)).toEqual([true, true, false, false]);
  });

  test('the sandbox makes the names that the controllers do', () => {
    const prod = { cluster: 'prod', uid };
    expect(names('awesome-ns/ing-1', { cluster: '' })[0]).toBe('k8s-awesomen-ing1-43b698093c');
    expect(backendSecurityGroup('testCluster').GroupName).toBe('k8s-traffic-testCluster-411a1bcdb1');
    expect(names('default/service-a', { cluster: 'cluster-a', maker: 'cloud-nlb' })[2]).toBe(
      'k8s-default-servicea-7fa2e07508',
    );
    expect(names('payments-eu/web', prod).slice(0, 2)).toEqual([
      'k8s-payments-web-41adc4d8bc',
      'k8s-payments-web-15089879cb',
    ]);
    expect(names('a/b', { ...prod, group: 'team.shared-frontends', scheme: 'internal' })[0]).toBe(
      'k8s-teamsharedfronten-d035d5adf4',
    );
    expect(names('shop/api', { ...prod, maker: 'service', scheme: 'internal' }).slice(0, 2)).toEqual([
      'k8s-shop-api-5bd5a42bf2',
      'k8s-shop-api-d4354d28ee',
    ]);
    expect(names('shop/api', { ...prod, maker: 'cloud-classic' })[0]).toBe('a0f8fad5bd9cb469fa16570867728950');
  });
});

describe('owners', () => {
  test.each(MAKERS)(
    '%s: in use while its owner exists, and then at most a review that holds its own groups',
    async (maker) => {
      const world = await balancing();
      world.cluster.install(GATEWAY_TYPE);
      const live = world.leak('shop/live', { maker });
      // The owner alone keeps it: its status shows no address.
      world.cluster.put({ ...live.owner, status: {} });
      const [balancer, ...groups] = world.leak('shop/gone', { maker }).ids;

      const { resources, complete } = await world.report({});
      const find = (id?: string) => resources.find((each) => each.id === id);
      expect(complete).toBe(true);
      expect(live.ids.map((id) => find(id)?.verdict)).toEqual(live.ids.map(() => 'in-use'));
      expect(find(balancer)).toMatchObject({ verdict: 'review', namespace: 'shop' });
      for (const id of groups) {
        expect(find(id)).toMatchObject({ verdict: 'blocked', pending: { heldBy: [balancer], isHoldersOwn: true } });
      }
    },
  );

  test('an Ingress of any class keeps it, unless it has moved to a group and dropped its finalizer', async () => {
    const world = await balancing();
    const { ids } = world.leak();
    const annotations = { 'alb.ingress.kubernetes.io/group.name': 'team' };
    world.cluster.put(ingress('web', { ...shop, annotations, finalizers: ['group.ingress.k8s.aws/team'] }));
    expect(await world.verdicts(ids)).toEqual(LEAKED);
    expect((await world.resource(ids[0])).reason).toContain('has moved to group team');
    world.cluster.put(ingress('web', { ...shop, annotations, finalizers: ['ingress.k8s.aws/resources'] }));
    expect(await world.verdicts(ids)).toEqual(USED);
    world.cluster.put(ingress('web', { ...shop, className: 'nginx' }));
    expect(await world.verdicts(ids)).toEqual(USED);
  });

  test.each([
    ['its annotation', { annotations: { 'alb.ingress.kubernetes.io/group.name': 'team' } }],
    ['its finalizer', { finalizers: ['group.ingress.k8s.aws/team'] }],
  ])('an Ingress in any namespace keeps a group by %s', async (_, member) => {
    const world = await balancing();
    const { ids } = world.leak('shop/web', { group: 'team' });
    world.cluster.put(ingress('team', { annotations: { 'alb.ingress.kubernetes.io/group.name': 'other' } }));
    expect(await world.verdicts(ids)).toEqual(LEAKED);
    expect((await world.resource(ids[1])).namespace).toBe('shop');
    world.cluster.put(ingress('blog', { namespace: 'elsewhere', ...member }));
    expect(await world.verdicts(ids)).toEqual(USED);
  });

  test.each([
    ['elbv2.k8s.aws/v1beta1', 'alb'],
    ['elbv2.k8s.aws/v1beta1', undefined],
    ['eks.amazonaws.com/v1', 'alb'],
  ])(
    'IngressClassParams of %s keep a group through class %s, and are unknown while unresolved',
    async (apiVersion, className) => {
      const world = await balancing();
      const { ids } = world.leak('shop/web', { group: 'team' });
      world.cluster.put(ingress('blog', { className }));
      expect((await world.verdicts(ids))[0]).toBe(className ? 'unknown' : 'review');

      const parameters = { apiGroup: apiVersion.split('/')[0], kind: 'IngressClassParams', name: 'shared' };
      const annotations = { 'ingressclass.kubernetes.io/is-default-class': String(!className) };
      world.add('networking.k8s.io/v1', 'IngressClass', 'alb', { spec: { parameters } }, { annotations });
      const unresolved = await world.report();
      expect(unresolved.complete).toBe(false);
      expect(unresolved.resources.find(({ id }) => id === ids[0])?.reason).toContain('needs IngressClassParams shared');

      world.add(apiVersion, 'IngressClassParams', 'shared', { spec: { group: { name: 'other' } } });
      expect(await world.verdicts(ids)).toEqual(LEAKED);
      world.add(apiVersion, 'IngressClassParams', 'shared', { spec: { group: { name: 'team' } } });
      expect(await world.verdicts(ids)).toEqual(USED);
    },
  );

  test("a Service that is created again adopts the controller's load balancer, and not the cloud controller's", async () => {
    const world = await balancing();
    const uid = '0f8fad5b-d9cb-469f-a165-70867728950e';
    const adopted = world.leak('shop/api', { maker: 'service', uid });
    const classic = world.leak('shop/api', { maker: 'cloud-classic', uid });
    const nlb = world.leak('shop/db', { maker: 'cloud-nlb' });
    world.cluster.put(service('api', { ...shop, type: 'NodePort' }), service('db', shop));
    expect(await world.verdicts([...adopted.ids, ...classic.ids, ...nlb.ids])).toEqual([
      ...USED,
      'review',
      'blocked',
      'review',
      'in-use',
      'in-use',
    ]);
  });

  test('the DNS name in any status keeps it, whatever its case', async () => {
    const world = await balancing();
    world.cluster.install(GATEWAY_TYPE);
    const builders = [ingress, service, gateway];
    const ids = builders.flatMap((build, index) => {
      const stack = world.leak(`shop/gone-${index}`);
      world.cluster.put(build('other', { className: 'any', hostname: stack.balancer.DNSName.toUpperCase() }));
      return stack.ids;
    });
    expect(await world.verdicts(ids)).toEqual(builders.flatMap(() => USED));
  });

  test('an owner that is being deleted gives it a grace, and then at most a review', async () => {
    const world = await balancing();
    const { ids, owner } = world.leak();
    const deleting = (ms: number) =>
      ingress('web', {
        ...shop,
        deletingForMs: ms,
        finalizers: ['ingress.k8s.aws/resources'],
        overrides: { status: owner.status as never },
      });
    world.cluster.put(deleting(minutes(10)));
    expect(await world.verdicts(ids, {})).toEqual(['in-flight', 'in-flight', 'in-flight']);
    world.cluster.put(deleting(hours(2)));
    expect(await world.verdicts(ids, {})).toEqual(LEAKED);
    expect((await world.resource(ids[1], {})).pending?.verdict).toBe('review');
  });

  test('it waits an hour from its creation, and from when a scan last saw it in use', async () => {
    const world = await balancing();
    const young = world.leak('shop/young', { ageMs: minutes(50) });
    const starting = world.leak('shop/starting');
    world.aws.elb.patch(starting.ids[0]!, { State: { Code: 'provisioning' } });
    const used = addBalancer(world, 'shop/used');
    await world.report({});
    world.cluster.remove('ingresses', 'used', 'shop');
    const ids = [young, starting, used].map((stack) => stack.ids[0]!);
    expect(await world.verdicts(ids, {})).toEqual(['in-flight', 'in-flight', 'in-flight']);
  });
});

describe('look-alikes', () => {
  test.each([
    ['the value shared', { [`kubernetes.io/cluster/${EKS.clusterName}`]: 'shared' }],
    ["a second cluster's tag", { 'kubernetes.io/cluster/other': 'owned' }],
    ['a tag of CloudFormation', { 'aws:cloudformation:stack-name': 'edge' }],
    ['no name of a cluster', { 'elbv2.k8s.aws/cluster': null }],
  ])('%s makes all of it foreign', async (_, tags) => {
    const world = await balancing();
    expect(await world.verdicts(world.leak('shop/web', { tags }).ids)).toEqual(FOREIGN);
  });

  test("the cluster's tag alone nominates nothing, and neither does another VPC", async () => {
    const world = await balancing();
    const groups = [
      plainSecurityGroup('demo-eks-node', { tags: OWNED }),
      plainSecurityGroup('eks-cluster-sg-demo-eks-1234', {
        tags: { ...OWNED, 'aws:eks:cluster-name': EKS.clusterName },
      }),
    ];
    const others = [
      plainBalancer('by-hand', { tags: OWNED }),
      plainTargetGroup('k8s-shop-web-0123456789', { tags: { 'eks:eks-cluster-name': EKS.clusterName } }),
    ];
    world.aws.put(...groups);
    world.aws.elb.put(...others);
    const ids = [
      ...groups.map(({ GroupId }) => GroupId),
      ...others.map(elbIdOf),
      ...world.leak('shop/web', { vpc: 'vpc-0123' }).ids,
    ];
    expect(await world.verdicts(ids)).toEqual(ids.map(() => 'foreign'));
  });

  test('one that was tagged for adoption is said to have another name', async () => {
    const world = await balancing();
    const adopted = plainBalancer('edge', { overrides: { Tags: balancerStack('shop/web').balancer.Tags as never } });
    world.aws.elb.put(adopted);
    expect(await world.resource(elbIdOf(adopted))).toMatchObject({
      verdict: 'review',
      reason: expect.stringContaining('Terraform'),
    });
  });

  test.each(['healthy', 'initial', 'draining', 'unhealthy.draining'])(
    'a target that is %s keeps it, owner or not',
    async (State) => {
      const world = await balancing();
      const targets = [
        { Id: '10.0.0.1', State: 'unhealthy' },
        { Id: '10.0.0.2', State },
      ];
      expect(await world.verdicts(world.leak('shop/web', { targets }).ids)).toEqual(USED);
    },
  );

  test('an instance in service keeps a Classic one', async () => {
    const world = await balancing();
    const leak = (State: string) =>
      world.leak(`shop/${State}`, { maker: 'cloud-classic', targets: [{ Id: world.live.id, State }] }).ids;
    expect(await world.verdicts([...leak('healthy'), ...leak('unhealthy')])).toEqual([
      'in-use',
      'in-use',
      'review',
      'blocked',
    ]);
  });

  test('deletion protection, an endpoint service and a load balancer in front each block it', async () => {
    const world = await balancing();
    const [guarded, published, behind] = [
      world.leak('shop/a', { isProtected: true }),
      world.leak('shop/b', { maker: 'service' }),
      world.leak('shop/c'),
    ];
    world.aws.elb.publish('vpce-svc-0123', published.ids[0]!);
    world.aws.elb.put(...frontNlb(behind));
    const { resources } = await world.report();
    const [first, second, third] = [guarded, published, behind].map(({ ids }) =>
      resources.find(({ id }) => id === ids[0])!,
    );
    expect([first, second, third].map((each) => each?.verdict)).toEqual(['blocked', 'blocked', 'blocked']);
    expect(spelled(first!.release![0]!)).toContain('deletion_protection.enabled,Value=false');
    expect(second?.reason).toContain('vpce-svc-0123');
    expect(third?.pending).toMatchObject({ heldBy: [elbIdOf(frontNlb(behind)[0])], verdict: 'review' });
  });

  test('it shows its DNS name, what was not checked, its Elastic IPs and its price', async () => {
    const world = await balancing();
    const [alb, classic, nlb] = [
      world.leak(),
      world.leak('shop/old', { maker: 'cloud-classic', scheme: 'internal' }),
      world.leak('shop/db', { maker: 'service' }),
    ];
    const zones = [{ ZoneName: EKS.zone, LoadBalancerAddresses: [{ AllocationId: 'eipalloc-01' }] }];
    world.aws.elb.patch(nlb.ids[0]!, { AvailabilityZones: zones });
    const { resources } = await world.report();
    const found = [alb, classic, nlb].map(({ ids }) => resources.find(({ id }) => id === ids[0])!);
    expect(found.map(({ cost }) => cost?.monthlyUsd)).toEqual([23.73, 18.25, 16.43]);
    expect(found[0]?.notes?.join()).toMatch(new RegExp(`Global Accelerator.*${alb.balancer.DNSName}`));
    expect(found[2]?.notes?.join()).toContain('eipalloc-01');
    expect(found[0]?.portalUrl).toContain(encodeURIComponent(alb.ids[0]!));
  });
});

describe('neighbours', () => {
  test.each(MAKERS)('%s: two clusters in one VPC, with owners of the same name, lose nothing', async (maker) => {
    const world = await balancing();
    const other = { aws: world.aws, cluster: await world.sandbox.addCluster('other') };
    addEksMachine(other, 'general-other', { cluster: 'other' });
    const stacks = [
      addBalancer(world, 'shop/web', { maker }),
      addBalancer(other, 'shop/web', { maker, cluster: 'other' }),
    ];
    stacks.push(addBalancer(other, 'shop/only-there', { maker, cluster: 'other' }));
    const [ours = [], ...theirs] = stacks.map(({ ids }) => ids);
    const all = (ids: string[], verdict: string) => ids.map(() => verdict);
    const ids = [...ours, ...theirs.flat()];
    expect(await world.verdicts(ids)).toEqual([...all(ours, 'in-use'), ...all(theirs.flat(), 'foreign')]);
    expect(await world.verdicts(ids, { ...NO_GRACE, context: 'other' })).toEqual([
      ...all(ours, 'foreign'),
      ...all(theirs.flat(), 'in-use'),
    ]);
  });

  test("another cluster's instance in the VPC stops groups at review, since it may go by this one's name", async () => {
    const world = await balancing();
    const { ids } = world.leakGroups();
    addLeakedInstance(world, 'general-far', { cluster: 'green', vpc: 'vpc-0123' });
    expect(await world.verdicts(ids)).toEqual(['orphan', 'orphan']);
    addLeakedInstance(world, 'general-near', { cluster: 'green' });
    expect(await world.verdicts(ids)).toEqual(['review', 'review']);
  });

  test("the ALB of a controller's wrong cluster name is foreign, and a review only once that name is retired", async () => {
    const world = await balancing();
    const right = addBalancer(world, 'shop/web');
    const wrong = world.leak('shop/web', { cluster: 'prdo' });
    const retired = { ...RETIRED, retiredCluster: 'prdo' };
    expect(await world.verdicts([...right.ids, ...wrong.ids])).toEqual([...USED, ...FOREIGN]);
    expect(await world.verdicts([...right.ids, ...wrong.ids], retired)).toEqual([...FOREIGN, ...LEAKED]);

    // The mismatch is kept on purpose.
    world.cluster.put(wrong.owner);
    world.aws.elb.patch(wrong.ids[1]!, { targets: [{ Id: world.live.id, State: 'healthy' }] });
    expect((await world.verdicts(wrong.ids))[0]).toBe('in-use');
    expect(await world.verdicts(wrong.ids, retired)).toEqual(USED);
  });
});
