import * as vscode from 'vscode';
import { errorDataOf } from '../protocol/errors.ts';
import type { WatchChange, Watched, WatchIncident } from '../protocol/watch.ts';
import { withoutTrends } from '../report/views/subnets.ts';
import { oldestRead } from '../report/views/watching.ts';
import type { CallOptions } from './call-options.ts';
import type { Server } from './server.ts';
import type { TargetState } from './targets.ts';
import { WatchFollower } from './watch-follower.ts';
import { changedAtOf, isWatched } from './watch-state.ts';

/** What a watch needs of the targets. */
interface States {
  get(id: string): TargetState;
  update(id: string, change: Partial<TargetState>): void;
  inTurn<T>(id: string, work: () => Promise<T>): Promise<T>;
}

/** The watches that the user has asked for, which keep their targets' states current. None outlives its target. */
export class TargetWatches implements vscode.Disposable {
  private readonly followers = new Map<string, WatchFollower>();
  private readonly incident = new vscode.EventEmitter<{ targetId: string; incident: WatchIncident }>();
  private readonly failure = new vscode.EventEmitter<{ targetId: string; error: unknown }>();

  readonly onIncident = this.incident.event;
  /** An error has ended a watch. */
  readonly onFailure = this.failure.event;

  constructor(
    private readonly server: Server,
    private readonly states: States,
  ) {}

  /** Resolves once everything has been listed and shown. One that is running goes on. */
  async start(targetId: string, { isResumed = false } = {}): Promise<void> {
    // In turn, so that no scan from before the watch can answer after it.
    await this.states.inTurn(targetId, async () => {
      const target = this.states.get(targetId);
      if (!isWatched(target)) await this.begin(targetId, { wide: target.wide, isResumed });
    });
    // Whatever ended it sooner has been reported.
    if (!(await this.followers.get(targetId)?.reach(1))) throw new vscode.CancellationError();
  }

  /** What it last saw stays, with its age. */
  async stop(targetId: string): Promise<void> {
    this.end(targetId, undefined);
    await this.server.request('flotsam/stopWatching', { targetId });
  }

  /** A watched target's scan. Call it in turn. True once what it found has been shown, and false if the watch ends first. */
  async refresh(targetId: string, options: CallOptions & { wide: boolean; background?: boolean }): Promise<boolean> {
    const { wide, background } = options;
    if (wide !== this.states.get(targetId).wide)
      return (await this.begin(targetId, { wide, isResumed: true })).reach(1);
    const follower = this.followers.get(targetId);
    try {
      const { version } = await this.server.request('flotsam/refreshWatch', { targetId, background }, options);
      return (await follower?.reach(version)) ?? false;
    } catch (error) {
      if (this.followers.get(targetId) === follower) throw error;
      return false;
    }
  }

  /** Chooses between the watch's findings and the user's own diagnosis, for the panel. */
  show(targetId: string, isShown: boolean): void {
    const { seen } = this.states.get(targetId);
    if (seen && seen.isShown !== isShown) this.states.update(targetId, { seen: { ...seen, isShown } });
  }

  /** For a target that is going. */
  forget(targetId: string): void {
    this.followers.get(targetId)?.stop();
    this.followers.delete(targetId);
  }

  dispose(): void {
    this.incident.dispose();
    this.failure.dispose();
  }

  private async begin(targetId: string, options: { wide: boolean; isResumed: boolean }): Promise<WatchFollower> {
    this.forget(targetId);
    await this.server.request('flotsam/watch', { targetId, ...options });
    this.states.update(targetId, { wide: options.wide, watch: { gaps: [] } });
    const follower = new WatchFollower(this.server, targetId, {
      onChange: (watched, change) => this.take(targetId, watched, change),
      onFailure: (error) => this.fail(targetId, error),
    });
    this.followers.set(targetId, follower);
    return follower;
  }

  private take(targetId: string, { scan, diagnosis }: Watched, change: WatchChange): void {
    const before = this.states.get(targetId);
    const watch = { heardAt: Date.now(), gaps: change.status.gaps };
    const seen = { diagnosis, isShown: before.seen?.isShown ?? !before.diagnosis };
    const unasked = {
      askedAt: before.unasked?.askedAt ?? before.scan?.scannedAt,
      changedAt: change.hasNews ? scan.scannedAt : changedAtOf(before),
      readAt: oldestRead(change.status, scan.scannedAt),
    };
    const subnets = change.subnets ?? before.subnets;
    this.states.update(targetId, { scan, causes: diagnosis.causes, subnets, watch, seen, unasked, failure: undefined });
    for (const incident of change.incidents) this.incident.fire({ targetId, incident });
  }

  /** Nothing renews a forecast from here on. */
  private end(targetId: string, watch: TargetState['watch']): void {
    this.forget(targetId);
    const { subnets } = this.states.get(targetId);
    this.states.update(targetId, { watch, subnets: subnets && withoutTrends(subnets) });
  }

  private fail(targetId: string, error: unknown): void {
    this.end(targetId, { gaps: [], failure: errorDataOf(error) });
    this.failure.fire({ targetId, error });
    // The failure may have been on this side.
    this.server.request('flotsam/stopWatching', { targetId }).catch(() => undefined);
  }
}
