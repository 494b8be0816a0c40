import {
  karpenterNic,
  karpenterVm,
  osDisk,
  plainDisk,
  plainNic,
  publicIp,
  type NicOptions,
} from '../azure/builders.ts';
import { groupId, type ArmResource } from '../azure/resources.ts';
import { nodeClaim, nodePool, poolOf } from '../kubernetes/karpenter-builders.ts';
import { nameGenerator } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { days, seconds } from '../time.ts';

/** Past the addresses that the fleet holds in its first subnet. */
const FIRST_FREE_ADDRESS = 16_000;
const LAUNCH_AGE_MS = seconds(40);
/** Older than any claim, so that no launching claim could own them. */
const LEAKED_VM_AGE_MS = days(19);

export interface LookAlikes {
  /** NICs that no VM uses and that a sweep must leave, by the reason. */
  nics: Record<
    | 'kept'
    | 'launching'
    | 'updating'
    | 'withPublicIp'
    | 'untagged'
    | 'otherCluster'
    | 'machineApi'
    | 'privateEndpoint'
    | 'otherGroup',
    string
  >;
  /** VMs with no claim that a sweep must leave, by the reason. */
  vms: Record<'kept' | 'withDataDisk' | 'machineApi', string>;
  /** VMs that a sweep deletes, each with its OS disk. */
  leakedVms: string[];
}

/** What a name-only rule would delete, and two machines that really are leaked. */
export function plantLookAlikes(sandbox: Sandbox): LookAlikes {
  const claimName = nameGenerator(`${sandbox.seed}/look-alikes`);
  sandbox.cluster.put(nodePool('memory', { ageMs: days(60) }));
  return { nics: plantNics(sandbox, claimName), ...plantVms(sandbox, claimName) };
}

function plantNics(sandbox: Sandbox, claimName: (pool: string) => string): LookAlikes['nics'] {
  const { azure, cluster } = sandbox;
  let addressOffset = FIRST_FREE_ADDRESS;
  const add = (
    build: (name: string, options: NicOptions) => ArmResource,
    name: string,
    options: NicOptions = {},
  ): string => {
    azure.put(build(name, { subnet: 'nodes-a', addressOffset: addressOffset++, ...options }));
    return name;
  };
  const tagged = (options: NicOptions): string => add(karpenterNic, `aks-${claimName('general')}`, options);

  // The claim is kept young, so that it does not turn into a stuck launch while the demo stays open.
  const launching = claimName('general');
  const putLaunchingClaim = (): void =>
    cluster.put(nodeClaim(launching, { ageMs: LAUNCH_AGE_MS, owner: nodePool('general') }));
  putLaunchingClaim();
  cluster.onHeartbeat(putLaunchingClaim);

  const debugNic = `aks-${claimName('general')}`;
  const ipConfiguration = { id: `${karpenterNic(debugNic).id}/ipConfigurations/ipconfig1` };
  const debugAddress = publicIp('debug-ssh', {
    address: '203.0.113.40',
    overrides: { properties: { ipConfiguration } },
  });
  azure.put(debugAddress);

  const privateEndpoint = { id: `${groupId()}/providers/Microsoft.Network/privateEndpoints/kube-apiserver` };
  const machineApiClaim = claimName('general');
  return {
    kept: tagged({ tags: { 'flotsam-keep': 'held for a support case' } }),
    launching: add(karpenterNic, `aks-${launching}`, { ageMs: LAUNCH_AGE_MS }),
    updating: tagged({ provisioningState: 'Updating' }),
    withPublicIp: add(karpenterNic, debugNic, { publicIpId: debugAddress.id }),
    untagged: add(plainNic, 'jumpbox-nic', { ageMs: days(45) }),
    otherCluster: tagged({ tags: { 'karpenter.azure.com_cluster': 'staging-aks' } }),
    machineApi: add(karpenterNic, `aks-aksmanagedap-${machineApiClaim}-nic`, { tags: machineApiTags(machineApiClaim) }),
    privateEndpoint: add(plainNic, 'kube-apiserver.nic', {
      ageMs: days(90),
      overrides: { properties: { privateEndpoint } },
    }),
    otherGroup: tagged({
      resourceGroup: 'MC_staging_staging-aks_eastus',
      subnet: 'staging-nodes',
      tags: { 'karpenter.azure.com_cluster': 'staging-aks' },
    }),
  };
}

function plantVms({ azure }: Sandbox, claimName: (pool: string) => string): Omit<LookAlikes, 'nics'> {
  // These VMs have no NICs, so that a sweep of the demo deletes the fleet's leaked NICs and no other.
  const shared = { nics: [], ageMs: LEAKED_VM_AGE_MS, size: 'Standard_E4s_v5' };
  const vmName = (): string => `aks-${claimName('memory')}`;

  const leakedVms = [vmName(), vmName()].sort();
  for (const name of leakedVms) {
    azure.put(karpenterVm(name, { ...shared, osDisk: 'managed' }), osDisk(name, { vm: name, ageMs: LEAKED_VM_AGE_MS }));
  }

  const machineApiClaim = claimName('memory');
  const vms = { kept: vmName(), withDataDisk: vmName(), machineApi: `aks-aksmanagedap-${machineApiClaim}-41d7c2e9-vm` };
  azure.put(
    karpenterVm(vms.kept, { ...shared, tags: { 'flotsam-keep': 'kernel panic under study' } }),
    karpenterVm(vms.withDataDisk, { ...shared, dataDisks: [{ name: 'model-cache', deleteOption: 'Delete' }] }),
    plainDisk('model-cache', { vm: vms.withDataDisk, sizeGB: 512, ageMs: LEAKED_VM_AGE_MS }),
    karpenterVm(vms.machineApi, { ...shared, tags: machineApiTags(machineApiClaim) }),
  );
  return { vms, leakedVms };
}

function machineApiTags(claim: string): Record<string, string> {
  return { 'karpenter.sh_nodepool': poolOf(claim), 'karpenter.azure.com_aksmachine_nodeclaim': claim };
}
