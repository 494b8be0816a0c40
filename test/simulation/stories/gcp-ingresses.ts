// The load balancers of GKE's Ingresses, under both schemes of names.
import { stamp } from '../world/timeline.ts';
import type { Cluster, World } from '../world/world.ts';
import { createObject } from './cluster.ts';
import { createRecord, describeNeg, negName, NEGS, SVCNEG } from './gcp-negs.ts';
import { base36, isRule, newIp, Parts } from './gcp-parts.ts';
import { ingressUid, ZONE } from './gcp-project.ts';
import { hasOwners, hex, NAMESPACE, type LoadBalancer, type Maker, type Part } from './load-balancer.ts';

const DEFAULT_BACKEND = { namespace: 'kube-system', name: 'default-http-backend', nodePort: 30_000 };
const CERTIFICATE_HASH = 'ecd71870d1963316';

type Names = Record<'map' | 'proxy' | 'rule' | 'httpsProxy' | 'httpsRule' | 'certificate', string>;

export const INGRESS_MAKERS = {
  'Ingress v1': ingressMaker('networking.gke.io/ingress-finalizer', v1Names),
  'Ingress v2': ingressMaker('networking.gke.io/ingress-finalizer-V2', v2Names),
};

function v1Names(cluster: Cluster, name: string): Names {
  const uid = ingressUid(cluster);
  const stem = `${NAMESPACE}-${name}--${uid}`;
  return {
    map: `k8s-um-${stem}`,
    proxy: `k8s-tp-${stem}`,
    rule: `k8s-fw-${stem}`,
    httpsProxy: `k8s-tps-${stem}`,
    httpsRule: `k8s-fws-${stem}`,
    certificate: `k8s-ssl-${hex(16, stem)}-${CERTIFICATE_HASH}--${uid}`,
  };
}

function v2Names({ uid }: Cluster, name: string): Names {
  const stem = `${base36(uid)}-${NAMESPACE}-${name}-${base36([uid, NAMESPACE, name].join(';'))}`;
  return {
    map: `k8s2-um-${stem}`,
    proxy: `k8s2-tp-${stem}`,
    rule: `k8s2-fr-${stem}`,
    httpsProxy: `k8s2-ts-${stem}`,
    httpsRule: `k8s2-fs-${stem}`,
    certificate: `k8s2-cr-${base36(uid)}-${base36(stem, 16)}-${CERTIFICATE_HASH}`,
  };
}

/** Its Ingresses all route to one Service port, so their URL maps share that backend service. */
function ingressMaker(finalizer: string, namesOf: typeof v1Names): Maker {
  return (world, cluster) => {
    const { random } = world;
    const parts = new Parts(world, cluster);
    const service = `app-${world.serial()}`;
    const group = parts.instanceGroup();
    const [fallback, ...ofFallback] = defaultBackend(world, cluster, parts, group);
    const [backend, ...ofBackend] = random.chance(0.5)
      ? negBackend(world, cluster, parts, service)
      : nodePortBackend(world, cluster, parts, group, {
          namespace: NAMESPACE,
          name: service,
          nodePort: 20_000 + Number(world.serial()),
        });
    const firewall = parts.checkFirewall(`k8s-fw-l7--${ingressUid(cluster)}`, 'GCE L7 firewall rule', true);
    const hasTls = random.chance(0.3);

    const leaked: LoadBalancer[] = [];

    return (name) => {
      // They reach the backend that this one wants.
      for (const thing of leaked.flatMap(({ own }) => own)) thing.isDoubtful = true;
      const names = namesOf(cluster, name);
      const ip = newIp(world);
      const description = JSON.stringify({ 'kubernetes.io/ingress-name': `${NAMESPACE}/${name}` });
      const paths = [{ backend: { service: { name: service, port: { number: 80 } } } }];
      const owner = createObject(world, cluster, {
        list: 'ingresses',
        namespace: NAMESPACE,
        name,
        finalizers: [finalizer],
        body: () => ({ spec: { rules: [{ http: { paths } }] } }),
      });

      const routes = { defaultService: fallback.key, pathMatchers: [{ pathRules: [{ service: backend.key }] }] };
      const map = parts.of(`global/urlMaps/${names.map}`, routes, { uses: [fallback, backend] });
      const addresses = hasTls ? [parts.address(`global/addresses/${names.rule}`, ip, {})] : [];
      const listener = (path: string, ruleName: string, certificates: Part[]): Part[] => {
        const body = { description, urlMap: map.key, sslCertificates: certificates.map(({ key }) => key) };
        const proxy = parts.of(path, body, { uses: [map, ...certificates] });
        const rule = { description, IPAddress: ip, target: proxy.key };
        return [
          ...certificates,
          proxy,
          parts.of(`global/forwardingRules/${ruleName}`, rule, { uses: [proxy, ...addresses] }),
        ];
      };
      const certificate = parts.of(
        `global/sslCertificates/${names.certificate}`,
        {},
        { review: namesOf === v1Names ? 'alone' : undefined },
      );
      const own = [
        map,
        ...addresses,
        ...listener(`global/targetHttpProxies/${names.proxy}`, names.rule, []),
        ...(hasTls ? listener(`global/targetHttpsProxies/${names.httpsProxy}`, names.httpsRule, [certificate]) : []),
      ];
      return parts.design(owner, [group, ...ofFallback, fallback, ...ofBackend, backend, ...own, firewall], {
        hasTwinFronts: true,
        onLeak(balancer) {
          leaked.push(balancer);
          mayStillServe(world, balancer, backend);
        },
      });
    };
  };
}

