// How many more Nodes fit in a subnet, going by what this cluster's Nodes take today.

import { emptyBlocks, rangesOf, type Range } from '../../../common/cidr.ts';
import { groupBy, sum } from '../../../common/collections.ts';
import { formatNumber } from '../../../common/text.ts';
import { parseTime } from '../../../common/time.ts';
import type { CloudLimit, NodeLimit, SubnetHolder } from '../../../engine/model/subnet.ts';
import { largestNode } from '../../subnet-reading.ts';
import type { Eni } from '../descriptors/eni.ts';
import type { CidrReservation, Subnet } from '../descriptors/subnet.ts';
import { UNMANAGED_TAG } from '../marks.ts';
import { ADDRESSES_IN_PREFIX, addressesHeldBy, creatorOf } from '../rules/eni.ts';
import type { Interfaces } from './holders.ts';

/** AWS keeps the first four addresses and the last. */
const KEPT_AT_START = 4;
const KEPT_AT_END = 1;

const RESERVATION_SORTS = ['prefix', 'explicit'];

export const FREE_ADDRESSES = 'free addresses';

/** A subnet that has IPv4 addresses, with all that is in it. */
export interface Filled {
  subnet: Subnet;
  range: Range;
  enis: readonly Eni[];
  reservations: readonly CidrReservation[];
}

interface Room {
  byAddresses: CloudLimit;
  /** Set where Nodes take prefixes. */
  byPrefixes?: NodeLimit;
}

export function sizeOf({ size }: Range): number {
  return size - KEPT_AT_START - KEPT_AT_END;
}

/** `others` are the subnets that its Nodes' pods may be in. */
export function limitsOf(here: Filled, others: readonly Filled[], interfaces: Interfaces): CloudLimit[] {
  const ours = here.enis.filter((eni) => interfaces.machineOf(eni));
  if (ours.length === 0) {
    return [{ what: FREE_ADDRESSES, basis: 'No Node of this cluster is in it to go by.' }];
  }
  const { byAddresses } = roomIn(here, ours);
  return [
    byAddresses,
    ...raisable(here, ours, ['byPrefixes'], interfaces),
    ...podSubnetLimits(ours, others, interfaces),
  ];
}

/** With custom networking, a Node has only its own address in its subnet, and cannot run pods once theirs is full. */
function podSubnetLimits(ours: readonly Eni[], others: readonly Filled[], interfaces: Interfaces): CloudLimit[] {
  const launchOf = (eni: Eni): number => parseTime(interfaces.machineOf(eni)?.LaunchTime) ?? 0;
  // A Node from before the switch keeps its pods here, and says nothing of the next one.
  const lastWithPodsHere = ours
    .filter((eni) => addressesHeldBy(eni) > 1 && (interfaces.isPrimary(eni) || creatorOf(eni) !== undefined))
    .reduce((last, eni) => Math.max(last, launchOf(eni)), -Infinity);
  const machines = new Set(
    ours
      .filter((eni) => interfaces.isPrimary(eni) && launchOf(eni) > lastWithPodsHere)
      .map((eni) => eni.Attachment?.InstanceId),
  );
  // The CNI gives pods the addresses of any attached interface unless this tag is true.
  const isTheirs = (eni: Eni): boolean =>
    machines.has(eni.Attachment?.InstanceId) && eni.tags[UNMANAGED_TAG] !== 'true';
  // A Node's ENIConfig names one subnet, so room in another is of no use to it.
  return others.flatMap((pods) => {
    const theirs = pods.enis.filter(isTheirs);
    if (theirs.length === 0) return [];
    return raisable(pods, theirs, ['byAddresses', 'byPrefixes'], interfaces).map((limit) => ({
      ...limit,
      what: `${limit.what} in pod subnet ${pods.subnet.alias ?? pods.subnet.id}`,
      podSubnet: limit.what === FREE_ADDRESSES ? pods.subnet.id : undefined,
    }));
  });
}

/** Those of these limits that apply, each able to tell what it would be without some interfaces. */
function raisable(
  filled: Filled,
  ours: readonly Eni[],
  sorts: readonly (keyof Room)[],
  interfaces: Interfaces,
): CloudLimit[] {
  const room = roomIn(filled, ours);
  const roomBeside = (stays: (eni: Eni) => boolean): Room => roomIn(withOnly(stays, filled), ours);
  const [onlyLive, empty] = [roomBeside((eni) => interfaces.isLive(eni)), roomBeside(() => false)];
  return sorts.flatMap((sort) => {
    const limit = room[sort];
    const nodesWithout: CloudLimit['nodesWithout'] = (isGone) => roomIn(without(isGone, filled), ours)[sort]?.nodes;
    const nodesIf = { onlyLive: onlyLive[sort]?.nodes ?? 0, empty: empty[sort]?.nodes ?? 0 };
    return limit ? [{ what: limit.what, nodes: limit.nodes, basis: limit.basis, nodesWithout, nodesIf }] : [];
  });
}

