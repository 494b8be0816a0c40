import { idKey, refOf } from '../../common/ids.ts';
import { after } from '../../common/next-step.ts';
import { isoTime } from '../../common/time.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { Plan, PlanItem } from '../../engine/sweep/plan.ts';
import type { Result, SweepEvent } from '../../engine/sweep/result.ts';
import type { ItemState, PlanHeader, PlanRow } from '../../protocol/panel-plan.ts';
import { describeEmptyPlan } from '../../report/views/no-orphans.ts';
import { behind, planTrees, predecessorsOf } from '../../report/views/plan-tree.ts';
import { planView } from '../../report/views/plan.ts';
import { describeMissingAccess } from '../../report/views/results.ts';
import { describeGraces } from '../../report/views/teardown.ts';
import { clusterTornDown } from '../plan-wording.ts';
import type { EditorPlan, SweepState } from '../sweeps.ts';
import type { Unticked } from '../unticked.ts';
import { overrule, stateAfter } from './item-states.ts';

const TITLES = {
  sweep: 'A sweep',
  delete: 'A selection',
  repair: 'A repair',
  teardown: 'A teardown',
  file: 'A saved plan',
};

const DONE: readonly (ItemState['status'] | undefined)[] = ['deleted', 'repaired'];

/** One plan as the panel shows it, across its dry run, a sweep, and the sweeps that resume or retry that. */
export class PlanBoard {
  isConfirming = false;
  private readonly states = new Map<string, ItemState>();
  private readonly results = new Map<string, Result>();
  /** What a scan since the sweep began has found to be wanted after all. */
  private readonly overruled = new Map<string, Result>();
  private readonly predecessors: ReadonlyMap<string, readonly PlanItem[]>;
  private readonly branches: ReadonlyMap<string, boolean[]>;
  private hasEnded = false;
  /** A scan from before this knows nothing that the rows do not. */
  private knownUntil = '';

  constructor(
    private sweep: SweepState,
    private readonly unticked: Unticked,
  ) {
    const { items } = sweep.prepared.plan;
    this.predecessors = predecessorsOf(items);
    const chained = planTrees(items).filter(({ length }) => length > 1);
    this.branches = new Map(chained.flat().map(({ item, branches }) => [item.id, branches]));
    this.begin(sweep);
  }

  get prepared(): EditorPlan {
    return this.sweep.prepared;
  }

