// What the cloud provider keeps for LoadBalancer Services.
import type { JsonObject } from '../json.ts';
import { armResource, type ResourceOptions } from './builders.ts';
import { azureId, groupId, type ArmResource, type Scope } from './resources.ts';

const SUCCEEDED = { provisioningState: 'Succeeded' };

/** What Kubernetes calls the frontend of the Service with this UID. The names of its rules start with it. */
export const serviceFrontendName = (serviceUid: string): string => `a${serviceUid.replaceAll('-', '').slice(0, 31)}`;

export function frontendId(loadBalancer: string, name: string, scope?: Scope): string {
  return `${azureId('loadBalancer', loadBalancer, scope)}/frontendIPConfigurations/${name}`;
}

export interface FrontendOptions {
  name: string;
  publicIpId?: string;
  /** Makes it internal. */
  privateAddress?: string;
  /** A rule has a probe of its own name, unless it names another. */
  rules?: (string | { name: string; probe: string })[];
  outboundRule?: string;
  natRule?: string;
}

export interface LoadBalancerOptions extends ResourceOptions {
  frontends: FrontendOptions[];
  /** Those that no rule uses. */
  probes?: string[];
}

export function loadBalancer(name: string, options: LoadBalancerOptions): ArmResource {
  const id = azureId('loadBalancer', name, options);
  const child = childOf(id);
  const subnet = { id: `${groupId(options)}/providers/Microsoft.Network/virtualNetworks/aks-vnet/subnets/aks-subnet` };
  const pool = { id: `${id}/backendAddressPools/kubernetes` };
  const frontends = options.frontends.map((each) => ({ ...each, on: { id: frontendId(name, each.name, options) } }));
  const rules = frontends.flatMap(({ rules: given = [], on }) =>
    given.map((rule) => ({ on, ...(typeof rule === 'string' ? { name: rule, probe: rule } : rule) })),
  );
  const properties = {
    frontendIPConfigurations: frontends.map(({ name: frontend, publicIpId, privateAddress }) =>
      child('frontendIPConfigurations', frontend, {
        privateIPAllocationMethod: 'Dynamic',
        ...(publicIpId && { publicIPAddress: { id: publicIpId } }),
        ...(privateAddress && { privateIPAddress: privateAddress, subnet }),
      }),
    ),
    backendAddressPools: [child('backendAddressPools', 'kubernetes', {})],
    loadBalancingRules: rules.map((rule) =>
      child('loadBalancingRules', rule.name, {
        frontendIPConfiguration: rule.on,
        backendAddressPool: pool,
        probe: { id: `${id}/probes/${rule.probe}` },
        protocol: 'Tcp',
        frontendPort: Number(/-(\d+)(-IPv6)?$/.exec(rule.name)?.[1] ?? 80),
        enableFloatingIP: true,
      }),
    ),
    probes: [...new Set([...rules.map(({ probe }) => probe), ...(options.probes ?? [])])].map((probe) =>
      child('probes', probe, { protocol: 'Tcp', port: 31_080, intervalInSeconds: 5 }),
    ),
    inboundNatRules: frontends.flatMap(({ natRule, on }) =>
      natRule ? [child('inboundNatRules', natRule, { frontendIPConfiguration: on })] : [],
    ),
    inboundNatPools: [],
    outboundRules: frontends.flatMap(({ outboundRule, on }) =>
      outboundRule
        ? [child('outboundRules', outboundRule, { frontendIPConfigurations: [on], backendAddressPool: pool })]
        : [],
    ),
  };
  return armResource('loadBalancer', name, { sku: { name: 'Standard', tier: 'Regional' }, properties }, options);
}

/** `rules` gives the destinations of each rule by its name. */
export function networkSecurityGroup(
  name: string,
  options: ResourceOptions & { rules: Record<string, string[]> },
): ArmResource {
  const child = childOf(azureId('securityGroup', name, options));
  const securityRules = Object.entries(options.rules).map(([rule, destinations], index) =>
    child('securityRules', rule, {
      access: rule.includes('deny') ? 'Deny' : 'Allow',
      direction: 'Inbound',
      priority: 500 + index,
      sourceAddressPrefix: 'Internet',
      // One destination has a field of its own.
      destinationAddressPrefix: destinations.length === 1 ? destinations[0] : undefined,
      destinationAddressPrefixes: destinations.length === 1 ? [] : destinations,
    }),
  );
  return armResource('securityGroup', name, { properties: { securityRules } }, options);
}

export interface PrivateLinkOptions extends ResourceOptions {
  frontendId: string;
  /** `namespace/name`. Without it, it has no Kubernetes tags. */
  service?: string;
  /** The status of each private endpoint's connection, by the endpoint's name. */
  connections?: Record<string, 'Approved' | 'Pending' | 'Rejected' | 'Disconnected'>;
}

export function privateLinkService(name: string, options: PrivateLinkOptions): ArmResource {
  const { service, connections = {} } = options;
  const child = childOf(azureId('privateLinkService', name, options));
  const theirs = groupId({ subscriptionId: '9b1e7c40-2d6f-4a35-b8c9-5e0f3a7d1c62', resourceGroup: 'partner' });
  const body = {
    tags: service && { 'k8s-azure-owner-service': service, 'k8s-azure-cluster-name': 'kubernetes' },
    properties: {
      loadBalancerFrontendIpConfigurations: [{ id: options.frontendId }],
      privateEndpointConnections: Object.entries(connections).map(([endpoint, status]) =>
        child('privateEndpointConnections', `${endpoint}.1`, {
          privateEndpoint: { id: `${theirs}/providers/Microsoft.Network/privateEndpoints/${endpoint}` },
          privateLinkServiceConnectionState: { status },
        }),
      ),
    },
  };
  return armResource('privateLinkService', name, body, options);
}

function childOf(id: string): (collection: string, name: string, properties: JsonObject) => JsonObject {
  return (collection, name, properties) => ({
    id: `${id}/${collection}/${name}`,
    name,
    properties: { ...SUCCEEDED, ...properties },
  });
}
