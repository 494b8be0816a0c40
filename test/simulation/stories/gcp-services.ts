// The load balancers of Services on Google Cloud, as the cloud provider and ingress-gce name and describe them.
import type { Thing } from '../world/thing.ts';
import type { Cluster, World } from '../world/world.ts';
import { createObject } from './cluster.ts';
import { base36, isNamedByUid, isRule, newIp, Parts } from './gcp-parts.ts';
import { idOf, ingressUid, instancesOf, REGION, ZONE } from './gcp-project.ts';
import { NAMESPACE, newServiceUid, type LoadBalancer, type Maker, type Part } from './load-balancer.ts';

const LEGACY_KEY = 'kubernetes.io/service-name';
const KEY = 'networking.gke.io/service-name';

/** One Service, and what its parts are made from. */
interface Service {
  world: World;
  cluster: Cluster;
  parts: Parts;
  name: string;
  /** From its UID. */
  cloudName: string;
  ip: string;
  /** With externalTrafficPolicy Local it has a health check of its own. */
  isLocal: boolean;
  /** Its nodes have all been replaced since a pool's members were last set. */
  hasFaded: boolean;
}

export const SERVICE_MAKERS = {
  'target pool': serviceMaker('l4-netlb-v1', targetPool),
  'legacy internal': serviceMaker('l4-ilb-v1', legacyInternal),
  'ingress-gce internal': serviceMaker('l4-ilb-v2', (service) => ingressGce(service, true)),
  'ingress-gce external': serviceMaker('l4-netlb-v2', (service) => ingressGce(service, false)),
};

function serviceMaker(finalizer: string, partsOf: (service: Service) => Part[]): Maker {
  return (world, cluster) => {
    const parts = new Parts(world, cluster);
    const isLocal = world.random.chance(0.4);
    const hasFaded = world.random.chance(0.5);
    return (name) => {
      const { uid, cloudName } = newServiceUid(world);
      const service = { world, cluster, parts, name, cloudName, ip: newIp(world), isLocal, hasFaded };
      const annotations = finalizer.includes('ilb') ? { 'networking.gke.io/load-balancer-type': 'Internal' } : {};
      let ingress: object[] = [];
      const owner = createObject(world, cluster, {
        list: 'services',
        namespace: NAMESPACE,
        name,
        uid,
        finalizers: [`gke.networking.io/${finalizer}`],
        body: () => ({
          metadata: { annotations },
          spec: { type: 'LoadBalancer' },
          status: { loadBalancer: { ingress } },
        }),
      });
      return parts.design(owner, partsOf(service), {
        onBuilt(balancer) {
          const { IPAddress: ip } = balancer.things(isRule)[0]!.versions.at(-1)!.wire as { IPAddress: string };
          ingress = [{ ip }];
          world.publish(owner);
        },
        onLeak: (balancer) => weighProof(balancer, service),
      });
    };
  };
}

/** A name that comes from a Service's UID names no cluster. A firewall rule's node tag does, or a pool's members. */
function weighProof(balancer: LoadBalancer, { cluster, hasFaded }: Service): void {
  const named = balancer.own.filter(isNamedByUid);
  const has = (list: string): boolean => named.some((thing: Thing) => thing.list === list);
  if (has('firewall-rules') && !cluster.isSelfManaged) return;
  for (const thing of named) thing.isDoubtful = true;
  if (has('target-pools') && hasFaded) for (const rule of balancer.things(isRule)) rule.needsReview = true;
}

function described(key: string, { name }: Service, more = {}): string {
  return JSON.stringify({ [key]: `${NAMESPACE}/${name}`, ...more });
}

/** The address is reserved only while the rule is built. */
function front(
  service: Service,
  name: string,
  key: string,
  isInternal: boolean,
  link: [field: string, to: Part],
): Part[] {
  const { parts, ip } = service;
  const [field, backend] = link;
  const scaffold = { isInternal, description: described(LEGACY_KEY, service), isScaffold: true };
  const address = parts.address(`${REGION}/addresses/${name}`, ip, scaffold);
  const body = {
    description: described(key, service),
    IPAddress: ip,
    loadBalancingScheme: isInternal ? 'INTERNAL' : 'EXTERNAL',
    [field]: backend.key,
  };
  return [address, parts.of(`${REGION}/forwardingRules/${name}`, body, { uses: [backend, address] })];
}

