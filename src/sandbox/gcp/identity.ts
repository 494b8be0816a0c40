import { createHash } from 'node:crypto';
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
  const vms = GKE.zones.map((zone) => ({
    ...computeResource('instances', `gke-${name}-default-pool-${zone.slice(-1)}`, { scope: `zones/${zone}` }),
    status: 'RUNNING',
    tags: { items: [nodeTag] },
    networkInterfaces: [{ network: networkLink() }],
  }));
  return { uid, ingressUid: name === 'demo' ? GKE.ingressUid : hexHash(`${name} uid`, 16), nodeTag, vms };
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
