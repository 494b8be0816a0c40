import type { ConnectOptions, DemoInfo } from '../common/connect-options.ts';
import { UserError } from '../common/errors.ts';
import type { AccessCheck } from '../engine/model/access.ts';
import type { Fetched } from '../engine/model/source.ts';
import { assertSameTarget, type CloudInfo, type Target } from '../engine/model/target.ts';
import { confirmationFor, unapproved, type Approval, type Confirmation } from '../engine/sweep/approval.ts';
import { dryRun } from '../engine/sweep/dry-run.ts';
import type { MachineLimitFacts } from '../engine/sweep/machine-limit.ts';
import type { Plan, PlanItem } from '../engine/sweep/plan.ts';
import type { ItemOutcome, SweepReport } from '../engine/sweep/result.ts';
import type { SweepOptions } from '../engine/sweep/run-plan.ts';
import type { Diagnosis } from '../lifecycle/diagnosis.ts';
import type { DoctorReport } from '../report/documents.ts';
import type { SubnetsReport } from '../report/subnet-documents.ts';
import { cloudInfo } from './catalog.ts';
import { openScanner } from './connect/connect.ts';
import type { Host } from './connect/connection.ts';
import { doctor } from './doctor.ts';
import { weighed } from './lifecycle/causes.ts';
import { diagnose, type DiagnoseOptions } from './lifecycle/diagnose.ts';
import { allSources } from './offline/sources.ts';
import { mistypedName } from './scan/gate.ts';
import type { Narrowing, Scanned, Scanner, ScanOptions } from './scan/scanner.ts';
import { narrow } from './scan/select.ts';
import { subnetsOf } from './subnets/subnets.ts';
import { endsMachines, estimateMs, missingAccess, recentMachines, snapshotCosts } from './sweep/forecast.ts';
import { propose, type PlanRequest, type Proposal } from './sweep/proposal.ts';
import { runProposal } from './sweep/run.ts';
import type { Watch, WatchOptions } from './watch/update.ts';
import { startWatch } from './watch/start.ts';

/** One connected target, with no way to change it or the user's policy. Its scans and plans are the caller's to keep. */
export class ReadOnlySession {
  constructor(protected scanner: Scanner) {}

  get target(): Target {
    return this.scanner.target;
  }

  get options(): ConnectOptions {
    return this.scanner.options;
  }

  get cloud(): CloudInfo | undefined {
    const { cloud } = this.scanner.connection;
    return cloud && cloudInfo(cloud);
  }

  /** Set when the target is a sandbox that this session started. */
  get demo(): DemoInfo | undefined {
    const { demo } = this.scanner.connection;
    return demo && { contexts: demo.contexts, retired: demo.retired, env: demo.env };
  }

  /** Whether this is the one context of the demo that has an incident to play. */
  get hasIncident(): boolean {
    return this.scanner.connection.demo?.playIncident !== undefined;
  }

  /** Has the sandbox play its incident, for two minutes or until the signal fires. No request is sent. */
  async playIncident(signal?: AbortSignal): Promise<void> {
    const play = this.scanner.connection.demo?.playIncident;
    if (!play)
      throw new UserError('input', 'This target has no incident to play.', 'Open the demo’s context demo-aks.');
    await play(signal);
  }

  scan(options: ScanOptions = {}): Promise<Scanned> {
    return this.scanner.scan(options);
  }

  withLivePrices(scanned: Scanned): Promise<Scanned | undefined> {
    return this.scanner.withLivePrices(scanned);
  }

  narrow(scanned: Scanned, by: Narrowing, signal?: AbortSignal): Promise<Scanned> {
    return narrow(scanned, this.scanner.connection, by, signal);
  }

  /** Set when a namespace, subnet or retired cluster that the user named is all but certainly a typo. */
  mistypedName(scanned: Scanned): string | undefined {
    return mistypedName(scanned, this.scanner.connection);
  }

  async diagnose(options?: DiagnoseOptions): Promise<{ diagnosis: Diagnosis; scanned: Scanned }> {
    const { diagnosis, scanned } = await diagnose(this.scanner, options);
    return { diagnosis: weighed(diagnosis, scanned.report), scanned };
  }

  /** How full the subnets of that scan are now. */
  subnets(scanned: Scanned, signal?: AbortSignal): Promise<SubnetsReport> {
    return subnetsOf(this.scanner, scanned, signal);
  }

  /** Follows the target until the signal fires. It writes only to the state folder. Throws for one that cannot change. */
  watch(options: WatchOptions): Watch {
    return startWatch(this.scanner, options);
  }

  doctor(signal?: AbortSignal): Promise<DoctorReport> {
    return doctor(this.scanner, signal);
  }

  /** Who the user is, by side. */
  identities(): Promise<Record<string, string>> {
    return this.scanner.identities();
  }

  /** One object, in full and as it is now. */
  async fetch(object: { source: string; id: string }, signal?: AbortSignal): Promise<Fetched> {
    const source = allSources().find(({ name }) => name === object.source);
    const gateway = source && this.scanner.connection.gateways.get(source.side);
    return gateway ? gateway.get(source, object.id, signal) : { status: 'missing' };
  }

  /** Whether this file is one of the policies that the target is judged by. */
  usesPolicy(path: string): boolean {
    return this.scanner.policies.includes(path);
  }

  /** Refuses a saved plan for another target, before a scan is spent on it. */
  assertTargetOf(plan: Plan): void {
    assertSameTarget(plan.target, this.target);
  }

  plan(request: PlanRequest, signal?: AbortSignal): Promise<Proposal> {
    return propose(this.scanner, request, signal);
  }

  /** What the machine limit goes by now. Refuses a plan that is for another target or misnames a resource. */
  async machineLimit({ plan, recentScan }: Proposal, signal?: AbortSignal): Promise<MachineLimitFacts> {
    const { scan } = await recentScan.contextFor(plan, signal);
    return { ...(await recentMachines(this.scanner, plan)), liveNodes: scan.liveNodes };
  }

  /** What the user must be asked now, and what `approval` would leave undone. */
  async confirmation(
    proposal: Proposal,
    approval: Approval,
    signal?: AbortSignal,
  ): Promise<Confirmation & { refusals: Map<PlanItem, ItemOutcome> }> {
    const facts = await this.machineLimit(proposal, signal);
    const { plan } = proposal;
    const asked = confirmationFor(plan, facts, approval);
    const costs = asked.canSnapshot.length > 0 ? await snapshotCosts(proposal, signal) : undefined;
    return { ...asked, snapshotCosts: costs, refusals: unapproved(plan, facts, approval) };
  }

  endsMachines({ plan }: Proposal): boolean {
    return endsMachines(this.scanner, plan);
  }

  estimateMs(items: readonly PlanItem[]): number {
    return estimateMs(this.scanner, items);
  }

  missingAccess({ plan }: Proposal, signal?: AbortSignal): Promise<AccessCheck[]> {
    return missingAccess(this.scanner, plan, signal);
  }

  /** Re-checks every item and sends nothing. */
  dryRun(proposal: Proposal, options: SweepOptions): Promise<SweepReport> {
    const { plan } = proposal;
    return runProposal(proposal, options, async (context) =>
      dryRun(plan, { ...context, machineLimit: await recentMachines(this.scanner, plan) }, options),
    );
  }

  close(): Promise<void> {
    return this.scanner.close();
  }
}

/** Bad options and a broken policy are reported before anything is contacted. */
export async function connectReadOnly(options: ConnectOptions, host: Host): Promise<ReadOnlySession> {
  return new ReadOnlySession(await openScanner(options, host));
}
