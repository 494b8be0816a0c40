import type { ConnectOptions } from '../common/connect-options.ts';
import { UserError } from '../common/errors.ts';
import type { ResourceRef } from '../common/ids.ts';
import { SWEEP_RUNNING } from '../common/refusals.ts';
import type { ScanReport } from '../engine/scan/report.ts';
import { planDigest } from '../engine/sweep/plan-digest.ts';
import type { SweepReport } from '../engine/sweep/result.ts';
import { writePlan } from '../files/plan-file.ts';
import type { PolicyFiles } from '../files/policy-store.ts';
import type { ProtectionReport } from '../report/documents.ts';
import { openScanner } from './connect/connect.ts';
import type { Host } from './connect/connection.ts';
import { reconnectIfPartial } from './connect/reconnect.ts';
import { writeSnapshot } from './offline/write-snapshot.ts';
import { protect, protectIds, unprotect, unprotectIds, type Terms } from './protection.ts';
import { ReadOnlySession } from './read-only-session.ts';
import type { Scanned, ScanOptions } from './scan/scanner.ts';
import { applyProposal, type JournaledOptions } from './sweep/apply.ts';
import type { Proposal } from './sweep/proposal.ts';

/** One connected target, with everything that writes. */
export class Session extends ReadOnlySession {
  private isApplying = false;

  /** Call it only once the user has confirmed the plan. One sweep of a session runs at a time. */
  async apply(proposal: Proposal, options: JournaledOptions): Promise<SweepReport> {
    if (this.isApplying) throw new UserError(...SWEEP_RUNNING);
    this.isApplying = true;
    try {
      return await applyProposal(this.scanner, proposal, options);
    } finally {
      this.isApplying = false;
    }
  }

  /** Returns the proposal as the file has it, whose digest is now that of just these items. */
  async savePlan(proposal: Proposal, path: string): Promise<Proposal> {
    await writePlan(path, proposal.plan);
    return { ...proposal, digest: planDigest(proposal.plan), hiddenItems: undefined };
  }

  saveSnapshot(path: string, options?: ScanOptions): Promise<ScanReport> {
    return writeSnapshot(this.scanner, path, options);
  }

  protect(resources: readonly ResourceRef[], terms?: Terms): Promise<ProtectionReport> {
    return protect(this.scanner.policies, resources, terms);
  }

  unprotect(names: readonly string[], scanned?: Scanned): Promise<ProtectionReport> {
    return unprotect(this.scanner.policies, names, scanned);
  }

  /** `added` are the ids that had no entry before. */
  async protectIds(ids: readonly string[]): Promise<{ policyPath: string; added: string[] }> {
    const { policies } = this.scanner;
    return { policyPath: policies.userPath, added: await protectIds(policies, ids) };
  }

  unprotectIds(ids: readonly string[], scanned: Scanned): Promise<ProtectionReport> {
    return unprotectIds(this.scanner.policies, ids, scanned);
  }

  policyFiles(): Promise<PolicyFiles> {
    return this.scanner.policies.files();
  }

  /** Connects again if the last scan shows that connecting missed the cloud or the cluster's UID. */
  async reconnectIfPartial(last: Scanned | undefined): Promise<void> {
    this.scanner = await reconnectIfPartial(this.scanner, last);
  }
}

/** Bad options and a broken policy are reported before anything is contacted. */
export async function connect(options: ConnectOptions, host: Host): Promise<Session> {
  return new Session(await openScanner(options, host));
}
