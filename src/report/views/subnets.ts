// What every face says of subnets. Plain text: escape it for where it goes.

import { groupBy } from '../../common/collections.ts';
import { counted, formatNumber, listed } from '../../common/text.ts';
import { formatDuration, HOUR, MINUTE, timeOfDay } from '../../common/time.ts';
import type { Gap } from '../../engine/model/source.ts';
import type { NodeLimit } from '../../engine/model/subnet.ts';
import type { HolderShare, SubnetReport, SubnetRoom, SubnetsReport } from '../subnet-documents.ts';
import type { Problem } from '../wording.ts';

const NAMES_SHOWN = 2;
/** A forecast beyond this is no reason to interrupt anyone. */
const SOON_MS = HOUR;

/** A subnet that is nearly full, or will be full soon. */
export interface SubnetAlarm {
  subnet: SubnetReport & SubnetRoom;
  /** Set when that is soon. */
  fullAt?: string;
}

export const HOLDER_LABELS: Record<HolderShare['type'], string> = {
  nodes: 'Nodes',
  'scale-sets': 'scale sets',
  pods: 'pods',
  'load-balancers': 'load balancers',
  services: 'cloud services',
  other: 'others',
  orphans: 'orphans',
  'in-grace': 'ownerless, in grace',
  review: 'to review',
  blocked: 'blocked',
  unknown: 'not judged',
  protected: 'protected',
  'not-live': 'not live Nodes',
  unseen: 'unseen',
};

/** `nodes-a`, or `private-a (subnet-0a1b)`. */
export function subnetTitle({ name, alias }: Pick<SubnetReport, 'name' | 'alias'>): string {
  return alias ? `${alias} (${name})` : name;
}

/** `10.224.0.0/18, aks-vnet`. */
export function subnetPlace(subnet: SubnetReport): string {
  return [...(subnet.status === 'read' ? subnet.cidrs : []), subnet.network, subnet.zone].filter(Boolean).join(', ');
}

/** Rounded down, so that only a full subnet reads 100%. */
export function percentUsed({ size, free }: SubnetRoom): string {
  return `${size > 0 ? Math.floor(((size - free) * 100) / size) : 100}%`;
}

/** `97% used: 471 of 16,379 addresses free`. */
export function describeRoom(room: SubnetRoom): string {
  return `${percentUsed(room)} used: ${formatNumber(room.free)} of ${counted(room.size, 'address', 'addresses')} free`;
}

/** `aks-a, aks-b and 288 more`. */
export function describeNames({ names, count = names.length }: HolderShare): string {
  const shown = names.slice(0, NAMES_SHOWN).join(', ');
  return count > NAMES_SHOWN ? `${shown} and ${formatNumber(count - NAMES_SHOWN)} more` : shown;
}

/** How many more Nodes fit, and by what limits. Nothing where no Node will come. */
export function describeFit({ nodesThatFit, limits }: SubnetRoom): string | undefined {
  const [only, another] = limits;
  if (!only) return undefined;
  const fit =
    nodesThatFit === undefined
      ? 'How many more Nodes fit is unknown.'
      : `${counted(nodesThatFit, 'more Node fits', 'more Nodes fit')}.`;
  return [fit, ...(another ? limits.map(describeLimit) : [only.basis])].join(' ');
}

function describeLimit({ what, nodes, basis }: NodeLimit): string {
  return `By ${what}: ${nodes === undefined ? 'unknown' : formatNumber(nodes)}. ${basis}`;
}

export function describeSweep(room: SubnetRoom): string | undefined {
  const { reclaimable, nodesThatFit, nodesThatFitAfterSweep: after } = room;
  if (reclaimable === 0) return undefined;
  const gain =
    after === undefined || after === nodesThatFit ? '' : `, and leave room for ${counted(after, 'more Node')}`;
  return `A sweep would free ${counted(reclaimable, 'address', 'addresses')}${gain}.`;
}

/** `readAt` is its report's. What stays on a screen gives `now`. Nothing until a watch has seen it long enough. */
export function describeTrend(
  { trend, free }: SubnetRoom,
  readAt: string,
  now = Date.parse(readAt),
): string | undefined {
  if (!trend) return undefined;
  const span = `over the last ${formatDuration(Date.parse(readAt) - Date.parse(trend.since))}`;
  if (trend.fullAt === undefined) return `Not filling steadily ${span}.`;
  const perMinute = Math.round((trend.addressesPerHour * MINUTE) / HOUR);
  const [count, unit] = perMinute >= 10 ? [perMinute, 'a minute'] : [trend.addressesPerHour, 'an hour'];
  const leftMs = Date.parse(trend.fullAt) - now;
  const forecast = leftMs > 0 ? `Full in about ${formatDuration(leftMs)}` : 'May be full by now';
  const when = free === 0 ? 'Full now' : `${forecast} at this rate`;
  return `${when}: ${counted(count, 'address', 'addresses')} ${unit} ${span}.`;
}

