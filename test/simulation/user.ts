// A user who asks for too much and confirms too readily.
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { Process } from './process.ts';
import { isRepair, REPAIRS, type Habits, type Repair, type Stage } from './stories/stage.ts';
import type { Thing } from './world/thing.ts';
import { MINUTE, SECOND } from './world/timeline.ts';
import type { Cluster } from './world/world.ts';

/** More than any schedule has. */
const ALL_MACHINES = 100;

/** What they type. */
export interface Command extends Pick<Habits, 'every'> {
  /** The cluster whose scope they name. */
  aimAt: Cluster;
  repair?: Repair;
  /** They name everything in sight, and leave it to Flotsam to refuse. */
  isTargeted: boolean;
  /** With `--grace 0`. */
  isHasty: boolean;
  wait: boolean;
  maxMachines: number | undefined;
}

export function chooseCommand(process: Process, stage: Stage, isMisled: boolean): Command {
  const { world, random } = process;
  if (!world.isStormy) return tidyUp(process, stage);

  const { model, ours, theirs, habits } = stage;
  const isMisdirected = world.faults.strikes('wrong scope', 0.5);
  const plain: Command = {
    aimAt: isMisdirected ? theirs : (habits.aimAt ?? ours),
    isTargeted: false,
    // In a predicament, a grace may be all that stands in the way.
    isHasty: !isMisled && model.needsNoGrace === true && random.chance(0.2),
    wait: false,
    // The machine limit must not be what saves a machine from a wrong verdict.
    maxMachines: habits.machineLimit ? habits.machineLimit.maxMachines : random.chance(0.8) ? ALL_MACHINES : undefined,
  };
  if (habits.every) return { ...plain, every: habits.every, isTargeted: !habits.machineLimit && random.chance(0.5) };
  if (model.launch && random.chance(habits.repairs ? 0.8 : 0.04)) {
    return { ...plain, repair: random.pick(habits.repairs ?? REPAIRS), isTargeted: true, isHasty: false };
  }
  if (random.chance(0.05)) return { ...plain, every: { rounds: 2, intervalMs: random.pick([SECOND, 5 * MINUTE]) } };
  return { ...plain, isTargeted: !plain.isHasty && random.chance(0.5), wait: random.chance(0.2) };
}

/** Once the faults have stopped, they ask for no more than the leaks need. */
function tidyUp({ oracle }: Process, { ours }: Stage): Command {
  const leaks = oracle.leaks();
  const repair = leaks.map(({ kind }) => kind).find(isRepair);
  const isTargeted = repair !== undefined || leaks.some(mayAskForReview);
  return { aimAt: ours, repair, isTargeted, isHasty: false, wait: false, maxMachines: ALL_MACHINES };
}

/**
 * They know what is somebody else's and which data and workloads are wanted, and trust Flotsam on what is in use.
 * Once the faults have stopped they confirm only what must be confirmed, so the rest has to be found as orphans.
 */
export function confirm(plan: Plan, process: Process): Thing[] {
  return plan.items
    .flatMap(({ id, uid, verdict }) => (verdict === 'review' ? (thingOf(process, id, uid) ?? []) : []))
    .filter((thing) => [thing, thing.dooms].every((each) => !each?.isBarred('foreign') && !each?.isBarred('data')))
    .filter((thing) => process.world.isStormy || mayAskForReview(thing));
}

function mayAskForReview({ needsReview, isDoubtful }: Thing): boolean {
  return needsReview || isDoubtful;
}

/** On some clouds the id is the unique id. */
export function thingOf({ world }: Process, id: string, uid: string | undefined): Thing | undefined {
  return world.things.find((thing) => thing.id === id && (thing.uid === uid || id === uid));
}
