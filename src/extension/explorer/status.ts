import { plainText } from '../../report/escape.ts';
import { describeScans, isFlagged } from '../../report/views/scan.ts';
import type { ConnectorState } from '../connector.ts';
import type { TargetState } from '../targets.ts';
import { describeAge } from './tooltips.ts';

/** Each has its own welcome text in package.json. */
export type EmptyState = 'notConnected' | 'connecting' | 'crashed' | 'signedOut' | 'failed' | 'clean';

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

  const { gaps, totals } = describeScans(scans);
  const sentences = [gaps, filter && `Showing only "${filter}".`, ...totals, `Scanned ${describeAge(oldest)}.`];
  return plainText(sentences.filter(Boolean).join(' '));
}