function without(isGone: (id: string) => boolean, filled: Filled): Filled {
  const { subnet, enis } = filled;
  const freed = sum(enis.filter(({ id }) => isGone(id)).map(addressesHeldBy));
  return {
    ...filled,
    subnet: { ...subnet, AvailableIpAddressCount: subnet.AvailableIpAddressCount + freed },
    enis: enis.filter(({ id }) => !isGone(id)),
  };
}

/** Also without its reservations, and what other accounts hold. */
function withOnly(stays: (eni: Eni) => boolean, filled: Filled): Filled {
  const left = { ...filled, enis: filled.enis.filter(stays), reservations: [] };
  return { ...left, subnet: { ...filled.subnet, AvailableIpAddressCount: unheldIn(left) } };
}

function roomIn(filled: Filled, ours: readonly Eni[]): Room {
  const machines = [...groupBy(ours, (eni) => eni.Attachment?.InstanceId).values()];
  const byNode = (count: (eni: Eni) => number): number[] => machines.map((enis) => sum(enis.map(count)));
  const { takes: addressesPerNode = 1, basis: taken = '' } = largestNode(byNode(addressesHeldBy), ' today') ?? {};
  const prefixesPerNode = Math.max(0, ...new Set(byNode((eni) => eni.Ipv4Prefixes.length)));

  const usable = usableIn(filled, prefixesPerNode > 0);
  const isReserved = usable !== filled.subnet.AvailableIpAddressCount;
  const byAddresses = {
    what: FREE_ADDRESSES,
    nodes: Math.floor(usable / addressesPerNode),
    basis: taken + (isReserved ? ` With its CIDR reservations, Nodes can have ${formatNumber(usable)} more.` : ''),
    addressesPerNode,
    reserved: Math.max(0, filled.subnet.AvailableIpAddressCount - usable),
  };
  if (prefixesPerNode === 0) return { byAddresses };

  const blocks = emptyPrefixesIn(filled);
  const basis = `Prefix delegation needs whole /28s. A Node takes up to ${formatNumber(prefixesPerNode)}, and at most ${formatNumber(blocks)} can be empty.`;
  return {
    byAddresses,
    byPrefixes: { what: 'empty /28 prefixes', nodes: Math.floor(blocks / prefixesPerNode), basis },
  };
}

/** EC2 does not say whether its free count includes what is reserved and idle, so this holds either way. */
function usableIn(filled: Filled, usesPrefixes: boolean): number {
  const free = filled.subnet.AvailableIpAddressCount;
  if (filled.reservations.length === 0) return free;
  const idle = (type: string): number => idleIn(filled, type);
  const unheld = unheldIn(filled) - idle('explicit');
  const usable = usesPrefixes ? Math.min(free + idle('prefix'), unheld) : Math.min(free, unheld - idle('prefix'));
  return Math.max(0, usable);
}

/** The idle addresses of its reservations, where the free count shows that EC2 takes them for used. */
export function reservationHolders(filled: Filled): SubnetHolder[] {
  let unexplained = unheldIn(filled) - filled.subnet.AvailableIpAddressCount;
  return RESERVATION_SORTS.flatMap((sort): SubnetHolder[] => {
    const addresses = idleIn(filled, sort);
    if (addresses === 0 || addresses > unexplained) return [];
    unexplained -= addresses;
    return [{ type: 'other', name: `${sort} reservations`, addresses }];
  });
}

function unheldIn({ range, enis }: Filled): number {
  return sizeOf(range) - sum(enis.map(addressesHeldBy));
}

function idleIn(filled: Filled, type: string): number {
  return sum(reservedIn(filled, type).map((range) => emptyBlocks(range, 1, heldIn(filled))));
}

/** An upper bound, since another account's interfaces are not listed. */
function emptyPrefixesIn(filled: Filled): number {
  const { start, size } = filled.range;
  const kept = [
    { start, size: KEPT_AT_START },
    { start: start + size - KEPT_AT_END, size: KEPT_AT_END },
  ];
  return emptyBlocks(filled.range, ADDRESSES_IN_PREFIX, [
    ...kept,
    ...heldIn(filled),
    ...reservedIn(filled, 'explicit'),
  ]);
}

function heldIn({ enis }: Filled): Range[] {
  return rangesOf(
    enis.flatMap((eni) => [
      ...eni.PrivateIpAddresses.map((each) => each.PrivateIpAddress),
      ...eni.Ipv4Prefixes.map((each) => each.Ipv4Prefix),
    ]),
  );
}

function reservedIn({ reservations }: Filled, type: string): Range[] {
  return rangesOf(reservations.filter((each) => each.ReservationType === type).map((each) => each.Cidr));
}
