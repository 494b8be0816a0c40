// Ordinary schedules crash at random. Here a sweep of each controller's load balancer is ended around every write in turn.
import { describe, expect, it } from 'vitest';
import type { Halt } from './process.ts';
import { CALM_PAUSE_MS, modelOf, Schedule, type Outcome } from './schedule.ts';
import { deployer } from './stories/balancer-life.ts';
import type { Maker } from './stories/load-balancer.ts';
import type { Stage } from './stories/stage.ts';
import { flotsam } from './sweeper.ts';
import { OPENING } from './world/timeline.ts';
import type { Story } from './world/world.ts';

/** A seed for each cloud, and another for each of its makers. */
const CASES = [1, 2, 3].flatMap((first) =>
  Object.entries(modelOf(first).makers ?? {}).map(([name, maker], index) => ({ name, maker, seed: first + 3 * index })),
);

function* leak({ world, ours }: Stage, maker: Maker): Story {
  const balancer = deployer(world, ours, maker)('web');
  yield* balancer.build();
  balancer.leak();
  balancer.removeClutter();
}

async function sweepTwice(seed: number, maker: Maker, halt: Halt): Promise<Outcome> {
  const schedule = new Schedule(seed, flotsam());
  const { world, stage } = schedule;
  world.calm();
  stage.habits.waits = true;
  stage.found(stage.ours);
  world.play(leak(stage, maker));
  schedule.sweepAfter(OPENING - world.now, halt);
  await schedule.settle();
  schedule.sweepAfter(CALM_PAUSE_MS);
  await schedule.settle();
  return schedule.finish();
}

describe.each(['crash', 'stop'] as const)('after a %s at any step, the next sweep removes the rest', (by) => {
  it.each(CASES)('of a load balancer: $name', async ({ seed, maker }) => {
    let steps = 0;
    const whole = await sweepTwice(seed, maker, () => void steps++);
    expect(whole.deleted.length).toBeGreaterThan(1);

    for (let step = 1; step <= steps; step++) {
      let taken = 0;
      const { violations, deleted } = await sweepTwice(seed, maker, () => (++taken === step ? by : undefined));
      expect(violations, `step ${step}`).toEqual([]);
      expect(deleted.sort(), `step ${step}`).toEqual(whole.deleted.sort());
    }
  });
});
