import { idKey } from '../../common/ids.ts';
import { parseTime } from '../../common/time.ts';
import type { Reading } from '../../engine/model/source.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { RecordingWriter } from '../../files/recording-writer.ts';
import { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { doubtsFrom, LEASE_SETTLES_MS, wasBlindToNode } from '../../lifecycle/recording/doubts.ts';
import { awaitedClaims, checkedGuess, InstanceTies, isGuess } from '../../lifecycle/recording/instances.ts';
import type { Blindness } from '../../lifecycle/recording/periods.ts';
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
import { WatchCoverage } from './coverage.ts';
import { MachineSights } from './machine-sights.ts';

/** Of claims and of Nodes, in memory. The files hold more, and a diagnosis reads them all. */
const MAX_STORIES = 4_000;
/** The source of a gap in which the cloud's machines were not judged. */
const MACHINES = 'machines';

const NO_MACHINES = 'This watch cannot see a launch race, since machines are not among the kinds asked for.';
const NO_UID =
  'This watch leaves no recording, since the cluster’s UID could not be read. Allow get on the namespace kube-system.';

/** Keeps the lifecycle transitions that one watch sees, in memory for its checks and on disk for later ones. */
export class Recorder {
  /** It includes what earlier watches recorded. */
  readonly logIndex: LogIndex;
  readonly coverage: WatchCoverage;
  private readonly writers?: { folder: string; watch: RecordingWriter; races: RecordingWriter };
  private readonly sights = new MachineSights();
  private readonly ties = new InstanceTies();
  private readonly settling = new Map<Transition, NodeJS.Timeout>();
  /** Ownerless Leases, with the time up to which the streams must show that no Node followed. */
  private readonly unconfirmed = new Map<Transition, number>();
  /** The earliest time that a conclusion waits for the coverage to reach. */
  private awaitedAt: number | undefined;
  private isClosed = false;

  private constructor(
    private readonly scanner: Scanner,
    private readonly recording: Recording,
    private readonly onSettled: () => void,
  ) {
    this.logIndex = new LogIndex(new Set(), recording);
    this.coverage = new WatchCoverage(scanner.connection.clock);
    const { period } = this.coverage;
    recording.periods.push(period);
    const folder = recordingFolderOf(scanner);
    if (folder !== undefined) {
      const clock = { now: () => this.now(), coveredUntil: () => this.coverage.until };
      const watch = new RecordingWriter(folder, 'watch', clock);
      this.writers = { folder, watch, races: new RecordingWriter(folder, 'races', clock) };
      watch.append({ at: period.from, kind: 'watch', step: 'started' });
    }
    if (this.lacksMachines) this.recordGap({ source: MACHINES, from: period.from });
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

  /** Every change of the source up to this time has been told. */
  onFresh(source: KubeSource, at: number): void {
    this.coverage.noteFresh(source, at);
    this.wakeIfCovered();
  }

  /** When it opens, and again with `until`. Its error is not kept, since that can quote credentials. */
  onGap({ source: named, since, until }: WatchGap): void {
    const { connection, kinds } = this.scanner;
    const isRead = [...RECORDED_SOURCES, connection.cloud?.machines?.source].some((each) => each?.name === named);
    // What was read and could not be judged goes under its kinds.
    const isUnjudged = kinds.some(({ isMachine, name }) => isMachine && named.split(', ').includes(name));
    if (this.isClosed || !(isRead || isUnjudged)) return;
    const gap = { source: isRead ? named : MACHINES, from: parseTime(since) ?? this.now(), to: parseTime(until) };
    this.recordGap(gap);
    for (const doubt of doubtsFrom(this.recording, gap, this.now())) this.record(doubt);
    this.wakeIfCovered();
  }

  /** A gap that leaves the scan whole, and only the recording short. */
  onBlind(gap: Blindness): void {
    if (!this.isClosed) this.recordGap(gap);
  }

  /** Each round, before the checks. `coveredUntil` is from before the scan read its lists. An instance that names no claim waits for `claimsFor`. */
  onScan(scan: Scan, coveredUntil: number, claimsFor: (instanceId: string) => Reading<NodeClaim> | undefined): void {
    const { recording, sights } = this;
    const at = this.now();
    this.coverage.period.to = coveredUntil;
    for (const [lease, dueAt] of this.unconfirmed) if (dueAt <= coveredUntil) this.release(lease);
    const awaited = [...this.unconfirmed.values()];
    const catalog = this.scanner.connection.cloud?.machines;
    if (catalog) {
      sights.note(scan.facts.read(catalog.source), at);
      const context = { recording, scan, catalog, at };
      for (const each of this.ties.transitions(context, (key) => sights.of(key))) {
        const id = each.instance?.id ?? '';
        // A claim is made before its machine, so streams that were alive when that was first read would have shown one.
        const { firstReadAt } = sights.of(idKey(id));
        if (firstReadAt > coveredUntil) awaited.push(firstReadAt);
        else if (!isGuess(each)) this.record(each);
        else {
          const claims = claimsFor(id);
          const checked = claims && checkedGuess(each, claims, context);
          if (checked) this.record(checked);
        }
      }
    }
    this.awaitedAt = awaited.length > 0 ? Math.min(...awaited) : undefined;
    this.wakeIfCovered();
    this.keepRaces();
  }

  /** The streams that must show themselves alive before a race can be told. */
  awaitedStreams(): KubeSource[] {
    return this.awaitedAt === undefined ? [] : this.coverage.behind(this.awaitedAt);
  }

  /** Claims that went without a providerID, and whose instance may yet appear. */
  awaitedClaims(now: number): { name: string; goneAt: number }[] {
    return awaitedClaims(this.recording, now);
  }

  notices(): string[] {
    const unread = this.recording.problems.map(({ error, fix }) => `${error} ${fix}`);
    if (this.lacksMachines && this.scanner.options.kinds?.length) unread.push(NO_MACHINES);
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
    const until = (this.coverage.period.to = this.coverage.until);
    for (const [lease, timer] of this.settling) {
      clearTimeout(timer);
      this.unconfirmed.set(lease, lease.at);
    }
    for (const [lease, dueAt] of this.unconfirmed) this.release(lease, dueAt > until);
    this.keepRaces();
    this.isClosed = true;
    this.writers?.watch.append({ at: until, kind: 'watch', step: 'stopped' });
    await Promise.all([this.writers?.watch.close(), this.writers?.races.close()]);
  }

  /** A cloud whose machines Flotsam never judges is no gap of one watch. */
  private get lacksMachines(): boolean {
    const { connection, kinds } = this.scanner;
    return (!connection.cloud || !!connection.cloud.machines) && !kinds.some(({ isMachine }) => isMachine);
  }

  private settle(lease: Transition): void {
    const timer = setTimeout(() => {
      this.settling.delete(lease);
      const isAdopted = this.recording.nodes.of(lease.name).some(({ uid, isOwned }) => uid === lease.uid && isOwned);
      if (isAdopted) this.record(lease);
      else this.unconfirmed.set(lease, this.now());
      this.onSettled();
    }, LEASE_SETTLES_MS);
    this.settling.set(lease, timer.unref());
  }

  private release(lease: Transition, isUnconfirmed = false): void {
    this.unconfirmed.delete(lease);
    this.record(lease);
    if (isUnconfirmed || this.coverage.period.gaps.some((gap) => wasBlindToNode(gap, lease)))
      this.record({ ...lease, at: this.now(), step: 'doubted', isInferred: undefined });
  }

  private wakeIfCovered(): void {
    if (this.awaitedAt === undefined || this.coverage.until < this.awaitedAt) return;
    this.awaitedAt = undefined;
    this.onSettled();
  }

  private recordGap(gap: Blindness): void {
    this.coverage.noteGap(gap);
    this.writers?.watch.append({ kind: 'gap', ...gap });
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
