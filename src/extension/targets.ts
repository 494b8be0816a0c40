import * as vscode from 'vscode';
import { UserError } from '../common/errors.ts';
import { after } from '../common/next-step.ts';
import { NOT_CONNECTED } from '../common/refusals.ts';
import type { ScanReport } from '../engine/scan/report.ts';
import type { Cause, Diagnosis } from '../lifecycle/diagnosis.ts';
import { errorDataOf, type ErrorData } from '../protocol/errors.ts';
import type { ConnectParams, DiagnoseParams, TargetInfo } from '../protocol/messages.ts';
import { describeCoverage, describeIncomplete } from '../report/coverage.ts';
import { editorWriter } from '../report/next-steps.ts';
import type { SubnetsReport } from '../report/subnet-documents.ts';
import type { WatchStanding } from '../report/views/watching.ts';
import { describeVerdicts } from '../report/wording.ts';
import type { CallOptions } from './call-options.ts';
import type { Server } from './server.ts';
import { TargetWatches } from './target-watches.ts';
import { isWatched, type SeenByWatch } from './watch-state.ts';

/** What is known of one connected target. It is replaced, never changed. */
export interface TargetState extends TargetInfo {
  readonly params: ConnectParams;
  readonly scan?: ScanReport;
  /** It arrives after its scan, so for a moment it is that of the scan before. */
  readonly subnets?: SubnetsReport;
  readonly causes: readonly Cause[];
  /** Who the user is, by side. */
  readonly identities: Readonly<Record<string, string>>;
  readonly diagnosis?: Diagnosis;
  /** The last diagnosis of everything. One by name does not replace it, or it would pass for all that is stuck. */
  readonly overview?: Diagnosis;
  /** What `diagnosis` was made with. */
  readonly diagnosed?: DiagnoseParams;
  /** Scans also list the account's other groups. */
  readonly wide: boolean;
  readonly scanning: boolean;
  readonly diagnosing: boolean;
  /** Why the last scan failed as a whole. An older `scan` may remain. */
  readonly failure?: ErrorData;
  /** From when the user asks for a watch until they stop it, also if it has failed. */
  readonly watch?: WatchStanding;
  /** A watch's findings. They outlast it, until a diagnosis of everything takes their place. */
  readonly seen?: SeenByWatch;
  /** Set when `scan` came from a watch by itself: the times of the last scan that was asked for, of the last with news, and of its oldest source. */
  readonly unasked?: { askedAt?: string; changedAt?: string; readAt?: string };
}

interface ScanOptions extends CallOptions {
  wide?: boolean;
  /** For timers: never prompts for a sign-in. */
  background?: boolean;
}

/** The connected targets, which the tree and the panel both show. */
export class Targets implements vscode.Disposable {
  private readonly states = new Map<string, TargetState>();
  /** By target: its last scan or diagnosis, for the next to wait on. */
  private readonly reads = new Map<string, Promise<unknown>>();
  private readonly due = new Set<string>();
  private readonly changed = new vscode.EventEmitter<string>();
  private readonly stopListener: vscode.Disposable;

  /** Fires with the id of a target that was added, replaced or removed. */
  readonly onDidChange = this.changed.event;
  readonly watches: TargetWatches;

  constructor(
    private readonly server: Server,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.watches = new TargetWatches(server, {
      get: (id) => this.get(id),
      update: (id, change) => this.update(id, change),
      inTurn: (id, work) => this.inTurn(id, work),
    });
    this.stopListener = server.onDidStop(() => this.all().forEach(({ id }) => this.remove(id)));
  }

  /** In the order that they were connected. */
  all(): TargetState[] {
    return [...this.states.values()];
  }

  find(id: string): TargetState | undefined {
    return this.states.get(id);
  }

  get(id: string): TargetState {
    const state = this.find(id);
    if (!state) throw new UserError(...NOT_CONNECTED);
    return state;
  }

  async connect(params: ConnectParams, options?: CallOptions): Promise<TargetState> {
    const info = await this.server.request('flotsam/connect', params, options);
    const state = { ...info, params, causes: [], identities: {}, wide: false, scanning: false, diagnosing: false };
    this.states.set(info.id, state);
    this.changed.fire(info.id);
    return state;
  }

  async disconnect(targetId: string): Promise<void> {
    this.remove(targetId);
    await this.server.request('flotsam/disconnect', { targetId });
  }

  scan(targetId: string, options: ScanOptions = {}): Promise<ScanReport> {
    return this.inTurn(targetId, () => this.scanNow(targetId, options));
  }

  /** Scans in the background, unless such a scan has yet to start: that one will see the same. */
  async scanSoon(targetId: string): Promise<void> {
    if (this.due.has(targetId)) return;
    this.due.add(targetId);
    await this.inTurn(targetId, () => {
      this.due.delete(targetId);
      return this.scanNow(targetId, { background: true });
    });
  }

