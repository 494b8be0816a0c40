import { describe, expect, it } from 'vitest';
import { backendService, computeResource } from '../../src/sandbox/gcp/builders.ts';
import { ingressChain, l4Chain, legacyChain, reserved, type GkeChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { GKE, type ComputeResource } from '../../src/sandbox/gcp/resources.ts';
import { service } from '../../src/sandbox/kubernetes/builders.ts';
import { ALL, balanced, except, ofType, one, SHOP, type Balanced } from './load-balancer-world.ts';

const REGION = { scope: `regions/${GKE.region}` };
const SHAPES = [ingressChain, legacyChain, l4Chain].map((build) => [build.name, build] as const);

const put = (world: Balanced, resource: ComputeResource) => (world.gcp.put(resource), resource.selfLink);
const linkBeside = ({ selfLink }: ComputeResource, path: string) => selfLink.replace(/\w+\/[^/]+$/, path);

describe('a load balancer that has lost its owner', () => {
  const site = (world: Balanced) => world.leak(ingressChain(world.ours, SHOP));
  const pooled = (world: Balanced) => world.leak(legacyChain(world.ours, SHOP));
  const internal = (world: Balanced) => world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }));
  const live = (world: Balanced, build: typeof legacyChain, type: string) => {
    const { parts, owner } = world.leak(build(world.ours, { ...SHOP, name: 'live' }));
    world.cluster.put(owner);
    return one(parts, type).selfLink;
  };

  type Edit = [string, (world: Balanced) => GkeChain, string, string, (world: Balanced, on: ComputeResource) => string];
  it.each<Edit>([
    [
      'a backend service made by hand',
      site,
      'urlMap',
      'defaultService',
      (world) => put(world, backendService('mine', [])),
    ],
    ['a bucket', site, 'urlMap', 'defaultService', (_, map) => linkBeside(map, 'backendBuckets/mine')],
    ["another project's backend", site, 'urlMap', 'defaultService', () => 'projects/p/global/backendServices/mine'],
    [
      'a URL map made by hand',
      site,
      'targetHttpProxy',
      'urlMap',
      (world) => put(world, computeResource('urlMaps', 'mine')),
    ],
    [
      'a serverless NEG',
      site,
      'backendService',
      'group',
      () => `projects/${GKE.project}/${REGION.scope}/networkEndpointGroups/mine`,
    ],
    [
      'a pool made by hand',
      pooled,
      'forwardingRule',
      'target',
      (world) => put(world, computeResource('targetPools', 'mine', REGION)),
    ],
    [
      'a regional backend made by hand',
      internal,
      'forwardingRule',
      'backendService',
      (world) => put(world, backendService('mine', [], GKE.region)),
    ],
    ["a live Service's pool", pooled, 'forwardingRule', 'target', (world) => live(world, legacyChain, 'targetPool')],
    [
      "a live Service's backend",
      internal,
      'forwardingRule',
      'backendService',
      (world) => live(world, l4Chain, 'backendService'),
    ],
    [
      "a live Ingress's proxy",
      site,
      'forwardingRule',
      'target',
      (world) => live(world, ingressChain, 'targetHttpProxy'),
    ],
  ])('needs review once it leads to %s', async (_, build, type, field, target) => {
    const world = await balanced();
    const { parts } = build(world);
    const link = target(world, one(parts, type));
    world.edit(one(parts, type), field === 'group' ? { backends: [{ group: link }] } : { [field]: link });
    expect((await world.judged()).of(parts[0]!)).toMatchObject({
      verdict: 'review',
      reason: expect.stringContaining('may be serving traffic'),
    });
    await world.sweep(undefined, ALL);
    expect(world.left(parts.slice(0, 1))).toEqual(parts.slice(0, 1));
  });

  it.each([
    [3, true, 'review'],
    [0, true, 'orphan'],
    [3, false, 'orphan'],
  ])('whose NEG has %i endpoints (its Service exists: %s) is %s', async (size, exists, verdict) => {
    const world = await balanced();
    const { parts, negs } = site(world);
    for (const neg of negs) world.edit(neg, { size });
    world.cluster.put(service('default-http-backend', { namespace: 'kube-system', type: 'NodePort' }));
    if (exists) world.cluster.put(service('web', { namespace: 'shop', type: 'ClusterIP' }));
    expect((await world.judged()).verdicts(parts)).toEqual([verdict]);
  });

  it('stays if its NEG gains endpoints after the plan', async () => {
    const world = await balanced();
    const { parts, negs } = site(world);
    world.cluster.put(service('web', { namespace: 'shop', type: 'ClusterIP' }));
    const session = await world.open(ALL);
    const plan = await world.plan(ALL);
    world.edit(negs[0]!, { size: 1 });
    await session.apply(plan, { approval: {} });
    expect(world.left(parts)).toEqual(parts);
  });

  it('is an orphan with a certificate and a health check that were made by hand', async () => {
    const world = await balanced();
    const { parts } = world.leak(ingressChain(world.ours, { ...SHOP, hasTls: true }));
    world.edit(one(parts, 'targetHttpsProxy'), {
      sslCertificates: [put(world, computeResource('sslCertificates', 'mine'))],
    });
    world.edit(one(parts, 'backendService'), { healthChecks: [put(world, computeResource('healthChecks', 'mine'))] });
    expect((await world.judged()).verdicts(parts)).toEqual(['orphan']);
  });
});

