import { describe, expect, it } from 'vitest';
import { l4Name, l7Name } from '../../src/providers/gcp/neg/names.ts';
import {
  ago,
  backendService,
  GKE,
  kubeObject,
  minutes,
  neg,
  negDescription,
  negName,
  negService,
  service,
  svcneg,
  SVCNEGS,
  uuidFor,
} from '../../src/sandbox/index.ts';
import { gke, WEB, type World } from './world.ts';

const OTHER_CLUSTER = uuidFor('another cluster');
const UID8 = GKE.ingressUid.slice(0, 8);
const inShop = { namespace: WEB.namespace };

const ingress = (spec: object) => kubeObject('networking.k8s.io/v1', 'Ingress', 'front', { spec }, inShop);
const toWeb = (port: object) => ({ service: { name: WEB.service, port } });

function putCustom(
  { cluster }: World,
  apiVersion: string,
  kind: string,
  body: Record<string, unknown>,
  namespace = 'shop',
) {
  const [group = '', version = ''] = apiVersion.split('/');
  cluster.install({ group, versions: [version], plural: `${kind.toLowerCase()}s`, kind, namespaced: true });
  cluster.put(kubeObject(apiVersion, kind, 'front', body, { namespace }));
}

const WANTERS: Record<string, (world: World) => void> = {
  'an exposed port with no endpoints': ({ cluster }) => cluster.put(negService(WEB)),
  'keys in another case': ({ cluster }) => cluster.put(negService(WEB, '{"Exposed_Ports":{"80":{}}}')),
  'a Service that is being deleted': ({ cluster }) => {
    cluster.put(negService(WEB));
    cluster.patch(
      'services',
      'web',
      { metadata: { deletionTimestamp: ago(minutes(60)), finalizers: ['a/b'] } },
      'shop',
    );
  },
  'an Ingress of another class, by port name': ({ cluster }) =>
    cluster.put(
      negService(WEB, '{"ingress":true}'),
      ingress({ ingressClassName: 'nginx', rules: [{ http: { paths: [{ backend: toWeb({ name: 'http' }) }] } }] }),
    ),
  "an Ingress's default backend, by port number": ({ cluster }) =>
    cluster.put(negService(WEB, '{"ingress":true}'), ingress({ defaultBackend: toWeb({ number: 80 }) })),
  'neg-status alone': ({ cluster }) => {
    const status = JSON.stringify({ network_endpoint_groups: { 80: negName(WEB) } });
    cluster.put(
      service('web', { ...inShop, type: 'ClusterIP', annotations: { 'cloud.google.com/neg-status': status } }),
    );
  },
  'a route in another namespace': (world) => {
    const spec = { rules: [{ backendRefs: [{ name: 'web', namespace: 'shop', port: 80 }] }] };
    putCustom(world, 'gateway.networking.k8s.io/v1beta1', 'HTTPRoute', { spec }, 'edge');
  },
  "a route's mirror": (world) => {
    const spec = { rules: [{ filters: [{ requestMirror: { backendRef: { name: 'web', port: 80 } } }] }] };
    putCustom(world, 'gateway.networking.k8s.io/v1', 'GRPCRoute', { spec });
  },
  'a binding': (world) => {
    const spec = { networkEndpointGroups: [{ name: negName(WEB) }] };
    putCustom(world, 'networking.gke.io/v1beta1', 'NetworkEndpointGroupBinding', { spec });
  },
  'another Service that asks for the name': ({ cluster }) =>
    cluster.put(negService({ namespace: 'other', service: 'heir', name: negName(WEB) })),
};

describe.each(['with a record', 'without the CRD'])('a NEG %s', (mode) => {
  async function leaked(): Promise<World> {
    const world = await gke();
    world.plant();
    if (mode === 'without the CRD') world.cluster.uninstall(SVCNEGS);
    return world;
  }

  it.each(Object.keys(WANTERS))('is kept by %s', async (wanter) => {
    const world = await leaked();
    WANTERS[wanter]?.(world);
    expect(await world.rulings()).toEqual(['in-use']);
  });

  it.each([
    ['its Service is gone', []],
    ['only another port is exposed', [negService({ ...WEB, port: 443 })]],
    ['"ingress": true has no Ingress', [negService(WEB, '{"ingress":true}')]],
    [
      'an Ingress uses another port',
      [negService(WEB, '{"ingress":true}'), ingress({ defaultBackend: toWeb({ number: 443 }) })],
    ],
    ['its Service has a namesake elsewhere', [negService({ ...WEB, namespace: 'other' })]],
  ])('is an orphan when %s', async (_, objects) => {
    const world = await leaked();
    world.cluster.put(...objects);
    expect(await world.rulings()).toEqual(['orphan']);
  });

  it.each(['{"exposed_ports":', '{"exposed_ports":{"8080":{}}}'])(
    'is unknown behind the annotation %s',
    async (text) => {
      const world = await leaked();
      world.cluster.put(negService(WEB, text));
      expect(await world.rulings()).toEqual(['unknown']);
    },
  );

  it.each<[string, (world: World) => unknown]>([
    ['Services', ({ cluster }) => cluster.forbid('services')],
    ['Ingresses', ({ cluster }) => cluster.forbid('ingresses')],
    ['backend services', ({ gcp }) => gcp.forbid('compute.backendServices.list')],
    ['regional backend services', ({ gcp }) => gcp.forbid('compute.regionBackendServices.list')],
  ])('is unknown while %s cannot be read', async (_, hide) => {
    const world = await leaked();
    hide(world);
    expect(await world.verdicts()).toEqual(['unknown']);
  });
});

