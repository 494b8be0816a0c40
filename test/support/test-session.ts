import { openScanner } from '../../src/app/connect/connect.ts';
import type { Host } from '../../src/app/connect/connection.ts';
import type { DiagnoseOptions } from '../../src/app/lifecycle/diagnose.ts';
import { Scanner, type Scanned } from '../../src/app/scan/scanner.ts';
import { Session } from '../../src/app/session.ts';
import type { Proposal } from '../../src/app/sweep/proposal.ts';
import { RecentScan } from '../../src/app/sweep/recent-scan.ts';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import type { Clock } from '../../src/engine/model/ports.ts';
import type { ApplyOptions } from '../../src/engine/sweep/apply.ts';
import { planDigest } from '../../src/engine/sweep/plan-digest.ts';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { SweepOptions } from '../../src/engine/sweep/run-plan.ts';

/**
 * A session that takes bare plans, so that a test can edit one or bring it from elsewhere. Like a face, it keeps its
 * last scan and hands that over with the plan.
 */
export class TestSession {
  readonly api: Session;
  lastScan: Scanned | undefined;
  private recent: RecentScan;

  constructor(readonly scanner: Scanner) {
    this.api = new Session(scanner);
    this.recent = new RecentScan(scanner, undefined);
  }

  get target() {
    return this.api.target;
  }
  get cloud() {
    return this.api.cloud;
  }
  get host() {
    return this.scanner.host;
  }
  get connection() {
    return this.scanner.connection;
  }

  async scan(options: Parameters<Scanner['scan']>[0] = {}) {
    return this.keep(await this.scanner.scan(options));
  }

  async diagnose(options?: DiagnoseOptions) {
    const { diagnosis, scanned } = await this.api.diagnose(options);
    this.keep(scanned);
    return diagnosis;
  }

  async planRepair(name: string) {
    const { plan, recentScan } = await this.api.plan({ type: 'repair', name });
    this.recent = recentScan;
    return plan;
  }

  dryRun(plan: Plan, options: SweepOptions) {
    return this.api.dryRun(this.proposalOf(plan), options);
  }

  apply(plan: Plan, options: ApplyOptions) {
    return this.api.apply(this.proposalOf(plan), options);
  }

  proposalOf(plan: Plan): Proposal {
    return {
      purpose: 'file',
      plan,
      digest: planDigest(plan),
      kinds: this.scanner.plannableKinds,
      recentScan: this.recent,
    };
  }

  close() {
    return this.api.close();
  }

  private keep(scanned: Scanned) {
    this.recent = new RecentScan(this.scanner, scanned);
    return (this.lastScan = scanned);
  }
}

export async function connect(options: ConnectOptions, host: Host) {
  return new TestSession(await openScanner(options, host));
}

/** The same connection, on a clock of the test's own. */
export function withClock({ scanner: { connection, options, host, policies } }: TestSession, clock: Clock) {
  return new TestSession(new Scanner({ ...connection, clock }, options, host, policies));
}
