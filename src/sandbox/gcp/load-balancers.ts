// Load balancers as GKE's controllers build them. Names are not trimmed, so keep those of their owners short.
import { merge, type JsonObject } from '../json.ts';
import { ingress, service } from '../kubernetes/builders.ts';
import type { KubeObject } from '../kubernetes/objects.ts';
import { uuidFor } from '../names.ts';
import { computeResource, neg } from './builders.ts';
import type { CollectionName } from './collections.ts';
import { negDescription } from './gke.ts';
import { base36Hash, hexHash, networkLink, type GkeIdentity } from './identity.ts';
import { GKE, LINK_BASE, type ComputeResource } from './resources.ts';

const REGION = `regions/${GKE.region}`;
const SUBNET = `${LINK_BASE}projects/${GKE.project}/${REGION}/subnetworks/${GKE.subnet}`;
const HEALTH_CHECKERS = ['130.211.0.0/22', '35.191.0.0/16'];

export interface ChainOptions {
  namespace: string;
  name: string;
  ip?: string;
  ageMs?: number;
  /** With Shared VPC, the project of the network and its firewall rules. */
  hostProject?: string;
}

export interface ServiceChainOptions extends ChainOptions {
  isInternal?: boolean;
  /** `externalTrafficPolicy: Local`, which takes a health check of its own. */
  isLocal?: boolean;
  /** With the address that the controller reserves while it builds the rule. */
  hasAddress?: boolean;
}

export interface IngressChainOptions extends ChainOptions {
  version?: 1 | 2;
  /** Of class `gce-internal`. */
  isRegional?: boolean;
  /** A second rule and proxy, a certificate, and an address for both rules. */
  hasTls?: boolean;
  /** The Service that it routes to. Default: its own name. */
  backend?: string;
}

export interface GkeChain {
  /** The Service or Ingress, as the controller leaves it. Put it only if the load balancer is to be live. */
  owner: KubeObject;
  ip: string;
  /** What was made for the owner alone, in the order of deletion. */
  parts: ComputeResource[];
  /** What the cluster's other load balancers use too. */
  shared: ComputeResource[];
  negs: ComputeResource[];
  /** All three together. */
  all: ComputeResource[];
}

/** The cloud provider's own, named after the Service's UID: a target pool, or if internal a backend service. */
export function legacyChain(cluster: GkeIdentity, options: ServiceChainOptions): GkeChain {
  const { isInternal, isLocal, hasAddress } = options;
  const { owner, ip, uidName, fullName } = exposedService(
    cluster,
    options,
    'service.kubernetes.io/load-balancer-cleanup',
  );
  const { part, firewall } = makers(cluster, options);
  const description = { 'kubernetes.io/service-name': fullName };
  const withIp = { ...description, 'kubernetes.io/service-ip': ip };
  const checkName = isLocal ? uidName : `k8s-${cluster.ingressUid}-node`;

  const check = isInternal
    ? part('healthChecks', checkName, 'global', isLocal ? description : undefined)
    : part('httpHealthChecks', checkName, 'global', { 'kubernetes.io/service-name': checkName });
  const checkFirewall = isInternal
    ? firewall(`${checkName}-hc`)
    : firewall(
        `${isLocal ? 'k8s-' : ''}${checkName}-http-hc`,
        isLocal ? withIp : { 'kubernetes.io/cluster-id': cluster.ingressUid },
      );
  const groups = isInternal ? instanceGroups(cluster, options) : [];
  const backend = isInternal
    ? part('backendServices', uidName, REGION, description, backendsOf(groups, check))
    : part('targetPools', uidName, REGION, description, {
        instances: linksOf(cluster.vms),
        healthChecks: linksOf([check]),
      });
  const rule = part('forwardingRules', uidName, REGION, description, layer4Rule(ip, backend, options));
  const address = hasAddress ? [part('addresses', uidName, REGION, description, reserved(ip, [rule], isInternal))] : [];
  const traffic = firewall(`k8s-fw-${uidName}`, withIp, ip);
  return isLocal
    ? chainOf(owner, ip, [rule, backend, check, ...address, traffic, checkFirewall], groups)
    : chainOf(owner, ip, [rule, backend, ...address, traffic], [check, checkFirewall, ...groups]);
}

