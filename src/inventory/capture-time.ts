import { valueOf, type Facts } from '../engine/model/facts.ts';
import { seenItems } from '../engine/model/source.ts';
import { latest, parseTime } from '../common/time.ts';
import { lastHeardAt } from '../providers/kubernetes/live-nodes.ts';
import { nodeNamed } from '../providers/kubernetes/lookups.ts';
import { isTrue } from '../providers/kubernetes/object.ts';
import { nodeLeases, nodes, type NodeLease } from '../providers/kubernetes/sources.ts';

/** When a dump was made, if it holds a live heartbeat: a kubelet renews its Lease every 10 s, and reports every 5 min. */
export function heartbeatTime(facts: Facts): number | undefined {
  const ready = seenItems(facts.read(nodes)).filter((node) => isTrue(node, 'Ready'));
  return renewalTime(facts) ?? latest(...ready.map((node) => lastHeardAt(facts, node)));
}

function renewalTime(facts: Facts): number | undefined {
  const isLive = ({ metadata }: NodeLease): boolean => {
    const lookup = nodeNamed(facts, metadata.name);
    const node = valueOf(lookup);
    // A Lease that has an owner goes with its Node, so most of those are live.
    return node ? isTrue(node, 'Ready') : lookup.state === 'unreadable' && metadata.ownerReferences.length > 0;
  };
  const leases = seenItems(facts.read(nodeLeases));
  if (!leases.some((lease) => lease.spec.renewTime && isLive(lease))) return undefined;
  const newest = leases.reduce((time, { spec }) => Math.max(time, parseTime(spec.renewTime) ?? time), -Infinity);
  return Number.isFinite(newest) ? newest : undefined;
}
