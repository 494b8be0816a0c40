import { createHash } from 'node:crypto';
import type { JsonObject } from '../json.ts';
import { computeResource } from './builders.ts';
import { GKE, LINK_BASE, type ComputeResource } from './resources.ts';

/** All by which a GKE cluster's controllers mark what they make. */
export interface GkeIdentity {
  /** Of kube-system. */
  uid: string;
  ingressUid: string;
  nodeTag: string;
  /** The VMs of its Nodes, one in each zone. */
  vms: ComputeResource[];
}

/** By default that of the cluster which `makeGke` makes. Another `name` gives a neighbour, with other ids. */
export function gkeIdentity(uid: string, name = 'demo'): GkeIdentity {
  const nodeTag = `gke-${name}-${hexHash(`${name} id`, 8)}-node`;
  const first = name === 'demo' ? 0 : GKE.zones.length;
  const vms = GKE.zones.map((zone, index) => ({
    ...computeResource('instances', `gke-${name}-default-pool-${zone.slice(-1)}`, { scope: `zones/${zone}` }),
    status: 'RUNNING',
    tags: { items: [nodeTag] },
    networkInterfaces: [nodeInterface(first + index)],
  }));
  return { uid, ingressUid: name === 'demo' ? GKE.ingressUid : hexHash(`${name} uid`, 16), nodeTag, vms };
}

/** That of the subnet's nth Node, with a /24 for its pods. */
export function nodeInterface(index: number): JsonObject {
  return {
    network: networkLink(),
    subnetwork: `${LINK_BASE}projects/${GKE.project}/regions/${GKE.region}/subnetworks/${GKE.subnet}`,
    networkIP: `10.132.0.${index + 2}`,
    aliasIpRanges: [{ ipCidrRange: `10.4.${index}.0/24`, subnetworkRangeName: GKE.podRange }],
  };
}

export function networkLink(project: string = GKE.project): string {
  return `${LINK_BASE}projects/${project}/global/networks/${GKE.network}`;
}

export function hexHash(text: string, digits: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digits);
}

export function base36Hash(text: string, digits = 8): string {
  return [...createHash('sha256').update(text).digest().subarray(0, digits)]
    .map((byte) => (byte % 36).toString(36))
    .join('');
}
