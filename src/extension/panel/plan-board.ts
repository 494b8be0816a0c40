import { refOf } from '../../common/ids.ts';
import { after } from '../../common/next-step.ts';
import type { Plan, PlanItem } from '../../engine/sweep/plan.ts';
import type { Result, SweepEvent, SweepReport } from '../../engine/sweep/result.ts';
import type { PreparedPlan } from '../../protocol/messages.ts';
import type { ItemState, PlanHeader, PlanRow } from '../../protocol/panel-plan.ts';
import { onlyItems } from '../../report/documents.ts';
import { describeEmptyPlan } from '../../report/views/no-orphans.ts';
import { planView } from '../../report/views/plan.ts';
import { describeMissingAccess } from '../../report/views/results.ts';
import type { SweepState } from '../sweeps.ts';

const TITLES = { sweep: 'A sweep', delete: 'A selection', repair: 'A repair', file: 'A saved plan' };

const DONE: readonly (ItemState['status'] | undefined)[] = ['deleted', 'repaired'];

/** One plan as the panel shows it, across its dry run, a sweep, and the sweeps that resume or retry that. */
export class PlanBoard {
  isConfirming = false;
  private readonly states = new Map<string, ItemState>();
  private readonly results = new Map<string, Result>();
  private hasEnded = false;

  constructor(
    private sweep: SweepState,
    readonly unticked: Set<string>,
  ) {
    this.begin(sweep);
  }

  get prepared(): PreparedPlan {
    return this.sweep.prepared;
  }

  get header(): PlanHeader {
    const { planId, purpose, plan, digest, basis, machineLimit, kinds, estimateMs, missingAccess } = this.prepared;
    const { failure, report, dryRun } = this.sweep;
    const warnings = describeMissingAccess(missingAccess).map(({ problem, fix }) => after(problem, fix));
    warnings.push(...(basis?.notices ?? []));
    if (dryRun && this.wasStopped) warnings.push('The dry run was stopped. What it did not reach is left out.');
    return {
      id: planId,
      title: TITLES[purpose],
      createdAt: plan.createdAt,
      digest,
      kinds,
      machineLimit,
      whyEmpty: basis && plan.items.length === 0 ? describeEmptyPlan(basis) : undefined,
      isRepair: planView(plan.items.slice(0, 1), kinds).verb === 'Repair',
      phase: this.phase,
      estimateMs,
      warnings,
      error: failure ? after(failure.message, failure.fix) : report?.journalError,
    };
  }

  /** The planned items in their order, then what the plan leaves alone. */
  get entries(): (PlanItem | Result)[] {
    const { items, skipped } = this.prepared.plan;
    return [...items, ...skipped];
  }

  rowOf(entry: PlanItem | Result, index: number): PlanRow {
    const { id, kind, name, verdict } = entry;
    if ('outcome' in entry) {
      return { id, kind, name, verdict, takes: [], holds: [], notes: [], isTicked: false, state: stateOf(entry, true) };
    }
    const { takes, holds, notes, cost, reason } = entry;
    const state = this.states.get(id) ?? { id, status: 'skipped', reason: 'It was not checked.', isOpen: false };
    const isTicked = !this.unticked.has(id);
    return {
      id,
      kind,
      name,
      verdict,
      order: index + 1,
      takes,
      holds,
      notes,
      cost,
      isTicked,
      state: { ...state, reason: state.reason ?? reason },
    };
  }

  /** Returns the states that changed, or `all` when the sweep has begun or ended. */
  follow(sweep: SweepState, events: readonly SweepEvent[]): ItemState[] | 'all' {
    if (sweep !== this.sweep) {
      this.begin(sweep);
      return 'all';
    }
    const changed = events.map((event) => this.record(event));
    if (sweep.status !== 'ended' || this.hasEnded) return changed;
    this.end();
    return 'all';
  }

  tick(ids: readonly string[], isTicked: boolean): void {
    for (const id of ids) {
      if (isTicked) this.unticked.delete(id);
      else if (this.states.has(id)) this.unticked.add(id);
    }
  }

  /** What applying now would send. Whatever `among` names, it can only make this smaller. */
  due(among?: readonly string[]): Plan {
    const named = among && new Set(among);
    return this.itemsWhere(
      (id) => this.states.get(id)?.isOpen === true && !this.unticked.has(id) && (named?.has(id) ?? true),
    );
  }