describe('what no annotation asks for', () => {
  it("keeps a LoadBalancer's layer 4 NEG, and not once it is a ClusterIP", async () => {
    const world = await gke();
    world.plant({ port: 0, name: l4Name(world.cluster.uid, WEB) });
    world.cluster.put(service('web', inShop));
    expect(await world.rulings()).toEqual(['in-use']);
    world.cluster.put(service('web', { ...inShop, type: 'ClusterIP', finalizers: ['gke.networking.io/l4-ilb-v2'] }));
    expect(await world.rulings()).toEqual(['in-use']);
    world.cluster.put(service('web', { ...inShop, type: 'ClusterIP' }));
    expect(await world.rulings()).toEqual(['orphan']);
  });

  it('keeps a layer 4 NEG by its computed name, whatever port its description gives', async () => {
    const world = await gke();
    world.gcp.put(
      neg(l4Name(world.cluster.uid, WEB, GKE.subnet), { description: negDescription(world.cluster.uid, WEB) }),
    );
    world.cluster.put(service('web', inShop));
    expect(await world.rulings()).toEqual(['in-use']);
  });

  it('keeps the default backend while any Ingress exists', async () => {
    const world = await gke();
    world.plant({ namespace: 'kube-system', service: 'default-http-backend' });
    expect(await world.rulings()).toEqual(['orphan']);
    world.cluster.put(ingress({ rules: [] }));
    expect(await world.rulings()).toEqual(['in-use']);
  });

  it('has nothing to say of a status that lists NEGs which do not exist', async () => {
    const world = await gke();
    world.cluster.put(world.group().service);
    expect(await world.scan()).toMatchObject({ complete: true, resources: [] });
  });
});

describe('ownership', () => {
  const LONG = { namespace: 'payments-production-europe', service: 'checkout-frontend-canary', port: 8080 };
  const trimmed = l7Name(UID8, { ...LONG, port: '8080' });

  it.each([
    ["another cluster's", negName(WEB), negDescription(OTHER_CLUSTER, WEB), 'foreign'],
    ['a prose description', negName(WEB), 'made by hand', 'foreign'],
    ['an empty object', negName(WEB), '{}', 'foreign'],
    ['a custom name and no description', 'web-neg', '', 'foreign'],
    ["another cluster's name and no description", l7Name('deadbeef', { ...WEB, port: '80' }), '', 'foreign'],
    ['a trimmed name and no description', trimmed, '', 'review'],
    ['a name that computes and no description', negName(WEB), '', 'orphan'],
  ])('a NEG with %s', async (_, name, description, verdict) => {
    const world = await gke();
    world.gcp.put(neg(name, { description }));
    expect(await world.rulings()).toEqual([verdict]);
  });

  it('does not take a description with a number for a port as its own', async () => {
    const world = await gke();
    world.gcp.put(neg(negName(WEB), { description: { ...negDescription(world.cluster.uid, WEB), port: 80 } }));
    expect(await world.rulings()).toEqual(['foreign']);
  });

  it('finds the Service of a trimmed name by computing it', async () => {
    const world = await gke();
    world.gcp.put(neg(trimmed));
    world.cluster.put(negService(LONG));
    expect(await world.rulings()).toEqual(['in-use']);
    world.cluster.put(negService(LONG, 'not json'));
    expect(await world.rulings()).toEqual(['unknown']);
  });

  it('trusts no name while the ingress uid is unreadable or empty', async () => {
    const world = await gke();
    world.gcp.put(neg(negName(WEB)));
    const allow = world.cluster.forbid('configmaps');
    expect(await world.verdicts()).toEqual(['unknown']);
    allow();
    world.cluster.patch('configmaps', 'ingress-uid', { data: { uid: '' } }, 'kube-system');
    expect(await world.verdicts()).toEqual(['foreign']);
    world.cluster.remove('configmaps', 'ingress-uid', 'kube-system');
    expect(await world.scan()).toMatchObject({ complete: true, resources: [{ verdict: 'foreign' }] });
  });

  it('makes no orphan by name in a project that only a flag chose', async () => {
    const world = await gke();
    world.gcp.put(neg(negName(WEB), { project: 'elsewhere' }));
    expect(await world.verdicts({ project: 'elsewhere' })).toEqual(['unknown']);
  });

  it('holds back a record that lists a NEG of unproven ownership', async () => {
    const world = await gke();
    const unproven = neg('web-neg', { description: 'made by hand' });
    world.gcp.put(unproven);
    world.cluster.put(svcneg({ ...WEB, name: 'web-neg' }, [unproven]));
    expect(await world.rulings()).toEqual(['foreign', 'review']);
  });

  it('leaves a record that the controller did not make, and the NEGs that it lists', async () => {
    const world = await gke();
    const { name } = world.plant();
    world.cluster.patch(SVCNEGS, name, { metadata: { labels: null } }, 'shop');
    expect(await world.rulings()).toEqual(['foreign', 'review']);
  });
});

