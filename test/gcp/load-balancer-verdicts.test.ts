import { describe, expect, it } from 'vitest';
import { backendService, computeResource } from '../../src/sandbox/gcp/builders.ts';
import { makeGke } from '../../src/sandbox/gcp/gke.ts';
import type { GkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import {
  ingressChain,
  instanceGroups,
  l4Chain,
  legacyChain,
  reserved,
  type GkeChain,
} from '../../src/sandbox/gcp/load-balancers.ts';
import { GKE, type ComputeResource } from '../../src/sandbox/gcp/resources.ts';
import { merge, type JsonObject } from '../../src/sandbox/json.ts';
import { gateway, ingress, node, service } from '../../src/sandbox/kubernetes/builders.ts';
import { GATEWAY_TYPE } from '../../src/sandbox/kubernetes/resource-types.ts';
import { ago, hours, minutes } from '../../src/sandbox/time.ts';
import { balanced, except, ofType, one, OTHER_UID, SHOP, type Balanced } from './load-balancer-world.ts';

const REGION = { scope: `regions/${GKE.region}` };
const OTHER = { namespace: 'other' };
const NEW_UID = 'f1e2d3c4-0000-4000-8000-00000000beef';

const SHAPES: [string, (cluster: GkeIdentity) => GkeChain][] = [
  ['a target pool', (cluster) => legacyChain(cluster, SHOP)],
  [
    'a target pool with its own check and address',
    (cluster) => legacyChain(cluster, { ...SHOP, isLocal: true, hasAddress: true }),
  ],
  ['a legacy internal one', (cluster) => legacyChain(cluster, { ...SHOP, isInternal: true, isLocal: true })],
  ["ingress-gce's internal one", (cluster) => l4Chain(cluster, { ...SHOP, isInternal: true, hasAddress: true })],
  ["ingress-gce's external one", (cluster) => l4Chain(cluster, { ...SHOP, isLocal: true })],
  ['a v2 Ingress', (cluster) => ingressChain(cluster, { ...SHOP, hasTls: true })],
  ['a regional Ingress', (cluster) => ingressChain(cluster, { ...SHOP, isRegional: true })],
  ['a v1 Ingress', (cluster) => ingressChain(cluster, { ...SHOP, version: 1, hasTls: true })],
];

/** As after a restore or a hand edit: nothing but its name and UID ties it to the load balancer. */
const bare = ({ owner }: GkeChain, patch: JsonObject = {}) =>
  merge(
    merge(owner, {
      status: null,
      metadata: {
        annotations: {
          'ingress.kubernetes.io/forwarding-rule': null,
          'ingress.kubernetes.io/url-map': null,
          'ingress.kubernetes.io/backends': null,
        },
      },
    }),
    patch,
  );
const frontOf = ({ parts }: GkeChain) => except(parts, 'backendService', 'healthCheck');

describe.each(SHAPES)('%s', (_, build) => {
  it('is an orphan in every part once its owner is gone', async () => {
    const world = await balanced();
    const { parts, negs } = world.leak(build(world.ours));
    const { verdicts, of } = await world.judged();
    expect(verdicts(parts)).toEqual(['orphan']);
    expect(of(parts[0]!)).toMatchObject({ namespace: 'shop', reason: expect.stringContaining('shop/web is gone') });
    expect(negs.filter((neg) => of(neg).verdict !== 'blocked')).toEqual([]);
  });

  it('is in use, with what it shares, while its owner exists', async () => {
    const world = await balanced();
    const chain = world.leak(build(world.ours));
    world.cluster.put(bare(chain));
    expect((await world.judged()).verdicts([...chain.parts, ...chain.shared])).toEqual(['in-use']);
  });

  it("is foreign when it is a neighbour's of the same name", async () => {
    const world = await balanced();
    world.leak(build(world.ours));
    const { parts, shared } = world.leak(build(world.theirs));
    expect((await world.judged()).verdicts([...parts, ...shared])).toEqual(['foreign']);
  });

  it('is in flight while its owner is being deleted', async () => {
    const world = await balanced();
    const chain = world.leak(build(world.ours));
    world.cluster.put(merge(chain.owner, { metadata: { deletionTimestamp: ago(hours(3)) } }));
    expect((await world.judged()).verdicts(frontOf(chain))).toEqual(['in-flight']);
  });

  it('is too new as a whole while its last part is', async () => {
    const world = await balanced();
    const { parts } = world.leak(build(world.ours));
    world.edit(parts.at(-1)!, { creationTimestamp: ago(minutes(29)) });
    expect((await world.judged()).verdicts(parts)).toEqual(['in-flight']);
  });

  it('is protected as a whole by a label on its rule', async () => {
    const world = await balanced();
    const { parts } = world.leak(build(world.ours));
    world.edit(parts[0]!, { labels: { 'flotsam-keep': '' } });
    expect((await world.judged()).verdicts(parts)).toEqual(['protected']);
  });
});

describe("a load balancer named after a Service's UID", () => {
  const withoutMembers = (world: Balanced, { parts }: GkeChain) =>
    world.edit(one(parts, 'targetPool'), { instances: [] });
  const withoutFirewalls = (world: Balanced, { parts }: GkeChain) => {
    world.drop(ofType(parts, 'firewall'));
    return world.left(parts);
  };

  it('is proved by the node tag alone, or by its members alone', async () => {
    const world = await balanced();
    const tagged = world.leak(legacyChain(world.ours, SHOP));
    withoutMembers(world, tagged);
    const peopled = withoutFirewalls(world, world.leak(legacyChain(world.ours, { ...SHOP, name: 'api' })));
    expect((await world.judged()).verdicts([...tagged.parts, ...peopled])).toEqual(['orphan']);
  });

  it.each([
    ['only the ingress-uid', false, 'too little'],
    ['nothing', true, "another cluster's live load balancer"],
  ])('needs review with %s', async (_, isLocal, reason) => {
    const world = await balanced();
    const chain = world.leak(legacyChain(world.ours, { ...SHOP, isLocal }));
    withoutMembers(world, chain);
    const parts = withoutFirewalls(world, chain);
    const { verdicts, of } = await world.judged();
    expect([verdicts(parts), of(parts[0]!).reason]).toEqual([['review'], expect.stringContaining(reason)]);
  });

  it("is a neighbour's even when that has copied the ingress-uid", async () => {
    const world = await balanced();
    const chain = world.leak(legacyChain({ ...world.theirs, ingressUid: GKE.ingressUid }, SHOP));
    withoutMembers(world, chain);
    expect((await world.judged()).verdicts(chain.parts)).toEqual(['foreign']);
  });

  it.each<[string, (world: Balanced, chain: GkeChain) => void]>([
    [
      'a tag',
      (world, { parts }) =>
        world.edit(one(parts, 'firewall'), { targetTags: [world.ours.nodeTag, world.theirs.nodeTag] }),
    ],
    [
      'a member',
      (world, { parts }) =>
        world.edit(one(parts, 'targetPool'), {
          instances: [world.ours.vms[0]!.selfLink, world.theirs.vms[0]!.selfLink],
        }),
    ],
    [
      'an ingress-uid',
      (world, { parts }) =>
        world.edit(one(parts, 'targetPool'), {
          healthChecks: [one(world.leak(legacyChain(world.theirs, SHOP)).shared, 'httpHealthCheck').selfLink],
        }),
    ],
  ])("is foreign, whatever else it shows, with %s of another cluster's", async (_, spoil) => {
    const world = await balanced();
    const chain = world.leak(legacyChain(world.ours, SHOP));
    spoil(world, chain);
    expect((await world.judged()).verdicts(chain.parts)).toEqual(['foreign']);
  });

  it('is not proved by members that have vanished, or by a stale Node', async () => {
    const world = await balanced();
    const chain = world.leak(legacyChain(world.ours, SHOP));
    const [vanished, restored] = ['gone', 'restored'].map((name) =>
      computeResource('instances', name, { scope: `zones/${GKE.zones[0]}` }),
    );
    world.gcp.put(restored!);
    world.cluster.put(node('restored', { ready: false, providerID: `gce://${GKE.project}/${GKE.zones[0]}/restored` }));
    world.edit(one(chain.parts, 'targetPool'), { instances: [vanished!.selfLink, restored!.selfLink] });
    const parts = withoutFirewalls(world, chain);
    expect((await world.judged()).verdicts(parts)).toEqual(['review']);
  });

  it('is not proved by a tag that holds only a name', async () => {
    const world = await balanced();
    const named = { ...world.ours, nodeTag: 'gke-demo-node' };
    for (const vm of world.ours.vms) world.edit(vm, { tags: { items: [named.nodeTag] } });
    const chain = world.leak(legacyChain(named, SHOP));
    withoutMembers(world, chain);
    expect((await world.judged()).verdicts(chain.parts)).toEqual(['review']);
  });

  it.each([
    ["a live Service's", (world: Balanced) => legacyChain(world.ours, { ...SHOP, name: 'live' })],
    ['one that is named after the cluster', (world: Balanced) => l4Chain(world.ours, { ...SHOP, name: 'live' })],
  ])('learns the node tag, where no VM is visible, from a firewall rule: %s', async (_, build) => {
    const world = await balanced();
    world.drop([...world.ours.vms, ...world.theirs.vms]);
    world.cluster.put(world.leak(build(world)).owner);
    const [leaked, neighbours] = [world.ours, { ...world.theirs, ingressUid: GKE.ingressUid }].map((each) =>
      world.leak(legacyChain({ ...each, vms: [] }, SHOP)),
    );
    const { verdicts } = await world.judged();
    expect([verdicts(leaked!.parts), verdicts(neighbours!.parts)]).toEqual([['orphan'], ['foreign']]);
  });

  it("is no orphan to a virtual cluster, which shows its host's Nodes and none of its Services", async () => {
    const world = await balanced();
    const { parts } = world.leak(legacyChain(world.ours, SHOP));
    world.cluster.remove('configmaps', 'ingress-uid', 'kube-system');
    expect((await world.judged()).verdicts(parts)).toEqual(['review']);
  });

  it.each([
    ['ours', 'orphan'],
    ['theirs', 'foreign'],
  ] as const)('on instance groups whose members are %s is %s', async (whose, verdict) => {
    const world = await balanced();
    const parts = withoutFirewalls(
      world,
      world.leak(legacyChain({ ...world.ours, vms: world[whose].vms }, { ...SHOP, isInternal: true })),
    );
    expect((await world.scanned()).verdicts(parts)).toEqual([verdict]);
  });

  it('is not taken over by a Service that was made again, as parts named after the Service are', async () => {
    const world = await balanced();
    const chain = world.leak(l4Chain(world.ours, SHOP));
    world.cluster.put(bare(chain, { metadata: { uid: NEW_UID } }));
    const { verdicts, of } = await world.judged();
    expect(of(chain.parts[0]!)).toMatchObject({ verdict: 'orphan', reason: expect.stringContaining('another UID') });
    expect(verdicts(chain.parts.slice(1))).toEqual(['in-use']);
  });
});

describe('a v1 Ingress', () => {
  it('needs review unless its backends are proved too', async () => {
    const world = await balanced();
    const { parts, negs } = world.leak(ingressChain(world.ours, { ...SHOP, version: 1 }));
    world.drop(negs);
    expect((await world.judged()).verdicts(parts)).toEqual(['review']);
  });

  it("is foreign when its backends' NEGs are another cluster's", async () => {
    const world = await balanced();
    const { parts } = world.leak(ingressChain({ ...world.ours, uid: OTHER_UID }, { ...SHOP, version: 1 }));
    expect((await world.judged()).verdicts(parts)).toEqual(['foreign']);
  });

  it('needs review with a uid that was cut, and is in use while its Ingress exists', async () => {
    const world = await balanced();
    const long = {
      namespace: 'payments-production-europe',
      name: 'checkout-frontend-canary',
      version: 1,
      backend: 'a',
    } as const;
    const whole = ingressChain(world.ours, long);
    const cut = (text: string) => text.replace(/k8s-(fw|tp|um)-[-a-z0-9]+/g, (name) => `${name.slice(0, 62)}0`);
    const parts: ComputeResource[] = JSON.parse(cut(JSON.stringify(whole.parts)));
    world.gcp.put(...parts, ...whole.shared, ...whole.negs);
    expect((await world.judged()).verdicts(parts)).toEqual(['review']);
    world.cluster.put(bare(whole));
    expect((await world.judged()).verdicts(parts)).toEqual(['in-use']);
  });

  it('is kept by an Ingress whose namespace and name only join to the same', async () => {
    const world = await balanced();
    const chain = world.leak(ingressChain(world.ours, { namespace: 'a-b', name: 'c', version: 1 }));
    world.cluster.put(ingress('b-c', { namespace: 'a' }));
    expect((await world.judged()).verdicts(frontOf(chain))).toEqual(['in-use']);
  });
});

describe('another object', () => {
  it.each<[string, (chain: GkeChain) => ReturnType<typeof service>, string]>([
    ["shows its address in a Service's status", ({ ip }) => service('x', { ...OTHER, address: ip }), 'in-use'],
    ["shows its address in an Ingress's status", ({ ip }) => ingress('x', { ...OTHER, address: ip }), 'in-use'],
    [
      'has its address among externalIPs',
      ({ ip }) => service('x', { ...OTHER, type: 'ClusterIP', overrides: { spec: { externalIPs: [ip] } } }),
      'in-use',
    ],
    [
      'names its rule',
      ({ parts }) =>
        service('x', { ...OTHER, annotations: { 'service.kubernetes.io/tcp-forwarding-rule': parts[0]!.name } }),
      'in-use',
    ],
    [
      'names it as a custom rule',
      ({ parts }) =>
        service('x', { ...OTHER, annotations: { 'networking.gke.io/custom-forwarding-rule': parts[0]!.name } }),
      'in-use',
    ],
    [
      'only asks for its address',
      ({ ip }) => service('x', { ...OTHER, overrides: { spec: { loadBalancerIP: ip } } }),
      'review',
    ],
  ])('that %s', async (_, build, verdict) => {
    const world = await balanced();
    const chain = world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }));
    world.cluster.put(build(chain));
    const { verdicts, of } = await world.judged();
    expect([verdicts(chain.parts), of(chain.parts[0]!).reason]).toEqual([
      [verdict],
      expect.stringContaining('other/x'),
    ]);
  });

  it.each<[string, (address: ComputeResource) => ReturnType<typeof service>]>([
    ['loadBalancerIP', ({ address }) => service('x', { overrides: { spec: { loadBalancerIP: address } } })],
    [
      'load-balancer-ip-addresses',
      ({ name }) => service('x', { annotations: { 'networking.gke.io/load-balancer-ip-addresses': `v6, ${name}` } }),
    ],
    [
      'global-static-ip-name',
      ({ name }) => ingress('x', { annotations: { 'kubernetes.io/ingress.global-static-ip-name': name } }),
    ],
    [
      'regional-static-ip-name',
      ({ name }) => ingress('x', { annotations: { 'kubernetes.io/ingress.regional-static-ip-name': name } }),
    ],
    [
      "a Gateway's addresses",
      ({ name }) =>
        gateway('x', {
          className: 'gke-l7-rilb',
          overrides: { spec: { addresses: [{ type: 'NamedAddress', value: name }] } },
        }),
    ],
  ])('keeps a generated address by %s', async (_, build) => {
    const world = await balanced();
    const { parts } = world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true, hasAddress: true }));
    world.cluster.install(GATEWAY_TYPE);
    world.cluster.put(build(one(parts, 'address')));
    const { verdicts } = await world.judged();
    expect([verdicts(ofType(parts, 'address')), verdicts(except(parts, 'address'))]).toEqual([['in-use'], ['review']]);
  });

  it.each<[string, (names: string) => JsonObject]>([
    ['an Ingress', (names) => ingress('x', { annotations: { 'ingress.gcp.kubernetes.io/pre-shared-cert': names } })],
    [
      "a Gateway's listener",
      (names) =>
        gateway('x', {
          className: 'gke-l7-rilb',
          overrides: {
            spec: {
              listeners: [
                { name: 'http' },
                { name: 'https', tls: { options: { 'networking.gke.io/pre-shared-certs': names.replace(',', ', ') } } },
              ],
            },
          },
        }),
    ],
  ])('keeps a certificate that %s names, and the rest goes', async (_, build) => {
    const world = await balanced();
    const { parts } = world.leak(ingressChain(world.ours, { ...SHOP, hasTls: true }));
    world.cluster.install(GATEWAY_TYPE);
    world.cluster.put(build(`a,${one(parts, 'sslCertificate').name}`));
    const { verdicts } = await world.judged();
    expect([verdicts(ofType(parts, 'sslCertificate')), verdicts(except(parts, 'sslCertificate'))]).toEqual([
      ['in-use'],
      ['orphan'],
    ]);
  });

  it.each([{ number: 80 }, { name: 'http' }, { name: 'unknown' }])(
    "that routes to a dead Ingress's backend by %j keeps it, and the front needs review",
    async (port) => {
      const world = await balanced();
      const chain = world.leak(ingressChain(world.ours, SHOP));
      const backend = { service: { name: 'web', port: { number: null, ...port } } };
      world.cluster.put(
        service('web', { namespace: 'shop', type: 'ClusterIP' }),
        ingress('x', { namespace: 'shop', overrides: { spec: { defaultBackend: backend } } }),
      );
      const { verdicts } = await world.judged();
      expect([verdicts(frontOf(chain)), verdicts(chain.parts.slice(3))]).toEqual([['review'], ['in-use']]);
    },
  );

  it("that routes to a Service port keeps a regional external Ingress's backend for it", async () => {
    const world = await balanced();
    const { name, description } = one(ingressChain(world.ours, SHOP).parts, 'backendService');
    const backend = { ...backendService(name.replace('-shop-', '-e-shop-'), [], GKE.region), description };
    world.gcp.put(backend);
    world.cluster.put(ingress('web', { namespace: 'shop' }));
    expect((await world.judged()).verdicts([backend])).toEqual(['in-use']);
  });

  it('that routes to a NodePort keeps its backend', async () => {
    const world = await balanced();
    const backend = {
      ...backendService(`k8s-be-30080--${GKE.ingressUid}`, []),
      description: '{"kubernetes.io/service-name":"shop/web"}',
    };
    world.gcp.put(backend);
    world.cluster.put(
      service('web', {
        namespace: 'shop',
        type: 'NodePort',
        overrides: { spec: { ports: [{ port: 80, nodePort: 30080 }] } },
      }),
    );
    expect((await world.judged()).verdicts([backend])).toEqual(['orphan']);
    world.cluster.put(ingress('web', { namespace: 'shop' }));
    expect((await world.judged()).verdicts([backend])).toEqual(['in-use']);
  });
});

