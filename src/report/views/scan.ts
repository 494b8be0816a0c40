import { counted, joined, listed } from '../../common/text.ts';
import { formatDuration } from '../../common/time.ts';
import { isDeletable, VERDICTS, type Verdict } from '../../engine/model/verdict.ts';
import { isUnread, leftovers, type ResourceReport, type ScanReport } from '../../engine/scan/report.ts';
import { holdingsOf, SMALLEST_BURST, type Holdings } from '../../engine/scan/summary.ts';
import { inOrder } from '../../engine/sweep/order.ts';
import { needsAttention } from '../verdicts.ts';
import {
  countByKind,
  countOfKind,
  describeCost,
  describeHold,
  describePrices,
  describeVerdicts,
  formatUsd,
} from '../wording.ts';
import { describeNoOrphans, describeUnsettled, describeWaiting } from './no-orphans.ts';
import { ripeningViews, type RipeningView } from './ripening.ts';

const SUBNETS_SHOWN = 2;
const UNREMARKABLE: Verdict[] = ['in-use', 'foreign'];

/** What every face says of a scan as a whole. Plain text: escape it for where it goes. */
export interface ScanView {
  headline: string;
  /** Nothing has leaked, waits or went unread, and there is nothing else to know. */
  isClean: boolean;
  /** What the orphans hold and cost, and then what else costs money for nothing. */
  totals: string[];
  ripening: RipeningView[];
  prices?: string;
  verdicts: string;
  /** Set when what was found may not be all. */
  incomplete?: string;
}

/** Give it the report with all its resources, whichever of them are listed. */
export function scanView(report: ScanReport): ScanView {
  const { summary, complete, notices } = report;
  const found = describeOrphansByKind(report) ?? describeLeftovers(report);
  const reviewCost = describeCost(summary.review);
  const blockedCost = describeCost(summary.blocked);
  return {
    headline: found ?? describeNoOrphans(report),
    isClean: !found && describeUnsettled(report).length === 0 && notices.length === 0,
    totals: [
      ...describeHoldings(summary.orphans),
      ...(reviewCost ? [`What needs review costs ${reviewCost}.`] : []),
      ...(blockedCost ? [`What is blocked costs ${blockedCost}.`] : []),
      ...describeFollowers(report),
      ...describeRetained(report),
    ],
    ripening: ripeningViews(report),
    prices: describePrices(summary.orphans, summary.review, summary.blocked, ...summary.retained, ...summary.ripening),
    verdicts: `Verdicts: ${describeVerdicts(summary.verdicts)}.`,
    incomplete:
      found && !complete ? 'The scan is incomplete, so there may be orphans that it does not show.' : undefined,
  };
}

/** Several scans in a line or two, for a narrow place. */
export function describeScans(scans: readonly ScanReport[]): { gaps?: string; totals: string[] } {
  const unread = new Set(scans.flatMap(({ sources }) => sources.filter(isUnread).map(({ name }) => name)));
  const unjudged = new Set(
    scans.flatMap(({ coverage }) =>
      coverage.notExamined.flatMap(({ type, what }) => (type === 'unjudged' ? what : [])),
    ),
  );
  const gaps = [
    ...(unread.size > 0 ? [`could not read ${listed([...unread])}`] : []),
    ...(unjudged.size > 0 ? [`could not judge ${listed([...unjudged])}`] : []),
  ];
  const orphans = scans.reduce((total, { summary }) => total + summary.verdicts.orphan, 0);
  const held = scans.map(({ summary }) => summary.orphans);
  const usd = held.reduce((total, { cost }) => total + cost.monthlyUsd, 0);
  const isPartlyPriced = held.some(({ cost }) => cost.unpriced > 0);
  const parts = [
    orphans > 0 ? counted(orphans, 'orphan') : '0 orphans in what was examined',
    orphans === 0 && joined(describeWaiting(...scans.map(({ summary }) => summary))),
    usd > 0 && `about ${formatUsd(usd)}${isPartlyPriced ? '+' : ''} a month`,
    describeAddresses(held.flatMap((each) => each.subnets)),
  ];
  const left = scans.flatMap((scan) => describeLeftovers(scan) ?? []);
  return {
    gaps: gaps.length > 0 ? `Incomplete: ${gaps.join('; ')}.` : undefined,
    totals: [
      ...scans.flatMap(describeBursts),
      ...(orphans > 0 || left.length < scans.length ? [`${parts.filter(Boolean).join(', ')}.`] : []),
      ...left,
    ],
  };
}

