import { merge, type JsonObject } from '../json.ts';
import { poolOf } from '../kubernetes/karpenter-builders.ts';
import { uuidFor } from '../names.ts';
import { DEFAULT_AGE_MS } from '../time.ts';
import { subnetId } from './networks.ts';
import { AKS, azureId, groupId, RESOURCE_KINDS, type ArmResource, type AzureKind, type Scope } from './resources.ts';

/** 10.224.0.4: Azure keeps a subnet's first four addresses. */
const FIRST_ADDRESS = 0x0a_e0_00_04;

export interface ResourceOptions extends Scope {
  /** How long ago it was created. Default: two days. */
  ageMs?: number;
  /** Merged into the builder's own tags: null removes one. */
  tags?: Record<string, string | null>;
  provisioningState?: string;
  /** A merge patch, applied last: null removes a key. */
  overrides?: JsonObject;
}

/** Builds a resource with no marks of any controller. */
export function armResource(
  kind: AzureKind,
  name: string,
  body: JsonObject,
  options: ResourceOptions = {},
): ArmResource {
  const { ageMs = DEFAULT_AGE_MS, provisioningState = 'Succeeded', tags } = options;
  const { type, uniqueIdField } = RESOURCE_KINDS[kind];
  const id = azureId(kind, name, options);
  const createdTime = azureTimeAgo(ageMs);
  const properties = {
    provisioningState,
    [uniqueIdField]: uuidFor(id.toLowerCase()),
    ...(type.startsWith('Microsoft.Compute/') && { timeCreated: createdTime }),
  };
  const resource = merge<ArmResource>({ id, name, type, location: AKS.location, createdTime, properties }, body);
  return merge(merge(resource, tags && { tags }), options.overrides);
}

/** The tags of a resource named `aks-<pool>-<suffix>`. */
function karpenterTags(name: string): Record<string, string> {
  return {
    'karpenter.sh_nodepool': poolOf(name.replace(/^aks-/, '')),
    'karpenter.azure.com_cluster': AKS.clusterName,
    'compute.aks.billing': 'linux',
  };
}

export interface NicOptions extends ResourceOptions {
  /** The name of the VM that it is attached to. */
  vm?: string;
  /** How many subnet addresses it holds. Default: 1. */
  addresses?: number;
  /** Its first address, counted from 10.224.0.4. */
  addressOffset?: number;
  /** A name in the node group's network, or an id. */
  subnet?: string;
  /** The id of a public IP on its first IP configuration. */
  publicIpId?: string;
}

/** A NIC as Karpenter creates it. It is in the load balancer's pools from the start, attached or not. */
export function karpenterNic(name: string, options: NicOptions = {}): ArmResource {
  return plainNic(name, { ...options, tags: { ...karpenterTags(name), ...options.tags } });
}

/** A NIC with no tags. */
export function plainNic(name: string, options: NicOptions = {}): ArmResource {
  const { vm, addresses = 1, addressOffset = 0, subnet: subnetName = 'aks-subnet', publicIpId } = options;
  const id = azureId('nic', name, options);
  const network = `${groupId(options)}/providers/Microsoft.Network`;
  const subnet = { id: subnetName.startsWith('/') ? subnetName : subnetId(subnetName, options) };
  const firstOnly = {
    loadBalancerBackendAddressPools: ['kubernetes', 'aksOutboundBackendPool'].map((pool) => ({
      id: `${network}/loadBalancers/kubernetes/backendAddressPools/${pool}`,
    })),
    ...(publicIpId && { publicIPAddress: { id: publicIpId } }),
  };
  const ipConfigurations = Array.from({ length: addresses }, (_, index) => ({
    name: `ipconfig${index + 1}`,
    id: `${id}/ipConfigurations/ipconfig${index + 1}`,
    properties: {
      primary: index === 0,
      privateIPAddress: dotted(FIRST_ADDRESS + addressOffset + index),
      privateIPAllocationMethod: 'Dynamic',
      subnet,
      ...(index === 0 && firstOnly),
    },
  }));
  const properties = {
    ipConfigurations,
    enableAcceleratedNetworking: true,
    enableIPForwarding: false,
    hostedWorkloads: [],
    tapConfigurations: [],
    nicType: 'Standard',
    ...(vm && { virtualMachine: { id: azureId('vm', vm, options) }, macAddress: macAddress(id), primary: true }),
  };
  return armResource('nic', name, { kind: 'Regular', properties }, options);
}

type DeleteOption = 'Delete' | 'Detach';

export interface VmOptions extends ResourceOptions {
  size?: string;
  /** Default: the NIC of its own name, which goes with it. */
  nics?: { name: string; deleteOption: DeleteOption }[];
  /** Default: ephemeral. A managed one is the disk of its own name, which goes with it. */
  osDisk?: 'ephemeral' | 'managed';
  dataDisks?: { name: string; deleteOption: DeleteOption }[];
}