describe('an owner that changed', () => {
  it.each<[string, JsonObject, string]>([
    ['type', { metadata: { finalizers: null }, spec: { type: 'ClusterIP' } }, 'review'],
    ['type, and still has its finalizer,', { spec: { type: 'ClusterIP' } }, 'in-use'],
    ['class', { spec: { loadBalancerClass: 'metallb' } }, 'review'],
    [
      'scope',
      {
        metadata: { annotations: { 'networking.gke.io/load-balancer-type': 'Internal' } },
        status: { loadBalancer: { ingress: [{ ip: '10.0.0.9' }] } },
      },
      'review',
    ],
  ])('its %s leaves it', async (_, patch, verdict) => {
    const world = await balanced();
    const chain = world.leak(legacyChain(world.ours, SHOP));
    world.cluster.put(bare(chain, patch));
    expect((await world.judged()).verdicts(chain.parts)).toEqual([verdict]);
  });

  it.each([
    [null, 'review'],
    [['networking.gke.io/ingress-finalizer-V2'], 'in-use'],
  ])("to another controller's class, with the finalizers %j, leaves it %s", async (finalizers, verdict) => {
    const world = await balanced();
    const chain = world.leak(ingressChain(world.ours, SHOP));
    world.cluster.put(
      bare(chain, { metadata: { finalizers, annotations: { 'kubernetes.io/ingress.class': 'nginx' } } }),
    );
    expect((await world.judged()).verdicts(frontOf(chain))).toEqual([verdict]);
  });

  it('protects it with a mark', async () => {
    const world = await balanced();
    const chain = world.leak(legacyChain(world.ours, SHOP));
    world.cluster.put(
      bare(chain, { metadata: { finalizers: null, labels: { 'flotsam-keep': 'yes' } }, spec: { type: 'ClusterIP' } }),
    );
    expect((await world.judged()).verdicts(chain.parts)).toEqual(['protected']);
  });
});

