// From EC2's lists to what a report says of each subnet.

import { rangeOf } from '../../../common/cidr.ts';
import { groupBy } from '../../../common/collections.ts';
import { listed } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { gapOf, onlyGap, seenItems, type Gap, type Reading } from '../../../engine/model/source.ts';
import type { CloudLimit, SubnetUsage } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { nodes } from '../../kubernetes/sources.ts';
import { firstGap, ownJudgements, unknownNodeSubnets } from '../../subnet-reading.ts';
import { enis, type Eni } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import type { CidrReservation, Subnet } from '../descriptors/subnet.ts';
import { Interfaces } from './holders.ts';
import { FREE_ADDRESSES, limitsOf, reservationHolders, sizeOf, type Filled } from './room.ts';

/** What is read beside a scan's facts. */
export interface SubnetLists {
  subnets: Reading<Subnet>;
  /** By subnet. */
  reservations: ReadonlyMap<string, Reading<CidrReservation>>;
}

/** The subnets of the cluster's machines and their pods, and of whatever else may be the cluster's. */
export function subnetIdsOf(scan: Scan, facts: Facts): string[] {
  const interfaces = new Interfaces(facts, scan.now);
  const own = ownJudgements(scan);
  const ownIds = new Set(own.map(({ resource }) => resource.id));
  const isOwn = (eni: Eni): boolean =>
    interfaces.machineOf(eni) !== undefined || ownIds.has(interfaces.resourceIdOf(eni));
  const ids = [
    ...[...interfaces.machines.values()].map((instance) => instance.SubnetId),
    ...interfaces.all.filter(isOwn).map((eni) => eni.SubnetId),
    ...own.flatMap(({ takes = [] }) => takes).flatMap(({ holds = [] }) => holds.map((hold) => hold.subnet)),
  ];
  return [...new Set(ids)].filter((id) => id !== undefined);
}

export function usagesOf(ids: readonly string[], lists: SubnetLists, facts: Facts, scan: Scan): SubnetUsage[] {
  const account = scan.target.cloud?.account ?? '';
  const interfaces = new Interfaces(facts, scan.now);
  const enisBySubnet = groupBy(interfaces.all, (eni) => eni.SubnetId);
  const found = new Map(seenItems(lists.subnets).map((subnet) => [subnet.id, subnet]));
  const filled = [...found.values()].flatMap((subnet): Filled[] => {
    const range = rangeOf(subnet.CidrBlock);
    const reading = lists.reservations.get(subnet.id);
    const reservations = reading ? seenItems(reading) : [];
    return range ? [{ subnet, range, enis: enisBySubnet.get(subnet.id) ?? [], reservations }] : [];
  });
  // Without any of these, a Node's addresses would pass for a stranger's.
  const holdersGap = firstGap(facts, [enis, instances, nodes]);

  const usages = ids.map((id): SubnetUsage => {
    const subnet = found.get(id);
    if (!subnet) {
      const [eni] = enisBySubnet.get(id) ?? [];
      const gap = onlyGap(gapOf(lists.subnets) ?? notListed(id));
      return { id, name: id, network: eni?.VpcId, zone: eni?.zone, status: 'unknown', ...gap };
    }
    const heading = { id, name: id, alias: subnet.alias, network: subnet.VpcId, zone: subnet.AvailabilityZone };
    const here = filled.find((each) => each.subnet === subnet);
    if (!here) return { ...heading, ...withoutIpv4(subnet) };
    const others = filled.filter((each) => each !== here);
    const limits: CloudLimit[] = holdersGap
      ? [{ what: FREE_ADDRESSES, basis: 'What a Node takes is not known without its interfaces.' }]
      : limitsOf(here, others, interfaces);
    const unread = [id, ...limits.flatMap(({ podSubnet }) => podSubnet ?? [])]
      .flatMap((each) => lists.reservations.get(each) ?? [])
      .map(gapOf)
      .find(Boolean);
    return {
      ...heading,
      status: 'read',
      cidrs: [subnet.CidrBlock ?? ''],
      size: sizeOf(here.range),
      free: subnet.AvailableIpAddressCount,
      holders: holdersGap
        ? []
        : [...here.enis.flatMap((eni) => interfaces.holdersOf(eni)), ...reservationHolders(here)],
      holdersGap,
      limits,
      limitsGap: holdersGap ?? (unread && onlyGap(unread)),
      notes: [...sharingNotes(subnet, account), ...reservationNotes(lists.reservations.get(id))],
    };
  });
  const blind = firstGap(facts, [instances, nodes]);
  return blind ? [...usages, unknownNodeSubnets(blind)] : usages;
}

function notListed(id: string): Gap {
  return { error: `EC2 does not list ${id}.`, fix: 'If another account owns it, check that it is still shared.' };
}

function withoutIpv4({ Ipv6CidrBlockAssociationSet }: Subnet): Omit<SubnetUsage & { status: 'read' }, 'id' | 'name'> {
  return {
    status: 'read',
    cidrs: Ipv6CidrBlockAssociationSet.flatMap((each) => each.Ipv6CidrBlock ?? []),
    size: 0,
    free: 0,
    holders: [],
    limits: [],
    notes: ['It is IPv6-only, so it has no IPv4 addresses to run out of.'],
  };
}

function sharingNotes({ OwnerId: owner }: Subnet, account: string): string[] {
  return owner === undefined || owner === account
    ? []
    : [`Account ${owner} shares it. Other accounts' interfaces are counted as used, and cannot be named.`];
}

function reservationNotes(reading: Reading<CidrReservation> | undefined): string[] {
  const ranges = reading ? seenItems(reading).map(({ Cidr, ReservationType }) => `${Cidr} (${ReservationType})`) : [];
  return ranges.length > 0 ? [`It has CIDR reservations: ${listed(ranges)}.`] : [];
}