/** ingress-gce's, on NEGs. An external one's rule is still named after the Service's UID. */
export function l4Chain(cluster: GkeIdentity, options: ServiceChainOptions): GkeChain {
  const { namespace, name, isInternal, isLocal, hasAddress, ageMs } = options;
  const { owner, ip, uidName, fullName } = exposedService(
    cluster,
    options,
    `gke.networking.io/l4-${isInternal ? 'ilb-v2' : 'netlb-v3'}`,
  );
  const { part, firewall } = makers(cluster, options);
  const hash = base36Hash(cluster.uid);
  const stem = `${hash}-${namespace}-${name}-${base36Hash([hash, namespace, name].join(';'))}`;
  const describe = (of: string): JsonObject => ({
    'networking.gke.io/service-name': of,
    'networking.gke.io/api-version': 'ga',
  });
  const description = describe(fullName);
  const checkName = isLocal ? `k8s2-${stem}` : `k8s2-${hash}-l4-shared-hc`;
  const ofCheck = describe(isLocal ? fullName : '');

  const negs = GKE.zones.map((zone) =>
    neg(`k8s2-${stem}`, {
      zone,
      ageMs,
      description: negDescription(cluster.uid, { namespace, service: name, port: 0 }),
    }),
  );
  const check = part('healthChecks', checkName, isInternal ? 'global' : REGION, ofCheck);
  const checkFirewall = firewall(`${checkName}-fw`, ofCheck);
  const backend = part('backendServices', `k8s2-${stem}`, REGION, description, backendsOf(negs, check));
  const rule = part(
    'forwardingRules',
    isInternal ? `k8s2-tcp-${stem}` : uidName,
    REGION,
    description,
    layer4Rule(ip, backend, options),
  );
  const address = hasAddress
    ? [
        part(
          'addresses',
          rule.name,
          REGION,
          { 'kubernetes.io/service-name': fullName },
          reserved(ip, [rule], isInternal),
        ),
      ]
    : [];
  const traffic = firewall(`k8s2-${stem}`, description, ip);
  return isLocal
    ? chainOf(owner, ip, [rule, backend, check, ...address, traffic, checkFirewall], [], negs)
    : chainOf(owner, ip, [rule, backend, ...address, traffic], [check, checkFirewall], negs);
}

