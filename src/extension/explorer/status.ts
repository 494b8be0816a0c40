import { isUnread, leftovers, type ScanReport } from '../../engine/scan/report.ts';
import type { VerdictCounts } from '../../engine/scan/summary.ts';
import { counted, joined, listed } from '../../common/text.ts';
import { VERDICTS } from '../../engine/model/verdict.ts';
import { describeWaiting } from '../../report/coverage.ts';
import { plainText } from '../../report/escape.ts';
import { describeLeftovers, formatUsd } from '../../report/wording.ts';
import type { ConnectorState } from '../connector.ts';
import type { TargetState } from '../targets.ts';
import { describeAge } from './tooltips.ts';

/** Each has its own welcome text in package.json. */
export type EmptyState = 'notConnected' | 'connecting' | 'crashed' | 'signedOut' | 'failed' | 'clean';

const SUBNETS_SHOWN = 2;

/** Why the tree has nothing worth showing. Nothing if it has. */
export function emptyStateOf(targets: readonly TargetState[], connector: ConnectorState): EmptyState | undefined {
  if (targets.length === 0) {
    if (connector.type === 'failed') return connector.failure.kind === 'signed-out' ? 'signedOut' : 'failed';
    return connector.type === 'idle' ? 'notConnected' : connector.type;
  }
  if (targets.some(({ scan, diagnosis }) => (scan && isFlagged(scan)) || diagnosis?.findings.length)) return undefined;
  if (targets.every(isSignedOut)) return 'signedOut';
  if (targets.every(({ scan, failure }) => failure && !scan)) return 'failed';
  // The welcome text is fixed, so it can stand only for a scan of a cloud that left out no more than any other does.
  const isClean = ({ scan, failure }: TargetState): boolean =>
    !failure &&
    !!scan?.complete &&
    scan.notices.length === 0 &&
    scan.coverage.notExamined.every(({ type, side }) => type === 'unsupported' && side !== undefined);
  return targets.every(isClean) ? 'clean' : undefined;
}

export function isSignedOut({ scan, failure }: TargetState): boolean {
  return failure?.kind === 'signed-out' || !!scan?.sources.some((source) => source.signedOut);
}

export function orphanCount(targets: readonly TargetState[]): number {
  return targets.reduce((total, { scan }) => total + (scan?.summary.verdicts.orphan ?? 0), 0);
}

/** What stands above the tree: the gaps first, then what the orphans hold, and the age of the oldest scan. */
export function headline(targets: readonly TargetState[], filter: string): string | undefined {
  const scans = targets.flatMap(({ scan }) => scan ?? []);
  const [oldest] = scans.map(({ scannedAt }) => scannedAt).sort();
  if (oldest === undefined) return undefined;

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
  const orphans = orphanCount(targets);
  const verdicts = Object.fromEntries(
    VERDICTS.map((verdict) => [verdict, scans.reduce((total, { summary }) => total + summary.verdicts[verdict], 0)]),
  ) as VerdictCounts;
  const held = scans.map(({ summary }) => summary.orphans);
  const usd = held.reduce((total, { cost }) => total + cost.monthlyUsd, 0);
  const subnets = held
    .flatMap((holdings) => holdings.subnets)
    .map(({ subnet, addresses }) => `${counted(addresses, 'IP')} in ${subnet}`);
  const isPartlyPriced = held.some(({ cost }) => cost.unpriced > 0);
  const totals = [
    orphans > 0 ? counted(orphans, 'orphan') : '0 orphans in what was examined',
    orphans === 0 && joined(describeWaiting(verdicts)),
    usd > 0 && `about ${formatUsd(usd)}${isPartlyPriced ? '+' : ''} a month`,
    listed(subnets, SUBNETS_SHOWN),
  ];
  const left = scans.flatMap((scan) => describeLeftovers(scan)?.replace(/\.$/, '') ?? []);
  const sentences = [
    gaps.length > 0 && `Incomplete: ${gaps.join('; ')}`,
    filter && `Showing only "${filter}"`,
    (orphans > 0 || left.length < scans.length) && totals.filter(Boolean).join(', '),
    ...left,
    `Scanned ${describeAge(oldest)}`,
  ];
  return plainText(`${sentences.filter(Boolean).join('. ')}.`);
}

function isFlagged(scan: ScanReport): boolean {
  const { verdicts } = scan.summary;
  if (leftovers(scan).length > 0) return true;
  return verdicts.orphan + verdicts.review + verdicts.blocked + verdicts['in-flight'] + verdicts.unknown > 0;
}
