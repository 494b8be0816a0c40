import { UserError } from '../../src/engine/errors.ts';
import { Oracle, type Violation } from './oracle.ts';
import { Process } from './process.ts';
import { awsModel } from './stories/aws.ts';
import { azureModel } from './stories/azure.ts';
import { createObject } from './stories/cluster.ts';
import { gcpModel } from './stories/gcp.ts';
import type { CloudModel, Plot } from './stories/model.ts';
import type { Setting, Sweeper } from './sweeper.ts';
import type { Fault } from './world/faults.ts';
import { Random } from './world/random.ts';
import { DAY, HOUR, MINUTE, OPENING, SECOND } from './world/timeline.ts';
import { label, MID_SWEEP, World, type Cluster, type Story } from './world/world.ts';

const MODELS: readonly CloudModel[] = [azureModel, gcpModel, awsModel];

/** A machine goes in one sweep, what it held in the next. The third is to spare. */
const CALM_SWEEPS = 3;
/** Longer than the longest grace. */
const CALM_PAUSE_MS = 25 * HOUR;

export interface Outcome {
  violations: Violation[];
  /** Kinds, once for each resource. */
  deleted: string[];
  windowLosses: string[];
  faults: Fault[];
}

export function modelOf(seed: number): CloudModel {
  return MODELS[seed % MODELS.length]!;
}

/** Builds a world from the seed, sweeps it under faults, then stops them and sweeps until no leak is left. */
export async function runSchedule(seed: number, sweeper: Sweeper, print?: (line: string) => void): Promise<Outcome> {
  const world = new World(seed, print);
  const { timeline, faults } = world;
  const oracle = new Oracle(world);
  const setting = populate(world, modelOf(seed));
  const random = new Random(seed, 3);

  const running = new Set<Process>();
  let started = 0;
  const sweepAfter = (ms: number): void => {
    timeline.after(ms, () => {
      const process = new Process(`sweeper ${++started}`, world, oracle, random);
      running.add(process);
      void sweeper(process, setting)
        .catch((error: unknown) =>
          error instanceof UserError ? process.trace?.(error.message) : oracle.report('exception', String(error)),
        )
        .then(() => running.delete(process));
    });
  };
  const settle = (): Promise<void> =>
    timeline.run().catch((error: unknown) => oracle.report('exception', String(error)));

  sweepAfter(OPENING - world.now);
  if (faults.strikes('second sweeper')) sweepAfter(OPENING - world.now + random.between(0, 2 * SECOND));
  await settle();

  world.trace?.('The faults stop.');
  world.calm();
  await settle();
  for (let sweeps = 0; sweeps < CALM_SWEEPS && oracle.leaks().length > 0; sweeps++) {
    sweepAfter(CALM_PAUSE_MS);
    await settle();
  }
  for (const leak of oracle.leaks()) oracle.report('leak left', label(leak));
  if ([...running].some((process) => !process.isDead)) oracle.report('hang', 'A sweep never ended.');

  const { violations, deleted, windowLosses } = oracle;
  return { violations, deleted, windowLosses, faults: [...faults.struck] };
}

function populate(world: World, model: CloudModel): Setting {
  const { random, faults } = world;
  const ours: Cluster = { home: 'ours', uid: 'uid-of-ours', name: 'prod', account: 'account-a', scope: 'nodes-a' };
  // The other cluster shares our scope or our name. Nothing could tell one that shares both.
  const sharesScope = !faults.isOn('wrong scope') && random.chance(0.7);
  const theirs: Cluster = {
    home: 'theirs',
    uid: 'uid-of-theirs',
    name: sharesScope ? 'staging' : ours.name,
    account: faults.isOn('wrong scope') ? 'account-b' : ours.account,
    scope: sharesScope ? ours.scope : 'nodes-b',
  };

  const found = (cluster: Cluster, plots: number): void => {
    createObject(world, cluster, { list: 'kube-system', plural: 'namespaces', name: 'kube-system', uid: cluster.uid });
    model.found(world, cluster);
    for (let count = 0; count < plots; count++) world.play(begin(world, cluster, random.pick(model.plots)));
  };
  found(ours, random.between(1, 3));
  const hasNeighbour = faults.strikes('second cluster') || faults.isOn('wrong scope');
  if (hasNeighbour || faults.isOn('address leads to another cluster')) found(theirs, hasNeighbour ? 1 : 0);
  return { model, clusters: { ours, theirs }, firstSeen: new Map(), deletedUids: new Set() };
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