  get header(): PlanHeader {
    const { planId, purpose, plan, digest, basis, machineLimit, kinds, estimateMs, missingAccess } = this.prepared;
    const { narrowedBy } = this.prepared;
    const { failure, report, dryRun } = this.sweep;
    const warnings = describeMissingAccess(missingAccess).map(({ problem, fix }) => after(problem, fix));
    warnings.push(...(basis?.notices ?? []));
    const graces = describeGraces(plan.skipped);
    if (graces) warnings.push(`${graces} Tear it down again then.`);
    if (narrowedBy) warnings.unshift(narrowedBy);
    if (dryRun && this.wasStopped) warnings.push('The dry run was stopped. What it did not reach is left out.');
    return {
      id: planId,
      title: TITLES[purpose],
      createdAt: plan.createdAt,
      digest,
      covered: basis && { sources: basis.sources, coverage: basis.coverage },
      kinds,
      machineLimit,
      whyEmpty: basis && plan.items.length === 0 ? describeEmptyPlan(basis) : undefined,
      isRepair: planView(plan.items.slice(0, 1), kinds).verb === 'Repair',
      cluster: clusterTornDown(this.prepared),
      network: report?.network,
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
      return {
        id,
        kind,
        name,
        verdict,
        takes: [],
        holds: [],
        notes: [],
        isTicked: false,
        state: stateAfter(entry, true),
      };
    }
    const { takes, holds, notes, cost, reason, after: holders, isHoldersOwn } = entry;
    const isTicked = this.isTicked(entry);
    const whyNot = this.unticked.has(entry) ? 'You unticked it.' : 'It was not checked.';
    const state = this.stateOf(id) ?? { id, status: 'skipped', reason: whyNot, isOpen: false };
    return {
      id,
      kind,
      name,
      verdict,
      order: index + 1,
      after: holders,
      isHoldersOwn,
      branches: this.branches.get(id),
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

  /** Returns the ids that are now so: of those named, of any that go in one delete with them, and of their dependents. */
  tick(ids: readonly string[], isTicked: boolean): string[] {
    const named = new Set(ids);
    const { items } = this.itemsWhere(({ id }) => named.has(id));
    const isSo = (item: PlanItem): boolean => this.isTicked(item) === isTicked;
    const others = this.itemsWhere((item) => !named.has(item.id) && !isSo(item)).items;
    if (isTicked) this.unticked.tick(items);
    else this.unticked.untick(items);
    return [...items, ...others].filter(isSo).map(({ id }) => id);
  }

  /** Takes out what this newer scan would not delete, such as what has just been protected. Returns whether that changed a row. */
  reconsider(scan: ScanReport): boolean {
    if (scan.scannedAt <= this.knownUntil) return false;
    this.knownUntil = scan.scannedAt;
    const before = JSON.stringify([...this.overruled]);
    const found = new Map(scan.resources.map((resource) => [idKey(resource.id), resource]));
    this.overruled.clear();
    for (const item of this.prepared.plan.items) {
      const isScanned = scan.kinds.some(({ name }) => name === item.kind);
      const result = isScanned && overrule(item, found.get(idKey(item.id)), scan.complete);
      const kept = this.predecessors.get(item.id)?.find(({ id }) => this.overruled.get(id)?.verdict !== undefined);
      if (result) this.overruled.set(item.id, result);
      else if (kept) this.overruled.set(item.id, { ...refOf(item), ...behind(kept), verdict: 'blocked' });
    }
    return before !== JSON.stringify([...this.overruled]);
  }

  /** What applying now would send. Whatever `among` names, it can only make this smaller. */
  due(among?: readonly string[]): Plan {
    const named = among && new Set(among);
    return this.itemsWhere(
      (item) => this.stateOf(item.id)?.isOpen === true && this.isTicked(item) && (named?.has(item.id) ?? true),
    );
  }

  /** What a new dry run of the plan has to look at. */
  notDeleted(): Plan {
    return this.itemsWhere(({ id }) => !DONE.includes(this.states.get(id)?.status));
  }

  private isTicked(item: PlanItem): boolean {
    return ![item, ...(this.predecessors.get(item.id) ?? [])].some((each) => this.unticked.has(each));
  }

  private itemsWhere(keep: (item: PlanItem) => boolean): Plan {
    const { plan } = this.prepared;
    return { ...plan, items: plan.items.filter(keep) };
  }

  private stateOf(id: string): ItemState | undefined {
    const state = this.states.get(id);
    const newer = state?.isOpen ? this.overruled.get(id) : undefined;
    if (!newer) return state;
    // How an attempt ended is worth more than that the resource is now on its way out, or gone.
    const wasTried = state?.status === 'failed' || state?.status === 'deferred';
    if (wasTried && newer.verdict !== 'protected' && newer.verdict !== 'in-use') return state;
    return state?.partlyDone ? { ...state, isOpen: false } : stateAfter(newer, true);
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
    this.knownUntil = isoTime(Date.now());
    this.hasEnded = false;
    this.isConfirming = false;
    for (const { id } of sweep.plan.items) {
      this.states.set(id, { id, status: 'queued', isOpen: false });
      this.results.delete(id);
      this.overruled.delete(id);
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
    const wait = event.type === 'waiting' && { until: event.until, reason: event.reason, sent: event.sent };
    const state = { id: event.id, status: event.type, isOpen: false, ...wait };
    this.states.set(event.id, state);
    return state;
  }

  private finish(result: Result): ItemState {
    const state = stateAfter(result, this.sweep.dryRun);
    if (this.sweep.kept?.includes(result.id)) state.isOpen = false;
    this.results.set(result.id, result);
    this.states.set(result.id, state);
    return this.stateOf(result.id) ?? state;
  }
}
