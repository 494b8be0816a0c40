// Claims and stale Nodes can be restored from another cluster. A heartbeat cannot, so only live Nodes prove anything.

import { withKubectl } from '../../common/next-step.ts';
import { formatNumber } from '../../common/text.ts';
import { latest, MINUTE, parseTime } from '../../common/time.ts';
import { valueOf, type Facts } from '../../engine/model/facts.ts';
import { gapOf, seenItems, type Gap } from '../../engine/model/source.ts';
import { sightingTime } from '../../engine/scan/read.ts';
import { claimsOfMachine, leaseNamed, NODE_POOL_LABEL } from './lookups.ts';
import { isTrue } from './object.ts';
import { nodes, type KubeNode } from './sources.ts';

/** A kubelet reports its status every 5 minutes, and renews its Lease every 10 s. */
const LIVE_WITHIN_MS = 10 * MINUTE;
/** Kubernetes' own threshold for a zone in which it no longer trusts what Nodes seem to say. */
const UNHEALTHY = { moreThan: 2, share: 0.55 };
/** A virtual cluster shows copies of some of its host's Nodes. */
const VIRTUAL_MARK = 'vcluster.loft.sh/';

/** Ready, and heard from in the last 10 minutes. */
export function liveNodes(facts: Facts, now: number): KubeNode[] {
  const since = sightingTime(now, facts) - LIVE_WITHIN_MS;
  return facts.derive(readyNodes).flatMap(({ node, heardAt }) => (heardAt > since ? [node] : []));
}

export function countLiveNodes(facts: Facts, now: number): number {
  return liveNodes(facts, now).length;
}

export function providerIdsOf(some: readonly KubeNode[]): string[] {
  return some.flatMap((node) => node.spec.providerID || []);
}

/** Karpenter's, yet with neither a claim nor a Lease here: how a virtual cluster that marks no Node shows its host's. */
export function looksCopied(facts: Facts, { metadata, spec }: KubeNode): boolean {
  const { state } = claimsOfMachine(facts, spec.providerID);
  const isUnclaimed = NODE_POOL_LABEL in metadata.labels && state !== 'found' && state !== 'absent';
  return isUnclaimed && !valueOf(leaseNamed(facts, metadata.name));
}

/** The last time that its kubelet reported or renewed. */
export function lastHeardAt(facts: Facts, { metadata, status }: KubeNode): number | undefined {
  return latest(
    parseTime(status.conditions.find(({ type }) => type === 'Ready')?.lastHeartbeatTime),
    parseTime(valueOf(leaseNamed(facts, metadata.name))?.spec.renewTime),
  );
}

/** Why nothing can be bound, for a cluster with no live Node. */
export function noLiveNode(facts: Facts): Gap {
  const all = seenItems(facts.read(nodes));
  if (all.some(isVirtual)) {
    return {
      error: "This is a virtual cluster: its Nodes are copies of its host's, so it cannot tell what is in use there.",
      fix: "Scan with the host cluster's context.",
    };
  }
  const state = all.length === 0 ? 'The cluster has no Node' : 'No Node is Ready with a heartbeat in the last 10 min';
  return {
    error: `${state}, so nothing proves which cloud resources are this cluster's.`,
    fix: withKubectl('Scan again once a Node is Ready.', 'get', 'nodes'),
  };
}

/** Set while so many kubelets are silent that the cluster is more likely cut off or restored than right. */
export function unhealthiness(facts: Facts, now: number): Gap | undefined {
  const reading = facts.read(nodes);
  if (gapOf(reading)) return undefined;
  const [total, live] = [seenItems(reading).length, countLiveNodes(facts, now)];
  if (live === 0) return noLiveNode(facts);
  const silent = total - live;
  if (silent <= UNHEALTHY.moreThan || silent / total < UNHEALTHY.share) return undefined;
  return {
    error: `${formatNumber(silent)} of ${formatNumber(total)} Nodes are not Ready or have no recent heartbeat, so the cluster may be cut off from machines that still work.`,
    fix: withKubectl('Scan again once most Nodes are Ready.', 'get', 'nodes'),
  };
}

function readyNodes(facts: Facts): { node: KubeNode; heardAt: number }[] {
  return seenItems(facts.read(nodes))
    .filter((node) => isTrue(node, 'Ready') && !isVirtual(node))
    .map((node) => ({ node, heardAt: lastHeardAt(facts, node) ?? -Infinity }));
}

function isVirtual({ metadata: { labels, annotations } }: KubeNode): boolean {
  return [labels, annotations].some((marks) => Object.keys(marks).some((key) => key.startsWith(VIRTUAL_MARK)));
}
