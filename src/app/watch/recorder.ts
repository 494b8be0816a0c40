import { parseTime, SECOND } from '../../common/time.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { RecordingWriter } from '../../files/recording-writer.ts';
import { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { awaitedClaims, instanceTransitions } from '../../lifecycle/recording/instances.ts';
import { withGap, type Period } from '../../lifecycle/recording/periods.ts';
import { raceTransitions } from '../../lifecycle/recording/races.ts';
import { Recording } from '../../lifecycle/recording/recording.ts';
import {
  listedTransition,
  RECORDED_SOURCES,
  transitionsOf,
  type Transition,
} from '../../lifecycle/recording/transitions.ts';
import type { Change } from '../../providers/kubernetes/change.ts';
import type { KubeObject, KubeSource } from '../../providers/kubernetes/object.ts';
import { nodeClaims, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import type { WatchGap } from '../../report/watch-documents.ts';
import { recordingFolderOf, storedRecording } from '../lifecycle/recording.ts';
import type { Scanner } from '../scan/scanner.ts';
import { MachineSights } from './machine-sights.ts';

/** Of claims and of Nodes, in memory. The files hold more, and a diagnosis reads them all. */
const MAX_STORIES = 4_000;
const MAX_GAPS = 500;
/** A kubelet can make its Lease just before its Node, so an ownerless one is believed only after this. */
export const LEASE_SETTLES_MS = 2 * SECOND;

const NO_UID =
  'This watch leaves no recording, since the cluster’s UID could not be read. Allow get on the namespace kube-system.';

/** Keeps the lifecycle transitions that one watch sees, in memory for its checks and on disk for later ones. */
export class Recorder {
  /** It includes what earlier watches recorded. */
  readonly logIndex: LogIndex;
  private readonly period: Period;
  private readonly writers?: { folder: string; watch: RecordingWriter; races: RecordingWriter };
  private readonly sights = new MachineSights();
  private readonly settling = new Map<Transition, NodeJS.Timeout>();
  private isClosed = false;

  private constructor(
    private readonly scanner: Scanner,
    private readonly recording: Recording,
    private readonly onSettled: () => void,
  ) {
    const at = this.now();
    this.logIndex = new LogIndex(new Set(), recording);
    this.period = { from: at, to: at, gaps: [] };
    recording.periods.push(this.period);
    const folder = recordingFolderOf(scanner);
    if (folder === undefined) return;
    const now = (): number => this.now();
    const [watch, races] = [new RecordingWriter(folder, 'watch', now), new RecordingWriter(folder, 'races', now)];
    this.writers = { folder, watch, races };
    watch.append({ at, kind: 'watch', step: 'started' });
  }

  /** `onSettled` asks for a round: a change of a moment ago has come to count. */
  static async open(scanner: Scanner, onSettled: () => void = () => {}): Promise<Recorder> {
    const recorder = new Recorder(scanner, new Recording(await storedRecording(scanner), MAX_STORIES), onSettled);
    await recorder.flush();
    return recorder;
  }

  /** A source's first list. Only a claim that has yet to register can be half of a race without changing again. */
  listed(source: KubeSource, objects: readonly KubeObject[], at: number): void {
    if (source !== nodeClaims) return;
    for (const claim of objects as readonly NodeClaim[]) {
      const transition = listedTransition(claim, at);
      const known = this.recording.claims.of(transition.name).findLast(({ uid }) => uid === transition.uid);
      if (!transition.isRegistered || (known && !known.isRegistered)) this.record(transition);
    }
  }

  onChange(change: Change): void {
    for (const transition of transitionsOf(change)) {
      if (transition.kind !== 'lease' || transition.step !== 'created' || transition.isOwned) this.record(transition);
      else this.settle(transition);
    }
  }

  /** When it opens, and again with `until`. Its error is not kept, since that can quote credentials. */
  onGap({ source, since, until }: WatchGap): void {
    const machines = this.scanner.connection.cloud?.machines?.source;
    if (this.isClosed || ![...RECORDED_SOURCES, machines].some((each) => each?.name === source)) return;
    const gap = { source, from: parseTime(since) ?? this.now(), to: parseTime(until) };
    const { period } = this;
    period.gaps = withGap(period.gaps, gap);
    const oldest = period.gaps.length > MAX_GAPS ? period.gaps.find(({ to }) => to !== undefined) : undefined;
    period.gaps = period.gaps.filter((each) => each !== oldest);
    period.from = Math.max(period.from, oldest?.to ?? 0);
    this.writers?.watch.append({ kind: 'gap', ...gap });
  }

  /** Each round, before the checks. */
  onScan(scan: Scan): void {
    const { recording, sights } = this;
    const at = (this.period.to = this.now());
    const catalog = this.scanner.connection.cloud?.machines;
    if (catalog) {
      sights.note(scan.facts.read(catalog.source), at);
      for (const each of instanceTransitions({ recording, scan, catalog, at }, (key) => sights.of(key)))
        this.record(each);
    }
    this.keepRaces();
  }

  /** Claims that went without a providerID, and whose instance may yet appear. */
  awaitedClaims(now: number): { name: string; goneAt: number }[] {
    return awaitedClaims(this.recording, now);
  }

  notices(): string[] {
    const unread = this.recording.problems.map(({ error, fix }) => `${error} ${fix}`);
    if (!this.writers) return [...unread, NO_UID];
    const { folder, watch, races } = this.writers;
    const problem = watch.problem ?? races.problem;
    if (problem === undefined) return unread;
    const fix = 'Fix that, or point FLOTSAM_STATE_DIR at a writable folder.';
    return [...unread, `Cannot write the recording in ${folder}: ${problem}. A later diagnosis will lack it. ${fix}`];
  }

  /** Resolves once another process could read all that has been recorded. */
  async flush(): Promise<void> {
    await Promise.all([this.writers?.watch.flush(), this.writers?.races.flush()]);
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    for (const [transition, timer] of this.settling) {
      clearTimeout(timer);
      this.record(transition);
    }
    this.keepRaces();
    this.isClosed = true;
    this.writers?.watch.append({ at: this.now(), kind: 'watch', step: 'stopped' });
    await Promise.all([this.writers?.watch.close(), this.writers?.races.close()]);
  }

  private settle(transition: Transition): void {
    const timer = setTimeout(() => {
      this.settling.delete(transition);
      this.record(transition);
      this.onSettled();
    }, LEASE_SETTLES_MS);
    this.settling.set(transition, timer.unref());
  }

  private record(transition: Transition): void {
    if (this.isClosed || !this.recording.add(transition)) return;
    this.writers?.watch.append(transition);
    // What follows a race can end it, or show that it was none.
    if (this.recording.isKept(transition)) this.writers?.races.append(transition);
  }

  private keepRaces(): void {
    for (const transition of raceTransitions(this.recording)) {
      if (this.recording.isKept(transition)) continue;
      for (const each of this.recording.keep(transition)) this.writers?.races.append(each);
    }
  }

  private now(): number {
    return this.scanner.connection.clock.now();
  }
}
