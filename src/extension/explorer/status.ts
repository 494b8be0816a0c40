import type { ScanReport } from '../../engine/report.ts';
import { counted, listed } from '../../engine/text.ts';
import { plainText } from '../../report/escape.ts';
import { formatUsd } from '../../report/wording.ts';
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
  // An incomplete scan, or one with a notice, has not shown that there is nothing.
  const isClean = ({ scan, failure }: TargetState): boolean =>
    !failure && !!scan?.complete && scan.notices.length === 0;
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

  const unread = new Set(scans.flatMap(({ sources }) => sources.filter((each) => each.error).map(({ name }) => name)));
  const held = scans.map(({ summary }) => summary.orphans);
  const usd = held.reduce((total, { cost }) => total + cost.monthlyUsd, 0);
  const subnets = held
    .flatMap((holdings) => holdings.subnets)
    .map(({ subnet, addresses }) => `${counted(addresses, 'IP')} in ${subnet}`);
  const isPartlyPriced = held.some(({ cost }) => cost.unpriced > 0);
  const totals = [
    counted(orphanCount(targets), 'orphan'),
    usd > 0 && `about ${formatUsd(usd)}${isPartlyPriced ? '+' : ''} a month`,
    listed(subnets, SUBNETS_SHOWN),
  ];
  const sentences = [
    unread.size > 0 && `Incomplete: could not read ${listed([...unread])}`,
    filter && `Showing only "${filter}"`,
    totals.filter(Boolean).join(', '),
    `Scanned ${describeAge(oldest)}`,
  ];
  return plainText(`${sentences.filter(Boolean).join('. ')}.`);
}

function isFlagged({ summary: { verdicts } }: ScanReport): boolean {
  return verdicts.orphan + verdicts.review + verdicts.blocked + verdicts['in-flight'] + verdicts.unknown > 0;
}