describe.each(SHAPES)('%s', (_, build) => {
  it.each([
    [true, 'protected'],
    [false, 'orphan'],
  ])('with flotsam-keep on a reserved address of its IP (its rule uses that: %s) is %s', async (isUsed, verdict) => {
    const world = await balanced();
    const { parts, ip } = world.leak(build(world.ours, SHOP));
    const user = isUsed ? parts[0]! : computeResource('forwardingRules', 'in-another-network');
    world.gcp.put({
      ...computeResource('addresses', 'mine'),
      ...reserved(ip, [user]),
      labels: { 'flotsam-keep': '1' },
    });
    expect((await world.judged()).verdicts(parts)).toEqual([verdict]);
    await world.sweep(undefined, ALL);
    expect(world.left(parts)).toEqual(isUsed ? parts : []);
  });

  it("holds every shared firewall rule of its cluster, and none of a neighbour's", async () => {
    const world = await balanced();
    const firewalls = SHAPES.map(([, each]) => one(each(world.ours, SHOP).shared, 'firewall'));
    world.gcp.put(...firewalls);
    world.leak(build(world.theirs, SHOP));
    expect((await world.judged()).verdicts(firewalls)).toEqual(['review']);

    const [rule] = world.leak(build(world.ours, SHOP)).parts;
    const { of, verdicts } = await world.judged();
    expect(verdicts(firewalls)).toEqual(['blocked']);
    for (const firewall of firewalls) expect(of(firewall).pending?.heldBy).toContain(of(rule!).id);
  });

  it('keeps them in use through a rule that was made by hand', async () => {
    const world = await balanced();
    const { parts } = world.leak(build(world.ours, SHOP));
    const firewalls = SHAPES.map(([, each]) => one(each(world.ours, SHOP).shared, 'firewall'));
    world.gcp.put(...firewalls, { ...computeResource('forwardingRules', 'mine'), target: parts[1]!.selfLink });
    world.drop(ofType(parts, 'forwardingRule'));
    expect((await world.judged()).verdicts(firewalls)).toEqual(['in-use']);
  });
});

it("the sweep after an interrupted one leaves for review an internal address that is named after a Service's UID", async () => {
  const world = await balanced();
  const { parts } = world.leak(legacyChain(world.ours, { ...SHOP, isInternal: true, hasAddress: true }));
  world.drop(parts.slice(0, 1));
  await world.sweep(undefined, ALL);
  expect(world.left(except(parts, 'address'))).toEqual([]);
  expect((await world.judged()).verdicts(ofType(parts, 'address'))).toEqual(['review']);
});