describe('a part that no rule reaches', () => {
  it.each<[string, string, (cluster: GkeIdentity) => GkeChain, JsonObject?]>([
    ['targetPool', 'orphan', (cluster) => legacyChain({ ...cluster, vms: [] }, SHOP)],
    ['backendService', 'orphan', (cluster) => ingressChain(cluster, SHOP)],
    ['healthCheck', 'orphan', (cluster) => ingressChain(cluster, SHOP)],
    ['urlMap', 'orphan', (cluster) => ingressChain(cluster, { ...SHOP, version: 1 })],
    ['targetHttpProxy', 'orphan', (cluster) => ingressChain(cluster, SHOP)],
    ['httpHealthCheck', 'review', (cluster) => legacyChain(cluster, { ...SHOP, isLocal: true })],
    ['sslCertificate', 'orphan', (cluster) => ingressChain(cluster, { ...SHOP, hasTls: true })],
    ['sslCertificate', 'review', (cluster) => ingressChain(cluster, { ...SHOP, hasTls: true, version: 1 })],
    ['firewall', 'orphan', (cluster) => legacyChain(cluster, SHOP)],
    ['firewall', 'review', (cluster) => legacyChain(cluster, SHOP), { destinationRanges: null }],
    ['firewall', 'review', (cluster) => l4Chain(cluster, SHOP), { destinationRanges: null }],
    ['address', 'orphan', (cluster) => l4Chain(cluster, { ...SHOP, isInternal: true, hasAddress: true })],
    ['address', 'review', (cluster) => legacyChain(cluster, { ...SHOP, isInternal: true, hasAddress: true })],
    ['address', 'review', (cluster) => ingressChain(cluster, { ...SHOP, hasTls: true })],
  ])('%s is %s (%#)', async (type, verdict, build, patch = {}) => {
    const world = await balanced();
    const { parts } = world.leak(build(world.ours));
    const lone = one(parts, type);
    world.drop(parts.filter((part) => part !== lone));
    world.edit(lone, patch);
    expect((await world.judged()).of(lone).verdict).toBe(verdict);
  });

  it.each([
    ['address', (cluster: GkeIdentity) => legacyChain(cluster, { ...SHOP, hasAddress: true })],
    ['sslCertificate', (cluster: GkeIdentity) => ingressChain(cluster, { ...SHOP, hasTls: true })],
    ['sslCertificate', (cluster: GkeIdentity) => ingressChain(cluster, { ...SHOP, hasTls: true, version: 1 })],
  ])('%s is in use while the controller is updating its owner (%#)', async (type, build) => {
    const world = await balanced();
    const chain = world.leak(build(world.ours));
    world.drop(except(chain.parts, type));
    world.cluster.put(bare(chain));
    expect((await world.judged()).of(one(chain.parts, type)).verdict).toBe('in-use');
  });
});

