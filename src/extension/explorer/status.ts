import type { ScanReport } from '../../engine/report.ts';
import { counted, formatNumber, listed } from '../../engine/text.ts';
import { plainText } from '../../report/escape.ts';
import { describeSubnets, formatTotalCost } from '../../report/wording.ts';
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

/** The age of the oldest scan. */
export function scanAge(targets: readonly TargetState[]): string | undefined {
  const [oldest] = targets.flatMap(({ scan }) => scan?.scannedAt ?? []).sort();
  return oldest && `scanned ${describeAge(oldest)}`;
}

/** What stands above the tree: the gaps first, then what the orphans hold. */
export function headline(targets: readonly TargetState[], filter: string): string | undefined {
  const scans = targets.flatMap(({ scan }) => scan ?? []);
  const unread = new Set(scans.flatMap(({ sources }) => sources.filter((each) => each.error).map(({ name }) => name)));
  const [only] = scans.length === 1 ? scans : [];
  const orphans = orphanCount(targets);
  const cost = only?.summary.orphans.cost.priced ? formatTotalCost(only.summary.orphans) : undefined;
  const sentences = [
    unread.size > 0 && `Incomplete: could not read ${listed([...unread])}`,
    filter && `Showing only "${filter}"`,
    orphans > 0 && !only && `${counted(orphans, 'orphan')} in ${formatNumber(scans.length)} clusters`,
    orphans > 0 && only && counted(orphans, 'orphan') + (cost ? `, an estimated ${cost} a month` : ''),
    ...(only ? describeSubnets(only.summary.orphans).slice(0, SUBNETS_SHOWN) : []),
  ].filter((sentence) => typeof sentence === 'string' && sentence !== '');
  return sentences.length > 0 ? plainText(`${sentences.join('. ')}.`) : undefined;
}

function isFlagged({ summary: { verdicts } }: ScanReport): boolean {
  return verdicts.orphan + verdicts.review + verdicts.blocked + verdicts['in-flight'] + verdicts.unknown > 0;
}