/** `shared` has the default backend and the firewall rule of all Ingresses. */
export function ingressChain(cluster: GkeIdentity, options: IngressChainOptions): GkeChain {
  const { namespace, name, version = 2, isRegional, hasTls, backend = name } = options;
  const { part, firewall } = makers(cluster, options);
  const scope = isRegional ? REGION : 'global';
  const ip = options.ip ?? addressFor(`${cluster.uid} ${namespace}/${name}`, isRegional);
  const hash = base36Hash(cluster.uid);
  const stem =
    version === 2
      ? `${hash}-${namespace}-${name}-${base36Hash([cluster.uid, namespace, name].join(';'))}`
      : `${namespace}-${name}--${cluster.ingressUid}`;
  const named = (v2: string, v1: string): string => (version === 2 ? `k8s2-${v2}-${stem}` : `k8s-${v1}-${stem}`);
  const description = { 'kubernetes.io/ingress-name': `${namespace}/${name}` };

  const own = ingressBackend(cluster, { ...options, name: backend }, scope);
  const fallback = ingressBackend(
    cluster,
    { ...options, namespace: 'kube-system', name: 'default-http-backend' },
    scope,
  );
  const map = part('urlMaps', named('um', 'um'), scope, undefined, {
    defaultService: fallback.backend.selfLink,
    pathMatchers: [
      {
        name: 'host',
        defaultService: fallback.backend.selfLink,
        pathRules: [{ paths: ['/*'], service: own.backend.selfLink }],
      },
    ],
  });
  const secret = hexHash('tls.crt', 16);
  const certificateName =
    version === 2
      ? `k8s2-cr-${hash}-${base36Hash(stem, 16)}-${secret}`
      : `k8s-ssl-${hexHash(stem, 16)}-${secret}--${cluster.ingressUid}`;
  const certificates = hasTls
    ? [part('sslCertificates', certificateName, scope, undefined, { type: 'SELF_MANAGED' })]
    : [];
  const front = (
    collection: CollectionName,
    proxyName: string,
    ruleName: string,
    fields: JsonObject = {},
  ): Record<'rule' | 'proxy', ComputeResource> => {
    const proxy = part(collection, proxyName, scope, description, { urlMap: map.selfLink, ...fields });
    const place = isRegional
      ? { loadBalancingScheme: 'INTERNAL_MANAGED', network: networkLink(options.hostProject), subnetwork: SUBNET }
      : { loadBalancingScheme: 'EXTERNAL' };
    return {
      proxy,
      rule: part('forwardingRules', ruleName, scope, description, { IPAddress: ip, target: proxy.selfLink, ...place }),
    };
  };
  const fronts = [
    front('targetHttpProxies', named('tp', 'tp'), named('fr', 'fw')),
    ...(hasTls
      ? [
          front('targetHttpsProxies', named('ts', 'tps'), named('fs', 'fws'), {
            sslCertificates: linksOf(certificates),
          }),
        ]
      : []),
  ];
  const rules = fronts.map(({ rule }) => rule);
  const address = hasTls
    ? [part('addresses', named('fr', 'fw'), scope, undefined, reserved(ip, rules, isRegional))]
    : [];

  const owner = ingress(name, {
    namespace,
    backend,
    address: ip,
    finalizers: [`networking.gke.io/ingress-finalizer${version === 2 ? '-V2' : ''}`],
    annotations: {
      'kubernetes.io/ingress.class': isRegional ? 'gce-internal' : 'gce',
      'ingress.kubernetes.io/forwarding-rule': named('fr', 'fw'),
      'ingress.kubernetes.io/url-map': map.name,
      'ingress.kubernetes.io/backends': JSON.stringify({
        [own.backend.name]: 'HEALTHY',
        [fallback.backend.name]: 'HEALTHY',
      }),
    },
  });
  const parts = [
    ...rules,
    ...fronts.map(({ proxy }) => proxy),
    map,
    ...certificates,
    own.backend,
    own.check,
    ...address,
  ];
  const shared = [
    fallback.backend,
    fallback.check,
    { ...firewall(`k8s-fw-l7--${cluster.ingressUid}`), description: 'GCE L7 firewall rule' },
  ];
  return chainOf(owner, ip, parts, shared, [...own.negs, ...fallback.negs]);
}

/** The groups that hold every Node, for backends that are not NEGs. Only `listInstances` gives their members. */
export function instanceGroups(
  cluster: GkeIdentity,
  { hostProject }: Pick<ChainOptions, 'hostProject'> = {},
): ComputeResource[] {
  return cluster.vms.map((vm, index) => ({
    ...computeResource('instanceGroups', `k8s-ig--${cluster.ingressUid}`, { scope: `zones/${GKE.zones[index] ?? ''}` }),
    network: networkLink(hostProject),
    size: 1,
    members: [vm.selfLink],
  }));
}

function ingressBackend(
  cluster: GkeIdentity,
  options: ChainOptions,
  scope: string,
): Record<'backend' | 'check', ComputeResource> & { negs: ComputeResource[] } {
  const { namespace, name: service, ageMs } = options;
  const { part } = makers(cluster, options);
  const fields = [cluster.ingressUid.slice(0, 8), namespace, service, '80'];
  const name = ['k8s1', ...fields, hexHash(fields.join(';'), 8)].join('-');
  const negs = [neg(name, { ageMs, description: negDescription(cluster.uid, { namespace, service }) })];
  const check = {
    ...part('healthChecks', name, scope),
    description: 'Default kubernetes L7 Loadbalancing health check for NEG.',
  };
  const description = {
    'kubernetes.io/service-name': `${namespace}/${service}`,
    'kubernetes.io/service-port': '&ServiceBackendPort{Name:,Number:80,}',
    'x-features': ['NEG'],
  };
  return { negs, check, backend: part('backendServices', name, scope, description, backendsOf(negs, check)) };
}

