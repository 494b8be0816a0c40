import { idKey, namespacedName } from '../../common/ids.ts';
import { lastSegment } from '../../common/text.ts';
import { MINUTE, parseTime } from '../../common/time.ts';
import type { Absence, Facts, Index, Lookup } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import { absenceOf } from '../../engine/scan/questions.ts';
import { objectId, type KubeSource } from './object.ts';
import {
  NODE_LEASE_NAMESPACE,
  nodeClaims,
  nodeLeases,
  nodes,
  type KubeNode,
  type NodeClaim,
  type NodeLease,
} from './sources.ts';

export const NODE_POOL_LABEL = 'karpenter.sh/nodepool';

/** A kubelet renews every 10 s. Three whole lease durations without one is no longer a hiccup. */
const RENEWING_WITHIN_MS = 2 * MINUTE;
const IP_ADDRESS = /^[\d.]+$/;

/**
 * What two spellings of one machine's providerID have in common. Azure varies the case, and an
 * EC2 instance is identified by its id alone, with or without a zone before it.
 */
export function machineKey(providerId: string | undefined): string | undefined {
  if (!providerId) return undefined;
  return idKey(providerId.startsWith('aws:') ? lastSegment(providerId) : providerId);
}

/** One host registers with or without its domain, with another domain under other DHCP options, or as its address. */
export function hostOf(name: string): string {
  return IP_ADDRESS.test(name) ? `ip-${name.replaceAll('.', '-')}` : name.replace(/\..*/, '');
}

const claimsByMachine: Index<NodeClaim> = {
  source: nodeClaims,
  keysOf: (claim) => machineKey(claim.status.providerID),
};
const nodesByMachine: Index<KubeNode> = { source: nodes, keysOf: (node) => machineKey(node.spec.providerID) };

export function claimsOfMachine(
  facts: Facts,
  providerId: string | undefined,
): Lookup<readonly [NodeClaim, ...NodeClaim[]]> {
  return facts.byKey(claimsByMachine, machineKey(providerId));
}

export function nodesOfMachine(
  facts: Facts,
  providerId: string | undefined,
): Lookup<readonly [KubeNode, ...KubeNode[]]> {
  return facts.byKey(nodesByMachine, machineKey(providerId));
}

export function claimNamed(facts: Facts, name: string): Lookup<NodeClaim> {
  return facts.byId(nodeClaims, objectId(nodeClaims.type, { name }));
}

export function nodeNamed(facts: Facts, name: string): Lookup<KubeNode> {
  return facts.byId(nodes, objectId(nodes.type, { name }));
}

export function leaseNamed(facts: Facts, name: string): Lookup<NodeLease> {
  return facts.byId(nodeLeases, objectId(nodeLeases.type, { namespace: NODE_LEASE_NAMESPACE, name }));
}

/** The named object, if the list lacks it, for the engine to ask for by name. */
export function absenceNamed(
  facts: Facts,
  source: KubeSource,
  name: string | undefined,
  namespace = source.type.namespace,
): Absence[] {
  if (!name) return [];
  const id = objectId(source.type, { namespace, name });
  const title = `${source.type.kind} ${source.type.namespace ? name : namespacedName({ namespace, name })}`;
  return absenceOf(source, id, title, facts.byId(source, id));
}

export function isRenewing(lease: NodeLease, now: number): boolean {
  return now - (parseTime(lease.spec.renewTime) ?? -Infinity) < RENEWING_WITHIN_MS;
}

/** The providerIDs on Nodes and NodeClaims. They say where to look and can save a machine, but prove nothing. */
export function providerIdsSeen(facts: Facts): string[] {
  return [
    ...seenItems(facts.read(nodes)).map((node) => node.spec.providerID),
    ...seenItems(facts.read(nodeClaims)).map((claim) => claim.status.providerID),
  ].filter((providerId): providerId is string => Boolean(providerId));
}