  diagnose(targetId: string, diagnosed: DiagnoseParams = {}, options?: CallOptions): Promise<Diagnosis> {
    // Said at once, so that nothing asks for a second diagnosis while this one waits its turn.
    this.update(targetId, { diagnosing: true });
    return this.inTurn(targetId, () => this.diagnoseNow(targetId, diagnosed, options));
  }

  dispose(): void {
    this.stopListener.dispose();
    this.watches.dispose();
    this.changed.dispose();
  }

  /** Reads of one target take turns, so that an older answer never replaces a newer. */
  private inTurn<T>(targetId: string, read: () => Promise<T>): Promise<T> {
    const next = (this.reads.get(targetId) ?? Promise.resolve()).then(read, read);
    this.reads.set(targetId, next);
    return next;
  }

  private async diagnoseNow(targetId: string, diagnosed: DiagnoseParams, options?: CallOptions): Promise<Diagnosis> {
    if (!this.get(targetId).diagnosing) this.update(targetId, { diagnosing: true });
    try {
      const diagnosis = await this.server.request('flotsam/diagnose', { targetId, ...diagnosed }, options);
      const isWhole = diagnosed.subject === undefined;
      this.update(targetId, {
        diagnosis,
        diagnosed,
        diagnosing: false,
        ...(isWhole && { overview: diagnosis }),
        // A watch may have moved on meanwhile. Its next update has these causes, if they still stand.
        ...(isWhole && !isWatched(this.find(targetId) ?? {}) && { causes: diagnosis.causes, seen: undefined }),
      });
      return diagnosis;
    } catch (error) {
      this.update(targetId, { diagnosing: false });
      const { logs = [], auditLogs = [] } = this.find(targetId)?.diagnosed ?? {};
      const { message } = errorDataOf(error);
      if (![...logs, ...auditLogs].some((path) => message.includes(path))) throw error;
      throw new UserError('input', message, 'Put it back, or run Flotsam: Reconnect to drop the added log files.');
    }
  }

  private async scanNow(targetId: string, options: ScanOptions): Promise<ScanReport> {
    const { label, aim, wide: wasWide } = this.get(targetId);
    const { wide = wasWide } = options;
    this.update(targetId, { scanning: true });
    try {
      const { scan: report, ...rest } = await this.read(targetId, { ...options, wide });
      this.update(targetId, { ...rest, scan: report, wide, failure: undefined, unasked: undefined, scanning: false });
      this.log.info(`Scanned ${label}: ${describeVerdicts(report.summary.verdicts)}.`);
      for (const line of describeCoverage(report.coverage, editorWriter(aim))) this.log.info(`${label}: ${line}`);
      for (const { problem, fix } of describeIncomplete(report))
        this.log.warn(`${label}: ${editorWriter(aim)(after(problem, fix))}`);
      // A watch brings its own prices and subnets.
      if (isWatched(this.find(targetId) ?? {})) return report;
      if (this.find(targetId)?.params.options.livePrices) void this.reprice(targetId, report);
      void this.readSubnets(targetId, report);
      return report;
    } catch (error) {
      const isCancelled = error instanceof vscode.CancellationError;
      this.update(targetId, { scanning: false, ...(!isCancelled && { failure: errorDataOf(error) }) });
      throw error;
    }
  }

  /** A watched target is read by its watch, so that no scan of its own can be older than what is shown. */
  private async read(
    targetId: string,
    options: ScanOptions & { wide: boolean },
  ): Promise<Partial<TargetState> & { scan: ScanReport }> {
    const { wide, background } = options;
    if (isWatched(this.get(targetId)) && (await this.watches.refresh(targetId, options))) {
      const { scan } = this.get(targetId);
      if (scan) return { scan };
    }
    const { report, ...rest } = await this.server.request('flotsam/scan', { targetId, wide, background }, options);
    return { ...rest, scan: report };
  }

  /** The bundled prices stay if this fails: the server puts the cause among the scan's notices. */
  private async reprice(targetId: string, report: ScanReport): Promise<void> {
    const priced = await this.server.request('flotsam/livePrices', { targetId }).catch(() => null);
    if (priced && this.find(targetId)?.scan === report) this.update(targetId, { scan: priced });
  }

  /** Outside the turns, so that nothing waits for it. The answer is dropped if a later scan has been shown. */
  private async readSubnets(targetId: string, { scannedAt }: ScanReport): Promise<void> {
    const subnets = await this.server.request('flotsam/subnets', { targetId }).catch((error: unknown) => {
      if (this.find(targetId)) this.log.warn(`Could not read the subnets: ${errorDataOf(error).message}`);
      return undefined;
    });
    if (this.find(targetId)?.scan?.scannedAt === scannedAt) this.update(targetId, { subnets });
  }

  private update(id: string, change: Partial<TargetState>): void {
    const state = this.find(id);
    if (!state) return;
    this.states.set(id, { ...state, ...change });
    this.changed.fire(id);
  }

  private remove(id: string): void {
    this.reads.delete(id);
    this.watches.forget(id);
    if (this.states.delete(id)) this.changed.fire(id);
  }
}