function exposedService(
  cluster: GkeIdentity,
  options: ServiceChainOptions,
  finalizer: string,
): Pick<GkeChain, 'owner' | 'ip'> & Record<'uidName' | 'fullName', string> {
  const { namespace, name, isInternal } = options;
  const fullName = `${namespace}/${name}`;
  const uid = uuidFor(`${cluster.uid} ${fullName}`);
  const ip = options.ip ?? addressFor(uid, isInternal);
  const annotations = isInternal ? { 'networking.gke.io/load-balancer-type': 'Internal' } : undefined;
  const owner = merge(service(name, { namespace, address: ip, annotations, finalizers: [finalizer] }), {
    metadata: { uid },
  });
  return { owner, ip, fullName, uidName: `a${uid.replaceAll('-', '')}`.slice(0, 32) };
}

interface Makers {
  part: (
    collection: CollectionName,
    name: string,
    scope: string,
    description?: JsonObject,
    fields?: JsonObject,
  ) => ComputeResource;
  /** Without an address, it lets health checks in. */
  firewall: (name: string, description?: JsonObject, ip?: string) => ComputeResource;
}

function makers({ nodeTag }: GkeIdentity, { ageMs, hostProject }: ChainOptions): Makers {
  const described = (description: JsonObject | undefined): JsonObject => ({
    description: description ? JSON.stringify(description) : '',
  });
  return {
    part: (collection, name, scope, description, fields) => ({
      ...computeResource(collection, name, { scope, ageMs }),
      ...described(description),
      ...fields,
    }),
    firewall: (name, description, ip) => ({
      ...computeResource('firewalls', name, { ageMs, project: hostProject }),
      ...described(description),
      network: networkLink(hostProject),
      direction: 'INGRESS',
      targetTags: [nodeTag],
      sourceRanges: ip ? ['0.0.0.0/0'] : HEALTH_CHECKERS,
      ...(ip && { destinationRanges: [ip] }),
      allowed: [{ IPProtocol: 'tcp', ports: [ip ? '80' : '10256'] }],
    }),
  };
}

function layer4Rule(
  ip: string,
  backend: ComputeResource,
  { isInternal, hostProject }: ServiceChainOptions,
): JsonObject {
  return {
    IPAddress: ip,
    IPProtocol: 'TCP',
    [backend.kind === 'compute#targetPool' ? 'target' : 'backendService']: backend.selfLink,
    loadBalancingScheme: isInternal ? 'INTERNAL' : 'EXTERNAL',
    ...(isInternal && { network: networkLink(hostProject), subnetwork: SUBNET }),
  };
}

/** The fields of an address that these rules use. */
export function reserved(ip: string, rules: readonly ComputeResource[], isInternal = false): JsonObject {
  return {
    address: ip,
    addressType: isInternal ? 'INTERNAL' : 'EXTERNAL',
    ...(isInternal && { subnetwork: SUBNET }),
    ...(rules.length > 0 ? { status: 'IN_USE', users: linksOf(rules) } : { status: 'RESERVED' }),
  };
}

function backendsOf(groups: readonly ComputeResource[], check: ComputeResource): JsonObject {
  return { backends: linksOf(groups).map((group) => ({ group })), healthChecks: linksOf([check]) };
}

function linksOf(resources: readonly ComputeResource[]): string[] {
  return resources.map(({ selfLink }) => selfLink);
}

/** Public ones are from the range that is set aside for benchmarks. */
function addressFor(seed: string, isInternal = false): string {
  const bytes = Buffer.from(hexHash(seed, 4), 'hex');
  return [isInternal ? '10.132' : '198.18', ...bytes].join('.');
}

function chainOf(
  owner: KubeObject,
  ip: string,
  parts: ComputeResource[],
  shared: ComputeResource[],
  negs: ComputeResource[] = [],
): GkeChain {
  return { owner, ip, parts, shared, negs, all: [...parts, ...shared, ...negs] };
}
