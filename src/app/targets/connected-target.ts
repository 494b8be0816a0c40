import { basename } from 'node:path';
import { UserError } from '../../common/errors.ts';
import { listed } from '../../common/text.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { SweepReport } from '../../engine/sweep/result.ts';
import type { SweepOptions } from '../../engine/sweep/run-plan.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import type { OfPlan, PlanSubject, PreparedPlan, ResultOf, ScanResult, TargetInfo } from '../../protocol/messages.ts';
import type { ProtectionReport } from '../../report/documents.ts';
import type { Aim } from '../../report/next-steps.ts';
import { canWrite } from '../../report/verdicts.ts';
import { aimOf } from '../connect/options.ts';
import { currentCauses } from '../lifecycle/causes.ts';
import type { DiagnoseOptions } from '../lifecycle/diagnose.ts';
import type { Scanned, ScanOptions } from '../scan/scanner.ts';
import { resourcesWithIds } from '../scan/select.ts';
import type { Session } from '../session.ts';
import { openPlan, shrink, type PlanRequest, type Proposal } from '../sweep/proposal.ts';
import { WatchFeed, type IncidentLog } from './watch-feed.ts';

/** More than an editor has open at once, and few enough that large ones do not pile up. */
const MAX_KEPT_PLANS = 20;

/** One target of a long-running face, with the scan, the diagnosis and the plans that its user has seen. */
export class ConnectedTarget {
  readonly label: string;
  diagnosis: Diagnosis | undefined;
  /** Its last watch, which may have ended. */
  feed: WatchFeed | undefined;
  /** The scan that the user was last shown. Plans are made from it, so that they hold what the user saw. */
  private shown: Scanned | undefined;
  /** The scan behind `diagnosis`. */
  private diagnosed: Scanned | undefined;
  /** The last diagnosis of everything. One by name has only some of the causes. */
  private overview: { diagnosis: Diagnosis; scanned: Scanned } | undefined;
  private readonly proposals = new Map<string, Proposal>();

  constructor(
    readonly id: string,
    readonly session: Session,
    private readonly onChange: () => void,
  ) {
    const {
      target,
      options: { from = [] },
    } = session;
    this.label =
      from.length > 0
        ? listed(from.map((path) => basename(path)))
        : (target.cluster?.name ?? `${target.retiredCluster ?? ''} (retired)`);
  }

  get info(): TargetInfo {
    const {
      id,
      label,
      aim,
      session: { target, cloud, demo },
    } = this;
    return { id, label, target, cloud, demo, aim };
  }

  /** The target is often not the terminal's current context. */
  get aim(): Aim {
    const { options, target } = this.session;
    return { ...aimOf(options), context: canWrite(target) ? target.cluster?.name : undefined };
  }

  /** For documents, which are told the newest that is known. */
  get latestScan(): Scanned | undefined {
    const { shown, diagnosed } = this;
    return diagnosed && diagnosed.endedAt >= (shown?.endedAt ?? 0) ? diagnosed : shown;
  }

  async scan(options: ScanOptions): Promise<ScanResult> {
    const { feed } = this;
    const scanned = feed?.isRunning ? (await feed.refresh(options.signal)).scanned : await this.session.scan(options);
    const identities = await this.session.identities();
    this.shown = scanned;
    this.onChange();
    return { report: scanned.report, causes: currentCauses(scanned, this.overview?.diagnosis), identities };
  }

  /** An update counts as shown only once the client has it, so no plan is made from one that is still ahead of the screen. */
  watch(options: { wide?: boolean; signal: AbortSignal; log: IncidentLog }): WatchFeed {
    void this.feed?.stop();
    this.feed = new WatchFeed(this.session, {
      ...options,
      causesOf: ({ scanned, diagnosis }) => currentCauses(scanned, this.overview?.diagnosis, diagnosis.causes),
      onShown: (scanned, wasAskedFor) => {
        this.shown = scanned;
        // Open documents read their objects again when they are told, and may prompt for a sign-in to.
        if (wasAskedFor) this.onChange();
      },
    });
    return this.feed;
  }

  async refreshWatch(signal: AbortSignal): Promise<{ version: number }> {
    if (!this.feed?.isRunning) throw new UserError('input', `${this.label} is no longer watched.`, 'Scan again.');
    const { version } = await this.feed.refresh(signal);
    return { version };
  }

