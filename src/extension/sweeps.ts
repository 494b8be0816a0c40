import * as vscode from 'vscode';
import { UserError } from '../common/errors.ts';
import { SWEEP_RUNNING, UNPINNED } from '../common/refusals.ts';
import type { Plan } from '../engine/sweep/plan.ts';
import type { SweepEvent, SweepReport } from '../engine/sweep/result.ts';
import { errorDataOf, type ErrorData } from '../protocol/errors.ts';
import type { OfPlan, PlanSubject, PreparedPlan } from '../protocol/messages.ts';
import { onlyItems, withoutChains } from '../report/documents.ts';
import type { CallOptions } from './call-options.ts';
import { isUnpinned } from './cluster-key.ts';
import { confirmPlan } from './confirm.ts';
import { OneAtATime } from './one-at-a-time.ts';
import type { PanelRequests } from './panel-requests.ts';
import { describeUnticked, refusalOf } from './refusals.ts';
import type { Server } from './server.ts';
import type { Targets } from './targets.ts';
import type { UntickedByCluster } from './unticked.ts';

export interface EditorPlan extends PreparedPlan {
  /** Says so when it holds less than its command's name suggests. */
  narrowedBy?: string;
}

/** A target's running or last sweep or dry run. */
export interface SweepState {
  readonly prepared: EditorPlan;
  /** What is being carried out: `prepared.plan` without the items that the user unticked. */
  readonly plan: Plan;
  readonly dryRun: boolean;
  /** The ids that asking for a snapshot spared. Resuming must not reach them. */
  readonly kept?: readonly string[];
  status: 'running' | 'stopping' | 'ended';
  /** The latest event of each item, by id. */
  readonly events: Map<string, SweepEvent>;
  /** How many items have a result. */
  finished: number;
  /** One of these two is set once it has ended. */
  report?: SweepReport;
  failure?: ErrorData;
}

export interface SweepChange {
  targetId: string;
  sweep: SweepState;
  /** Those since the last change. Empty when only the status has changed. */
  events: readonly SweepEvent[];
}

/** Plans, dry runs and the one way from the editor to a delete. */
export class Sweeps implements vscode.Disposable {
  private readonly byTarget = new Map<string, { sweep: SweepState; stop: vscode.CancellationTokenSource }>();
  private readonly changed = new vscode.EventEmitter<SweepChange>();
  private readonly requests = new OneAtATime();

  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly targets: Targets,
    private readonly unticked: UntickedByCluster,
    private readonly panel: PanelRequests,
  ) {}

  of(targetId: string): SweepState | undefined {
    return this.byTarget.get(targetId)?.sweep;
  }

  /** Whether a real sweep of this target is running. */
  isApplying(targetId: string): boolean {
    const sweep = this.of(targetId);
    return sweep !== undefined && !sweep.dryRun && sweep.status !== 'ended';
  }

  plan(targetId: string, of: PlanSubject, options?: CallOptions): Promise<PreparedPlan> {
    return this.server.request('flotsam/plan', { targetId, of }, options);
  }

  save(prepared: PreparedPlan, path: string, only?: readonly string[]): Promise<{ digest: string }> {
    return this.server.request('flotsam/savePlan', { ...reference(prepared, only), path });
  }

  /** Re-checks every item, and sends nothing. */
  dryRun(prepared: PreparedPlan, only?: readonly string[]): Promise<SweepReport> {
    return this.run({ prepared, plan: onlyItems(prepared.plan, only), dryRun: true }, (options) =>
      this.server.request('flotsam/dryRun', reference(prepared, only), options),
    );
  }

  /** Runs work that plans, asks and applies, unless some is under way for the target. */
  async alone(targetId: string, work: () => Promise<unknown>): Promise<void> {
    this.assertIdle(targetId);
    await this.requests.run(targetId, work);
  }

  /** Asks the user, then applies the plan or the items in `only`, less what is unticked. */
  async confirmAndApply(prepared: EditorPlan, only?: readonly string[]): Promise<void> {
    const target = this.targets.get(prepared.targetId);
    // Ticks are kept by the cluster's UID too.
    if (isUnpinned(target.target)) throw new UserError(...UNPINNED);
    const unticked = this.unticked.of(target.target);
    const ticked = (plan: Plan): Plan =>
      onlyItems(plan, idsOf(withoutChains(prepared.plan, (item) => unticked.has(item))));
    const asked = onlyItems(prepared.plan, only);
    const spared = asked.items.filter((item) => unticked.has(item));
    const shown = ticked(asked);
    if (shown.items.length === 0) throw refusalOf(prepared, spared);

    const confirmation = await this.server.request('flotsam/confirmation', reference(prepared, idsOf(shown)));
    const notes = [prepared.narrowedBy, describeUnticked(spared)].flatMap((note) => note ?? []);
    const approval = await this.panel.asking(() =>
      confirmPlan(target, { ...prepared, plan: shown }, confirmation, notes),
    );
    if (!approval) return;
    // The panel stays usable while a name is being typed.
    const plan = ticked(shown);
    const kept = approval.snapshotFirst ? confirmation.cannotSnapshot.map(({ id }) => id) : undefined;
    await this.run({ prepared, plan, dryRun: false, kept }, (options) =>
      this.server.request('flotsam/apply', { ...reference(prepared, idsOf(plan)), approval }, options),
    );
  }

  /** Stops sending. Requests in flight are still reported. */
  stop(targetId: string): void {
    const { sweep, stop } = this.byTarget.get(targetId) ?? {};
    if (sweep?.status !== 'running') return;
    sweep.status = 'stopping';
    stop?.cancel();
    this.changed.fire({ targetId, sweep, events: [] });
  }

  dispose(): void {
    this.changed.dispose();
  }

  private async run(
    what: Pick<SweepState, 'prepared' | 'plan' | 'dryRun' | 'kept'>,
    send: (options: CallOptions) => Promise<SweepReport>,
  ): Promise<SweepReport> {
    const { targetId } = what.prepared;
    this.assertIdle(targetId);
    // Whatever is still running is a dry run, which gives way.
    this.stop(targetId);

    const sweep: SweepState = { ...what, status: 'running', events: new Map(), finished: 0 };
    const stop = new vscode.CancellationTokenSource();
    const announce = (events: readonly SweepEvent[]): void => {
      for (const event of events) sweep.events.set(event.id, event);
      sweep.finished += events.filter((event) => event.type === 'finished').length;
      if (this.of(targetId) === sweep) this.changed.fire({ targetId, sweep, events });
    };
    this.byTarget.set(targetId, { sweep, stop });
    announce([]);
    try {
      return (sweep.report = await send({ cancel: stop.token, onEvents: announce }));
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) sweep.failure = errorDataOf(error);
      throw error;
    } finally {
      stop.dispose();
      sweep.status = 'ended';
      announce([]);
    }
  }

  assertIdle(targetId: string): void {
    if (this.isApplying(targetId)) throw new UserError(...SWEEP_RUNNING);
  }
}

function reference({ targetId, planId }: PreparedPlan, only: readonly string[] | undefined): OfPlan {
  return { targetId, planId, only };
}

export function idsOf({ items }: Plan): string[] {
  return items.map(({ id }) => id);
}