describe('what all load balancers share', () => {
  it('goes once the cluster has none, a firewall rule only after review', async () => {
    const world = await balanced();
    const shared = [
      legacyChain(world.ours, { ...SHOP, isInternal: true }),
      legacyChain(world.ours, SHOP),
      l4Chain(world.ours, SHOP),
    ].flatMap((chain) => chain.shared);
    const backend = backendService(`k8s-${GKE.ingressUid}-internal-tcp-nmv1-0123456789abcdef`, [], GKE.region);
    const ofIngresses = one(ingressChain(world.ours, SHOP).shared, 'firewall');
    world.gcp.put(...except(shared, 'firewall'), backend);
    expect((await world.judged()).verdicts([...except(shared, 'firewall'), backend])).toEqual(['orphan']);

    world.drop(shared);
    world.gcp.put(...ofType(shared, 'firewall'), ofIngresses);
    expect((await world.judged()).verdicts([...ofType(shared, 'firewall'), ofIngresses])).toEqual(['review']);
  });

  it('stays for an Ingress of class gce-multi-cluster', async () => {
    const world = await balanced();
    const groups = instanceGroups(world.ours);
    world.gcp.put(...groups);
    world.cluster.put(ingress('x', { annotations: { 'kubernetes.io/ingress.class': 'gce-multi-cluster' } }));
    expect((await world.judged()).verdicts(groups)).toEqual(['in-use']);
  });
});

