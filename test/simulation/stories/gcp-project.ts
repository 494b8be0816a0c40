// What is in a Google Cloud project, and what tells one cluster's from another's.
import type { Thing } from '../world/thing.ts';
import { stamp } from '../world/timeline.ts';
import type { Cluster, World } from '../world/world.ts';

export const REGION = 'regions/region';
export const ZONE = 'zones/zone-a';

/** The list that each collection is read into, and the kind of what is in it. */
const COLLECTIONS: Record<string, [list: string, kind?: string]> = {
  networkEndpointGroups: ['network-endpoint-groups', 'gce-neg'],
  forwardingRules: ['forwarding-rules', 'gce-forwarding-rule'],
  targetHttpProxies: ['target-proxies', 'gce-target-proxy'],
  targetHttpsProxies: ['target-proxies', 'gce-target-proxy'],
  urlMaps: ['url-maps', 'gce-url-map'],
  sslCertificates: ['ssl-certificates', 'gce-ssl-certificate'],
  backendServices: ['backend-services', 'gce-backend-service'],
  targetPools: ['target-pools', 'gce-target-pool'],
  healthChecks: ['health-checks', 'gce-health-check'],
  httpHealthChecks: ['health-checks', 'gce-health-check'],
  addresses: ['addresses', 'gce-address'],
  firewalls: ['firewall-rules', 'gce-firewall'],
  instanceGroups: ['instance-groups', 'gce-instance-group'],
  disks: ['gce-disks', 'gce-disk'],
  instances: ['gce-instances'],
  serviceAttachments: ['service-attachments'],
};

/** `path` is such as `global/firewalls/name`. */
export function idOf({ account }: Cluster, path: string): string {
  return `projects/${account}/${path}`;
}

export function collectionOf(id: string): string {
  return id.split('/').at(-2)!;
}

export function listOf(id: string): string {
  return COLLECTIONS[collectionOf(id)]![0];
}

export function createResource(world: World, cluster: Cluster, id: string, body: (thing: Thing) => object): Thing {
  const [list, kind] = COLLECTIONS[collectionOf(id)]!;
  const creationTimestamp = stamp(world.now + world.cloudLeadMs);
  return world.create(cluster, {
    home: cluster.account,
    list,
    kind,
    id,
    name: id.split('/').at(-1)!,
    render: (thing) => ({ id: thing.uid, selfLink: id, creationTimestamp, labels: thing.marks, ...body(thing) }),
  });
}

export function ingressUid({ home, copiedMark }: Cluster): string {
  return copiedMark ?? (home === 'ours' ? '0123abcd0123abcd' : '4567ef014567ef01');
}

/** GKE's has the cluster's id in it. */
export function nodeTag({ home, name, isSelfManaged }: Cluster): string {
  return isSelfManaged ? 'k8s-node' : `gke-${name}-${home === 'ours' ? '42c4ea4b' : '701cdc02'}-node`;
}

export function instancesOf(world: World, cluster: Cluster): string[] {
  return world.everIn('gce-instances').flatMap((each) => (each.cluster === cluster ? each.id : []));
}