  /** What a new dry run of the plan has to look at. */
  notDeleted(): Plan {
    return this.itemsWhere((id) => !DONE.includes(this.states.get(id)?.status));
  }

  /** Each item's latest result, once something has really been applied. */
  outcome(): SweepReport | undefined {
    if (this.sweep.dryRun) return undefined;
    const { items, skipped } = this.prepared.plan;
    const results = items.map((item): Result => {
      const result = this.results.get(item.id);
      if (result && !isCleared(result)) return result;
      const isUnderWay = !this.hasEnded && this.states.get(item.id)?.isOpen === false;
      return isUnderWay
        ? { ...refOf(item), outcome: 'deferred', reason: 'The sweep had not finished with it yet.' }
        : { ...refOf(item), outcome: 'skipped', reason: 'It was left out of the sweep.' };
    });
    return { version: 1, dryRun: false, stopped: this.wasStopped, results: [...results, ...skipped] };
  }

  private itemsWhere(keep: (id: string) => boolean): Plan {
    const { plan } = this.prepared;
    return onlyItems(plan, plan.items.map(({ id }) => id).filter(keep));
  }

  private get phase(): PlanHeader['phase'] {
    const { status, dryRun } = this.sweep;
    if (status !== 'ended' && dryRun) return 'dry-run';
    if (status !== 'ended') return status === 'stopping' ? 'stopping' : 'applying';
    if (this.isConfirming) return 'confirming';
    if (dryRun) return 'ready';
    return this.wasStopped ? 'stopped' : 'finished';
  }

  private get wasStopped(): boolean {
    return this.hasEnded && (this.sweep.report?.stopped ?? this.sweep.failure === undefined);
  }

  private begin(sweep: SweepState): void {
    this.sweep = sweep;
    this.hasEnded = false;
    this.isConfirming = false;
    for (const { id } of sweep.plan.items) {
      this.states.set(id, { id, status: 'queued', isOpen: false });
      this.results.delete(id);
      // A sweep that was confirmed elsewhere is shown as it is.
      if (!sweep.dryRun) this.unticked.delete(id);
    }
    for (const event of sweep.events.values()) this.record(event);
    if (sweep.status === 'ended') this.end();
  }

  private end(): void {
    this.hasEnded = true;
    const { plan, report, failure } = this.sweep;
    for (const result of report?.results ?? []) {
      if (this.states.has(result.id) && !this.results.has(result.id)) this.finish(result);
    }
    for (const item of plan.items.filter(({ id }) => !this.results.has(id))) {
      const { message = 'It was stopped.', fix = 'Run it again.' } = failure ?? {};
      const mayBeSent = this.states.get(item.id)?.status === 'writing';
      const reason = mayBeSent ? `A request may have been sent. ${message}` : message;
      this.finish({ ...refOf(item), outcome: failure || mayBeSent ? 'failed' : 'skipped', reason, fix });
    }
  }

  private record(event: SweepEvent): ItemState {
    if (event.type === 'finished') return this.finish(event.result);
    const wait = event.type === 'waiting' && { until: event.until, reason: event.reason };
    const state = { id: event.id, status: event.type, isOpen: false, ...wait };
    this.states.set(event.id, state);
    return state;
  }

  private finish(result: Result): ItemState {
    const state = stateOf(result, this.sweep.dryRun);
    this.results.set(result.id, result);
    this.states.set(result.id, state);
    return state;
  }
}

function isCleared({ outcome }: Pick<Result, 'outcome'>): boolean {
  return outcome === 'would-delete' || outcome === 'would-repair';
}

function stateOf({ id, outcome, reason, fix, retryAt, verdict }: Result, dryRun: boolean): ItemState {
  // A skip with a verdict is a resource that turned out to be wanted. One with only a fix was stopped or refused.
  const isUndone =
    outcome === 'failed' ||
    outcome === 'deferred' ||
    (outcome === 'skipped' && verdict === undefined && fix !== undefined);
  return { id, status: outcome, reason, fix, until: retryAt, isOpen: dryRun ? isCleared({ outcome }) : isUndone };
}