export function karpenterVm(name: string, options: VmOptions = {}): ArmResource {
  const { size = 'Standard_D4s_v5', nics = [{ name, deleteOption: 'Delete' }], dataDisks = [] } = options;
  const managedDisk = (disk: string): JsonObject => ({
    id: azureId('disk', disk, options),
    storageAccountType: 'Premium_LRS',
  });
  const storage =
    options.osDisk === 'managed'
      ? { managedDisk: managedDisk(name) }
      : { diffDiskSettings: { option: 'Local', placement: 'CacheDisk' } };
  const properties = {
    hardwareProfile: { vmSize: size },
    priority: 'Regular',
    osProfile: { computerName: name, adminUsername: 'azureuser' },
    storageProfile: {
      osDisk: { name, osType: 'Linux', createOption: 'FromImage', diskSizeGB: 128, deleteOption: 'Delete', ...storage },
      dataDisks: dataDisks.map((disk, lun) => ({
        ...disk,
        lun,
        createOption: 'Attach',
        managedDisk: managedDisk(disk.name),
      })),
    },
    networkProfile: {
      networkInterfaces: nics.map((nic, index) => ({
        id: azureId('nic', nic.name, options),
        properties: { primary: index === 0, deleteOption: nic.deleteOption },
      })),
    },
  };
  return armResource('vm', name, { tags: karpenterTags(name), zones: ['1'], properties }, options);
}

export interface DiskOptions extends ResourceOptions {
  /** The name of the VM that it is attached to. */
  vm?: string;
  sizeGB?: number;
  sku?: string;
  /** Default: `Attached` with a `vm`, `Unattached` without. */
  diskState?: string;
  /** How long ago it was last attached or detached. Default: when it was created. */
  ownershipChangedAgoMs?: number;
}

/** A managed disk with no tags. */
export function plainDisk(name: string, options: DiskOptions = {}): ArmResource {
  const { vm, sizeGB = 128, sku = 'Premium_LRS', diskState = vm ? 'Attached' : 'Unattached' } = options;
  const body = {
    managedBy: vm && azureId('vm', vm, options),
    sku: { name: sku, tier: sku.startsWith('Premium') ? 'Premium' : 'Standard' },
    properties: {
      creationData: { createOption: 'Empty' },
      diskSizeGB: sizeGB,
      diskSizeBytes: sizeGB * 2 ** 30,
      diskState,
      // The one property that Compute spells with a capital.
      LastOwnershipUpdateTime: azureTimeAgo(options.ownershipChangedAgoMs ?? options.ageMs ?? DEFAULT_AGE_MS),
    },
  };
  return armResource('disk', name, body, options);
}

/** The OS disk of a Karpenter VM: named like it, with no tags. */
export function osDisk(name: string, options: DiskOptions = {}): ArmResource {
  const overrides = merge(
    { properties: { osType: 'Linux', creationData: { createOption: 'FromImage' } } },
    options.overrides,
  );
  return plainDisk(name, { ...options, overrides });
}

/** A disk as the CSI driver provisions it. Its name is its PersistentVolume's: `pvc-<uid>`. */
export function csiDisk(
  name: string,
  options: DiskOptions & { claim?: { namespace: string; name: string } } = {},
): ArmResource {
  const { claim = { namespace: 'default', name: 'data' } } = options;
  const tags = {
    'k8s-azure-created-by': 'kubernetes-azure-dd',
    'kubernetes.io-created-for-pv-name': name,
    'kubernetes.io-created-for-pvc-name': claim.name,
    'kubernetes.io-created-for-pvc-namespace': claim.namespace,
  };
  return plainDisk(name, { ...options, tags: { ...tags, ...options.tags } });
}

export interface PublicIpOptions extends ResourceOptions {
  /** `namespace/name` of each Service that it was made for. Without any, it has no Kubernetes tags. */
  services?: string[];
  address?: string;
  /** Whether it is on a frontend of the cluster's load balancer. */
  attached?: boolean;
}

/** The name that Kubernetes gives the address of the Service with this UID. */
export const servicePublicIpName = (serviceUid: string): string =>
  `kubernetes-a${serviceUid.replaceAll('-', '').slice(0, 31)}`;

export function publicIp(name: string, options: PublicIpOptions = {}): ArmResource {
  const { services, address = '203.0.113.10', attached = false } = options;
  const frontend = `${groupId(options)}/providers/Microsoft.Network/loadBalancers/kubernetes/frontendIPConfigurations/${name.replace(/^kubernetes-/, '')}`;
  const body = {
    sku: { name: 'Standard', tier: 'Regional' },
    tags: services && { 'k8s-azure-service': services.join(','), 'k8s-azure-cluster-name': 'kubernetes' },
    properties: {
      ipAddress: address,
      publicIPAddressVersion: 'IPv4',
      publicIPAllocationMethod: 'Static',
      ipTags: [],
      ipConfiguration: attached ? { id: frontend } : undefined,
    },
  };
  return armResource('publicIp', name, body, options);
}

/** Azure writes seven decimals and a numeric offset. */
function azureTimeAgo(ageMs: number): string {
  return new Date(Date.now() - ageMs).toISOString().replace('Z', '0000+00:00');
}

function dotted(address: number): string {
  return `${address >>> 24}.${(address >>> 16) & 255}.${(address >>> 8) & 255}.${address & 255}`;
}

function macAddress(id: string): string {
  return `00-0D-3A${uuidFor(id).slice(0, 6).toUpperCase().replace(/../g, '-$&')}`;
}