describe('a record', () => {
  it('is blocked with all its NEGs by a regional backend service in one zone', async () => {
    const world = await gke();
    world.gcp.put(backendService('autoneg-w1', world.plant().negs.slice(2), GKE.region));
    const resources = (await world.scan()).resources.filter(({ name }) => name !== 'autoneg-w1');
    expect(resources).toHaveLength(4);
    for (const { verdict, reason } of resources)
      expect([verdict, reason]).toEqual(['blocked', expect.stringContaining('autoneg-w1')]);
  });

  it('that cannot be listed is not taken for none', async () => {
    const world = await gke();
    world.plant();
    world.cluster.forbid(SVCNEGS);
    expect(await world.verdicts()).toEqual(['unknown']);
  });

  it('protects its NEGs with its mark', async () => {
    const world = await gke();
    world.cluster.patch(SVCNEGS, world.plant().name, { metadata: { labels: { 'flotsam-keep': '' } } }, 'shop');
    expect(await world.rulings()).toEqual(['protected']);
  });

  it.each([
    ['deleted', { metadata: { deletionTimestamp: ago(minutes(1)) } }],
    ['synced', { status: { lastSyncTime: ago(minutes(1)) } }],
    ['created', { metadata: { creationTimestamp: ago(minutes(1)) } }],
  ])('is in flight when it was %s a minute ago', async (_, patch) => {
    const world = await gke();
    world.cluster.patch(SVCNEGS, world.plant().name, patch, 'shop');
    expect(await world.rulings()).toEqual(['in-flight']);
  });

  it('is unknown while a zone is left out of a list that answered 200', async () => {
    const world = await gke();
    world.plant({ zones: ['europe-west1-b'] });
    world.gcp.makeUnreachable('zones/europe-west1-b');
    const scan = await world.scan();
    expect(scan).toMatchObject({ complete: false, resources: [{ kind: 'svcneg', verdict: 'unknown' }] });
    expect(scan.resources[0]?.reason).toContain('europe-west1-b');
  });

  it('is unknown when its NEGs are in a project that was not listed, until that one is', async () => {
    const world = await gke();
    const distant = neg(negName(WEB), { project: 'elsewhere', description: negDescription(world.cluster.uid, WEB) });
    world.gcp.put(distant);
    world.cluster.put(svcneg(WEB, [distant]));
    expect((await world.scan()).resources).toMatchObject([
      { verdict: 'unknown', reason: expect.stringContaining('elsewhere was not listed. Scan that project.') },
    ]);
    expect(await world.verdicts({ project: 'elsewhere' })).toEqual(['orphan']);
  });

  it("is not released on the word of a project that is not the cluster's", async () => {
    const world = await gke();
    world.gcp.addProject('elsewhere');
    world.cluster.put(svcneg(WEB, []));
    expect(await world.verdicts({ project: 'elsewhere' })).toEqual(['unknown']);
    for (const name of world.cluster.names('nodes')) world.cluster.remove('nodes', name);
    expect(await world.verdicts({ project: 'elsewhere' })).toEqual(['review']);
  });

  it('cannot be released by review while unreadable Nodes might name another project', async () => {
    const world = await gke();
    world.gcp.addProject('elsewhere');
    world.cluster.put(svcneg(WEB, []));
    world.cluster.forbid('nodes');
    expect(await world.verdicts({ project: 'elsewhere' })).toEqual(['unknown']);
  });

  it('shows the project of a cluster that has no Nodes', async () => {
    const world = await gke();
    world.plant();
    for (const name of world.cluster.names('nodes')) world.cluster.remove('nodes', name);
    expect(await world.scan()).toMatchObject({
      target: { cloud: { account: GKE.project } },
      summary: { verdicts: { orphan: 4 } },
    });
  });
});
