// What stands above the tree, and on its badge.
import { idKey } from '../../common/ids.ts';
import { joined } from '../../common/text.ts';
import { formatDuration, parseTime, SECOND } from '../../common/time.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { withResources } from '../../report/documents.ts';
import { plainText } from '../../report/escape.ts';
import { describeScans, isFlagged } from '../../report/views/scan.ts';
import { describeAlarms, subnetAlarms } from '../../report/views/subnets.ts';
import { watchView, type WatchView } from '../../report/views/watching.ts';
import { clusterKey } from '../cluster-key.ts';
import type { Connection } from '../connections.ts';
import { faultOf } from '../fault.ts';
import { isWatched, readAtOf } from '../watch-state.ts';

const JUST_NOW_MS = 90 * SECOND;

interface Counted {
  title: string;
  scan: ScanReport;
  readAt: string;
  watch?: WatchView['state'];
}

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

/** What could not be read comes first, then subnets that run out. What is then said of the rest names them, and the age of their scans. */
export function headline(connections: readonly Connection[], filter: string, now = Date.now()): string | undefined {
  const sentences = connections.flatMap(
    (connection) =>
      describeWatchProblem(connection, connections.length > 1, now) ??
      describeGap(connection, connections.length > 1) ??
      [],
  );
  sentences.push(...connections.flatMap((connection) => describeSubnets(connection, connections.length > 1) ?? []));
  if (filter) sentences.push(`Showing only "${filter}".`);

  // A scan that was cut off proves its orphans, and never that there are none.
  const counted = connections.flatMap((connection) => {
    const { title, target } = connection;
    if (!target?.scan) return [];
    const { scan, watch } = target;
    const { state } = watch ? watchView(watch, now) : {};
    const isTelling = (!faultOf(connection) && state !== 'gap') || scan.summary.verdicts.orphan > 0;
    return isTelling ? { title, scan, readAt: readAtOf(target, scan), watch: state } : [];
  });
  if (counted.length > 0) sentences.push(...describeCounted(counted, connections.length > 1, now));
  return plainText(sentences.join(' ')) || undefined;
}

function describeAge(scannedAt: string, now = Date.now()): string {
  const ms = now - (parseTime(scannedAt) ?? 0);
  return ms < JUST_NOW_MS ? 'just now' : `${formatDuration(ms)} ago`;
}

function describeCounted(counted: readonly Counted[], isSeveral: boolean, now: number): string[] {
  const scans = counted.map(({ scan }) => scan);
  const titles = joined(counted.map(({ title }) => title));
  const ages = describeAges(counted, now);
  if (scans.every((scan) => scan.complete && !isFlagged(scan)))
    return [`No orphans in what was examined of ${titles}.`, ...ages];
  return [...(isSeveral ? [`In ${titles}:`] : []), ...describeScans(countedOnce(scans)).totals, ...ages];
}

/** A watch's last update is recent even in a gap, so its age is not given. */
function describeAges(counted: readonly Counted[], now: number): string[] {
  const live = counted.filter(({ watch }) => watch === 'watching').map(({ title }) => title);
  const scanned = counted.filter(({ watch }) => watch !== 'watching' && watch !== 'gap');
  if (live.length === counted.length) return ['Watching.'];
  const watching = live.length > 0 ? [`Watching ${joined(live)}.`] : [];
  if (scanned.length === 0) return watching;
  const ages = scanned.map(({ readAt }) => describeAge(readAt, now));
  const isNamed = new Set(ages).size > 1 || scanned.length < counted.length;
  const age = isNamed ? joined(scanned.map(({ title }, at) => `${title} ${ages[at] ?? ''}`)) : (ages[0] ?? '');
  return [...watching, `Scanned ${age}.`];
}

/** A scan's subnets arrive after it and would shift the tree, so one that its orphans fill is left to their totals. */
function describeSubnets({ title, target }: Connection, isOneOfSeveral: boolean): string | undefined {
  if (!target?.subnets) return undefined;
  const alarms = subnetAlarms(target.subnets).filter(
    ({ subnet }) => isWatched(target) || subnet.pressure?.cause !== 'leak',
  );
  const text = describeAlarms(alarms);
  return text && (isOneOfSeveral ? `${title}: ${text}` : text);
}

/** In place of the scan's gap, which is the same one, unless the watch has ended. */
function describeWatchProblem(connection: Connection, isOneOfSeveral: boolean, now: number): string | undefined {
  const { title, target } = connection;
  const { state, problem } = target?.watch ? watchView(target.watch, now) : {};
  const also = state === 'ended' ? describeGap(connection, isOneOfSeveral) : undefined;
  return problem && [isOneOfSeveral && `${title}:`, problem, also].filter(Boolean).join(' ');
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
