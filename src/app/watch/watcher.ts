import { isoTime, optionalIsoTime } from '../../common/time.ts';
import { sourcesOf } from '../../engine/model/kind.ts';
import type { Source } from '../../engine/model/source.ts';
import { alsoNotExamined } from '../../engine/scan/coverage.ts';
import { scan } from '../../engine/scan/scan.ts';
import { karpenterDeployments } from '../../lifecycle/cluster/sources.ts';
import type { Change } from '../../providers/kubernetes/change.ts';
import type { ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import { NODE_POOL_LABEL } from '../../providers/kubernetes/lookups.ts';
import { nodeClaims, nodeLeases, nodes } from '../../providers/kubernetes/sources.ts';
import type { WatchEvent, WatchNews } from '../../report/watch-documents.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import type { Alarm } from './alarm.ts';
import { CloudFollower } from './cloud-follower.ts';
import type { ClusterListener } from './cluster-lists.ts';
import { DirectClaims } from './direct-claims.ts';
import { findingSources, WatchFindings } from './findings.ts';
import { GapLog } from './gap-log.ts';
import type { HeldState } from './held-state.ts';
import { Mirror } from './mirror.ts';
import { News } from './news.ts';
import type { Pace } from './pace.ts';
import type { Recorder } from './recorder.ts';
import { SubnetFollower } from './subnet-follower.ts';
import { Suspects, type Address } from './suspects.ts';
import type { WatchOptions, WatchUpdate } from './update.ts';

interface Parts extends WatchOptions {
  pace: Pace;
  state: HeldState;
  recorder: Recorder;
  stop: AbortController;
  nextRound: Alarm;
}

interface Refresh {
  askedAt: number;
  resolve(update: WatchUpdate): void;
}

/** Judges what it holds in rounds: soon after a change, and now and then without one. It keeps no round's scan, which is most of the memory. */
export class Watcher {
  private readonly mirror: Mirror;
  private readonly cloud: CloudFollower;
  private readonly claims: DirectClaims;
  private readonly subnets: SubnetFollower;
  private readonly suspects: Suspects;
  private readonly findings: WatchFindings;
  private readonly gaps: GapLog;
  private readonly news = new News();
  private readonly nextRound: Alarm;
  /** A change in any other source can wait for the next round. */
  private readonly urgentSources: ReadonlySet<Source>;
  private readonly startedAt: number;
  private readonly loops: Promise<void>[] = [];
  private failure: { error: unknown } | undefined;
  private refreshes: Refresh[] = [];
  private hasListed = false;
  private lastGoodAt: number | undefined;

  constructor(
    private readonly scanner: Scanner,
    cluster: ClusterConnection,
    private readonly parts: Parts,
  ) {
    const { connection } = scanner;
    const { pace, recorder, wide, stop } = parts;
    const { signal } = stop;
    const onRead = (): void => this.nextRound.set();
    this.startedAt = this.now;
    this.nextRound = parts.nextRound;
    this.mirror = new Mirror(connection, cluster, { pace, signal, wide, listener: this.clusterListener() });
    const { lists, direct, readers } = this.mirror;
    const awaitedClaims = recorder.awaitedClaims.bind(recorder);
    const onBlind = recorder.onBlind.bind(recorder);
    this.cloud = new CloudFollower(connection, { lists, direct, pace, signal, awaitedClaims, onRead, onBlind });
    this.claims = new DirectClaims(connection, { pace, signal, onRead });
    this.subnets = new SubnetFollower(scanner, signal, onRead);
    this.suspects = new Suspects(direct, pace);
    this.findings = new WatchFindings(connection, { readers, direct, pace, signal });
    this.gaps = new GapLog((gap) => recorder.onGap(gap));
    this.urgentSources = new Set([...sourcesOf(scanner.kinds), nodeClaims, nodes, nodeLeases]);
  }

  private get now(): number {
    return this.scanner.connection.clock.now();
  }

  async run(): Promise<void> {
    await this.guarded(this.judgeUntilStopped());
    if (this.hasListed && !this.failure) await this.confirmEnd();
    this.mirror.watched.close();
    for (const loop of this.loops) await loop;
    await this.parts.recorder.close();
    if (this.failure) throw this.failure.error;
  }

  refresh(): Promise<WatchUpdate> {
    this.cloud.listNow();
    this.mirror.watched.confirm(this.mirror.watched.unconfirmedSince(Infinity));
    return new Promise((resolve) => this.refreshes.push({ askedAt: this.now, resolve }));
  }

  /** The recording ends where the streams were last shown alive, which on a quiet cluster can be a minute ago. */
  private async confirmEnd(): Promise<void> {
    const { recorder, pace } = this.parts;
    const stoppedAt = this.now;
    this.mirror.watched.confirm(recorder.coverage.behind(stoppedAt));
    for (let waitedMs = 0; waitedMs < pace.partingMs && recorder.coverage.until < stoppedAt; waitedMs += pace.gatherMs)
      await this.scanner.connection.clock.sleep(pace.gatherMs);
  }

  private keep(loop: Promise<void>): void {
    this.loops.push(this.guarded(loop));
  }

  /** A loop that fails ends them all. */
  private guarded(loop: Promise<void>): Promise<void> {
    const { stop } = this.parts;
    const onFailure = (error: unknown): void => {
      if (!stop.signal.aborted) this.failure = { error };
      stop.abort();
    };
    return loop.catch(onFailure);
  }

  private async judgeUntilStopped(): Promise<void> {
    const { pace, stop } = this.parts;
    await this.prime();
    this.keep(this.cloud.run());
    this.keep(this.claims.run());
    this.keep(this.subnets.run());
    await this.round();
    while (await this.nextRound.wait(pace.tickMs)) {
      const startedAt = performance.now();
      await this.round();
      // However busy the cluster, half the time is left for reading it.
      await this.scanner.connection.clock.sleep(Math.max(pace.restMs, performance.now() - startedAt), stop.signal);
    }
  }

  /** Lists everything, and reads what the first findings rest on, so that they do not change a moment later. */
  private async prime(): Promise<void> {
    const { scanned } = await this.judge(false);
    this.hasListed = true;
    await this.cloud.read(this.findings.machinesToRead(scanned.scan, this.parts.recorder.logIndex, this.now));
  }

  private async round(): Promise<void> {
    const { pace, recorder, stop, onUpdate } = this.parts;
    const { listedAt } = this.cloud;
    const served = this.servedRefreshes();
    const { scanned, toRead } = await this.judge(served.length > 0);
    const diagnosed = await this.findings.diagnose(scanned, recorder.logIndex, this.now);
    stop.signal.throwIfAborted();
    this.nextRound.set(diagnosed.nextAt);
    this.cloud.want([...toRead, ...diagnosed.toRead]);
    this.subnets.follow(scanned, listedAt);

    const { now } = this;
    if (scanned.report.complete) this.lastGoodAt = now;
    const { watched, lists } = this.mirror;
    const gaps = this.gaps.follow(scanned.report, now, (source) => watched.gapSince(source) ?? lists.gapSince(source));
    const status = {
      startedAt: isoTime(this.startedAt),
      gaps: this.gaps.open,
      lastGoodScanAt: optionalIsoTime(this.lastGoodAt),
      cloudReadAt: this.scanner.connection.live?.cloud && isoTime(listedAt),
      clusterReadAt: isoTime(recorder.coverage.until),
    };
    const state = { scanned, diagnosis: diagnosed.diagnosis, subnets: this.subnets.report, status };
    const news: WatchNews[] = [
      ...gaps.map((gap) => ({ type: 'gap' as const, ...gap })),
      ...this.news.since(state, now),
    ];
    const events = news.map(({ type, ...rest }) => ({ version: 1, type, at: isoTime(now), ...rest }) as WatchEvent);
    const update = { ...state, events };
    onUpdate(update);
    this.refreshes = this.refreshes.filter((each) => !served.includes(each));
    for (const each of served) each.resolve(update);
    if (await this.parts.state.exchange(scanned.scan, pace.tickMs)) this.mirror.answers.forgetUnused();
  }

  /** Whoever asked takes the answer for a scan, so it waits for the cloud's list and for a sign of life from each stream. */
  private servedRefreshes(): Refresh[] {
    const { watched } = this.mirror;
    return this.refreshes.filter(({ askedAt }) => {
      if (askedAt > this.cloud.listedAt) return false;
      const unconfirmed = watched.unconfirmedSince(askedAt);
      watched.confirm(unconfirmed);
      if (unconfirmed.length > 0) this.nextRound.set(this.now + this.parts.pace.restMs);
      return unconfirmed.length === 0;
    });
  }

  private async judge(isAskedFor: boolean): Promise<{ scanned: Scanned; toRead: Address[] }> {
    const { scanner, mirror } = this;
    const { state, recorder, stop, wide, onProgress } = this.parts;
    const { connection } = scanner;
    if (isAskedFor) {
      mirror.answers.forgetAll();
      await state.reloadDeleted();
    }
    await state.reloadPolicy();
    const coveredUntil = recorder.coverage.until;
    const request = {
      target: connection.target,
      kinds: scanner.kinds,
      extraSources: findingSources(connection),
      gateways: mirror.readers,
      clock: connection.clock,
      settings: scanner.settings(state.policy, state.memory.seenTimes),
      deletedUids: state.memory.deletedUids,
      signal: stop.signal,
      onProgress: this.hasListed ? undefined : onProgress,
    };
    let judged = await scan(request);
    // An object that has only just been made is no sign of a filtered list, unless its stream never brings it.
    if (mirror.wasBehind()) {
      await connection.clock.sleep(this.parts.pace.streamLagMs, stop.signal);
      judged = await scan(request);
    }
    const settled = this.suspects.settle({ ...judged, isUnconfirmed: true }, this.now);
    this.nextRound.set(settled.nextAt);
    recorder.onScan(settled.scan, coveredUntil, (instanceId) => this.claims.take(instanceId));
    mirror.watched.confirm(recorder.awaitedStreams());
    const notices = [...state.notices, ...recorder.notices()];
    const scanned = {
      ...scanner.present(settled.scan, { policy: state.policy, notices, wide }),
      logIndex: recorder.logIndex,
    };
    return {
      scanned: { ...scanned, report: alsoNotExamined(scanned.report, state.policyGap) },
      toRead: settled.toRead,
    };
  }

  private clusterListener(): ClusterListener {
    const { recorder, pace } = this.parts;
    return {
      onStarted: (loop) => this.keep(loop),
      onListed: (source, objects) => recorder.listed(source, objects, this.now),
      onChange: (change) => this.onChange(change),
      onFresh: (source, at) => recorder.onFresh(source, at),
      onState: () => this.nextRound.set(this.now + pace.gatherMs),
      onGapClosed: (source, gap, since) => {
        this.mirror.answers.forgetAll();
        if (this.hasListed) this.gaps.noteClosed(source.name, gap, since, this.now);
      },
    };
  }

  private onChange(change: Change): void {
    const { source, object, type } = change;
    this.parts.recorder.onChange(change);
    this.mirror.answers.forget(source, object.id);
    const isOfKarpenter = source === karpenterDeployments || NODE_POOL_LABEL in object.metadata.labels;
    if (isOfKarpenter) this.mirror.watched.lookFor(nodeClaims);
    if (!this.urgentSources.has(source)) return;
    this.nextRound.set(this.now + this.parts.pace.gatherMs);
    if (type === 'deleted' && source !== nodeLeases) this.cloud.onOwnerGone();
  }
}
