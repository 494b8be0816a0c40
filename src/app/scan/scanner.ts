import { machinesIn, type MachineLimitFacts } from '../../engine/sweep/machine-limit.ts';
import type { AccessCheck, CloudInfo } from '../../providers/cloud.ts';
import { UserError } from '../../common/errors.ts';
import type { Journal } from '../../engine/sweep/journal.ts';
import type { JudgeSettings } from '../../engine/scan/judge.ts';
import type { Kind } from '../../engine/model/kind.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import type { Policy } from '../../engine/model/policy.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { SweepReport } from '../../engine/sweep/result.ts';
import { scan, type Scan, type ScanProgress } from '../../engine/scan/scan.ts';
import type { Fetched, Source } from '../../engine/model/source.ts';
import {
  apply,
  assertApplicable,
  rehearse,
  type ApplyOptions,
  type SweepContext,
  type SweepOptions,
} from '../../engine/sweep/apply.ts';
import { assertSameTarget, CLUSTER_SIDE, type Target } from '../../engine/model/target.ts';
import { MINUTE } from '../../common/time.ts';
import { JournalWriter } from '../../files/journal-writer.ts';
import { stateFolder } from '../../files/locations.ts';
import type { PolicyStore } from '../../files/policy-store.ts';
import { repairsFor } from '../../lifecycle/repairs/index.ts';
import { inTurn } from '../sweep/machine-limit-lock.ts';
import { cloudInfo } from '../catalog.ts';
import { liveSides, type Connection, type ConnectOptions, type Host } from '../connect/connection.ts';
import { actorOf, machinesEnded, recentlyDeleted } from '../sweep/history.ts';
import { LivePrices } from './live-prices.ts';
import { graceOf } from '../connect/options.ts';
import { reportOf, type ReportContext } from './report.ts';
import { SeenTimes } from './seen-times.ts';

/** A re-check takes its binding and the count of live Nodes from a scan, which is repeated once it is older than this. */
const MAX_SCAN_AGE_MS = 2 * MINUTE;

export interface ScanOptions {
  /** Also list the subscription's other resource groups. */
  wide?: boolean;
  /** Judge these instead of the session's kinds. Such a scan does not become `lastScan`. */
  kinds?: readonly Kind[];
  extraSources?: readonly Source[];
  signal?: AbortSignal;
  onProgress?: (progress: ScanProgress) => void;
}

export interface Scanned {
  /** For faces. */
  report: ScanReport;
  /** For the rest of `app`: the facts behind the report. */
  scan: Scan;
}

/** One connected target: the API that every face works through. */
export class Session {
  lastScan: Scanned | undefined;
  /** The last scan of any kinds, for re-checks to reuse. */
  private latest: { scan: Scan; endedAt: number } | undefined;
  private wasWide = false;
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

  get cloud(): CloudInfo | undefined {
    return this.connection.cloud && cloudInfo(this.connection.cloud);
  }

  get kinds(): Kind[] {
    const wanted = this.options.kinds;
    const { kinds } = this.connection;
    if (!wanted?.length) return [...kinds];
    // A part and its whole are one plan item, so neither is judged without the other.
    const families = kinds.filter(({ name }) => wanted.includes(name)).map((kind) => kind.partOfKind ?? kind.name);
    return kinds.filter((kind) => families.includes(kind.partOfKind ?? kind.name));
  }

  /** Every kind that a plan for this target can hold, repairs included. */
  get plannableKinds(): Kind[] {
    return [...this.kinds, ...repairsFor(this.connection.cloud, this.target)];
  }

  /** Changes nothing in any cluster or cloud. */
  async scan({ kinds, ...options }: ScanOptions = {}): Promise<Scanned> {
    const { target, gateways, clock, live } = this.connection;
    const [policy, seenTimes, deletedUids] = await Promise.all([
      this.policies.load(),
      SeenTimes.load(this.host.env, this.connection),
      live
        ? recentlyDeleted(this.host.env, this.connection)
        : (this.connection.recorded?.deletedUids ?? new Set<string>()),
    ]);
    const settings = this.settings(policy, seenTimes);
    const result = await scan({
      ...options,
      kinds: kinds ?? this.kinds,
      target,
      gateways,
      clock,
      settings,
      deletedUids,
      readClusterUid: live?.cluster?.readUid.bind(live.cluster),
    });

    const report = reportOf(result, { ...this.reportContext(), policy, notices: await seenTimes.save(result) });
    const scanned = { report, scan: result };
    this.latest = { scan: result, endedAt: clock.now() };
    if (!kinds) {
      this.lastScan = scanned;
      this.wasWide = options.wide ?? false;
    }
    this.livePrices?.fetchFor(result);
    return scanned;
  }

  /** Where the user opted in to live prices: the last scan priced with them, once they have arrived. */
  async withLivePrices(): Promise<ScanReport | undefined> {
    const scanned = this.lastScan;
    if (!scanned || !this.livePrices) return undefined;
    const problem = await this.livePrices.settled();
    const { resources, summary } = reportOf(scanned.scan, {
      ...this.reportContext(),
      policy: await this.policies.load(),
    });
    const notices = [...scanned.report.notices, ...(problem ? [problem] : [])];
    scanned.report = { ...scanned.report, resources, summary, notices };
    return scanned.report;
  }

  endsMachines({ items }: Plan): boolean {
    return machinesIn(items, this.connection.kinds).size > 0;
  }

  /** Refuses a plan that is for another target or misnames a resource, and gives what the brake goes by. */
  async inspect(plan: Plan, signal?: AbortSignal): Promise<MachineLimitFacts> {
    const context = await this.recheckContext(plan, signal);
    assertApplicable(plan, context);
    return { ...(await this.machineLimitFacts(plan)), liveNodes: context.scan.liveNodes };
  }

