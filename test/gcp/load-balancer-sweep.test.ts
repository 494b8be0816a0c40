import { describe, expect, it } from 'vitest';
import { findResource } from '../../src/app/scan/select.ts';
import { planTargeted } from '../../src/engine/sweep/plan.ts';
import { computeResource } from '../../src/sandbox/gcp/builders.ts';
import { svcneg, SVCNEGS } from '../../src/sandbox/gcp/gke.ts';
import { networkLink, type GkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import { ingressChain, l4Chain, legacyChain, reserved, type GkeChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { GKE, pathOf } from '../../src/sandbox/gcp/resources.ts';
import { merge } from '../../src/sandbox/json.ts';
import { ingress, service } from '../../src/sandbox/kubernetes/builders.ts';
import { ago, hours } from '../../src/sandbox/time.ts';
import { ALL, balanced, except, ofType, one, OTHER_UID, SHOP } from './load-balancer-world.ts';

const RETIRED = { ...ALL, retiredCluster: OTHER_UID, project: GKE.project };

/** With the types that need review once no rule reaches them. */
const SHAPES: [string, (cluster: GkeIdentity) => GkeChain, string[]][] = [
  [
    'a target pool',
    (cluster) => legacyChain({ ...cluster, vms: [] }, { ...SHOP, isLocal: true, hasAddress: true }),
    ['address'],
  ],
  ["ingress-gce's external load balancer", (cluster) => l4Chain(cluster, { ...SHOP, isLocal: true }), []],
  [
    "ingress-gce's internal load balancer",
    (cluster) => l4Chain(cluster, { ...SHOP, isInternal: true, hasAddress: true }),
    [],
  ],
  ['a v2 Ingress', (cluster) => ingressChain(cluster, { ...SHOP, hasTls: true }), ['address']],
  [
    'a v1 Ingress',
    (cluster) => ingressChain(cluster, { ...SHOP, hasTls: true, version: 1 }),
    ['address', 'sslCertificate'],
  ],
];
const STEPS = [
  'forwardingRules',
  'Proxies',
  'urlMaps',
  'sslCertificates',
  'backendServices|targetPools',
  'ealthChecks',
  'addresses',
  'firewalls',
];
const stepOf = (path: string) => STEPS.findIndex((step) => new RegExp(`(${step})/`).test(path));

describe.each(SHAPES)('%s', (_, build, reviewedWhenLone) => {
  it('goes in one sweep, in order, with its NEGs', async () => {
    const world = await balanced();
    const { parts, negs, shared } = world.leak(build(world.ours));
    await world.sweep(undefined, ALL);
    expect(world.left([...parts, ...negs, ...shared])).toEqual(ofType(shared, 'firewall'));
    const steps = world
      .deletes()
      .filter((path) => parts.map(pathOf).includes(path))
      .map(stepOf);
    expect(steps).toEqual(parts.map(pathOf).map(stepOf).sort());
  });

  const { parts: steps } = build({ uid: 'a', ingressUid: 'b', nodeTag: 'c', vms: [] });
  it.each(steps.slice(1).map((_, index) => index + 1))('is finished by the next sweep after step %i', async (done) => {
    const world = await balanced();
    const { parts, negs } = world.leak(build(world.ours));
    world.drop(parts.slice(0, done));
    const isLone = done >= ofType(parts, 'forwardingRule').length;
    const reviewed = isLone ? parts.slice(done).filter((part) => !except([part], ...reviewedWhenLone).length) : [];
    await world.sweep(undefined, ALL);
    expect(world.left([...parts, ...negs])).toEqual(reviewed);
    expect((await world.judged()).verdicts(reviewed)).toEqual(reviewed.length > 0 ? ['review'] : []);
  });
});

describe('a sweep', () => {
  it('that is stopped leaves the proof for the next', async () => {
    const world = await balanced();
    const { parts } = world.leak(legacyChain(world.ours, { ...SHOP, isLocal: true }));
    const stop = new AbortController();
    world.afterWrite(2, () => stop.abort());
    await world.sweep(undefined, ALL, stop.signal);
    expect(world.left(parts)).toEqual(parts.slice(2));
    await world.sweep(undefined, ALL);
    expect(world.left(parts)).toEqual([]);
  });

  it('finishes a chain whose only proof it has just deleted', async () => {
    const world = await balanced();
    const { parts } = world.leak(legacyChain(world.ours, { ...SHOP, isLocal: true, hasAddress: true }));
    world.drop(ofType(parts, 'firewall'));
    await world.sweep(undefined, ALL);
    expect(world.left(parts)).toEqual([]);
  });

  it('stops a chain at its first failure', async () => {
    const world = await balanced();
    const { parts } = world.leak(legacyChain(world.ours, { ...SHOP, isLocal: true }));
    world.gcp.endDeleteWith(parts[1]!, 'INTERNAL_ERROR');
    await world.sweep(undefined, ALL);
    expect(world.left(parts)).toEqual(parts.slice(1));
  });

  it('stops when the Ingress returns', async () => {
    const world = await balanced();
    const { parts, owner } = world.leak(ingressChain(world.ours, SHOP));
    world.afterWrite(1, () => world.cluster.put(owner));
    await world.sweep(undefined, ALL);
    expect(world.left(parts)).toEqual(parts.slice(1));
  });

  it('keeps a backend that two dead Ingresses share for as long as either stays', async () => {
    const world = await balanced();
    const [first, second] = ['a', 'b'].map((name) =>
      world.leak(ingressChain(world.ours, { ...SHOP, name, backend: 'web' })),
    );
    world.edit(second!.parts[0]!, { labels: { 'flotsam-keep': 'yes' } });
    await world.sweep(undefined, ALL);
    expect([world.left(first!.parts), world.left(second!.all)]).toEqual([first!.parts.slice(3), second!.all]);
    world.edit(second!.parts[0]!, { labels: null });
    await world.sweep(undefined, ALL);
    expect(except(world.left(second!.all), 'firewall')).toEqual([]);
  });

  it('releases the record of a NEG behind a dead backend service', async () => {
    const world = await balanced();
    const { negs } = world.leak(ingressChain(world.ours, SHOP));
    const record = svcneg({ namespace: 'shop', service: 'web' }, [negs[0]!], { deletingForMs: hours(5) });
    world.cluster.put(record);
    expect((await world.scan()).resources.find(({ kind }) => kind === 'svcneg')?.verdict).toBe('blocked');
    await world.sweep(undefined, ALL);
    expect([world.left(negs), world.cluster.has(SVCNEGS, record.metadata.name, 'shop')]).toEqual([[], false]);
  });

  it('asks for the owner by name, since a list can be filtered', async () => {
    const world = await balanced();
    const { parts, owner } = world.leak(l4Chain(world.ours, SHOP));
    const plan = await world.plan(ALL);
    world.cluster.put(owner);
    world.cluster.traffic.fail(
      { path: /\/services$/ },
      { status: 200, body: { kind: 'ServiceList', apiVersion: 'v1', metadata: {}, items: [] } },
    );
    await world.sweep(plan, ALL);
    expect(world.left(parts)).toEqual(parts);
  });
});

it('deleting by name a load balancer that needs review takes its own parts, and not what it shares', async () => {
  const world = await balanced();
  const { parts, shared, owner } = world.leak(legacyChain(world.ours, { ...SHOP, hasAddress: true }));
  world.cluster.put(merge(owner, { status: null, metadata: { finalizers: null }, spec: { type: 'ClusterIP' } }));
  const { name } = parts[0]!;
  const report = await world.scan();
  const plan = planTargeted(report, [findResource(report, name)]);
  await (await world.open(ALL)).apply(plan, { approval: { confirmedNames: [name] } });
  expect(world.left([...parts, ...shared])).toEqual(shared);
});

describe('with Shared VPC', () => {
  async function hosted() {
    const world = await balanced();
    const chain = world.leak(
      legacyChain({ ...world.ours, vms: [] }, { ...SHOP, isLocal: true, hostProject: 'net-host' }),
    );
    world.gcp.put({
      ...computeResource('instanceGroups', 'gke-demo-default-pool-grp', { scope: `zones/${GKE.zones[0]}` }),
      network: networkLink('net-host'),
    });
    return { world, ...chain };
  }

  it("the host's firewall rules prove the chain, and are reported with a command", async () => {
    const { world, parts } = await hosted();
    const firewalls = ofType(parts, 'firewall');
    const command = `gcloud compute firewall-rules delete ${firewalls[0]!.name} --project net-host`;
    const { of, verdicts } = await world.scanned();
    expect([verdicts(firewalls), of(parts[0]!).notes]).toEqual([
      ['foreign'],
      expect.arrayContaining([expect.stringContaining(command)]),
    ]);
    await world.sweep(undefined, ALL);
    expect(world.left(parts)).toEqual(firewalls);
    expect(JSON.stringify((await world.scan()).notices)).toContain(command);
  });

  it('only the proof is missing where they cannot be read', async () => {
    const { world, parts } = await hosted();
    world.gcp.traffic.fail({ path: 'projects/net-host/' }, 403);
    const { report, verdicts } = await world.scanned(ALL);
    expect([report.complete, verdicts(except(parts, 'firewall'))]).toEqual([true, ['review']]);
    expect(JSON.stringify(report)).toContain('host project net-host could not be read');
  });
});

describe('a retired cluster', () => {
  it('is known by its load balancers alone, and its other chains by the node tag that those show', async () => {
    const world = await balanced();
    world.drop(world.theirs.vms);
    const legacy = world.leak(legacyChain(world.theirs, SHOP));
    const ours = world.leak(legacyChain(world.ours, SHOP));
    expect((await world.scanned(RETIRED)).verdicts(legacy.parts)).toEqual(['foreign']);

    const named = l4Chain(world.theirs, { ...SHOP, name: 'db', isInternal: true });
    world.gcp.put(...named.parts);
    const { verdicts, report } = await world.scanned(RETIRED);
    expect([named.parts, legacy.parts, ours.all].map(verdicts)).toEqual([['review'], ['review'], ['foreign']]);
    expect(JSON.stringify(report.notices)).not.toContain('Nothing that was read names');
  });

  it('that left only older load balancers is known by its node tag', async () => {
    const world = await balanced();
    world.drop(world.theirs.vms);
    const [theirs, ours] = [world.theirs, world.ours].map((cluster) =>
      [legacyChain(cluster, SHOP), ingressChain(cluster, { ...SHOP, version: 1 })].flatMap(
        (chain) => world.leak(chain).parts,
      ),
    );
    world.drop(ofType(world.gcp.list(), 'networkEndpointGroup'));
    const { verdicts, report } = await world.scanned({ ...RETIRED, retiredCluster: world.theirs.nodeTag });
    expect([theirs!, ours!].map(verdicts)).toEqual([['review'], ['foreign']]);
    expect(JSON.stringify(report.notices)).not.toContain('Nothing that was read names');
  });

  it.each(['uid', 'nodeTag'] as const)('given by its %s keeps everything while it shows life', async (id) => {
    const world = await balanced();
    const { parts } = world.leak(l4Chain(world.theirs, { ...SHOP, isInternal: true }));
    const verdicts = async () =>
      (await world.scanned({ ...RETIRED, retiredCluster: world.theirs[id] })).verdicts(parts);
    expect(await verdicts()).toEqual(['in-use']);
    world.drop(world.theirs.vms);
    expect(await verdicts()).toEqual(['review']);
    world.gcp.put(computeResource('firewalls', world.theirs.nodeTag.replace(/node$/, 'vms')));
    expect(await verdicts()).toEqual(['in-use']);
  });

  it('given by its node tag is refused if it is the connected one, and else unknown, where VMs cannot be listed', async () => {
    const world = await balanced();
    world.leak(legacyChain(world.ours, SHOP));
    const { parts } = world.leak(legacyChain(world.theirs, SHOP));
    world.gcp.forbid('compute.instances.list');
    const byTag = ({ nodeTag }: GkeIdentity) => world.scanned({ ...RETIRED, retiredCluster: nodeTag });
    await expect(byTag(world.ours)).rejects.toThrow('is not retired');
    expect((await byTag(world.theirs)).verdicts(parts)).toEqual(['unknown']);
  });
});

// https://github.com/kubernetes/ingress-gce/issues/1252
describe('an Ingress whose class changed from gce-internal to gce', () => {
  const KARMA = { namespace: 'alerting', name: 'karma', hasTls: true };

  it('leaves a regional chain that needs review, beside the global one of the same names', async () => {
    const world = await balanced();
    const regional = world.leak(ingressChain(world.ours, { ...KARMA, isRegional: true }));
    const global = world.leak(ingressChain(world.ours, KARMA));
    world.cluster.put(global.owner);
    const { verdicts } = await world.judged();
    expect([verdicts(except(regional.parts, 'backendService', 'healthCheck')), verdicts(global.parts)]).toEqual([
      ['review'],
      ['in-use'],
    ]);
  });

  it.each([false, true])(
    'leaves one orphan chain once it is deleted (another Ingress exists: %s)',
    async (hasOther) => {
      const world = await balanced();
      const { parts, shared } = world.leak(ingressChain(world.ours, { ...KARMA, isRegional: true }));
      const fallback = except(shared, 'firewall');
      if (hasOther) world.cluster.put(ingress('other'));
      const { verdicts } = await world.judged();
      expect([verdicts(parts), verdicts(fallback)]).toEqual([['orphan'], [hasOther ? 'in-use' : 'orphan']]);
      await world.sweep(undefined, ALL);
      expect(world.left([...parts, ...fallback])).toEqual(hasOther ? fallback : []);
    },
  );
});

// https://github.com/kubernetes/ingress-gce/issues/2971
it.each([false, true])(
  "a dead cluster's chain that holds a restored Ingress's address is found (stale annotations: %s)",
  async (isStale) => {
    const world = await balanced();
    world.drop(world.theirs.vms);
    const { parts, ip, owner } = world.leak(ingressChain(world.theirs, SHOP));
    const address = { ...computeResource('addresses', 'shop-ip'), ...reserved(ip, [parts[0]!]) };
    world.gcp.put(address);
    const annotations = {
      ...(isStale && owner.metadata.annotations),
      'kubernetes.io/ingress.global-static-ip-name': 'shop-ip',
    };
    world.cluster.put(ingress('web', { namespace: 'shop', annotations }));

    expect((await world.judged()).verdicts([...parts, address])).toEqual(['foreign']);
    expect((await (await world.open()).diagnose()).findings).toMatchObject([
      {
        code: 'load-balancer-holds-address',
        object: { kind: 'Ingress', name: 'web' },
        remedy: { action: { options: { retiredCluster: OTHER_UID } } },
      },
    ]);

    const { report, verdicts, of } = await world.scanned(RETIRED);
    expect([verdicts(parts), verdicts([address])]).toEqual([['review'], ['foreign']]);
    await (
      await world.open(RETIRED)
    ).apply(planTargeted(report, [of(parts[0]!)]), { approval: { confirmedNames: [parts[0]!.name] } });
    expect(world.left([...parts, address])).toEqual([address]);
  },
);

// https://github.com/kubernetes/ingress-gce/issues/156
it('what the controller would delete beside hand-made load balancers stays', async () => {
  const world = await balanced();
  const live = world.leak(ingressChain(world.ours, SHOP));
  world.edit(one(live.parts, 'urlMap'), { pathMatchers: null });
  world.cluster.put(
    merge(live.owner, { metadata: { annotations: null } }),
    service('web', {
      namespace: 'shop',
      type: 'ClusterIP',
      annotations: { 'cloud.google.com/neg': '{"ingress":true}' },
    }),
  );
  const certificate = one(ingressChain(world.ours, { ...SHOP, name: 'gone', hasTls: true }).parts, 'sslCertificate');
  const proxy = { ...computeResource('targetHttpsProxies', 'my-proxy'), sslCertificates: [certificate.selfLink] };
  world.gcp.put(certificate, proxy);

  const { of } = await world.judged();
  expect([one(live.parts, 'backendService'), certificate, proxy].map(of)).toMatchObject([
    { verdict: 'in-use', reason: expect.stringContaining('Ingress shop/web routes') },
    { verdict: 'in-use', reason: expect.stringContaining('my-proxy') },
    { verdict: 'foreign' },
  ]);
  await world.sweep(undefined, ALL);
  expect(world.deletes()).toEqual([]);
});

it.each([
  [1, ['load-balancer-held']],
  [0.25, []],
])('a Service that has been Terminating for %d h, behind a service attachment, is found as %j', async (age, codes) => {
  const world = await balanced();
  const { parts, owner } = world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }));
  world.gcp.put({
    ...computeResource('serviceAttachments', 'psc', { scope: `regions/${GKE.region}` }),
    targetService: parts[0]!.selfLink,
  });
  world.cluster.put(merge(owner, { metadata: { deletionTimestamp: ago(hours(age)) } }));
  const findings = (await (await world.open()).diagnose()).findings.filter(({ code }) =>
    code.startsWith('load-balancer-h'),
  );
  expect(findings).toMatchObject(
    codes.map((code) => ({ code, cause: expect.stringContaining('Service attachment psc') })),
  );
});

it('a diagnosis tells of a leaked load balancer once, and not of each part', async () => {
  const world = await balanced();
  const { parts } = world.leak(legacyChain(world.ours, { ...SHOP, isLocal: true }));
  const { causes } = await (await world.open()).diagnose();
  expect(causes).toMatchObject([
    { code: 'load-balancer-not-collected', summary: expect.stringContaining('1 forwarding rule') },
  ]);
  expect(causes[0]?.resourceIds.toSorted()).toEqual(parts.map(pathOf).sort());
});