/** While another Ingress keeps its backend, it goes on serving. Only the user knows whether anybody calls it. */
function mayStillServe(world: World, balancer: LoadBalancer, backend: Part): void {
  const other = balancer.find(backend)?.bars[0]?.lastsWith;
  if (!other) return;
  const rules = balancer.things(isRule);
  for (const thing of balancer.own) thing.isDoubtful = true;
  if (world.random.chance(0.3)) world.barWhile(other, rules, 'data');
}

/** The backend service comes first, then what it needs. */
type Backend = [Part, ...Part[]];

function backendOn(parts: Parts, name: string, service: string, group: Part): Backend {
  const description = 'Default kubernetes L7 Loadbalancing health check.';
  const check = parts.of(`global/healthChecks/${name}`, { description }, { sharedBy: 'port' });
  const body = {
    description: JSON.stringify({ 'kubernetes.io/service-name': service }),
    backends: [{ group: group.key }],
    healthChecks: [check.key],
  };
  return [parts.of(`global/backendServices/${name}`, body, { sharedBy: 'port', uses: [group, check] }), check];
}

function nodePortBackend(
  world: World,
  cluster: Cluster,
  parts: Parts,
  group: Part,
  service: typeof DEFAULT_BACKEND,
): Backend {
  const { namespace, name, nodePort } = service;
  if (!world.find(cluster.home, 'services', `services/${namespace}/${name}`)) {
    const spec = { type: 'NodePort', ports: [{ name: 'http', port: 80, nodePort }] };
    createObject(world, cluster, { list: 'services', namespace, name, body: () => ({ spec }) });
  }
  return backendOn(parts, `k8s-be-${nodePort}--${ingressUid(cluster)}`, `${namespace}/${name}`, group);
}

/** Any Ingress may use it without naming it. */
function defaultBackend(world: World, cluster: Cluster, parts: Parts, group: Part): Backend {
  return nodePortBackend(world, cluster, parts, group, DEFAULT_BACKEND).map((part) => ({
    ...part,
    create(used) {
      const thing = part.create(used);
      thing.excuses.push(() => hasOwners(world, cluster, ['ingresses']));
      return thing;
    },
  })) as Backend;
}

/** The NEG has a record, unless that was lost. */
function negBackend(world: World, cluster: Cluster, parts: Parts, service: string): Backend {
  const name = negName(cluster, service);
  const metadata = { annotations: { 'cloud.google.com/neg': '{"ingress":true}' } };
  const body = { metadata, spec: { ports: [{ port: 80 }] } };
  createObject(world, cluster, { list: 'services', namespace: NAMESPACE, name: service, body: () => body });
  const neg = parts.of(
    `${ZONE}/networkEndpointGroups/${name}`,
    { description: describeNeg(cluster, service) },
    { sharedBy: 'port' },
  );
  const status = { lastSyncTime: stamp(world.now), networkEndpointGroups: [{ selfLink: neg.key }] };
  const record: Part = {
    list: SVCNEG.list,
    key: `${cluster.home} ${name}`,
    rank: neg.rank + 1,
    sharedBy: 'port',
    follows: ({ list }) => list === NEGS,
    create: () => createRecord(world, cluster, name, service, () => status),
  };
  const [backend, ...rest] = backendOn(parts, name, `${NAMESPACE}/${service}`, neg);
  return [backend, ...(world.random.chance(0.6) ? [record] : []), neg, ...rest];
}
