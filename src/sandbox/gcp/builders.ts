import { createHash } from 'node:crypto';
import { merge, type JsonObject } from '../json.ts';
import { DEFAULT_AGE_MS, hours } from '../time.ts';
import { COLLECTIONS, type CollectionName } from './collections.ts';
import { GKE, LINK_BASE, type ComputeResource } from './resources.ts';

export interface NegOptions {
  /** An object is written as JSON. */
  description?: string | JsonObject;
  project?: string;
  zone?: string;
  subnet?: string;
  size?: number;
  ageMs?: number;
  /** A merge patch, applied last. */
  overrides?: JsonObject;
}

export function neg(name: string, options: NegOptions = {}): ComputeResource {
  const { description = '', project = GKE.project, zone = GKE.zones[0], subnet = GKE.subnet, size = 0 } = options;
  const base = `${LINK_BASE}projects/${project}`;
  const resource = {
    ...computeResource('networkEndpointGroups', name, { ...options, scope: `zones/${zone}` }),
    description: typeof description === 'string' ? description || undefined : JSON.stringify(description),
    networkEndpointType: name.startsWith('k8s2-') ? 'GCE_VM_IP' : 'GCE_VM_IP_PORT',
    size,
    network: `${base}/global/networks/${GKE.network}`,
    subnetwork: `${base}/regions/${GKE.region}/subnetworks/${subnet}`,
  };
  return merge(resource, options.overrides);
}

export function backendService(name: string, groups: ComputeResource[], region?: string): ComputeResource {
  const scope = region === undefined ? 'global' : `regions/${region}`;
  return {
    ...computeResource('backendServices', name, { scope }),
    protocol: 'HTTP',
    loadBalancingScheme: region === undefined ? 'EXTERNAL_MANAGED' : 'INTERNAL_MANAGED',
    backends: groups.map(({ selfLink }) => ({ group: selfLink, balancingMode: 'RATE', maxRatePerEndpoint: 100 })),
  };
}

export interface Placement {
  project?: string;
  /** `global`, which is the default, `regions/R` or `zones/Z`. */
  scope?: string;
  ageMs?: number;
}

/** The fields that every resource has. */
export function computeResource(collection: CollectionName, name: string, placement: Placement = {}): ComputeResource {
  const { project = GKE.project, scope = 'global', ageMs = DEFAULT_AGE_MS } = placement;
  const parent = `${LINK_BASE}projects/${project}/${scope}`;
  const selfLink = `${parent}/${collection}/${name}`;
  // Too large for a JavaScript number, as the real ones are.
  const id = String(createHash('sha256').update(selfLink).digest().readBigUInt64BE() | (1n << 62n));
  // Compute Engine writes Pacific time.
  const creationTimestamp = new Date(Date.now() - ageMs - hours(8)).toISOString().replace('Z', '-08:00');
  const place = scope === 'global' ? {} : { [scope.startsWith('zones/') ? 'zone' : 'region']: parent };
  return { kind: `compute#${COLLECTIONS[collection].kind}`, id, creationTimestamp, name, selfLink, ...place };
}
