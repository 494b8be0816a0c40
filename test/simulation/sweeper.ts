// Flotsam as its faces drive it.
import { kindsWith } from '../../src/app/catalog.ts';
import { UserError } from '../../src/common/errors.ts';
import { CLUSTER_SIDE } from '../../src/common/ids.ts';
import type { Kind } from '../../src/engine/model/kind.ts';
import { protectionOf, type Protection } from '../../src/engine/model/policy.ts';
import type { Clock } from '../../src/engine/model/ports.ts';
import type { Target } from '../../src/engine/model/target.ts';
import type { JudgeSettings } from '../../src/engine/scan/judge.ts';
import { reportScan } from '../../src/engine/scan/report.ts';
import { scan } from '../../src/engine/scan/scan.ts';
import { apply, type ApplyContext } from '../../src/engine/sweep/apply.ts';
import type { Gateway, Gateways } from '../../src/engine/sweep/gateway.ts';
import type { Journal } from '../../src/engine/sweep/journal.ts';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { SweepEvent } from '../../src/engine/sweep/result.ts';
import { repairsFor } from '../../src/lifecycle/repairs/index.ts';
import { CloudGateway, ClusterGateway } from './gateways.ts';
import type { Process } from './process.ts';
import type { StateFolder } from './state-folder.ts';
import type { Stage } from './stories/stage.ts';
import { lookForLife, teardownPlan } from './teardown.ts';
import { approve, chooseCommand, choosePlan, thingOf, type Command } from './user.ts';
import { MINUTE, SECOND } from './world/timeline.ts';
import { POLICY } from './world/world.ts';

const ACTOR = { user: 'simulation', host: 'simulation', pid: 0, face: 'cli' };
const NO_PRICES = new Map<string, number>();

/** What the sweepers of one schedule share. */
export interface Setting {
  stage: Stage;
  state: StateFolder;
  /** The cluster is in a predicament. */
  isMisled: boolean;
}

/** One run of the command. */
export type Sweeper = (process: Process, setting: Setting) => Promise<void>;

/** All that the engine is given. A test takes a guard away by handing it something else. */
export interface Wiring {
  kinds: readonly Kind[];
  gateways: Gateways;
  clock: Clock;
  journal: Journal;
  loadSettings(): Promise<JudgeSettings>;
  /** What the machine limit is told about a plan. */
  machineLimitFor(plan: Plan): ApplyContext['machineLimit'];
}

type Rewire = (wiring: Wiring) => Wiring;

export function flotsam(rewire: Rewire = (wiring) => wiring): Sweeper {
  return async (process, setting) => {
    const command = chooseCommand(process, setting.stage, setting.isMisled);
    const { rounds, intervalMs } = command.every ?? { rounds: 1, intervalMs: 0 };
    for (let round = 1; round < rounds && !process.interrupt?.signal.aborted; round++) {
      // A round that fails does not end it.
      await runRound(process, setting, command, rewire).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
      });
      await process.clock.sleep(intervalMs);
    }
    await runRound(process, setting, command, rewire);
  };
}

/** One scan, plan and sweep. */
async function runRound(process: Process, setting: Setting, command: Command, rewire: Rewire): Promise<void> {
  const { world, random, oracle } = process;
  const { model, ours, habits } = setting.stage;
  const { retiredCluster } = habits;
  const { state } = setting;
  const { scope, home } = model.locate(command.aimAt, ours);
  const cluster = { name: 'ours', server: 'https://cluster.invalid', uid: ours.uid };
  const target: Target = { mode: 'live', cloud: scope, ...(retiredCluster ? { retiredCluster } : { cluster }) };
  const allKinds = kindsWith(model.cloud);
  const { kinds, gateways, clock, journal, loadSettings, machineLimitFor } = rewire({
    kinds: command.repair ? repairsFor(model.cloud, target).filter(({ name }) => name === command.repair) : allKinds,
    clock: process.clock,
    journal: state.keeping(process.journal, allKinds),
    gateways: new Map<string, Gateway>([
      ...(retiredCluster ? [] : [[CLUSTER_SIDE, new ClusterGateway(process)] as const]),
      [scope.side, new CloudGateway(process, model, home)],
    ]),
    loadSettings: async () => settingsOf(process, state, command.isHasty),
    machineLimitFor: (plan) => ({
      kinds: allKinds,
      machinesEnded: state.machinesEnded(plan, allKinds, process.clock.now()),
    }),
  });

  const readClusterUid = (): Promise<string> => readUid(process, setting);
  const connection = { gateways, clock, readClusterUid };
  const { deletedUids } = state;
  const startedAt = world.now;
  const scanned = await scan({ ...connection, target, kinds, deletedUids, settings: await loadSettings() });
  state.remember(scanned);
  const report = reportScan(scanned, model.cloud.prices);
  for (const { verdict, kind, id, uid, name, reason } of report.resources) {
    process.trace?.(`${kind} ${name} is ${verdict}: ${reason}`);
    const thing = verdict === 'in-use' && command.every ? thingOf(process, id, uid) : undefined;
    if (thing) thing.seenInUseAt = startedAt;
  }
  world.afterScan();

  const { wait, maxMachines } = command;
  const teardown = retiredCluster && {
    cluster: retiredCluster,
    cloud: model.teardown!,
    connection: { ...connection, target },
  };
  if (teardown) await lookForLife(teardown);
  const plan = teardown
    ? teardownPlan(teardown, { scan: scanned, report }, wait)
    : choosePlan(report, command, process);
  const approval = approve(plan, allKinds, process, maxMachines);
  if (!command.every) await clock.sleep(random.pick([0, 5 * SECOND, 20 * MINUTE]));
  process.maySwitchCluster();

  const context = {
    ...connection,
    scan: scanned,
    loadSettings,
    journal,
    actor: ACTOR,
    machineLimit: machineLimitFor(plan),
  };
  if (teardown) await lookForLife(teardown);
  const onEvent = ({ type, id }: SweepEvent): void => void (type === 're-checking' && process.unread.add(id));
  process.destroyed.clear();
  const { results } = await apply(plan, context, { approval, wait, onEvent, signal: process.interrupt?.signal });
  for (const { id, uid, kind, outcome } of results) {
    if (outcome === 'repaired') oracle.repaired.push(kind);
    if (uid === undefined || (outcome !== 'deleted' && outcome !== 'already-gone')) continue;
    const thing = thingOf(process, id, uid);
    if (thing) oracle.inspectReport(thing, outcome, process.destroyed.has(thing));
    if (outcome === 'deleted') deletedUids.add(uid);
  }
}

async function readUid(process: Process, { stage }: Setting): Promise<string> {
  const uid = await process.request(() => stage[process.answering].uid);
  if (!process.world.faults.strikes('throttling', 0.03)) return uid;
  throw new UserError('unavailable', 'The cluster did not say who it is.', 'Try again.');
}

/** Compiling a glob costs more than a whole scan, and the same ids come up in every world. */
const protections = new Map<string, Protection>();

function settingsOf({ world, batchReads }: Process, state: StateFolder, isHasty: boolean): JudgeSettings {
  batchReads.set(POLICY, world.moment());
  for (const id of world.policy) if (!protections.has(id)) protections.set(id, protectionOf({ id }, 'policy.yaml'));
  return {
    policy: { protections: world.policy.flatMap((id) => protections.get(id) ?? []), prices: NO_PRICES },
    grace: isHasty ? { ms: 0, namedKinds: [] } : undefined,
    ...state.memory,
  };
}