/** Their pace, and when they can go, are left to the overview. */
function describeBursts({ summary, kinds }: ScanReport): string[] {
  return summary.ripening
    .filter(({ count }) => count >= SMALLEST_BURST)
    .map(({ kind, count, subnets }) => [countOfKind(count, kind, kinds), describeAddresses(subnets)])
    .map((parts) => `Possibly a leak in progress: ${parts.filter(Boolean).join(', ')}.`);
}

function describeAddresses(subnets: Holdings['subnets']): string {
  return listed(
    subnets.map(({ subnet, addresses }) => `${counted(addresses, 'IP')} in ${subnet}`),
    SUBNETS_SHOWN,
  );
}

/** Whether the user has anything to do or to wait for. */
export function isFlagged(report: ScanReport): boolean {
  return (
    leftovers(report).length > 0 ||
    report.summary.retained.length > 0 ||
    VERDICTS.some((verdict) => needsAttention(verdict) && report.summary.verdicts[verdict] > 0)
  );
}

/** The rows that a list for people shows by default: all but what is plainly fine, unless it is among `also`. */
export function notableResources(report: ScanReport, also: readonly Verdict[]): ResourceReport[] {
  // Beside a retired cluster's leftovers, another cluster's protected resource would pass for one of them.
  const ofOthers: Verdict[] = report.target.retiredCluster === undefined ? [] : ['protected'];
  const hidden = [...UNREMARKABLE, ...ofOthers].filter((verdict) => !also.includes(verdict));
  const left = new Set(leftovers(report));
  return report.resources.filter(
    (resource) => !hidden.includes(resource.verdict) || resource.retained !== undefined || left.has(resource),
  );
}

/** What some leaked resources hold and cost, as sentences. */
export function describeOrphans(resources: readonly Pick<ResourceReport, 'holds' | 'cost'>[]): string[] {
  return describeHoldings(holdingsOf(resources));
}

function describeFollowers({ resources, summary }: ScanReport): string[] {
  if (summary.verdicts.blocked === 0) return [];
  const free = resources.flatMap((each) =>
    isDeletable(each) || (each.verdict === 'blocked' && each.pending)
      ? [{ id: each.id, after: each.pending?.heldBy, verdict: each.verdict }]
      : [],
  );
  const { length } = inOrder(free).filter(({ verdict }) => verdict === 'blocked');
  return length > 0
    ? [
        `${counted(length, 'blocked resource is', 'blocked resources are')} held only by what can be deleted, and can follow that in the same run.`,
      ]
    : [];
}

/** `2 disks are retained without a claim, the oldest released 12 d ago, at an estimated $39.42 a month.` */
function describeRetained({ summary, kinds, scannedAt }: ScanReport): string[] {
  return summary.retained.map((retained) => {
    const { kind, count, since, createdAt } = retained;
    const time = since ?? createdAt;
    const age = time && formatDuration(Date.parse(scannedAt) - Date.parse(time));
    const cost = describeCost(retained);
    const parts = [
      `${countOfKind(count, kind, kinds)} ${count === 1 ? 'is' : 'are'} retained without a claim`,
      age && `${count === 1 ? '' : 'the oldest '}${since ? 'released' : 'created'} ${age} ago`,
      cost && `at ${cost}`,
    ];
    return `${parts.filter(Boolean).join(', ')}.`;
  });
}

function describeHoldings(orphans: Holdings): string[] {
  const cost = describeCost(orphans);
  return [
    ...orphans.subnets.map(
      (hold) =>
        `${counted(hold.resources, 'orphan')} ${hold.resources === 1 ? 'holds' : 'hold'} ${describeHold(hold)}.`,
    ),
    ...(cost ? [`Orphans cost ${cost}.`] : []),
  ];
}

/** From the totals, since a walk through every resource would block the extension host. */
function describeOrphansByKind({ summary, kinds }: ScanReport): string | undefined {
  const counts = summary.kinds
    .filter(({ verdicts }) => verdicts.orphan > 0)
    .map(({ kind, verdicts }) => countOfKind(verdicts.orphan, kind, kinds));
  return counts.length > 0 ? `${counted(summary.verdicts.orphan, 'orphan')}: ${joined(counts)}.` : undefined;
}

function describeLeftovers(report: ScanReport): string | undefined {
  const left = leftovers(report);
  return left.length > 0 ? `The retired cluster left ${countByKind(left, report.kinds)}.` : undefined;
}
