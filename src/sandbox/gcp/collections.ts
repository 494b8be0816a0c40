import { collectionOf, pathOf, type ComputeResource } from './resources.ts';

interface Collection {
  /** Follows `compute#` in a resource's `kind`. */
  kind: string;
  /** IAM's type for a global or a regional one, where that is not the collection's name. */
  global?: string;
  regions?: string;
  /** It has no aggregated list. */
  isGlobalOnly?: boolean;
  /** The `kind` of its aggregated list is made from the plural. */
  isListPlural?: boolean;
  /** The fields, at any depth, whose links keep what they name from being deleted. */
  holds?: readonly string[];
}

export const COLLECTIONS = {
  addresses: { kind: 'address', global: 'globalAddresses' },
  backendServices: { kind: 'backendService', regions: 'regionBackendServices', holds: ['group', 'healthChecks'] },
  disks: { kind: 'disk' },
  firewalls: { kind: 'firewall', isGlobalOnly: true },
  forwardingRules: { kind: 'forwardingRule', global: 'globalForwardingRules', holds: ['target', 'backendService'] },
  healthChecks: { kind: 'healthCheck', regions: 'regionHealthChecks', isListPlural: true },
  httpHealthChecks: { kind: 'httpHealthCheck', isGlobalOnly: true },
  instanceGroups: { kind: 'instanceGroup' },
  instances: { kind: 'instance' },
  networkEndpointGroups: { kind: 'networkEndpointGroup' },
  packetMirrorings: { kind: 'packetMirroring' },
  routes: { kind: 'route', isGlobalOnly: true },
  serviceAttachments: { kind: 'serviceAttachment' },
  snapshots: { kind: 'snapshot', isGlobalOnly: true },
  sslCertificates: { kind: 'sslCertificate', regions: 'regionSslCertificates' },
  subnetworks: { kind: 'subnetwork' },
  targetHttpProxies: { kind: 'targetHttpProxy', regions: 'regionTargetHttpProxies', holds: ['urlMap'] },
  targetHttpsProxies: {
    kind: 'targetHttpsProxy',
    regions: 'regionTargetHttpsProxies',
    holds: ['urlMap', 'sslCertificates'],
  },
  targetPools: { kind: 'targetPool', holds: ['healthChecks', 'backupPool'] },
  targetSslProxies: { kind: 'targetSslProxy', isGlobalOnly: true, holds: ['service', 'sslCertificates'] },
  targetTcpProxies: { kind: 'targetTcpProxy', regions: 'regionTargetTcpProxies', holds: ['service'] },
  urlMaps: {
    kind: 'urlMap',
    regions: 'regionUrlMaps',
    isListPlural: true,
    holds: ['defaultService', 'service', 'backendService', 'errorService'],
  },
} satisfies Record<string, Collection>;

export type CollectionName = keyof typeof COLLECTIONS;

export function collectionNamed(name: string): Collection | undefined {
  return Object.hasOwn(COLLECTIONS, name) ? COLLECTIONS[name as CollectionName] : undefined;
}

/** Such as `compute.regionUrlMaps.list`. */
export function permissionFor(verb: string, name: string, scope: string): string {
  const { global, regions } = collectionNamed(name) ?? {};
  const type = scope === 'global' ? global : scope.startsWith('regions/') ? regions : undefined;
  return `compute.${type ?? name}.${verb}`;
}

/** The paths of what cannot be deleted while this resource exists. */
export function heldPaths(resource: ComputeResource): string[] {
  const fields = collectionNamed(collectionOf(resource.selfLink))?.holds;
  const within = (value: unknown, field: string): string[] => {
    if (typeof value === 'string') return fields?.includes(field) ? [pathOf(value)] : [];
    if (Array.isArray(value)) return value.flatMap((each) => within(each, field));
    return Object.entries(value ?? {}).flatMap(([key, each]) => within(each, key));
  };
  return fields ? within(resource, '') : [];
}
