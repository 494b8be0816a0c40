// What every face says of a report's coverage. Plain text: escape it for where it goes.

import { groupBy } from '../common/collections.ts';
import { isGap, type Coverage } from '../engine/scan/coverage.ts';
import type { ScanReport, SourceReport } from '../engine/scan/report.ts';
import type { VerdictCounts } from '../engine/scan/summary.ts';
import { counted, formatNumber, joined } from '../common/text.ts';
import { VERDICTS } from '../engine/model/verdict.ts';
import { describeGaps, type Problem } from './wording.ts';

export interface Covered {
  sources?: readonly SourceReport[];
  coverage?: Coverage;
}

const WAITING = [
  ['review', 'waits for review', 'wait for review'],
  ['blocked', 'is blocked', 'are blocked'],
  ['unknown', 'is unknown', 'are unknown'],
  ['in-flight', 'is in flight', 'are in flight'],
] as const;

type Outcome = Pick<ScanReport, 'complete' | 'summary' | 'coverage'>;

/** What is neither an orphan nor plainly fine: `2 wait for review`, `1 is blocked`. */
export function describeWaiting(verdicts: VerdictCounts): string[] {
  return WAITING.filter(([verdict]) => verdicts[verdict] > 0).map(
    ([verdict, one, many]) => `${formatNumber(verdicts[verdict])} ${verdicts[verdict] === 1 ? one : many}`,
  );
}

/** What keeps a scan from being clean besides its orphans. */
export function describeUnsettled({ complete, summary }: Outcome): string[] {
  const waiting = describeWaiting(summary.verdicts);
  return complete ? waiting : [...waiting, 'the scan is incomplete'];
}

/** For a scan that found no orphan. */
export function describeNoOrphans(scan: Outcome & Pick<ScanReport, 'target'>): string {
  if (scan.target.retiredCluster !== undefined) return describeRetired(scan);
  const unsettled = describeUnsettled(scan);
  if (unsettled.length > 0) return `Nothing is a proven orphan, but ${joined(unsettled)}.`;
  return 'No orphans in what was examined.';
}

/** A retired cluster never has orphans. Totals cannot tell its protected resources from other clusters'. */
function describeRetired({ complete, summary: { verdicts } }: Outcome): string {
  const own = VERDICTS.filter((verdict) => verdict !== 'foreign' && verdict !== 'protected');
  const left = own.reduce((total, verdict) => total + verdicts[verdict], 0);
  const what = counted(left, verdicts.protected > 0 ? 'unprotected resource' : 'resource');
  return `The retired cluster left ${what} in what was examined${complete ? '' : ', but the scan is incomplete'}.`;
}

/** For a diagnosis that found nothing. */
export function describeNoFindings({ complete, coverage }: Omit<Outcome, 'summary'>): string {
  if (complete) return 'No findings in what was examined';
  return coverage.examined.length > 0 ? 'Nothing found, but the diagnosis is incomplete' : 'Nothing could be diagnosed';
}

/** Everything that makes a report incomplete, each with its fix. */
export function describeIncomplete({ sources = [], coverage }: Covered): Problem[] {
  const unjudged = coverage?.notExamined.filter(({ type }) => type === 'unjudged') ?? [];
  return [
    ...describeGaps(sources),
    ...unjudged.map(({ what, why, fix }) => ({ problem: `Could not judge ${what}: ${why}`, fix })),
  ];
}

export function describeCoverage(coverage: Coverage): string[] {
  const { gaps, others } = groupUnexamined(coverage);
  return [
    `Examined: ${coverage.examined.join(', ') || 'nothing'}.`,
    ...(gaps ? [`Not examined in full: ${gaps}.`] : []),
    ...others.map(({ what, why }) => `Not examined: ${what}. ${why}`),
  ];
}

/** One entry for each cause. Gaps are only named: `describeIncomplete` gives their causes. */
export function groupUnexamined({ notExamined }: Coverage): { gaps: string; others: { what: string; why: string }[] } {
  const byCause = groupBy(
    notExamined.filter((entry) => !isGap(entry)),
    ({ why, fix }) => (fix ? `${why} ${fix}` : why),
  );
  const names = (entries: readonly { what: string }[]): string =>
    [...new Set(entries.map(({ what }) => what))].join(', ');
  return {
    gaps: names(notExamined.filter(isGap)),
    others: [...byCause].map(([why, alike]) => ({ what: names(alike), why })),
  };
}
