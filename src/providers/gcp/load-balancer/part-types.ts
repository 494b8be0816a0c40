import { backendServices } from '../backend-service/descriptor.ts';
import type { ComputeDescriptor } from '../descriptor.ts';
import type { LinkedResource } from './descriptor.ts';
import {
  addresses,
  firewalls,
  forwardingRules,
  healthChecks,
  instanceGroups,
  sslCertificates,
  targetPools,
  targetProxies,
  urlMaps,
} from './sources.ts';

/** The fields of every type together. */
export interface PartItem extends LinkedResource {
  IPAddress?: string;
  loadBalancingScheme?: string;
  addressType?: string;
  status?: string;
  network?: string;
  subnetwork?: string;
  users?: string[];
  usedBy?: { reference?: string }[];
  instances?: string[];
  targetTags?: string[];
  destinationRanges?: string[];
}

export interface PartInfo {
  kind: string;
  singular: string;
  source: ComputeDescriptor<PartItem>;
  /** Its page in the Cloud console. */
  page: string;
}

const BALANCING = 'net-services/loadbalancing';

/**
 * In the order of deletion. Firewall rules come last of a load balancer's own parts: they carry the node tag, which an
 * interrupted sweep needs again, and removing one that denies would open a live address.
 */
export const PARTS = {
  rule: {
    kind: 'gce-forwarding-rule',
    singular: 'forwarding rule',
    source: forwardingRules,
    page: `${BALANCING}/advanced/forwardingRules/list`,
  },
  proxy: {
    kind: 'gce-target-proxy',
    singular: 'target proxy',
    source: targetProxies,
    page: `${BALANCING}/advanced/targetProxies/list`,
  },
  'url-map': { kind: 'gce-url-map', singular: 'URL map', source: urlMaps, page: `${BALANCING}/list/loadBalancers` },
  certificate: {
    kind: 'gce-ssl-certificate',
    singular: 'SSL certificate',
    source: sslCertificates,
    page: `${BALANCING}/advanced/sslCertificates/list`,
  },
  'backend-service': {
    kind: 'gce-backend-service',
    singular: 'backend service',
    source: backendServices,
    page: `${BALANCING}/advanced/backendServices/list`,
  },
  pool: {
    kind: 'gce-target-pool',
    singular: 'target pool',
    source: targetPools,
    page: `${BALANCING}/advanced/targetPools/list`,
  },
  check: { kind: 'gce-health-check', singular: 'health check', source: healthChecks, page: 'compute/healthChecks' },
  address: { kind: 'gce-address', singular: 'address', source: addresses, page: 'networking/addresses/list' },
  firewall: { kind: 'gce-firewall', singular: 'firewall rule', source: firewalls, page: 'networking/firewalls/list' },
  group: {
    kind: 'gce-instance-group',
    singular: 'instance group',
    source: instanceGroups,
    page: 'compute/instanceGroups/list',
  },
} satisfies Record<string, PartInfo>;

export type PartType = keyof typeof PARTS;

export const PART_TYPES = Object.keys(PARTS) as PartType[];

export function infoOf(type: PartType): PartInfo {
  return PARTS[type];
}

export function rankOf(type: PartType): number {
  return PART_TYPES.indexOf(type);
}
