import { UserError } from '../../common/errors.ts';
import { MINUTE } from '../../common/time.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { assertSameTarget } from '../../engine/model/target.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import type { Gateways } from '../../engine/sweep/gateway.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import { assertApplicable, type SweepContext } from '../../engine/sweep/run-plan.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';

/** A re-check takes its binding and the count of live Nodes from a scan, which is repeated once it is older than this. */
const MAX_SCAN_AGE_MS = 2 * MINUTE;

export interface LiveContext extends SweepContext {
  gateways: Gateways;
}

/** The scan behind one plan, kept recent enough for that plan's re-checks. */
export class RecentScan {
  private readonly wide: boolean | undefined;

  constructor(
    private readonly scanner: Scanner,
    private last: Scanned | undefined,
  ) {
    this.wide = last?.wide;
  }

  /** Frees the scan's memory. The plan stays usable, and scans again when it is next used. */
  release(): void {
    this.last = undefined;
  }

  /** What the re-checks of a plan need. Refuses a plan that is for another target or misnames a resource. */
  async contextFor(plan: Plan, signal?: AbortSignal): Promise<LiveContext> {
    const { scanner } = this;
    const { gateways, clock, live, target } = scanner.connection;
    if (!live || plan.target.mode === 'files') {
      throw new UserError(
        'input',
        'Nothing can be deleted from files.',
        'Connect to the cluster, and make the plan there.',
      );
    }
    const readClusterUid = (uidSignal?: AbortSignal): Promise<string> =>
      live.cluster?.readUid(uidSignal) ?? Promise.reject(new Error('There is no connection to a cluster.'));
    if (live.cluster && target.cluster?.uid === undefined) await readClusterUid(signal);
    assertSameTarget(plan.target, target);
    const prices = scanner.prices(await scanner.policies.load());

    const scan = await this.covering(plan, signal);
    assertApplicable(plan, { scan });
    const { kinds } = scan;
    // The very same kinds, since a binding is kept by its kind.
    const recentScan = async (stop: AbortSignal): Promise<Scan> =>
      this.reusable((scanned) => kinds.every((kind) => scanned.includes(kind))) ?? this.renew(kinds, stop);
    return { scan, recentScan, gateways, clock, prices, loadSettings: () => scanner.loadSettings(), readClusterUid };
  }

  /** A recent scan that has bound every kind of the plan. */
  private async covering(plan: Plan, signal?: AbortSignal): Promise<Scan> {
    const planned = new Set(plan.items.map((item) => item.kind));
    const { kinds: ownKinds, plannableKinds } = this.scanner;
    const kinds = plannableKinds.filter((kind) => planned.has(kind.name));
    const covers = (scanned: readonly Kind[]): boolean =>
      kinds.every((kind) => scanned.some(({ name }) => name === kind.name));
    return this.reusable(covers) ?? this.renew(covers(ownKinds) ? ownKinds : kinds, signal);
  }

  private reusable(covers: (kinds: readonly Kind[]) => boolean): Scan | undefined {
    const { last } = this;
    if (!last || last.scan.isUnconfirmed || !covers(last.scan.kinds)) return undefined;
    const ageMs = this.scanner.connection.clock.now() - last.endedAt;
    return ageMs >= 0 && ageMs <= MAX_SCAN_AGE_MS ? last.scan : undefined;
  }

  private async renew(kinds: readonly Kind[], signal?: AbortSignal): Promise<Scan> {
    this.last = await this.scanner.scan({ kinds, wide: this.wide, signal });
    return this.last.scan;
  }
}
