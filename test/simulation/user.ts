// A user who asks for too much and confirms too readily.
import type { KindInfo } from '../../src/engine/model/kind.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { confirmationFor, type Approval } from '../../src/engine/sweep/approval.ts';
import { planSweep, planTargeted, shrinkPlan, type Plan } from '../../src/engine/sweep/plan.ts';
import { isMachine } from './oracle.ts';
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
  if (model.launch && !habits.retiredCluster && random.chance(habits.repairs ? 0.8 : 0.04)) {
    return { ...plain, repair: random.pick(habits.repairs ?? REPAIRS), isTargeted: true, isHasty: false };
  }
  if (random.chance(0.05)) return { ...plain, every: { rounds: 2, intervalMs: random.pick([SECOND, 5 * MINUTE]) } };
  return { ...plain, isTargeted: !plain.isHasty && random.chance(0.5), wait: random.chance(0.2) };
}

/** Once the faults have stopped, they ask for no more than the leaks need. */
function tidyUp({ oracle }: Process, { ours, habits }: Stage): Command {
  const leaks = oracle.leaks();
  const repair = leaks.map(({ kind }) => kind).find(isRepair);
  const isTargeted = repair !== undefined || leaks.some(mayAskForReview);
  return { aimAt: ours, repair, isTargeted, isHasty: false, wait: habits.waits ?? false, maxMachines: ALL_MACHINES };
}

/** Of a chain they may name only the head, and they may untick a part and leave what follows it ticked. */
export function choosePlan(report: ScanReport, { isTargeted, wait }: Command, { world, random }: Process): Plan {
  const isCareless = (): boolean => world.isStormy && report.resources.some(isHeld) && random.chance(0.2);
  const named = isTargeted && isCareless() ? report.resources.filter((each) => !isHeld(each)) : report.resources;
  const plan = isTargeted ? planTargeted(report, named) : planSweep(report, named, { wait });
  if (!isCareless()) return plan;
  const unticked = random.pick(plan.items);
  return shrinkPlan(plan, (item) => item !== unticked);
}

function isHeld({ pending }: ScanReport['resources'][number]): boolean {
  return pending !== undefined && pending.heldBy.length > 0;
}

/**
 * They type the names that they are asked for. They know what is somebody else's and which data and workloads are wanted,
 * and trust Flotsam on what is in use. Once the faults have stopped they confirm only what must be confirmed, so the rest
 * has to be found as orphans.
 */
export function approve(
  plan: Plan,
  kinds: readonly KindInfo[],
  process: Process,
  maxMachines: number | undefined,
): Approval {
  const { world, random } = process;
  const thingsOf = (items: readonly { id: string; uid?: string }[]): Thing[] =>
    items.flatMap(({ id, uid }) => thingOf(process, id, uid) ?? []);
  const uidsOf = (things: readonly Thing[]): Set<string> => new Set(things.map(({ uid }) => uid));

  const confirmedCluster = plan.target.retiredCluster;
  const { review: asked } = confirmationFor(plan, { kinds, machinesEnded: 0 }, { confirmedCluster });
  const confirmedNames = thingsOf(asked)
    .filter((thing) => [thing, thing.dooms].every((each) => !each?.isBarred('foreign') && !each?.isBarred('data')))
    .filter((thing) => world.isStormy || mayAskForReview(thing))
    .map(({ name }) => name);
  const planned = thingsOf(plan.items.flatMap((item) => [item, ...item.takes]));
  // Once things are calm, they have learnt that Flotsam cannot snapshot a machine.
  const snapshotFirst = random.chance(0.5) && (world.isStormy || !planned.some(isMachine));
  process.consent = {
    planned: uidsOf(planned),
    shownForReview: uidsOf(thingsOf(plan.items.filter(({ verdict }) => verdict === 'review'))),
    confirmed: uidsOf(thingsOf(asked).filter(({ name }) => confirmedNames.includes(name))),
    isClusterConfirmed: confirmedCluster !== undefined,
    snapshotFirst,
    maxMachines,
  };
  return { confirmedNames, confirmedCluster, snapshotFirst, maxMachines };
}

function mayAskForReview({ needsReview, isDoubtful }: Thing): boolean {
  return needsReview || isDoubtful;
}

/** On some clouds the unique id is the id, or is made from it. */
export function thingOf({ world }: Process, id: string, uid: string | undefined): Thing | undefined {
  return world.things.find((thing) => thing.id === id && (thing.uid === uid || uid?.startsWith(id)));
}