  /** A dry run: re-checks every item and sends nothing. */
  async rehearse(plan: Plan, options: SweepOptions): Promise<SweepReport> {
    const context = await this.recheckContext(plan, options.signal);
    return rehearse(plan, { ...context, brake: await this.machineLimitFacts(plan) }, options);
  }

  /** Call it only once the user has confirmed the plan. */
  async apply(plan: Plan, options: ApplyOptions): Promise<SweepReport> {
    const context = await this.recheckContext(plan, options.signal);
    const actor = actorOf(this.host, await this.identities());
    const folder = stateFolder(this.host.env);
    const writer = new JournalWriter(folder, context.clock.now());
    const sweep = async (journal: Journal): Promise<SweepReport> =>
      apply(plan, { ...context, brake: await this.machineLimitFacts(plan), journal, actor }, options);
    try {
      return await (this.endsMachines(plan) ? inTurn(folder, writer, sweep) : sweep(writer));
    } finally {
      await writer.close();
    }
  }

  /** Roughly how long a plan takes under the services' limits. */
  estimateMs(plan: Plan): number {
    const sideOf = new Map(this.connection.kinds.map((kind) => [kind.name, kind.side]));
    return [...this.connection.gateways].reduce((total, [side, gateway]) => {
      const writes = plan.items.filter((item) => (sideOf.get(item.kind) ?? CLUSTER_SIDE) === side).length;
      return total + (writes > 0 ? (gateway.estimateMs?.(writes) ?? 0) : 0);
    }, 0);
  }

  /** One object of a source that the last scan read, in full and as it is now. */
  async fetch(object: { source: string; id: string }, signal?: AbortSignal): Promise<Fetched> {
    const { scan: last } = this.lastScan ?? (await this.scan({ signal }));
    const source = [...last.facts.bySource.keys()].find(({ name }) => name === object.source);
    const gateway = source && this.connection.gateways.get(source.side);
    return gateway ? gateway.get(source, object.id, signal) : { status: 'missing' };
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

  /** The permissions that this plan's deletes need and the user lacks. A dry run shows them. */
  async missingAccess(plan: Plan, signal?: AbortSignal): Promise<AccessCheck[]> {
    const planned = new Set(plan.items.flatMap((item) => [item.kind, ...item.takes.map((taken) => taken.kind)]));
    const kinds = this.connection.kinds.filter((kind) => planned.has(kind.name));
    const checks = kinds.length > 0 ? await this.checkAccess(kinds, signal) : [];
    return checks.filter((check) => check.status === 'denied' && check.deletes !== undefined);
  }

  close(): Promise<void> {
    this.livePrices?.cancel();
    return this.connection.close();
  }

  private async recheckContext(plan: Plan, signal?: AbortSignal): Promise<SweepContext> {
    const { gateways, clock, live } = this.connection;
    if (!live || plan.target.mode === 'files') {
      throw new UserError(
        'input',
        'Nothing can be deleted from files.',
        'Connect to the cluster, and make the plan there.',
      );
    }
    const readClusterUid = (uidSignal?: AbortSignal): Promise<string> =>
      live.cluster?.readUid(uidSignal) ?? Promise.reject(new Error('There is no connection to a cluster.'));
    if (live.cluster && this.target.cluster?.uid === undefined) await readClusterUid(signal);
    assertSameTarget(plan.target, this.target);
    await this.policies.load();

    const loadSettings = async (): Promise<JudgeSettings> =>
      this.settings(await this.policies.load(), await SeenTimes.load(this.host.env, this.connection));
    const first = await this.scanCovering(plan, signal);
    const { kinds } = first;
    // The very same kinds, since a binding is kept by its kind.
    const recentScan = async (stop: AbortSignal): Promise<Scan> =>
      this.reusableScan((scanned) => kinds.every((kind) => scanned.includes(kind))) ??
      (await this.scan({ kinds, wide: this.wasWide, signal: stop })).scan;
    return { scan: first, recentScan, gateways, clock, loadSettings, readClusterUid };
  }

  /** A recent scan that has bound every kind of the plan. */
  private async scanCovering(plan: Plan, signal?: AbortSignal): Promise<Scan> {
    const planned = new Set(plan.items.map((item) => item.kind));
    const kinds = this.plannableKinds.filter((kind) => planned.has(kind.name));
    const covers = (scanned: readonly Kind[]): boolean =>
      kinds.every((kind) => scanned.some(({ name }) => name === kind.name));
    return (
      this.reusableScan(covers) ??
      (await this.scan({ kinds: covers(this.kinds) ? undefined : kinds, wide: this.wasWide, signal })).scan
    );
  }

  private reusableScan(covers: (kinds: readonly Kind[]) => boolean): Scan | undefined {
    const { latest } = this;
    if (!latest || latest.scan.isUnconfirmed || !covers(latest.scan.kinds)) return undefined;
    const ageMs = this.connection.clock.now() - latest.endedAt;
    return ageMs >= 0 && ageMs <= MAX_SCAN_AGE_MS ? latest.scan : undefined;
  }

  private async machineLimitFacts(plan: Plan): Promise<MachineLimitFacts> {
    const ended = this.endsMachines(plan) ? await machinesEnded(this.host.env, this.connection, plan) : 0;
    return { kinds: this.connection.kinds, machinesEnded: ended };
  }

  private settings(policy: Policy, seenTimes: SeenTimes): JudgeSettings {
    return { policy, grace: graceOf(this.options), ...seenTimes.memory };
  }

  private reportContext(): Omit<ReportContext, 'policy'> {
    return { connection: this.connection, options: this.options, livePrices: this.livePrices?.tables ?? [] };
  }
}
