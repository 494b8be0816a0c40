import type { ArmResource } from './sources.ts';

export const NODE_POOL_TAG = 'karpenter.sh_nodepool';
export const CLUSTER_TAG = 'karpenter.azure.com_cluster';

const MACHINE_API_TAG = 'karpenter.azure.com_aksmachine_nodeclaim';
/** How AKS names a machine's VM. No NodeClaim's name ends so, since its last part has five characters. */
const MACHINE_API_NAME = /^aks-.+-vm(-nic(-\w+)?)?$/i;
const CLAIM_PREFIX = 'aks-';

/** Tag keys have no case. Values keep theirs. `key` is given in lower case. */
export function tagOf({ tags }: ArmResource, key: string): string | undefined {
  const spelling = key in tags ? key : Object.keys(tags).find((name) => name.toLowerCase() === key);
  return spelling === undefined ? undefined : tags[spelling];
}

export function isKarpenters(resource: ArmResource): boolean {
  return tagOf(resource, NODE_POOL_TAG) !== undefined;
}

export function isMachineApis(resource: ArmResource): boolean {
  return tagOf(resource, MACHINE_API_TAG) !== undefined || MACHINE_API_NAME.test(resource.name);
}

/** Karpenter names a VM, its NIC and its OS disk `aks-<NodeClaim>`. */
export function claimNameOf({ name }: ArmResource): string | undefined {
  const lowerCase = name.toLowerCase();
  return lowerCase.startsWith(CLAIM_PREFIX) ? lowerCase.slice(CLAIM_PREFIX.length) : undefined;
}
