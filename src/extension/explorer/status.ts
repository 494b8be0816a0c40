// What stands above the tree, and on its badge.
import { idKey } from '../../common/ids.ts';
import { joined } from '../../common/text.ts';
import { formatDuration, parseTime, SECOND } from '../../common/time.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { withResources } from '../../report/documents.ts';
import { plainText } from '../../report/escape.ts';
import { describeScans, isFlagged } from '../../report/views/scan.ts';
import { clusterKey } from '../cluster-key.ts';
import type { Connection } from '../connections.ts';
import { faultOf } from '../fault.ts';

const JUST_NOW_MS = 90 * SECOND;

/** Each has its own welcome text in package.json. */
export type EmptyState = 'notConnected' | 'restorable';

/** Nothing once the user has asked for any connection: it then has a row, whatever has become of it. */
export function emptyStateOf(connections: readonly Connection[]): EmptyState | undefined {
  if (connections.length === 0) return 'notConnected';
  return connections.every(({ status }) => status === 'remembered') ? 'restorable' : undefined;
}

export function orphanCount(connections: readonly Connection[]): number {
  const scans = countedOnce(connections.flatMap(({ target }) => target?.scan ?? []));
  return scans.reduce((total, { summary }) => total + summary.verdicts.orphan, 0);
}

/** What could not be read comes first. What is then said of the rest names them, and the age of their scans. */
export function headline(connections: readonly Connection[], filter: string, now = Date.now()): string | undefined {
  const sentences = connections.flatMap((connection) => describeGap(connection, connections.length > 1) ?? []);
  if (filter) sentences.push(`Showing only "${filter}".`);

  // A scan that was cut off proves its orphans, and never that there are none.
  const counted = connections.flatMap((connection) => {
    const scan = connection.target?.scan;
    const isTelling = scan && (!faultOf(connection) || scan.summary.verdicts.orphan > 0);
    return isTelling ? { title: connection.title, scan } : [];
  });
  if (counted.length > 0) sentences.push(...describeCounted(counted, connections.length > 1, now));
  return plainText(sentences.join(' ')) || undefined;
}

export function describeAge(scannedAt: string, now = Date.now()): string {
  const ms = now - (parseTime(scannedAt) ?? 0);
  return ms < JUST_NOW_MS ? 'just now' : `${formatDuration(ms)} ago`;
}

function describeCounted(
  counted: readonly { title: string; scan: ScanReport }[],
  isSeveral: boolean,
  now: number,
): string[] {
  const scans = counted.map(({ scan }) => scan);
  const titles = joined(counted.map(({ title }) => title));
  const ages = scans.map(({ scannedAt }) => describeAge(scannedAt, now));
  const age =
    new Set(ages).size > 1 ? joined(counted.map(({ title }, at) => `${title} ${ages[at] ?? ''}`)) : (ages[0] ?? '');
  if (scans.every((scan) => scan.complete && !isFlagged(scan)))
    return [`No orphans in what was examined of ${titles}.`, `Scanned ${age}.`];
  return [...(isSeveral ? [`In ${titles}:`] : []), ...describeScans(countedOnce(scans)).totals, `Scanned ${age}.`];
}

function describeGap(connection: Connection, isOneOfSeveral: boolean): string | undefined {
  const { title, target } = connection;
  const fault = faultOf(connection);
  if (fault) return `${fault.cause}: ${title} could not be ${fault.trouble ? 'read' : 'scanned'}.`;
  if (!target?.scan) return isOneOfSeveral ? `${title} has not been read yet.` : undefined;
  const { gaps } = describeScans([target.scan]);
  return gaps && (isOneOfSeveral ? `${title}: ${gaps}` : gaps);
}

/** Two contexts, or a snapshot and a context, can show one cluster. The newer scan speaks for what both hold. */
function countedOnce(scans: readonly ScanReport[]): ScanReport[] {
  const keyed = scans.map((scan) => ({ scan, key: clusterKey(scan.target) }));
  return keyed.map(({ scan, key }, index) => {
    const newer = keyed.filter(
      (other, at) =>
        other.key === key &&
        (other.scan.scannedAt === scan.scannedAt ? at < index : other.scan.scannedAt > scan.scannedAt),
    );
    if (newer.length === 0) return scan;
    const seen = new Set(
      newer.flatMap((other) =>
        other.scan.resources.flatMap(({ id, verdict }) => (verdict === 'unknown' ? [] : idKey(id))),
      ),
    );
    // An orphan that a whole scan of its kind and scope lacks is gone.
    const listedAgain = newer.flatMap((other) =>
      other.scan.complete && scopeOf(other.scan) === scopeOf(scan) ? other.scan.coverage.examined : [],
    );
    const isGone = ({ kind, verdict }: ResourceReport): boolean => verdict === 'orphan' && listedAgain.includes(kind);
    return withResources(
      scan,
      scan.resources.filter((resource) => !seen.has(idKey(resource.id)) && !isGone(resource)),
    );
  });
}

function scopeOf({ target: { cloud } }: ScanReport): string {
  return idKey(`${cloud?.account ?? ''} ${cloud?.group ?? ''}`);
}
