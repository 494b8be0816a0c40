// Flotsam as its faces drive it, and a user who confirms too readily.
import { UserError } from '../../src/engine/errors.ts';
import type { Journal } from '../../src/engine/journal.ts';
import type { Standards } from '../../src/engine/judge.ts';
import type { Kind } from '../../src/engine/kind.ts';
import { planSweep, planTargeted, type Plan } from '../../src/engine/plan.ts';
import { protectionOf, type Protection } from '../../src/engine/policy.ts';
import type { Clock, Gateway, Gateways } from '../../src/engine/ports.ts';
import { reportScan } from '../../src/engine/report.ts';
import { scan } from '../../src/engine/scan.ts';
import { apply } from '../../src/engine/sweep.ts';
import { CLUSTER_SIDE, type Target } from '../../src/engine/target.ts';
import { nodeLease } from '../../src/kubernetes/kinds/node-lease.ts';
import { CloudGateway, ClusterGateway } from './gateways.ts';
import type { Process } from './process.ts';
import type { CloudModel } from './stories/model.ts';
import type { Thing } from './world/thing.ts';
import { MINUTE, SECOND } from './world/timeline.ts';
import { POLICY, type Cluster } from './world/world.ts';

const ACTOR = { user: 'simulation', host: 'simulation', pid: 0, face: 'cli' };
const NO_PRICES = new Map<string, number>();

/** What the sweepers of one schedule share. */
export interface Setting {
  model: CloudModel;
  clusters: Record<Cluster['home'], Cluster>;
  /** The state folder. */
  firstSeen: Map<string, number>;
  deletedUids: Set<string>;
}

/** One scan, plan and sweep. */
export type Sweeper = (process: Process, setting: Setting) => Promise<void>;

/** All that the engine is given. A test takes a guard away by handing it something else. */
export interface Wiring {
  kinds: readonly Kind[];
  gateways: Gateways;
  clock: Clock;
  journal: Journal;
  loadStandards(): Promise<Standards>;
}

export function flotsam(rewire = (wiring: Wiring): Wiring => wiring): Sweeper {
  return async (process, setting) => {
    const { world, random, oracle } = process;
    const { model, clusters, deletedUids } = setting;
    const isMisdirected = world.faults.strikes('wrong scope', 0.5);
    const { scope, home } = model.locate(isMisdirected ? clusters.theirs : clusters.ours);
    const cluster = { name: 'ours', server: 'https://cluster.invalid', uid: clusters.ours.uid };
    const target: Target = { mode: 'live', cluster, cloud: scope };
    const isHasty = world.isStormy && model.needsNoGrace === true && random.chance(0.2);
    const { kinds, gateways, clock, journal, loadStandards } = rewire({
      kinds: [...model.cloud.kinds, nodeLease],
      clock: process.clock,
      journal: process.journal,
      gateways: new Map<string, Gateway>([
        [CLUSTER_SIDE, new ClusterGateway(process)],
        [scope.side, new CloudGateway(process, model, home)],
      ]),
      loadStandards: async () => standardsOf(process, setting, isHasty),
    });

    const readClusterUid = (): Promise<string> => readUid(process, setting);
    const connection = { gateways, clock, readClusterUid };
    const scanned = await scan({ ...connection, target, kinds, deletedUids, standards: await loadStandards() });
    const report = reportScan(scanned, model.cloud.prices);
    for (const { verdict, kind, name, reason } of process.trace ? report.resources : []) {
      process.trace?.(`${kind} ${name} is ${verdict}: ${reason}`);
    }

    // A targeted delete of everything in sight leaves it to Flotsam to refuse.
    const wantsReview = world.isStormy
      ? !isHasty && random.chance(0.5)
      : oracle.leaks().some((leak) => leak.needsReview);
    const wait = world.isStormy && random.chance(0.2);
    const plan = wantsReview ? planTargeted(report, report.resources) : planSweep(report, report.resources, { wait });
    const confirmed = confirm(plan, process);
    // Once things are calm, the user has learnt that Flotsam cannot snapshot an EBS volume.
    const backUpFirst = random.chance(0.5) && (world.isStormy || plan.items.every(({ kind }) => kind !== 'aws-volume'));
    process.consent = {
      planned: new Set(
        plan.items.flatMap((item) => [item, ...item.takes]).map(({ id, uid }) => thingOf(process, id, uid)?.uid ?? ''),
      ),
      confirmed: new Set(confirmed.map((thing) => thing.uid)),
      backUpFirst,
    };
    await clock.sleep(random.pick([0, 5 * SECOND, 20 * MINUTE]));
    process.maySwitchCluster();

    const context = { ...connection, scan: scanned, loadStandards, journal, actor: ACTOR };
    const approval = { confirmedNames: confirmed.map((thing) => thing.name), backUpFirst };
    const { results } = await apply(plan, context, { approval, wait, signal: process.interrupt?.signal });
    for (const { id, uid, outcome } of results) {
      if (outcome !== 'deleted' || uid === undefined) continue;
      oracle.inspectReport(thingOf(process, id, uid));
      deletedUids.add(uid);
    }
  };
}

async function readUid(process: Process, { clusters }: Setting): Promise<string> {
  const uid = await process.request(() => clusters[process.answering].uid);
  if (!process.world.faults.strikes('throttling', 0.03)) return uid;
  throw new UserError('unavailable', 'The cluster did not say who it is.', 'Try again.');
}

/**
 * The user knows what is somebody else's and which data is wanted, and trusts Flotsam on what is in use.
 * Once the faults have stopped they confirm only what must be confirmed, so the rest has to be found as orphans.
 */
function confirm(plan: Plan, process: Process): Thing[] {
  return plan.items
    .flatMap(({ id, uid, verdict }) => (verdict === 'review' ? (thingOf(process, id, uid) ?? []) : []))
    .filter((thing) => !thing.isBarred('foreign') && !thing.isBarred('data'))
    .filter((thing) => process.world.isStormy || thing.needsReview);
}

/** On some clouds the id is the unique id. */
function thingOf({ world }: Process, id: string, uid: string | undefined): Thing | undefined {
  return world.things.find((thing) => thing.id === id && (thing.uid === uid || id === uid));
}

/** Compiling a glob costs more than a whole scan, and the same ids come up in every world. */
const protections = new Map<string, Protection>();

function standardsOf({ world, batchReads }: Process, { firstSeen }: Setting, isHasty: boolean): Standards {
  batchReads.set(POLICY, world.moment());
  for (const id of world.policy) if (!protections.has(id)) protections.set(id, protectionOf({ id }, 'policy.yaml'));
  return {
    policy: { protections: world.policy.flatMap((id) => protections.get(id) ?? []), prices: NO_PRICES },
    grace: isHasty ? { ms: 0, namedKinds: [] } : undefined,
    firstSeenAt: (uid, now) => firstSeen.get(uid) ?? (firstSeen.set(uid, now), now),
  };
}
