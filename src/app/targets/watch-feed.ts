import { EventEmitter, once } from 'node:events';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { Cause, LifecycleFinding, Timeline } from '../../lifecycle/diagnosis.ts';
import type { WatchChange, WatchIncident } from '../../protocol/watch.ts';
import type { ReadOnlySession } from '../read-only-session.ts';
import type { Scanned } from '../scan/scanner.ts';
import type { Incidents } from '../watch/incidents.ts';
import type { Watch, WatchUpdate } from '../watch/update.ts';
import { ListMirror } from './list-mirror.ts';

/** It outlives a feed that is restarted, so that the restart neither hides an incident nor repeats one. */
export interface IncidentLog {
  readonly incidents: Incidents;
  /** Those that the client has yet to show. */
  readonly untold: WatchIncident[];
}

interface FeedOptions {
  log: IncidentLog;
  wide?: boolean;
  signal: AbortSignal;
  /** The causes to show beside an update. */
  causesOf: (update: WatchUpdate) => Cause[];
  /** The client has taken in the change that led to this scan. */
  onShown: (scanned: Scanned, wasAskedFor: boolean) => void;
}

/** A watch for a client that asks for each change when it is ready for one, and so skips what it was too slow for. */
export class WatchFeed {
  /** Resolves once the watch has ended, for whatever reason. */
  readonly ended: Promise<void>;

  private readonly watch: Watch;
  private readonly stopped = new AbortController();
  private readonly wakes = new EventEmitter();
  private readonly lists = {
    resources: new ListMirror<ResourceReport>(),
    findings: new ListMirror<LifecycleFinding>(),
    timelines: new ListMirror<Timeline>(),
    causes: new ListMirror<Cause>(),
  };
  private version = 0;
  private unsent: WatchUpdate | undefined;
  private onItsWay: { scanned: Scanned; wasAskedFor: boolean; incidents: number } | undefined;
  /** How many refreshes are under way, and whether the unsent update came during one. */
  private refreshes = 0;
  private wasAskedFor = false;
  private end: { error?: unknown } | undefined;

  constructor(
    session: ReadOnlySession,
    private readonly options: FeedOptions,
  ) {
    const signal = AbortSignal.any([options.signal, this.stopped.signal]);
    this.watch = session.watch({ wide: options.wide, signal, onUpdate: (update) => this.take(update) });
    this.ended = this.watch.done.then(
      () => this.finish({}),
      (error: unknown) => this.finish(signal.aborted ? {} : { error }),
    );
  }

  get isRunning(): boolean {
    return !this.end;
  }

  /** Asking says that the last change is on the screen. Nothing once it has been stopped; throws what ended it. */
  async next(signal?: AbortSignal): Promise<WatchChange | undefined> {
    if (this.onItsWay) this.options.onShown(this.onItsWay.scanned, this.onItsWay.wasAskedFor);
    this.options.log.untold.splice(0, this.onItsWay?.incidents ?? 0);
    this.onItsWay = undefined;
    while (!this.unsent && !this.end) await once(this.wakes, 'wake', { signal });
    if (this.unsent) return this.changeTo(this.unsent);
    if (this.end && 'error' in this.end) throw this.end.error;
    return undefined;
  }

  /** Reads the cloud and the policy now. The change that has `version`, or any later one, shows what that found. */
  async refresh(signal?: AbortSignal): Promise<{ version: number; scanned: Scanned }> {
    signal?.throwIfAborted();
    this.refreshes++;
    const { scanned } = await new Promise<WatchUpdate>((resolve, reject) => {
      signal?.addEventListener('abort', () => reject(signal.reason as Error));
      this.watch.refresh().then(resolve, reject);
    }).finally(() => this.refreshes--);
    return { version: this.version, scanned };
  }

  stop(): Promise<void> {
    this.unsent = undefined;
    this.finish({});
    this.stopped.abort();
    return this.ended;
  }

  private take(update: WatchUpdate): void {
    if (this.end) return;
    this.version++;
    this.unsent = update;
    this.wasAskedFor ||= this.refreshes > 0;
    const { incidents, untold } = this.options.log;
    untold.push(...incidents.follow(update, Date.now()));
    this.wakes.emit('wake');
  }

  private finish(end: { error?: unknown }): void {
    this.end ??= end;
    this.wakes.emit('wake');
  }

  private changeTo(update: WatchUpdate): WatchChange {
    const { lists, version, wasAskedFor } = this;
    const incidents = [...this.options.log.untold];
    const { scanned, subnets, status } = update;
    const { resources, ...scan } = scanned.report;
    const whole = { ...update.diagnosis, causes: this.options.causesOf(update) };
    const { findings, timelines, causes, ...diagnosis } = whole;
    const ofResources = lists.resources.patchTo(resources, { isExact: wasAskedFor });
    const ofFindings = lists.findings.patchTo(findings, { isExact: wasAskedFor });
    [this.unsent, this.wasAskedFor] = [undefined, false];
    this.onItsWay = { scanned, wasAskedFor, incidents: incidents.length };
    return {
      version,
      hasNews: ofResources.hasNews || ofFindings.hasNews,
      scan,
      resources: ofResources.patch,
      diagnosis,
      findings: ofFindings.patch,
      timelines: lists.timelines.patchTo(timelines, { isExact: true }).patch,
      causes: lists.causes.patchTo(causes, { isExact: true }).patch,
      subnets,
      status,
      incidents,
    };
  }
}