describe('something made by hand', () => {
  it.each<[string, (rule: ComputeResource) => ComputeResource]>([
    [
      'service-attachments delete x',
      ({ selfLink }) => ({ ...computeResource('serviceAttachments', 'x', REGION), targetService: selfLink }),
    ],
    [
      'service-attachments delete x',
      ({ selfLink }) => ({ ...computeResource('serviceAttachments', 'x', REGION), producerForwardingRule: selfLink }),
    ],
    ['routes delete x', ({ selfLink }) => ({ ...computeResource('routes', 'x'), nextHopIlb: selfLink })],
    ['routes delete x', ({ IPAddress }) => ({ ...computeResource('routes', 'x'), nextHopIlb: IPAddress })],
    [
      'packet-mirrorings delete x',
      ({ selfLink }) => ({ ...computeResource('packetMirrorings', 'x', REGION), collectorIlb: { url: selfLink } }),
    ],
  ])('blocks the chain whose rule it holds, and says to run %s (%#)', async (command, build) => {
    const world = await balanced();
    const { parts } = world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }));
    world.gcp.put(build(parts[0]!));
    const { verdicts, of } = await world.judged();
    expect(verdicts(parts)).toEqual(['blocked']);
    expect(JSON.stringify(of(parts[0]!))).toContain(`gcloud compute ${command} --project ${GKE.project}`);
  });

  it('blocks the chain whose URL map it uses', async () => {
    const world = await balanced();
    const { parts } = world.leak(ingressChain(world.ours, SHOP));
    world.gcp.put({ ...computeResource('targetHttpProxies', 'mine'), urlMap: one(parts, 'urlMap').selfLink });
    const { of } = await world.judged();
    expect(parts.map((part) => of(part).verdict)).toEqual(['blocked', 'blocked', 'in-use', 'in-use', 'in-use']);
  });

  it.each<[string, (backend: ComputeResource) => ComputeResource]>([
    [
      'deep in a URL map',
      ({ selfLink }) => ({
        ...computeResource('urlMaps', 'mine'),
        pathMatchers: [{ routeRules: [{ routeAction: { requestMirrorPolicy: { backendService: selfLink } } }] }],
      }),
    ],
    [
      'for error pages',
      ({ selfLink }) => ({
        ...computeResource('urlMaps', 'mine'),
        defaultCustomErrorResponsePolicy: { errorService: selfLink },
      }),
    ],
    ['in a TCP proxy', ({ selfLink }) => ({ ...computeResource('targetTcpProxies', 'mine'), service: selfLink })],
    ['in an SSL proxy', ({ selfLink }) => ({ ...computeResource('targetSslProxies', 'mine'), service: selfLink })],
    [
      'from another project',
      (backend) => ({
        ...backend,
        usedBy: [{ reference: computeResource('urlMaps', 'mine', { project: 'front' }).selfLink }],
      }),
    ],
  ])('keeps a backend service that it uses %s, and the front goes', async (_, build) => {
    const world = await balanced();
    const chain = world.leak(ingressChain(world.ours, { ...SHOP, hasTls: true }));
    const backend = one(chain.parts, 'backendService');
    world.gcp.put(build(backend));
    const { verdicts, of } = await world.judged();
    expect([verdicts(frontOf(chain)), verdicts([backend, one(chain.parts, 'healthCheck')])]).toEqual([
      ['orphan'],
      ['in-use'],
    ]);
    expect(of(backend).reason).toContain('mine');
  });

  it('keeps the firewall rules of a pool that it uses', async () => {
    const world = await balanced();
    const { parts } = world.leak(legacyChain(world.ours, SHOP));
    world.gcp.put({ ...computeResource('targetPools', 'mine', REGION), backupPool: one(parts, 'targetPool').selfLink });
    const { of } = await world.judged();
    expect(parts.map((part) => of(part).verdict)).toEqual(['orphan', 'in-use', 'in-use']);
  });

  it('keeps a generated address that it uses, and an address of its own stays foreign', async () => {
    const world = await balanced();
    const { parts, ip } = world.leak(legacyChain(world.ours, { ...SHOP, hasAddress: true }));
    const own = { ...computeResource('addresses', 'shop-ip', REGION), ...reserved(ip, [parts[0]!]) };
    world.gcp.put(own);
    world.edit(one(parts, 'address'), { users: [world.theirs.vms[0]!.selfLink] });
    const { verdicts } = await world.judged();
    expect([[own], ofType(parts, 'address'), except(parts, 'address')].map(verdicts)).toEqual([
      ['foreign'],
      ['in-use'],
      ['orphan'],
    ]);
  });
});

