// How many more Nodes fit: by the subnet's own addresses, and by where their pods get theirs.

import { rangeOf } from '../../../common/cidr.ts';
import { groupBy } from '../../../common/collections.ts';
import { counted, formatNumber, lastSegment } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import type { Gap } from '../../../engine/model/source.ts';
import type { NodeLimit } from '../../../engine/model/subnet.ts';
import { nodes } from '../../kubernetes/sources.ts';
import { sameName } from '../id.ts';
import type { ManagedCluster } from './replies.ts';

const FREE_ADDRESSES = 'free addresses';
/** With overlay or kubenet, each Node takes a /24 of the pod CIDR. */
const NODE_BLOCK_SIZE = 256;

/** The AKS resource, why it is unknown, or nothing for a cluster that is not AKS. */
export type ClusterReading = ManagedCluster | Gap | undefined;

interface Room {
  subnetId: string;
  free: number;
  /** How many addresses each of its machines has. */
  ofMachines: readonly number[];
}

export function limitsOf({ subnetId, free, ofMachines }: Room, cluster: ClusterReading, facts: Facts): NodeLimit[] {
  const [commonest] = [...groupBy(ofMachines, String).values()].sort(
    (left, right) => right.length - left.length || right[0] - left[0],
  );
  if (!commonest) return [{ what: FREE_ADDRESSES, basis: 'No Node is in it to show how many addresses one takes.' }];
  const [each] = commonest;
  const who = commonest.length === ofMachines.length ? 'Each Node takes' : 'Most of its Nodes take';
  const basis = `${who} ${counted(each, 'address', 'addresses')}.`;
  const own = { what: FREE_ADDRESSES, nodes: Math.floor(free / each), basis, addressesPerNode: each };
  // With flat Azure CNI, a Node's NIC holds its pods' addresses too.
  return each > 1 ? [own] : [own, ...podLimits(subnetId, cluster, facts)];
}

function podLimits(subnetId: string, cluster: ClusterReading, facts: Facts): NodeLimit[] {
  if (!cluster) return [];
  if ('error' in cluster)
    return [{ what: 'pod addresses', basis: `The AKS cluster, which names them, was not read. ${cluster.error}` }];

  const { networkPlugin, networkPluginMode, podCidr } = cluster.networkProfile ?? {};
  if (podCidr && (sameName(networkPluginMode, 'overlay') || sameName(networkPlugin, 'kubenet')))
    return [podCidrLimit(podCidr, facts)];
  const pools = cluster.agentPoolProfiles.filter(({ vnetSubnetID }) => sameName(vnetSubnetID, subnetId));
  return [...new Set(pools.flatMap(({ podSubnetID }) => podSubnetID ?? []))].map((id) => ({
    what: `pod subnet ${lastSegment(id)}`,
    basis: 'Azure does not count its free addresses reliably.',
  }));
}

function podCidrLimit(cidr: string, facts: Facts): NodeLimit {
  const what = `pod CIDR ${cidr}`;
  const capacity = Math.floor((rangeOf(cidr)?.size ?? 0) / NODE_BLOCK_SIZE);
  const reading = facts.read(nodes);
  if (reading.status !== 'ok' || !capacity) return { what, basis: 'The Nodes that share it could not be counted.' };
  const { length } = reading.items;
  const basis = `Each Node of the cluster takes a /24 of it: ${formatNumber(length)} of ${formatNumber(capacity)} are taken.`;
  return { what, nodes: Math.max(0, capacity - length), capacity, basis };
}
