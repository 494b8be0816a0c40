import type { Azure } from './azure/azure.ts';
import { karpenterNic, karpenterVm, osDisk, type NicOptions, type VmOptions } from './azure/builders.ts';
import { AKS, azureProviderId, type ArmResource } from './azure/resources.ts';
import { lease } from './kubernetes/builders.ts';
import type { Cluster } from './kubernetes/cluster.ts';
import { nodeClaim, nodePool, poolOf, registeredNode } from './kubernetes/karpenter-builders.ts';
import type { KubeObject } from './kubernetes/objects.ts';
import type { KarpenterVersion } from './kubernetes/resource-types.ts';

export interface MachineOptions
  extends
    Pick<NicOptions, 'subscriptionId' | 'resourceGroup' | 'ageMs' | 'tags' | 'subnet' | 'addresses' | 'addressOffset'>,
    Pick<VmOptions, 'size' | 'osDisk' | 'dataDisks'> {
  version?: KarpenterVersion;
  kubeletVersion?: string;
}

export interface Machine {
  /** `aks-<claim>`: the name of its Node, Lease, VM, NIC and OS disk. */
  name: string;
  providerID: string;
  pool: KubeObject;
  claim: KubeObject;
  node: KubeObject;
  lease: KubeObject;
  vm: ArmResource;
  nic: ArmResource;
  disk: ArmResource | undefined;
}

/** Builds every part of a healthy Karpenter machine on Azure, and stores none. */
export function machine(claimName: string, options: MachineOptions = {}): Machine {
  const { ageMs, version, kubeletVersion, size = 'Standard_D4s_v5', resourceGroup = AKS.nodeGroup } = options;
  const name = `aks-${claimName}`;
  const providerID = azureProviderId(name, options);
  const labels = { 'node.kubernetes.io/instance-type': size, 'topology.kubernetes.io/region': AKS.location };
  const pool = nodePool(poolOf(claimName), { version, ageMs });
  const claim = nodeClaim(claimName, { providerID, version, ageMs, labels, owner: pool });
  const node = registeredNode(name, claim, {
    ageMs,
    kubeletVersion,
    labels: { 'kubernetes.azure.com/cluster': resourceGroup },
  });
  return {
    name,
    providerID,
    pool,
    claim,
    node,
    lease: lease(name, { ageMs, owner: node }),
    vm: karpenterVm(name, options),
    nic: karpenterNic(name, { ...options, vm: name }),
    disk: options.osDisk === 'managed' ? osDisk(name, { ...options, tags: undefined, vm: name }) : undefined,
  };
}

/** Adds a healthy machine, whose Lease keeps renewing. One is enough to bind the cluster to its resource group. */
export function addMachine(
  { cluster, azure }: { cluster: Cluster; azure: Azure },
  claimName: string,
  options: MachineOptions = {},
): Machine {
  const built = machine(claimName, options);
  if (!cluster.has('nodepools', built.pool.metadata.name)) cluster.put(built.pool);
  cluster.put(built.claim, built.node, built.lease);
  cluster.keepRenewing(built.name);
  azure.put(built.nic, built.vm, ...(built.disk ? [built.disk] : []));
  return built;
}

/** Adds `aks-<claim>` as a failed VM create leaves it: tagged, unattached, with no VM and no claim. */
export function addLeakedNic({ azure }: { azure: Azure }, claimName: string, options: NicOptions = {}): ArmResource {
  const nic = karpenterNic(`aks-${claimName}`, options);
  azure.put(nic);
  return nic;
}

/** Adds `aks-<claim>` as the launch race leaves it: a VM with its NIC, and nothing in the cluster. */
export function addLeakedVm({ azure }: { azure: Azure }, claimName: string, options: MachineOptions = {}): Machine {
  const built = machine(claimName, options);
  azure.put(built.nic, built.vm, ...(built.disk ? [built.disk] : []));
  return built;
}
