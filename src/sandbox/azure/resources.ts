import type { JsonObject } from '../json.ts';

/** Where builders put things unless told otherwise. */
export const AKS = {
  tenantId: '7d1f5c52-3b0e-4c6a-9a41-0e8b6f2d9c17',
  subscriptionId: '3f2a9c1e-5b7d-4e08-8c64-d1a0b9e7f352',
  clusterName: 'demo-aks',
  clusterGroup: 'demo',
  nodeGroup: 'MC_demo_demo-aks_eastus',
  location: 'eastus',
} as const;

export const RESOURCE_KINDS = {
  nic: { type: 'Microsoft.Network/networkInterfaces', uniqueIdField: 'resourceGuid' },
  vm: { type: 'Microsoft.Compute/virtualMachines', uniqueIdField: 'vmId' },
  disk: { type: 'Microsoft.Compute/disks', uniqueIdField: 'uniqueId' },
  publicIp: { type: 'Microsoft.Network/publicIPAddresses', uniqueIdField: 'resourceGuid' },
  loadBalancer: { type: 'Microsoft.Network/loadBalancers', uniqueIdField: 'resourceGuid' },
  securityGroup: { type: 'Microsoft.Network/networkSecurityGroups', uniqueIdField: 'resourceGuid' },
  privateLinkService: { type: 'Microsoft.Network/privateLinkServices', uniqueIdField: 'resourceGuid' },
  snapshot: { type: 'Microsoft.Compute/snapshots', uniqueIdField: 'uniqueId' },
} as const;

export type AzureKind = keyof typeof RESOURCE_KINDS;

export interface ArmResource {
  id: string;
  name: string;
  type: string;
  location: string;
  tags?: Record<string, string>;
  properties: JsonObject;
  /** Once stored, this shows only in the `$expand=createdTime` list. */
  createdTime?: string;
  [field: string]: unknown;
}

export interface Scope {
  subscriptionId?: string;
  resourceGroup?: string;
}

export function groupId({ subscriptionId = AKS.subscriptionId, resourceGroup = AKS.nodeGroup }: Scope = {}): string {
  return `/subscriptions/${subscriptionId}/resourceGroups/${resourceGroup}`;
}

export function azureId(kind: AzureKind, name: string, scope?: Scope): string {
  return `${groupId(scope)}/providers/${RESOURCE_KINDS[kind].type}/${name}`;
}

/** As Kubernetes writes it, with the group in lower case. */
export function azureProviderId(vmName: string, { subscriptionId, resourceGroup = AKS.nodeGroup }: Scope = {}): string {
  return `azure://${azureId('vm', vmName, { subscriptionId, resourceGroup: resourceGroup.toLowerCase() })}`;
}

export function scopeOf(id: string): Required<Scope> {
  const [, , subscriptionId = '', , resourceGroup = ''] = id.split('/');
  return { subscriptionId, resourceGroup };
}

export const sameText = (left: string, right: string): boolean => left.toLowerCase() === right.toLowerCase();

/** Whether an id is the scope itself or lies under it. */
export const isWithin = (id: string, scope: string): boolean =>
  `${id}/`.toLowerCase().startsWith(`${scope}/`.toLowerCase());

export function kindOf(type: string): AzureKind | undefined {
  return (Object.keys(RESOURCE_KINDS) as AzureKind[]).find((kind) => sameText(RESOURCE_KINDS[kind].type, type));
}
