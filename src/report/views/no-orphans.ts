// Clean is a claim too: what to say of a scan that found no orphan.
import { counted, formatNumber, joined } from '../../common/text.ts';
import { VERDICTS } from '../../engine/model/verdict.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { VerdictCounts } from '../../engine/scan/summary.ts';
import type { ScanBasis } from '../documents.ts';

const WAITING = [
  ['review', 'waits for review', 'wait for review'],
  ['blocked', 'is blocked', 'are blocked'],
  ['unknown', 'is unknown', 'are unknown'],
  ['in-flight', 'is in flight', 'are in flight'],
] as const;

type Totals = Pick<ScanReport, 'complete' | 'summary' | 'coverage'>;

/** What is neither an orphan nor plainly fine: `2 wait for review`, `1 is blocked`. */
export function describeWaiting(verdicts: VerdictCounts): string[] {
  return WAITING.filter(([verdict]) => verdicts[verdict] > 0).map(
    ([verdict, one, many]) => `${formatNumber(verdicts[verdict])} ${verdicts[verdict] === 1 ? one : many}`,
  );
}

/** What keeps a scan from being clean besides its orphans. */
export function describeUnsettled({ complete, summary }: Totals): string[] {
  const waiting = describeWaiting(summary.verdicts);
  return complete ? waiting : [...waiting, 'the scan is incomplete'];
}

/** For a scan that found no orphan. */
export function describeNoOrphans(scan: Totals & Pick<ScanReport, 'target'>): string {
  if (scan.target.retiredCluster !== undefined) return describeRetired(scan);
  const unsettled = describeUnsettled(scan);
  if (unsettled.length > 0) return `Nothing is a proven orphan, but ${joined(unsettled)}.`;
  return 'No orphans in what was examined.';
}

/** A retired cluster never has orphans. Totals cannot tell its protected resources from other clusters'. */
function describeRetired({ complete, summary: { verdicts } }: Totals): string {
  const own = VERDICTS.filter((verdict) => verdict !== 'foreign' && verdict !== 'protected');
  const left = own.reduce((total, verdict) => total + verdicts[verdict], 0);
  const what = counted(left, verdicts.protected > 0 ? 'unprotected resource' : 'resource');
  return `The retired cluster left ${what} in what was examined${complete ? '' : ', but the scan is incomplete'}.`;
}

/** Why a plan that holds nothing does not mean that all is well, if it does not. */
export function describeEmptyPlan(scan: ScanBasis): string {
  const { orphan } = scan.summary.verdicts;
  return orphan > 0 ? `The plan leaves out the scan's ${counted(orphan, 'orphan')}.` : describeNoOrphans(scan);
}
