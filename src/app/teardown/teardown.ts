import { UserError } from '../../common/errors.ts';
import { nextStep, withOptions, type Notice } from '../../common/next-step.ts';
import { SECOND } from '../../common/time.ts';
import type { NetworkReport } from '../../engine/model/network.ts';
import type { Approval } from '../../engine/sweep/approval.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import type { CloudTeardown } from '../../providers/teardown.ts';
import { liveSides } from '../connect/connection.ts';
import { unknownRetiredCluster } from '../scan/names.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { assertNoLife } from './life.ts';
import { networksOfPast, pastItems, surveyNetworks } from './networks.ts';
import { planLeftovers } from './plan.ts';

/** A teardown can wait for hours, and a cluster be rebuilt under the same name meanwhile. */
const LOOK_AGAIN_AFTER_MS = 30 * SECOND;

/** What the plan of a retired cluster needs beyond a sweep's: a watch for signs of life, and its networks. */
export class Teardown {
  private networks: readonly string[] = [];
  private lookedAt = -Infinity;

  private constructor(
    readonly cluster: string,
    private readonly cloud: CloudTeardown,
    private readonly scanner: Scanner,
  ) {}

  /** Refuses a cluster that is alive, and a name that is all but certainly a typo. */
  static async plan(
    scanner: Scanner,
    { scanned, wait }: { scanned: Scanned; wait?: boolean },
    signal?: AbortSignal,
  ): Promise<{ teardown: Teardown; plan: Plan; notices: Notice[] }> {
    const { connection } = scanner;
    const cluster = assertRetired(scanner.target.retiredCluster);
    const cloud = connection.live && connection.cloud?.teardown;
    if (!cloud) throw new UserError('input', 'Nothing can be torn down from files.', 'Connect to the cloud.');

    const teardown = new Teardown(cluster, cloud, scanner);
    await teardown.assertNoLife(signal);
    const past = await pastItems(scanner);
    const unknown = unknownRetiredCluster(scanned.scan, connection);
    if (unknown?.meant !== undefined && past.length === 0 && scanned.report.complete)
      throw new UserError('input', unknown.notice, 'Nothing was deleted.');

    const { facts } = scanned.scan;
    teardown.networks = [...cloud.network.of(cluster, facts), ...networksOfPast(past, cloud, connection)];
    // A name that the journal knows is not wrong for having nothing left.
    const notices = scanned.report.notices.filter((notice) => past.length === 0 || notice !== unknown?.notice);
    return {
      teardown,
      plan: planLeftovers(scanned, cluster, cloud, wait),
      notices: [...(cloud.cautions?.(cluster, facts) ?? []), ...notices],
    };
  }

  async assertNoLife(signal?: AbortSignal): Promise<void> {
    const { connection } = this.scanner;
    for (const side of liveSides(connection)) side.forgetFailures();
    await assertNoLife(this.cluster, this.cloud, connection, signal);
    this.lookedAt = connection.clock.now();
  }

  /** The same, unless that was only just seen. */
  async assertStillNoLife(signal?: AbortSignal): Promise<void> {
    const ageMs = this.scanner.connection.clock.now() - this.lookedAt;
    if (ageMs < 0 || ageMs > LOOK_AGAIN_AFTER_MS) await this.assertNoLife(signal);
  }

  survey(signal?: AbortSignal): Promise<NetworkReport> {
    return surveyNetworks(this.cluster, this.networks, this.cloud, this.scanner.connection, signal);
  }
}

export function assertRetired(cluster: string | undefined): string {
  if (cluster !== undefined) return cluster;
  const fix = withOptions(
    'Name it: an EKS cluster by its name, a GKE cluster by its kube-system UID or node tag.',
    'retiredCluster',
  );
  throw new UserError('input', 'A teardown is for a cluster that no longer exists.', fix);
}

/** Without the cluster's name nothing goes, not even a disk whose own name was given. */
export function assertClusterConfirmed(cluster: string, { confirmedCluster }: Approval): void {
  if (confirmedCluster === cluster) return;
  const fix = nextStep('Confirm the cluster by name.', { type: 'set-options', options: { confirm: cluster } });
  throw new UserError('refused', `The teardown of ${cluster} was not confirmed, so nothing was deleted.`, fix);
}
