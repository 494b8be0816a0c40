// The arithmetic of one subnet.

import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import { compareText, counted } from '../../common/text.ts';
import type { Gap } from '../../engine/model/source.ts';
import type { CloudLimit, NodeLimit, SubnetHolder, SubnetUsage } from '../../engine/model/subnet.ts';
import type { HolderShare, SubnetReport, SubnetRoom } from '../../report/subnet-documents.ts';
import type { Fates } from './fates.ts';
import { pressureOn, type Measured } from './pressure.ts';

const MOST_NAMES = 5;

/** What the scan adds to what the cloud says. */
export interface Judged {
  fates: Fates;
  /** Why the scan may have missed a leak. */
  blindSpot?: Gap;
}

type ReadUsage = SubnetUsage & { status: 'read' };

/** `all` has the subnets that its pods are in. */
export function reportSubnet(
  usage: SubnetUsage,
  { fates, blindSpot }: Judged,
  all: readonly SubnetUsage[] = [],
): SubnetReport {
  if (usage.status === 'unknown') return usage;
  const measured = measure(usage, fates);
  const podSubnet = (id: string): Measured | undefined => {
    const pods = all.find((each) => each.id === id);
    return pods?.status === 'read' ? measure(pods, fates) : undefined;
  };
  return { ...usage, ...measured.room, pressure: pressureOn(measured, usage.holdersGap ?? blindSpot, podSubnet) };
}

function measure(usage: ReadUsage, fates: Fates): Measured {
  const { holders: listed, notes, ...rest } = usage;
  const { size, limits, limitsGap } = usage;
  const free = Math.min(size, Math.max(0, usage.free));
  const shares = sharesOf(listed, fates);
  const excess = addressesOf(shares) - (size - free);
  const holders = (excess > 0 ? without(excess, shares) : [...shares, unseen(-excess)])
    .filter(({ addresses }) => addresses > 0)
    .sort(mostFirst);
  const reclaimable = addressesOf(holders.filter(({ type }) => type === 'orphans'));
  const afterSweep = limits.map((limit) =>
    raised(limit, free, reclaimable, (id) => fates.get(idKey(id)) === 'orphans'),
  );
  const room: SubnetRoom = {
    ...rest,
    free,
    limits: limits.map(plain),
    holders,
    nodesThatFit: leastOf(limits, limitsGap),
    reclaimable,
    nodesThatFitAfterSweep: leastOf(afterSweep, limitsGap),
    notes: excess > 0 ? [...notes, describeExcess(excess)] : notes,
  };
  return { room, limits, afterSweep };
}

/** Holders are matched by id, since subnets of two networks can share a name. */
function sharesOf(holders: readonly SubnetHolder[], fates: Fates): HolderShare[] {
  const typeOf = ({ type, resourceId = '' }: SubnetHolder): HolderShare['type'] => {
    const fate = fates.get(idKey(resourceId)) ?? type;
    // Protection says nothing of use, so a protected Node is still a Node.
    return fate === 'protected' && type !== 'other' ? type : fate;
  };
  return [...groupBy(holders, typeOf).values()].map((alike) => {
    const names = [...groupBy(alike, ({ name }) => name)]
      .map(([name, parts]) => ({ name, addresses: addressesOf(parts) }))
      .sort((left, right) => mostFirst(left, right) || compareText(left.name, right.name))
      .map(({ name }) => name);
    return {
      type: typeOf(alike[0]),
      addresses: addressesOf(alike),
      count: names.length,
      names: names.slice(0, MOST_NAMES),
    };
  });
}

function unseen(addresses: number): HolderShare {
  return { type: 'unseen', addresses, count: 0, names: [] };
}

/** The count and the holders are read at different moments. The largest shares give way. */
function without(excess: number, shares: readonly HolderShare[]): HolderShare[] {
  let left = excess;
  return shares.toSorted(mostFirst).map((share) => {
    const taken = Math.min(left, share.addresses);
    left -= taken;
    return { ...share, addresses: share.addresses - taken };
  });
}

function describeExcess(excess: number): string {
  return `Its holders list ${counted(excess, 'address', 'addresses')} more than the cloud counts as used, as when some come or go between two reads.`;
}

/** A limit that cannot be told may be the least, unless another is at zero. */
function leastOf(limits: readonly NodeLimit[], gap: Gap | undefined): number | undefined {
  const known = limits.flatMap(({ nodes }) => nodes ?? []);
  if (known.includes(0)) return 0;
  return !gap && known.length > 0 && known.length === limits.length ? Math.min(...known) : undefined;
}

function plain(limit: CloudLimit): NodeLimit {
  const copy = { ...limit };
  delete copy.nodesWithout;
  delete copy.nodesIf;
  delete copy.podSubnet;
  delete copy.reserved;
  return copy;
}

function raised(limit: CloudLimit, free: number, freed: number, isGone: (resourceId: string) => boolean): NodeLimit {
  const { nodes, addressesPerNode, nodesWithout } = limit;
  if (nodesWithout) return { ...limit, nodes: nodesWithout(isGone) };
  if (nodes === undefined || !addressesPerNode) return limit;
  const gained = Math.floor((free + freed) / addressesPerNode) - Math.floor(free / addressesPerNode);
  return { ...limit, nodes: nodes + gained };
}

function addressesOf(holders: readonly { addresses: number }[]): number {
  return holders.reduce((total, { addresses }) => total + addresses, 0);
}

function mostFirst(left: { addresses: number }, right: { addresses: number }): number {
  return right.addresses - left.addresses;
}
