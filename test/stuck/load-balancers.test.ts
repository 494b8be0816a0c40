import { expect, test } from 'vitest';
import { computeResource } from '../../src/sandbox/gcp/builders.ts';
import { l4Chain } from '../../src/sandbox/gcp/load-balancers.ts';
import {
  ago,
  gateway,
  GKE as GKE_PLACE,
  hours,
  ingress,
  kubeObject,
  namespace,
  plainSecurityGroup,
  ruleNaming,
  service,
  type KubeObject,
} from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { GATEWAY_TYPE } from '../../src/sandbox/kubernetes/resource-types.ts';
import { balancing } from '../aws/balancers.ts';
import { balanced, SHOP } from '../gcp/load-balancer-world.ts';
import { spelled } from '../support/session.ts';
import { linksOf, LONG, plainCluster, warning } from './support.ts';

const AWS = 'the AWS Load Balancer Controller';
const GKE = 'GKE’s control plane';

const OWNERS = {
  Service: {
    'service.kubernetes.io/load-balancer-cleanup': 'the cloud controller manager',
    'service.k8s.aws/resources': AWS,
    'service.eks.amazonaws.com/resources': 'EKS Auto Mode',
    'gke.networking.io/l4-ilb-v1': GKE,
    'gke.networking.io/l4-ilb-v2': GKE,
    'gke.networking.io/l4-netlb-v1': GKE,
    'gke.networking.io/l4-netlb-v2': GKE,
    'gke.networking.io/l4-netlb-v3': GKE,
  },
  Ingress: {
    'ingress.k8s.aws/resources': AWS,
    'group.ingress.k8s.aws/public': AWS,
    'networking.gke.io/ingress-finalizer': GKE,
    'networking.gke.io/ingress-finalizer-V2': GKE,
  },
  Gateway: { 'gateway.k8s.aws/alb': AWS, 'gateway.k8s.aws/nlb': AWS, 'gateway.finalizer.networking.gke.io': GKE },
};
const BUILDERS = { Service: service, Ingress: ingress, Gateway: gateway };

test.each(['Service', 'Ingress', 'Gateway'] as const)(
  'each finalizer of a %s has its controller, and no step strips it',
  async (kind) => {
    const { cluster, chained } = await plainCluster();
    cluster.install(GATEWAY_TYPE);
    const cases = Object.entries(OWNERS[kind]);
    cluster.put(
      ...cases.map(([finalizer], index) =>
        BUILDERS[kind](`web-${index}`, { ...LONG, className: 'x', finalizers: [finalizer] }),
      ),
    );
    const findings = await chained();
    for (const [index, [name, owner]] of cases.entries()) {
      const finding = findings.find(({ object }) => object.name === `web-${index}`);
      expect(finding?.chain?.[0]?.finalizers).toMatchObject([
        { name, owner, ifStripped: expect.stringMatching(/load balancer.* would leak/) },
      ]);
      expect(spelled(finding!.remedy)).not.toMatch(/patch|finalizer|--force/);
      expect(finding?.repair).toBeUndefined();
    }
    expect(linksOf((await chained(`${kind.toLowerCase()}/default/web-0`))[0])).toEqual([`${kind} default/web-0`]);
  },
);

test.each([
  'elbv2.k8s.aws/resources',
  ...['gatewayclass', 'loadbalancerconfigurations', 'targetgroupconfigurations', 'listenerruleconfigurations'].map(
    (name) => `gateway.k8s.aws/${name}`,
  ),
])('%s on a record in a namespace is the Load Balancer Controller’s', async (name) => {
  const { cluster, chained } = await plainCluster();
  const record = kubeObject('acme.io/v1', 'Widget', 'record', {}, { ...LONG, namespace: 'shop', finalizers: [name] });
  cluster.put(namespace('shop', LONG), record);
  const [finding] = await chained('shop');
  expect(finding?.chain?.at(-1)?.finalizers).toMatchObject([{ name, owner: AWS }]);
});

const terminating = (owner: KubeObject) => merge(owner, { metadata: { deletionTimestamp: ago(hours(3)) } });

async function chainOn(world: Pick<Awaited<ReturnType<typeof balancing>>, 'open'>, subject: string) {
  return (await (await world.open()).diagnose({ subject })).findings.find(({ chain }) => chain);
}

test('on AWS a chain ends at the load balancer that is protected or held from outside', async () => {
  const world = await balancing();
  const guarded = world.leak('shop/guarded', { isProtected: true });
  const published = world.leak('shop/published', { maker: 'service' });
  const free = world.leak('shop/free');
  world.aws.elb.publish('vpce-svc-0123', published.ids[0]!);
  world.cluster.put(...[guarded, published, free].map(({ owner }) => terminating(owner)));

  const first = await chainOn(world, 'ingress/shop/guarded');
  expect(linksOf(first)).toEqual(['Ingress shop/guarded', expect.stringMatching(/^ Load balancer k8s-shop-guarded-/)]);
  expect(first?.cause).toContain('Its deletion protection is on.');
  expect(spelled(first!.remedy)).toContain('deletion_protection.enabled,Value=false');
  expect((await chainOn(world, 'service/shop/published'))?.cause).toContain('vpce-svc-0123');
  expect(linksOf(await chainOn(world, 'ingress/shop/free'))).toEqual(['Ingress shop/free']);

  world.cluster.put(namespace('shop', LONG));
  expect(linksOf(await chainOn(world, 'ns/shop')).filter((link) => link.includes('Load balancer'))).toHaveLength(2);
});

test("an ALB group's load balancer wedges only the last of its Ingresses", async () => {
  const world = await balancing();
  const { owner } = world.leak('shop/web', { group: 'public', isProtected: true });
  const { finalizers, annotations } = owner.metadata;
  const member = { namespace: 'shop', finalizers, annotations };
  world.cluster.put(ingress('web', { ...member, ...LONG }), ingress('other', member));
  expect(linksOf(await chainOn(world, 'ingress/shop/web'))).toEqual(['Ingress shop/web']);
  world.cluster.put(ingress('other', { ...member, ...LONG }));
  expect((await chainOn(world, 'ingress/shop/web'))?.cause).toContain('Its deletion protection is on.');
});

test("a security group is blamed only when the controller's error names it", async () => {
  const world = await balancing();
  const { owner, groupId } = world.leakGroups('shop/web');
  world.aws.put(plainSecurityGroup('database', { ingress: [ruleNaming(groupId)] }));
  world.cluster.put(terminating(owner));
  expect(linksOf(await chainOn(world, 'ingress/shop/web'))).toEqual(['Ingress shop/web']);
  world.cluster.put(
    warning(owner, `failed to delete securityGroup: DependencyViolation: resource ${groupId} has a dependent object`),
  );
  expect(linksOf(await chainOn(world, 'ingress/shop/web'))).toEqual([
    'Ingress shop/web',
    expect.stringMatching(/^ Security group /),
  ]);
});

test('on GKE a chain ends at what holds the forwarding rule', async () => {
  const world = await balanced();
  const { parts, owner } = world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }));
  world.gcp.put({
    ...computeResource('serviceAttachments', 'psc', { scope: `regions/${GKE_PLACE.region}` }),
    targetService: parts[0]!.selfLink,
  });
  world.cluster.put(terminating(owner));
  expect((await chainOn(world, 'service/shop/web'))?.cause).toContain('Service attachment psc');
});