it.each([
  ['forwardingRules', 'gkegw1-ab12-shop-web-0123456789ab', 'Gateway'],
  ['backendServices', 'gkemcg1-shop-web-80-0123456789ab', 'Gateway'],
  ['urlMaps', 'mci-ab12cd-shop-web', 'Multi Cluster Ingress'],
  ['sslCertificates', 'mcrt-6a1f2c3d-1111-2222-3333-444455556666', 'ManagedCertificate'],
  ['backendServices', `k8s1-${GKE.ingressUid.slice(0, 8)}-shop-web-80-01234567`, 'not described'],
  ['firewalls', 'allow-ssh', 'No controller'],
] as const)('%s %s is foreign', async (collection, name, reason) => {
  const world = await balanced();
  const resource = computeResource(collection, name);
  world.gcp.put(resource);
  expect((await world.judged()).of(resource)).toMatchObject({
    verdict: 'foreign',
    reason: expect.stringContaining(reason),
  });
});

it.each([
  'compute.globalForwardingRules.list',
  'compute.targetHttpsProxies.list',
  'compute.regionUrlMaps.list',
  'compute.targetSslProxies.list',
  'compute.routes.list',
  'compute.networkEndpointGroups.list',
])('nothing is an orphan without %s', async (permission) => {
  const world = await balanced();
  const { parts } = world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }));
  world.gcp.forbid(permission);
  const { report } = await world.scanned({ allKinds: true });
  expect(report.complete).toBe(false);
  expect(report.resources.filter(({ verdict }) => verdict === 'orphan' || verdict === 'review')).toEqual([]);
  expect(report.resources.map(({ name }) => name)).toContain(parts[1]!.name);
});

