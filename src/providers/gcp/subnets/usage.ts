// From a subnetwork and the project's lists to what a report says of it.

import { rangeOf } from '../../../common/cidr.ts';
import { sum } from '../../../common/collections.ts';
import { lastSegment } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems, type Gap } from '../../../engine/model/source.ts';
import type { SubnetUsage } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { liveNodes } from '../../kubernetes/live-nodes.ts';
import { nodes } from '../../kubernetes/sources.ts';
import { firstGap, ownJudgements } from '../../subnet-reading.ts';
import { parseAddress, type Address } from '../address.ts';
import { addresses, forwardingRules, instances } from '../load-balancer/sources.ts';
import { HOLDER_LISTS, holdersOf, nicsOf } from './holders.ts';
import { FREE_ADDRESSES, limitsOf } from './room.ts';
import { freeIn, type Subnetwork } from './subnetwork.ts';

/** Google Cloud keeps the first two addresses of a primary range and the last two. */
const KEPT = 4;

/** Without these, it cannot be told where the Nodes are. */
export const NODE_LISTS = [instances, nodes];

const NO_UTILIZATION: Gap = {
  error: 'Compute Engine did not say how much of it is used.',
  fix: 'Check that no proxy drops the parameter views=WITH_UTILIZATION.',
};

/** The subnetworks of the cluster's Nodes, and of the rules and addresses that may be its own. */
export function subnetworksOf(scan: Scan, facts: Facts): Address[] {
  const own = new Set(ownJudgements(scan).map(({ resource }) => resource.id));
  const parts = [...seenItems(facts.read(forwardingRules)), ...seenItems(facts.read(addresses))];
  const links = [...facts.derive(nicsOf).filter(({ node }) => node), ...parts.filter(({ id }) => own.has(id))];
  const found = links.flatMap(({ subnetwork }) => parseAddress(subnetwork) ?? []);
  return [...new Map(found.map((address) => [address.id, address])).values()];
}

/** `project` is the one whose lists the facts hold. */
export function usageOf(
  address: Address,
  subnetwork: Subnetwork | Gap,
  { facts, now }: Pick<Scan, 'facts' | 'now'>,
  project: string,
): SubnetUsage {
  const { id, name, location } = address;
  const place = { id, name, zone: lastSegment(location) };
  if ('error' in subnetwork) return { ...place, status: 'unknown', ...subnetwork };

  const heading = { ...place, network: subnetwork.network && lastSegment(subnetwork.network) };
  const range = rangeOf(subnetwork.ipCidrRange);
  if (!range) {
    const cidrs = [subnetwork.internalIpv6Prefix ?? subnetwork.externalIpv6Prefix ?? []].flat();
    const notes = ['It is IPv6-only, so it has no IPv4 addresses to run out of.'];
    return { ...heading, status: 'read', cidrs, size: 0, free: 0, holders: [], limits: [], notes };
  }
  const counted = freeIn(subnetwork);
  if (counted === undefined) return { ...heading, status: 'unknown', ...NO_UTILIZATION };

  const nics = facts.derive(nicsOf).filter(({ subnet }) => subnet === id);
  const holdersGap = firstGap(facts, [...HOLDER_LISTS, nodes]);
  const limitsGap = firstGap(facts, NODE_LISTS);
  const live = new Set(liveNodes(facts, now));
  const holders = holdersGap ? [] : holdersOf(id, nics, facts, live);
  const size = range.size - KEPT;
  // Compute Engine does not say whether its count of the free ones includes those that it keeps.
  const free = Math.max(0, Math.min(counted, size - sum(holders.map((holder) => holder.addresses))));
  const shared = `Project ${address.project} shares it. What other projects hold is counted as used, and cannot be named.`;
  return {
    ...heading,
    status: 'read',
    cidrs: [subnetwork.ipCidrRange ?? ''],
    size,
    free,
    holders,
    holdersGap,
    limitsGap,
    limits: limitsGap
      ? [{ what: FREE_ADDRESSES, basis: 'What a Node takes is not known without its VM.' }]
      : limitsOf(subnetwork, free, nics, live),
    notes: address.project === project ? [] : [shared],
  };
}
