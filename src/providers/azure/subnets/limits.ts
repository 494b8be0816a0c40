// How many more Nodes fit: by the subnet's own addresses, and by where their pods get theirs.

import { rangeOf } from '../../../common/cidr.ts';
import { formatNumber, lastSegment } from '../../../common/text.ts';
import type { Gap } from '../../../engine/model/source.ts';
import type { CloudLimit } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { countLiveNodes } from '../../kubernetes/live-nodes.ts';
import { nodes } from '../../kubernetes/sources.ts';
import { firstGap, largestNode } from '../../subnet-reading.ts';
import { nics } from '../descriptors/nic.ts';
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

interface Limits {
  limits: CloudLimit[];
  limitsGap?: Gap;
}

export function limitsOf({ subnetId, free, ofMachines }: Room, cluster: ClusterReading, scan: Scan): Limits {
  const largest = largestNode(ofMachines);
  const limitsGap = firstGap(scan.facts, [nodes, nics]);
  if (!largest) {
    const basis = 'No Node is known to be in it, to show how many addresses one takes.';
    return { limits: [{ what: FREE_ADDRESSES, basis }], limitsGap };
  }
  const { takes, basis } = largest;
  const own = { what: FREE_ADDRESSES, nodes: Math.floor(free / takes), basis, addressesPerNode: takes };
  if (!cluster) return { limits: [own], limitsGap };
  if (!('error' in cluster)) return { limits: [own, ...podLimits(subnetId, cluster, scan)], limitsGap };
  // With flat Azure CNI, a Node's NIC holds its pods' addresses too.
  if (!ofMachines.includes(1)) return { limits: [own], limitsGap };
  const unread = { what: 'pod addresses', basis: 'The AKS cluster, which names them, was not read.' };
  return { limits: [own, unread], limitsGap: cluster };
}

function podLimits(subnetId: string, cluster: ManagedCluster, scan: Scan): CloudLimit[] {
  const { networkPlugin, networkPluginMode, podCidr } = cluster.networkProfile ?? {};
  if (podCidr && (sameName(networkPluginMode, 'overlay') || sameName(networkPlugin, 'kubenet')))
    return [podCidrLimit(podCidr, scan)];
  const pools = cluster.agentPoolProfiles.filter(({ vnetSubnetID }) => sameName(vnetSubnetID, subnetId));
  return [...new Set(pools.flatMap(({ podSubnetID }) => podSubnetID ?? []))].map((id) => ({
    what: `pod subnet ${lastSegment(id)}`,
    basis: 'Azure does not count its free addresses reliably.',
  }));
}

function podCidrLimit(cidr: string, { facts, now }: Scan): CloudLimit {
  const what = `pod CIDR ${cidr}`;
  const capacity = Math.floor((rangeOf(cidr)?.size ?? 0) / NODE_BLOCK_SIZE);
  const reading = facts.read(nodes);
  if (reading.status !== 'ok' || !capacity) return { what, basis: 'The Nodes that share it could not be counted.' };
  const { length } = reading.items;
  const basis = `Each Node of the cluster takes a /24 of it: ${formatNumber(length)} of ${formatNumber(capacity)} are taken.`;
  const nodesIf = { onlyLive: Math.max(0, capacity - countLiveNodes(facts, now)), empty: capacity };
  return { what, nodes: Math.max(0, capacity - length), capacity, basis, nodesIf };
}
