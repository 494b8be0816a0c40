import { lease } from '../kubernetes/builders.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import { nodeClaim, nodePool, poolOf, registeredNode } from '../kubernetes/karpenter-builders.ts';
import type { KubeObject } from '../kubernetes/objects.ts';
import { karpenterInstance, launchTags, plainEni, plainVolume, ROOT_DEVICE, type InstanceOptions } from './builders.ts';
import type { Ec2 } from './ec2.ts';
import type { Ec2Eni, Ec2Instance, Ec2Volume } from './resources.ts';

export const EC2_NODE_CLASS = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };

export interface EksMachine {
  /** Its instance's id. */
  id: string;
  /** The name of its Node and its Lease. */
  nodeName: string;
  providerID: string;
  pool: KubeObject;
  claim: KubeObject;
  node: KubeObject;
  lease: KubeObject;
  instance: Ec2Instance;
  eni: Ec2Eni;
  rootVolume: Ec2Volume;
}

/** Builds every part of a healthy Karpenter machine on AWS, and stores none. */
export function eksMachine(claimName: string, options: InstanceOptions = {}): EksMachine {
  const { ageMs, zone, vpc } = options;
  const launch = { pool: poolOf(claimName), ...options };
  const instance = karpenterInstance(claimName, launch);
  const { InstanceId: id, PrivateDnsName: nodeName } = instance;
  const providerID = `aws:///${instance.Placement.AvailabilityZone}/${id}`;
  const part = { ageMs, zone, vpc, attachedTo: id, deleteOnTermination: true, tags: launchTags(launch) };

  const common = { ageMs, nodeClass: EC2_NODE_CLASS };
  const pool = nodePool(launch.pool, common);
  const claim = nodeClaim(claimName, { ...common, providerID, nodeName, pool: launch.pool, owner: pool });
  const node = registeredNode(nodeName, claim, { ageMs });
  return {
    id,
    nodeName,
    providerID,
    pool,
    claim,
    node,
    lease: lease(nodeName, { ageMs, owner: node }),
    instance,
    eni: plainEni(claimName, part),
    rootVolume: plainVolume(claimName, { ...part, device: ROOT_DEVICE }),
  };
}

/** Adds a healthy machine, whose Lease keeps renewing. One is enough to bind the cluster to its name and its VPC. */
export function addEksMachine(
  { cluster, aws }: { cluster: Cluster; aws: Ec2 },
  claimName: string,
  options: InstanceOptions = {},
): EksMachine {
  const tags = { 'karpenter.sh/nodeclaim': claimName, ...options.tags };
  const built = addLeakedInstance({ aws }, claimName, { ...options, tags });
  if (!cluster.has('nodepools', built.pool.metadata.name)) cluster.put(built.pool);
  cluster.put(built.claim, built.node, built.lease);
  cluster.keepRenewing(built.nodeName);
  return built;
}

/** Adds an instance as the launch race leaves it: running, with its interface and root volume, and nothing in the cluster. */
export function addLeakedInstance({ aws }: { aws: Ec2 }, claimName: string, options: InstanceOptions = {}): EksMachine {
  const built = eksMachine(claimName, options);
  aws.put(built.instance, built.eni, built.rootVolume);
  return built;
}
