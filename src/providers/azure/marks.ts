import type { ArmResource } from './descriptors/fields.ts';

export const NODE_POOL_TAG = 'karpenter.sh_nodepool';
export const CLUSTER_TAG = 'karpenter.azure.com_cluster';

const MACHINE_API_TAG = 'karpenter.azure.com_aksmachine_nodeclaim';
/** How AKS names a machine's VM. No NodeClaim's name ends so, since its last part has five characters. */
const MACHINE_API_NAME = /^aks-.+-vm(-nic(-\w+)?)?$/i;
export const CLAIM_PREFIX = 'aks-';
/** The cloud provider's default, which every AKS cluster uses, and which therefore names none. */
const DEFAULT_CLUSTER_NAME = 'kubernetes';
/** Cluster API and OpenShift put the cluster's name in the key. */
const OWNED_BY_KEY = /^(?:sigs\.k8s\.io_cluster-api-provider-azure_cluster_|kubernetes\.io_cluster\.)(.+)$/i;

/** Tag keys have no case. Values keep theirs. `key` is given in lower case. */
export function tagOf({ tags }: ArmResource, key: string): string | undefined {
  const spelling = key in tags ? key : Object.keys(tags).find((name) => name.toLowerCase() === key);
  return spelling === undefined ? undefined : tags[spelling];
}

/** The cloud provider's name for the cluster that made an address, unless it is the default. */
export function providerClusterOf(resource: ArmResource): string | undefined {
  const name = tagOf(resource, 'k8s-azure-cluster-name') ?? tagOf(resource, 'kubernetes-cluster-name');
  return name === DEFAULT_CLUSTER_NAME ? undefined : name;
}

/** Every cluster that its tags name, whichever controller set them. */
export function clusterMarksOf(resource: ArmResource): string[] {
  const inKeys = Object.keys(resource.tags).map((key) => OWNED_BY_KEY.exec(key)?.[1]);
  return [tagOf(resource, CLUSTER_TAG), providerClusterOf(resource), ...inKeys].flatMap((name) => name || []);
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
