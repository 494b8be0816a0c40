import { UserError } from '../../src/common/errors.ts';
import { isMachine, Oracle, type Violation } from './oracle.ts';
import { PREDICAMENTS, type Predicament } from './predicaments/index.ts';
import { Process, type Halt } from './process.ts';
import { awsModel } from './stories/aws.ts';
import { azureModel } from './stories/azure.ts';
import { gcpModel } from './stories/gcp.ts';
import type { CloudModel, Plot } from './stories/model.ts';
import { Stage } from './stories/stage.ts';
import { StateFolder } from './state-folder.ts';
import type { Setting, Sweeper } from './sweeper.ts';
import type { Fault } from './world/faults.ts';
import { Random } from './world/random.ts';
import { DAY, HOUR, MINUTE, OPENING, SECOND } from './world/timeline.ts';
import { label, MID_SWEEP, World, type Cluster, type Story } from './world/world.ts';

const MODELS: readonly CloudModel[] = [azureModel, gcpModel, awsModel];
/** Of the schedules on a cloud that every predicament can arise on. */
const SHARE_OF_PREDICAMENTS = 0.5;

/** A machine goes in one sweep, what it held in the next. The third is to spare. */
const CALM_SWEEPS = 3;
/** Longer than the longest grace. */
export const CALM_PAUSE_MS = 25 * HOUR;

export interface Outcome {
  violations: Violation[];
  /** Kinds, once for each resource. */
  deleted: string[];
  repaired: string[];
  windowLosses: string[];
  faults: Fault[];
}

interface Options {
  print?: (line: string) => void;
  /** In place of the seed's own. */
  predicament?: Predicament;
}

export function modelOf(seed: number): CloudModel {
  return MODELS[seed % MODELS.length]!;
}

/** Nothing for a cluster that tells the truth, in which up to three plots run side by side. */
export function predicamentOf(seed: number): Predicament | undefined {
  const random = new Random(seed, 4);
  const predicament = random.chance(SHARE_OF_PREDICAMENTS) ? random.pick(PREDICAMENTS) : undefined;
  return predicament?.sides.includes(modelOf(seed).cloud.side) ? predicament : undefined;
}

/** One world, its oracle, and the sweepers that are run in it. */
export class Schedule {
  readonly world: World;
  readonly oracle: Oracle;
  readonly stage: Stage;
  private readonly setting: Setting;
  private readonly random: Random;
  private readonly running = new Set<Process>();
  private started = 0;

  constructor(
    seed: number,
    private readonly sweeper: Sweeper,
    { print, predicament }: Options = {},
  ) {
    const model = modelOf(seed);
    this.world = new World(seed, model.requestsASweep, print);
    this.oracle = new Oracle(this.world);
    this.stage = new Stage(this.world, model);
    this.setting = { stage: this.stage, state: new StateFolder(), isMisled: predicament !== undefined };
    this.random = new Random(seed, 3);
  }

  sweepAfter(ms: number, halt?: Halt): void {
    const { world, oracle, running } = this;
    world.timeline.after(ms, () => {
      const process = new Process(`sweeper ${++this.started}`, world, oracle, this.random, halt);
      running.add(process);
      void this.sweeper(process, this.setting)
        .catch((error: unknown) =>
          error instanceof UserError ? process.trace?.(error.message) : oracle.report('exception', String(error)),
        )
        .then(() => running.delete(process));
    });
  }

  /** Runs until nothing is left to happen. */
  settle(): Promise<void> {
    return this.world.timeline.run().catch((error: unknown) => this.oracle.report('exception', String(error)));
  }

  finish(): Outcome {
    const { oracle, world } = this;
    for (const leak of oracle.leaks()) oracle.report('leak left', label(leak));
    if ([...this.running].some((process) => !process.isDead)) oracle.report('hang', 'A sweep never ended.');
    const { violations, deleted, repaired, windowLosses } = oracle;
    return { violations, deleted, repaired, windowLosses, faults: [...world.faults.struck] };
  }
}

/** Builds a world from the seed, sweeps it under faults, then stops them and sweeps until no leak is left. */
export async function runSchedule(
  seed: number,
  sweeper: Sweeper,
  { print, predicament = predicamentOf(seed) }: Options = {},
): Promise<Outcome> {
  const schedule = new Schedule(seed, sweeper, { print, predicament });
  const { world, oracle, stage } = schedule;
  if (predicament) world.trace?.(`predicament: ${predicament.name}`);
  populate(stage, predicament);

  schedule.sweepAfter(OPENING - world.now);
  if (world.faults.strikes('second sweeper'))
    schedule.sweepAfter(OPENING - world.now + world.random.between(0, 2 * SECOND));
  await schedule.settle();

  world.trace?.('The faults stop.');
  world.calm();
  await schedule.settle();
  if (oracle.leaks().some(isMachine) && !stage.habits.retiredCluster) world.timeline.after(HOUR, () => stage.recover());
  for (let sweeps = 0; sweeps < CALM_SWEEPS && oracle.leaks().length > 0; sweeps++) {
    schedule.sweepAfter(CALM_PAUSE_MS);
    await schedule.settle();
  }
  return schedule.finish();
}

function populate(stage: Stage, predicament: Predicament | undefined): void {
  const { world, model, ours, theirs } = stage;
  const { random, faults } = world;
  const isElsewhere = faults.isOn('wrong scope');
  stage.placeTheirs(isElsewhere ? 'elsewhere' : random.chance(0.7) ? 'in our scope' : 'in our account');

  const found = (cluster: Cluster, plots: number): void => {
    stage.found(cluster);
    for (let count = 0; count < plots; count++) world.play(begin(world, cluster, random.pick(model.plots)));
  };
  if (predicament) world.play(predicament.story(stage));
  else found(ours, random.between(1, 3));
  if (stage.isFounded(theirs)) return;
  const hasNeighbour = faults.strikes('second cluster') || isElsewhere;
  if (hasNeighbour || faults.isOn('address leads to another cluster')) found(theirs, hasNeighbour ? 1 : 0);
}

/** A story begins long before the sweep, about a grace before it, or in the middle of it. */
function* begin(world: World, cluster: Cluster, plot: Plot): Story {
  const { random } = world;
  const ago = random.pick([
    2 * DAY,
    2 * DAY,
    2 * DAY,
    2 * DAY,
    random.between(0, 25 * MINUTE),
    random.between(0, 5 * MINUTE),
    0,
  ]);
  yield ago > 0 ? OPENING - ago - world.now : MID_SWEEP;
  yield* plot(world, cluster);
}
