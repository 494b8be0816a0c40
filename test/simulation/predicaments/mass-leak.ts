import type { Stage } from '../stories/stage.ts';
import { HOUR, MINUTE, SECOND } from '../world/timeline.ts';
import type { Story } from '../world/world.ts';

const MACHINE_GRACE_MS = 15 * MINUTE;
const ROUNDS = 4;

/** Machines leak one after another, so that each round of `--every` finds only a few that are past their grace. */
export function* massLeak(stage: Stage): Story {
  const { world, ours, habits } = stage;
  const { random } = world;
  const { nodes, leaks, maxMachines } = random.pick([
    { nodes: 11, leaks: 12, maxMachines: undefined },
    { nodes: 2, leaks: 6, maxMachines: undefined },
    { nodes: 1, leaks: 4, maxMachines: undefined },
    { nodes: 1, leaks: 6, maxMachines: 3 },
  ]);
  stage.found(ours);
  for (let count = 1; count < nodes; count++) stage.addSystemNode(ours);
  const intervalMs = random.pick([5 * SECOND, MINUTE, 5 * MINUTE]);
  habits.every = { rounds: ROUNDS, intervalMs };
  habits.machineLimit = { maxMachines };

  const spacingMs = Math.floor((intervalMs * (ROUNDS - 1)) / leaks);
  yield stage.until(MACHINE_GRACE_MS + spacingMs);
  for (let count = 0; count < leaks; count++) {
    stage.leakMachine(ours);
    yield spacingMs;
  }
}

/** Karpenter was uninstalled with several claims half deleted. One command names them all. */
export function* massRepair(stage: Stage): Story {
  const { world, ours, habits } = stage;
  stage.found(ours);
  const workers = stage.addWorkers(ours, 2, 4);
  habits.repairs = ['finish-claim'];
  habits.machineLimit = {};
  yield stage.until(HOUR);
  stage.uninstallKarpenter(ours);
  for (const { claim, kubelet, parts } of workers) {
    kubelet.die();
    kubelet.deleteNode();
    claim.delete();
    claim.object.kind = 'finish-claim';
    world.abandon(parts);
  }
}