it('two clusters of one project, with Services and Ingresses of the same names, lose nothing', async () => {
  const world = await balanced();
  const other = await world.sandbox.addCluster('staging');
  const theirs = { ...world.theirs, uid: other.uid };
  makeGke(other, theirs);
  for (const [cluster, identity] of [
    [world.cluster, world.ours],
    [other, theirs],
  ] as const) {
    const chains = [
      legacyChain(identity, { ...SHOP, name: 'a', isLocal: true }),
      legacyChain(identity, { ...SHOP, name: 'b', isInternal: true }),
      l4Chain(identity, { ...SHOP, name: 'c' }),
      ingressChain(identity, { ...SHOP, name: 'd', hasTls: true }),
      ingressChain(identity, { ...SHOP, name: 'e', version: 1 }),
    ];
    cluster.put(...chains.map((chain) => world.leak(chain).owner));
  }
  for (const context of [world.cluster.context, other.context]) {
    const { report } = await world.scanned({ context, allKinds: true });
    expect(new Set(report.resources.filter(({ kind }) => kind !== 'gce-neg').map(({ verdict }) => verdict))).toEqual(
      new Set(['in-use', 'foreign']),
    );
    expect(await world.sweep(undefined, { context, allKinds: true })).not.toContainEqual(
      expect.objectContaining({ outcome: 'deleted' }),
    );
  }
  expect(world.deletes()).toEqual([]);
});

