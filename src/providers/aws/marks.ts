import { objection, type Answer } from '../../engine/model/verdict.ts';
import type { Ec2Resource, Tags } from './descriptors/descriptor.ts';

export const NODE_POOL_TAG = 'karpenter.sh/nodepool';
export const CNI_INSTANCE_TAG = 'node.k8s.amazonaws.com/instance_id';
export const UNMANAGED_TAG = 'node.k8s.amazonaws.com/no_manage';

const NODE_GROUP_TAG = 'eks:nodegroup-name';
const OWNED_BY_PREFIX = 'kubernetes.io/cluster/';
/** The tags whose value is a cluster's name: those of EKS, Karpenter, the VPC CNI and the EBS drivers. */
const NAME_TAGS = [
  'aws:eks:cluster-name',
  'eks:cluster-name',
  'eks:eks-cluster-name',
  'karpenter.sh/managed-by',
  'cluster.k8s.amazonaws.com/name',
  'ebs.csi.aws.com/cluster-name',
  'KubernetesCluster',
];
/** Those of the CSI driver, and of the in-tree driver before it. */
const VOLUME_DRIVER_TAGS = ['ebs.csi.aws.com/cluster', 'CSIVolumeName', 'kubernetes.io/created-for/pv/name'];

/** Every cluster that the tags name as its owner. A `shared` tag names none. */
export function clusterNamesOf(resource: Pick<Ec2Resource, 'tags'>): string[] {
  const { tags } = resource;
  const owners = Object.keys(tags)
    .filter((key) => key.startsWith(OWNED_BY_PREFIX) && tags[key] === 'owned')
    .map((key) => key.slice(OWNED_BY_PREFIX.length));
  return [...new Set([...NAME_TAGS.map((key) => tags[key] ?? ''), ...owners])].filter(Boolean);
}

export function isPersistent(tags: Tags): boolean {
  return VOLUME_DRIVER_TAGS.some((key) => key in tags);
}

/** Karpenter or a managed node group launched it to be a node. A bastion can have the cluster's tag too. */
export function isLaunchedAsNode(tags: Tags): boolean {
  return NODE_POOL_TAG in tags || NODE_GROUP_TAG in tags;
}

/** An objection if an AWS service manages the resource, whatever its tags say. */
export function answerOperator({ managedBy }: Ec2Resource): Answer | undefined {
  return managedBy === undefined ? undefined : objection('foreign', `${managedBy} manages it.`);
}
