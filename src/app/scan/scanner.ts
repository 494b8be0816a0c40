import type { ConnectOptions } from '../../common/connect-options.ts';
import { CLUSTER_SIDE } from '../../common/ids.ts';
import type { AccessCheck } from '../../engine/model/access.ts';
import type { PriceTable } from '../../engine/model/cost.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { withProtections, type Policy } from '../../engine/model/policy.ts';
import type { Source } from '../../engine/model/source.ts';
import type { Target } from '../../engine/model/target.ts';
import type { JudgeSettings } from '../../engine/scan/judge.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { scan, type Scan, type ScanProgress } from '../../engine/scan/scan.ts';
import type { PolicyStore } from '../../files/policy-store.ts';
import type { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { repairsFor } from '../../lifecycle/repairs/index.ts';
import { liveSides, type Connection, type Host } from '../connect/connection.ts';
import { graceOf } from '../connect/options.ts';
import { recordedRaces } from '../lifecycle/recording.ts';
import { recentlyDeleted } from '../sweep/history.ts';
import { LivePrices } from './live-prices.ts';
import type { UnknownName } from './names.ts';
import { pricesOf, reportOf, type ReportContext } from './report.ts';
import { SeenTimes } from './seen-times.ts';

export interface ScanOptions {
  /** Also list the subscription's other resource groups. */
  wide?: boolean;
  /** Also judge the kinds that a delete of the chosen ones would take as their own parts. */
  withParts?: boolean;
  signal?: AbortSignal;
  onProgress?: (progress: ScanProgress) => void;
}

/** One scan. Nothing remembers it: whatever builds on a scan is given it. */
export interface Scanned {
  /** For faces: what the user asked about. */
  report: ScanReport;
  /** Set once `report` has been narrowed. */
  narrowed?: { by: Narrowing; wholeReport: ScanReport; unknownNames: UnknownName[] };
  /** For the rest of `app`: the facts behind the report. */
  scan: Scan;
  /** The races that watches have recorded, for its causes. */
  logIndex?: LogIndex;
  wide: boolean;
  endedAt: number;
}

export interface Memory {
  seenTimes: SeenTimes;
  deletedUids: ReadonlySet<string>;
}

/** What to show and act on. Verdicts still use all evidence. */
export interface Narrowing {
  subnet?: string;
  namespace?: string;
}

/** Reads one connected target. Faces reach it only through a session. */
export class Scanner {
  private readonly livePrices: LivePrices | undefined;

  constructor(
    readonly connection: Connection,
    readonly options: ConnectOptions,
    readonly host: Host,
    readonly policies: PolicyStore,
  ) {
    const cloud = connection.live?.cloud;
    this.livePrices = options.livePrices && cloud ? new LivePrices(cloud) : undefined;
  }

  get target(): Target {
    return this.connection.target;
  }

  get kinds(): Kind[] {
    const wanted = this.options.kinds;
    const { kinds } = this.connection;
    if (!wanted?.length) return [...kinds];
    // A part and its whole are one plan item, so neither is judged without the other.
    const families = kinds.filter(({ name }) => wanted.includes(name)).map((kind) => kind.partOfKind ?? kind.name);
    return kinds.filter((kind) => families.includes(kind.partOfKind ?? kind.name));
  }

  get kindsWithParts(): Kind[] {
    const { kinds } = this;
    const parts = kinds.flatMap(({ ownKinds = [] }) => ownKinds);
    return this.connection.kinds.filter((kind) => kinds.includes(kind) || parts.includes(kind.name));
  }

  /** Every kind that a plan for this target can hold, repairs included. */
  get plannableKinds(): Kind[] {
    return [...this.kindsWithParts, ...repairsFor(this.connection.cloud, this.target)];
  }

  /** `kinds` are judged in place of the target's own, and `extraSources` are read as well. */
  async scan(
    options: ScanOptions & { kinds?: readonly Kind[]; extraSources?: readonly Source[] } = {},
  ): Promise<Scanned> {
    const { target, gateways, clock, live } = this.connection;
    for (const side of liveSides(this.connection)) side.forgetFailures();
    const [policy, { seenTimes, deletedUids }] = await Promise.all([this.policies.load(), this.remember()]);
    const result = await scan({
      ...options,
      kinds: options.kinds ?? (options.withParts ? this.kindsWithParts : this.kinds),
      target,
      gateways,
      clock,
      settings: this.settings(policy, seenTimes),
      deletedUids,
      readClusterUid: live?.cluster?.readUid.bind(live.cluster),
    });
    const scanned = this.present(result, { policy, notices: await seenTimes.save(result), wide: options.wide });
    return { ...scanned, logIndex: await recordedRaces(this) };
  }

  /** What earlier scans and sweeps left in the state folder. */
  async remember(): Promise<Memory> {
    const [seenTimes, deletedUids] = await Promise.all([
      SeenTimes.load(this.host.env, this.connection),
      this.deletedUids(),
    ]);
    return { seenTimes, deletedUids };
  }

  /** What sweeps have deleted, which an index may go on listing. */
  async deletedUids(): Promise<ReadonlySet<string>> {
    const { connection, host } = this;
    return connection.live ? recentlyDeleted(host.env, connection) : (connection.recorded?.deletedUids ?? new Set());
  }

  /** The engine's scan as faces get it. */
  present(
    result: Scan,
    { wide = false, ...context }: Pick<ReportContext, 'policy' | 'notices'> & { wide?: boolean },
  ): Scanned {
    const report = reportOf(result, { ...this.reportContext(), ...context });
    this.livePrices?.fetchFor(result);
    return { report, scan: result, wide, endedAt: this.connection.clock.now() };
  }

  /** The scan priced with live prices, once they have arrived. Nothing unless the user opted in to them. */
  async withLivePrices(scanned: Scanned): Promise<Scanned | undefined> {
    if (!this.livePrices) return undefined;
    const problem = await this.livePrices.settled();
    const { resources, summary } = reportOf(scanned.scan, {
      ...this.reportContext(),
      policy: await this.policies.load(),
    });
    const notices = [...scanned.report.notices, ...(problem ? [problem] : [])];
    return { ...scanned, report: { ...scanned.report, resources, summary, notices } };
  }

  prices(policy: Policy): PriceTable[] {
    return pricesOf({ ...this.reportContext(), policy });
  }

  /** As they are now. Throws if a policy is broken. */
  async loadSettings(): Promise<JudgeSettings> {
    return this.settings(await this.policies.load(), await SeenTimes.load(this.host.env, this.connection));
  }

  /** Who the user is, by side. */
  async identities(): Promise<Record<string, string>> {
    const { cluster, cloud } = this.connection.live ?? {};
    const [ofCluster, ofCloud] = await Promise.all([cluster?.identity(), cloud?.identity()]);
    return {
      ...(ofCluster && { [CLUSTER_SIDE]: ofCluster }),
      ...(ofCloud && cloud && { [cloud.scope.side]: ofCloud }),
    };
  }

  async checkAccess(kinds: readonly Kind[] = this.kinds, signal?: AbortSignal): Promise<AccessCheck[]> {
    return (await Promise.all(liveSides(this.connection).map((side) => side.checkAccess(kinds, signal)))).flat();
  }

  close(): Promise<void> {
    this.livePrices?.cancel();
    return this.connection.close();
  }

  settings(policy: Policy, seenTimes: SeenTimes): JudgeSettings {
    const withRecorded = withProtections(policy, this.connection.recorded?.protections);
    return { policy: withRecorded, grace: graceOf(this.options), ...seenTimes.lookups };
  }

  private reportContext(): Omit<ReportContext, 'policy'> {
    return { connection: this.connection, options: this.options, livePrices: this.livePrices?.tables ?? [] };
  }
}