describe("the Ingresses' shared firewall rule", () => {
  it("is blocked by each of this cluster's forwarding rules, and by no neighbour's", async () => {
    const world = await balanced();
    const { all, parts } = world.leak(ingressChain(world.ours, { ...SHOP, hasTls: true }));
    world.leak(ingressChain(world.theirs, SHOP));
    const firewall = one(all, 'firewall');
    const rules = ofType(parts, 'forwardingRule');

    const { of } = await world.judged();
    expect(of(firewall)).toMatchObject({ verdict: 'blocked', pending: { verdict: 'review' } });
    expect(of(firewall).pending?.heldBy.sort()).toEqual(rules.map((rule) => of(rule).id).sort());

    world.drop(rules);
    expect((await world.judged()).verdicts([firewall])).toEqual(['review']);
  });
});

it("holds the pools' shared firewall rule by their own check, and not by the internal one of that name", async () => {
  const world = await balanced();
  const { all } = world.leak(legacyChain(world.ours, SHOP));
  world.leak(legacyChain(world.ours, { ...OTHER, name: 'api', isInternal: true }));
  const { of } = await world.judged();
  const firewall = all.find(({ name }) => name.endsWith('-node-http-hc'))!;
  const holders = [one(all, 'httpHealthCheck'), ...ofType(world.gcp.list(), 'forwardingRule')];
  expect(of(firewall).pending?.heldBy.toSorted()).toEqual(holders.map((each) => of(each).id).sort());
});