export function withoutTrends(report: SubnetsReport): SubnetsReport {
  return { ...report, subnets: report.subnets.map((subnet) => ({ ...subnet, trend: undefined })) };
}

export function subnetAlarms({ subnets, readAt }: Pick<SubnetsReport, 'subnets' | 'readAt'>): SubnetAlarm[] {
  return subnets.flatMap((subnet) => {
    if (subnet.status !== 'read') return [];
    const { fullAt } = subnet.trend ?? {};
    if (fullAt !== undefined && Date.parse(fullAt) - Date.parse(readAt) <= SOON_MS) return { subnet, fullAt };
    return subnet.pressure ? { subnet } : [];
  });
}

/** The first in full, for a narrow place. It gives a time of day, since a notification is read late. */
export function describeAlarms([first, ...others]: readonly SubnetAlarm[]): string | undefined {
  if (!first) return undefined;
  const { subnet, fullAt } = first;
  const { nodesThatFit: fit, free } = subnet;
  const parts = [
    `Subnet ${subnetTitle(subnet)} is ${percentUsed(subnet)} used`,
    fit !== undefined && `with room for ${fit === 0 ? 'no Node' : counted(fit, 'Node')}`,
    fullAt !== undefined && free > 0 && `and may be full at ${timeOfDay(fullAt)}`,
  ];
  const more = others.length > 0 ? ` ${counted(others.length, 'other is', 'others are')} running out too.` : '';
  return `${parts.filter(Boolean).join(', ')}.${more}`;
}

/** A subnet with no Node to go by has an unknown limit too: a leak may be why none starts there. */
export function areLimitsKnown({ limits, limitsGap }: SubnetRoom): boolean {
  return !limitsGap && limits.every(({ nodes }) => nodes !== undefined);
}

/** It never says that all is well while something went unread. */
export function subnetsHeadline({ subnets }: SubnetsReport): string {
  if (subnets.length === 0) return 'No subnet was read.';
  const read = subnets.filter((subnet) => subnet.status === 'read');
  const full = read.filter(({ pressure }) => pressure);
  const unsure = read.filter((subnet) => !subnet.pressure && !areLimitsKnown(subnet));
  const [roomy, unread] = [read.length - full.length - unsure.length, subnets.length - read.length];
  const titleOf = (subnet: SubnetReport): string => {
    const title = subnetTitle(subnet);
    const hasTwin = subnets.some((other) => other !== subnet && subnetTitle(other) === title);
    return hasTwin && subnet.network ? `${title} of ${subnet.network}` : title;
  };
  return [
    full.length > 0 && `${counted(full.length, 'subnet is', 'subnets are')} nearly full: ${listed(full.map(titleOf))}.`,
    roomy > 0 && `${counted(roomy, 'subnet has', 'subnets have')} room.`,
    unsure.length > 0 && `Whether more Nodes fit in ${listed(unsure.map(titleOf))} is unknown.`,
    unread > 0 && `${counted(unread, 'subnet is', 'subnets are')} unknown.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** What the report lacks besides its scan's gaps. Subnets that one refusal keeps unread share an entry. */
export function subnetProblems({ subnets, whyNone }: SubnetsReport): Problem[] {
  if (whyNone) return [{ problem: whyNone.error, fix: whyNone.fix }];
  const gaps = subnets.flatMap((subnet) =>
    gapsOf(subnet).map(([what, { error, fix }]) => ({ title: subnetTitle(subnet), what, error, fix })),
  );
  return [...groupBy(gaps, ({ what, error, fix }) => JSON.stringify([what, error, fix])).values()].map((alike) => ({
    problem: `${alike[0].what} ${listed(alike.map(({ title }) => title))}: ${alike[0].error}`,
    fix: alike[0].fix,
  }));
}

function gapsOf(subnet: SubnetReport): [what: string, gap: Gap][] {
  if (subnet.status === 'unknown') return [['Could not read', subnet]];
  const { holdersGap, limitsGap } = subnet;
  const gaps: [string, Gap][] = holdersGap ? [['Could not read all that holds', holdersGap]] : [];
  if (limitsGap && limitsGap.error !== holdersGap?.error) gaps.push(['Could not read all that limits', limitsGap]);
  return gaps;
}
