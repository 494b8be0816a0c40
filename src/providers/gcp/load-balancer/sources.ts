// Compute Engine's lists of load balancers' parts, of what else can hold those, and of what shows whose they are.
import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optional, optionalText, section } from '../../kubernetes/object.ts';
import type { Collection } from '../collection.ts';
import { computeDescriptor } from '../descriptor.ts';
import { linkedDescriptor } from './descriptor.ts';

const texts = optional(z.string().array());

function collection(name: string, gcloud: string, ...places: (keyof Collection['iamTypes'])[]): Collection {
  return { name, gcloud, iamTypes: Object.fromEntries(places.map((place) => [place, name])) };
}

/** Global or regional. IAM has a type of its own for the sort that came later. */
function inBoth(name: string, gcloud: string, later: Collection['iamTypes']): Collection {
  return { name, gcloud, iamTypes: { global: name, regions: name, ...later } };
}

export const forwardingRules = linkedDescriptor(
  {
    name: 'forwarding-rules',
    plural: 'forwarding rules',
    collections: [inBoth('forwardingRules', 'forwarding-rules', { global: 'globalForwardingRules' })],
    linkFields: ['target', 'backendService'],
  },
  { IPAddress: optionalText, loadBalancingScheme: optionalText, network: optionalText, subnetwork: optionalText },
);

export const targetProxies = linkedDescriptor(
  {
    name: 'target-proxies',
    plural: 'target proxies',
    collections: [
      inBoth('targetHttpProxies', 'target-http-proxies', { regions: 'regionTargetHttpProxies' }),
      inBoth('targetHttpsProxies', 'target-https-proxies', { regions: 'regionTargetHttpsProxies' }),
    ],
    linkFields: ['urlMap', 'sslCertificates'],
  },
  {},
);

export const urlMaps = linkedDescriptor(
  {
    name: 'url-maps',
    plural: 'URL maps',
    collections: [inBoth('urlMaps', 'url-maps', { regions: 'regionUrlMaps' })],
    linkFields: ['defaultService', 'service', 'backendService', 'errorService'],
  },
  {},
);

export const sslCertificates = linkedDescriptor(
  {
    name: 'ssl-certificates',
    plural: 'SSL certificates',
    collections: [inBoth('sslCertificates', 'ssl-certificates', { regions: 'regionSslCertificates' })],
  },
  {},
);

export const targetPools = linkedDescriptor(
  {
    name: 'target-pools',
    plural: 'target pools',
    collections: [collection('targetPools', 'target-pools', 'regions')],
    linkFields: ['healthChecks', 'backupPool'],
  },
  { instances: texts },
);

export const healthChecks = linkedDescriptor(
  {
    name: 'health-checks',
    plural: 'health checks',
    collections: [
      inBoth('healthChecks', 'health-checks', { regions: 'regionHealthChecks' }),
      collection('httpHealthChecks', 'http-health-checks', 'global'),
    ],
  },
  {},
);

export const addresses = linkedDescriptor(
  {
    name: 'addresses',
    plural: 'addresses',
    collections: [inBoth('addresses', 'addresses', { global: 'globalAddresses' })],
    // An item's own `address` is its path.
    derive: ({ address, IPAddress = address }) => ({ IPAddress }),
  },
  { IPAddress: optionalText, addressType: optionalText, status: optionalText, subnetwork: optionalText, users: texts },
);

/** With Shared VPC, the client adds those that Kubernetes made in the host project. */
export const firewalls = linkedDescriptor(
  {
    name: 'firewall-rules',
    plural: 'firewall rules',
    collections: [collection('firewalls', 'firewall-rules', 'global')],
  },
  { network: optionalText, targetTags: texts, destinationRanges: texts },
);

export const instanceGroups = linkedDescriptor(
  {
    name: 'instance-groups',
    plural: 'instance groups',
    collections: [collection('instanceGroups', 'instance-groups unmanaged', 'zones')],
  },
  { network: optionalText, subnetwork: optionalText },
);

/** No controller makes these, but one made by hand can use a controller's backend service or certificate. */
export const tcpProxies = linkedDescriptor(
  {
    name: 'target-tcp-proxies',
    plural: 'TCP and SSL proxies',
    collections: [
      inBoth('targetTcpProxies', 'target-tcp-proxies', { regions: 'regionTargetTcpProxies' }),
      collection('targetSslProxies', 'target-ssl-proxies', 'global'),
    ],
    linkFields: ['service', 'sslCertificates'],
  },
  {},
);

export const serviceAttachments = linkedDescriptor(
  {
    name: 'service-attachments',
    plural: 'service attachments',
    collections: [collection('serviceAttachments', 'service-attachments', 'regions')],
    linkFields: ['targetService', 'producerForwardingRule'],
  },
  {},
);

export const routes = linkedDescriptor(
  {
    name: 'routes',
    plural: 'routes',
    collections: [collection('routes', 'routes', 'global')],
    linkFields: ['nextHopIlb'],
  },
  { network: optionalText },
);

export const packetMirrorings = linkedDescriptor(
  {
    name: 'packet-mirrorings',
    plural: 'packet mirrorings',
    collections: [collection('packetMirrorings', 'packet-mirrorings', 'regions')],
    linkFields: ['url'],
  },
  {},
);

const networkInterface = z.object({
  network: optionalText,
  subnetwork: optionalText,
  networkIP: optionalText,
  aliasIpRanges: listOf(z.object({ ipCidrRange: z.string(), subnetworkRangeName: optionalText })),
});
const interfaceFields = Object.keys(networkInterface.shape).map((field) => `networkInterfaces/${field}`);

export const instances = computeDescriptor(
  {
    name: 'gce-instances',
    plural: 'instances',
    stage: READ_STAGE.cloudOwner,
    // The rest of an instance is large, and its metadata can hold credentials.
    collections: [
      { ...collection('instances', 'instances', 'zones'), fields: `id,selfLink,tags,${interfaceFields.join()}` },
    ],
  },
  { tags: section({ items: listOf(z.string()) }), networkInterfaces: listOf(networkInterface) },
);

/** The controllers' instance groups, each with its VMs, which the client asks for group by group. */
export const groupMembers = {
  ...computeDescriptor(
    {
      name: 'instance-group-members',
      plural: 'members of instance groups',
      stage: READ_STAGE.cloudOwner,
      collections: instanceGroups.collections,
    },
    { instances: z.string().array() },
  ),
  // No export of gcloud's has them.
  recognises: (): boolean => false,
};