function targetPool(service: Service): Part[] {
  const { world, cluster, parts, cloudName, ip, isLocal, hasFaded } = service;
  const uid = ingressUid(cluster);
  const withIp = described(LEGACY_KEY, service, { 'kubernetes.io/service-ip': ip });
  const checkName = isLocal ? cloudName : `k8s-${uid}-node`;
  const check = parts.of(
    `global/httpHealthChecks/${checkName}`,
    { description: JSON.stringify({ [LEGACY_KEY]: checkName }) },
    { sharedBy: isLocal ? undefined : 'cluster' },
  );
  const instances = hasFaded ? [idOf(cluster, `${ZONE}/instances/replaced`)] : instancesOf(world, cluster);
  const body = { description: described(LEGACY_KEY, service), instances, healthChecks: [check.key] };
  const pool = parts.of(`${REGION}/targetPools/${cloudName}`, body, { uses: [check] });
  return [
    parts.trafficFirewall(`k8s-fw-${cloudName}`, withIp, ip),
    isLocal
      ? parts.checkFirewall(`k8s-${cloudName}-http-hc`, withIp, false)
      : parts.checkFirewall(`${checkName}-http-hc`, JSON.stringify({ 'kubernetes.io/cluster-id': uid }), true),
    check,
    pool,
    ...front(service, cloudName, LEGACY_KEY, false, ['target', pool]),
  ];
}

function legacyInternal(service: Service): Part[] {
  const { cluster, parts, cloudName, ip, isLocal } = service;
  const description = described(LEGACY_KEY, service);
  const checkName = isLocal ? cloudName : `k8s-${ingressUid(cluster)}-node`;
  const group = parts.instanceGroup();
  const check = isLocal
    ? parts.of(`global/healthChecks/${checkName}`, { description })
    : parts.of(`global/healthChecks/${checkName}`, {}, { sharedBy: 'cluster' });
  const body = { description, backends: [{ group: group.key }], healthChecks: [check.key] };
  const backend = parts.of(`${REGION}/backendServices/${cloudName}`, body, { uses: [group, check] });
  return [
    group,
    check,
    backend,
    ...front(service, cloudName, LEGACY_KEY, true, ['backendService', backend]),
    parts.trafficFirewall(
      `k8s-fw-${cloudName}`,
      described(LEGACY_KEY, service, { 'kubernetes.io/service-ip': ip }),
      ip,
    ),
    parts.checkFirewall(`${checkName}-hc`, undefined, !isLocal),
  ];
}

/** A Service that is created again takes over what is named `k8s2-`, and not an external rule, which its UID names. */
function ingressGce(service: Service, isInternal: boolean): Part[] {
  const { cluster, parts, name, cloudName, ip, isLocal } = service;
  const clusterHash = base36(cluster.uid);
  const stem = `${clusterHash}-${NAMESPACE}-${name}-${base36([clusterHash, NAMESPACE, name].join(';'))}`;
  const description = described(KEY, service);
  const checkName = isLocal ? `k8s2-${stem}` : `k8s2-${clusterHash}-l4-shared-hc`;
  const checkDescription = isLocal ? description : JSON.stringify({ [KEY]: '' });
  const check = parts.of(
    `${isInternal ? 'global' : REGION}/healthChecks/${checkName}`,
    { description: checkDescription },
    { sharedBy: isLocal ? undefined : 'cluster' },
  );
  const groups = isInternal ? [] : [parts.instanceGroup()];
  const body = { description, backends: groups.map(({ key }) => ({ group: key })), healthChecks: [check.key] };
  const backend = parts.of(`${REGION}/backendServices/k8s2-${stem}`, body, { uses: [...groups, check] });
  return [
    ...groups,
    check,
    parts.checkFirewall(`${checkName}-fw`, checkDescription, !isLocal),
    backend,
    ...front(service, isInternal ? `k8s2-tcp-${stem}` : cloudName, KEY, isInternal, ['backendService', backend]),
    parts.trafficFirewall(`k8s2-${stem}`, description, ip),
  ];
}