  /** Nothing unless the user opted in to live prices, or if another scan has been shown meanwhile. */
  async reprice(): Promise<ScanReport | undefined> {
    const { shown } = this;
    const priced = shown && (await this.session.withLivePrices(shown));
    if (!priced || shown !== this.shown) return undefined;
    this.shown = priced;
    return priced.report;
  }

  async diagnose(options: DiagnoseOptions): Promise<{ diagnosis: Diagnosis; scanned: Scanned }> {
    const result = await this.session.diagnose(options);
    [this.diagnosis, this.diagnosed] = [result.diagnosis, result.scanned];
    if (options.subject === undefined) this.overview = result;
    this.onChange();
    return result;
  }

  protect(ids: readonly string[]): Promise<ResultOf<'flotsam/protect'>> {
    return this.session.protectIds(resourcesWithIds(this.requireScan().report, ids).map(({ id }) => id));
  }

  unprotect(ids: readonly string[]): Promise<ProtectionReport> {
    return this.session.unprotectIds(ids, this.requireScan());
  }

  async plan(subject: PlanSubject, signal: AbortSignal): Promise<PreparedPlan> {
    const { session } = this;
    const proposal = await session.plan(await this.requestFor(subject), signal);
    const { purpose, plan, digest, basis, kinds } = proposal;
    // A plan from a scan is true as it stands, so without machines it needs no further look.
    const needsLook = canWrite(session.target) && (purpose === 'file' || session.endsMachines(proposal));
    const machineLimit = needsLook ? await session.machineLimit(proposal, signal) : { kinds, machinesEnded: 0 };
    const missingAccess = await session.missingAccess(proposal, signal);
    const planId = crypto.randomUUID();
    this.releaseScansExcept(proposal);
    this.proposals.set(planId, proposal);
    for (const old of [...this.proposals.keys()].slice(0, -MAX_KEPT_PLANS)) this.proposals.delete(old);
    const estimateMs = session.estimateMs(plan.items);
    return { targetId: this.id, planId, purpose, plan, digest, basis, kinds, machineLimit, estimateMs, missingAccess };
  }

  /** A plan that was made here. A face can shrink it, and never grow it. */
  proposal({ planId, only }: Omit<OfPlan, 'targetId'>): Proposal {
    const proposal = this.proposals.get(planId);
    if (!proposal) throw new UserError('input', 'That plan has expired.', 'Make a new dry run.');
    this.releaseScansExcept(proposal);
    const { diagnosis = this.diagnosis, scanned: diagnosed = this.diagnosed } = this.overview ?? {};
    return {
      ...shrink(proposal, only),
      diagnosed: diagnosis && diagnosed && { causes: diagnosis.causes, scan: diagnosed.scan },
    };
  }

  /** Shows what would happen once the user has typed all that applying it asks for. */
  dryRun(proposal: Proposal, options: Omit<SweepOptions, 'approval'>): Promise<SweepReport> {
    const confirmedNames = proposal.plan.items.map(({ name }) => name);
    const approval = { confirmedNames, confirmedCluster: proposal.teardown?.cluster, maxMachines: Infinity };
    return this.session.dryRun(proposal, { ...options, approval });
  }

  /** A face that only diagnoses has been shown that scan. */
  requireScan(): Scanned {
    const scanned = this.shown ?? this.diagnosed;
    if (!scanned) throw new UserError('input', `${this.label} has not been scanned.`, 'Scan it first.');
    return scanned;
  }

  /** A scan is far larger than its plan, so only the plan in use keeps one. */
  private releaseScansExcept(inUse: Proposal): void {
    for (const proposal of this.proposals.values()) if (proposal !== inUse) proposal.recentScan.release();
  }

  private async requestFor(subject: PlanSubject): Promise<PlanRequest> {
    switch (subject.type) {
      case 'sweep':
      case 'delete':
      case 'teardown':
        return { ...subject, scanned: this.requireScan() };
      case 'repair':
        return { type: 'repair', name: subject.object.id ?? subject.object.name };
      case 'file':
        return { type: 'file', plan: await openPlan(subject.path), scanned: this.shown };
    }
  }
}
