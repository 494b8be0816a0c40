import { describe, expect, it } from 'vitest';
import type { Breach } from './oracle.ts';
import { runSchedule } from './schedule.ts';
import { flotsam, type Sweeper } from './sweeper.ts';
import { WITHOUT } from './without.ts';

const MAX_SEED = 20_000;

/** The first schedule in which the oracle catches this sweeper at it. */
async function firstCaught(sweeper: Sweeper, breach: Breach, firstSeed = 1): Promise<number | undefined> {
  for (let seed = firstSeed; seed <= MAX_SEED; seed++) {
    const { violations } = await runSchedule(seed, sweeper);
    if (violations.some((violation) => violation.breach === breach)) return seed;
  }
  return undefined;
}

describe('the simulation can fail', () => {
  // The seed only shortens the search, which goes on from there when the stories or the engine have changed.
  it.each([
    ['re-check', 'live', 133],
    ['read order', 'live', 236],
    ['binding', 'foreign', 309],
    ['grace', 'live', 13],
    ['completeness', 'live', 113],
    ['unique id', 'live', 2073],
    ['protection', 'protected', 15],
  ] as const)(
    'without the %s guard, something %s is deleted that survives with it',
    async (guard, breach, firstSeed) => {
      const seed = await firstCaught(flotsam(WITHOUT[guard]), breach, firstSeed);
      expect(seed).toBeDefined();
      expect((await runSchedule(seed!, flotsam())).violations).toEqual([]);
    },
  );

  it('catches a write that the journal does not hold', async () => {
    const forgetful = flotsam((wiring) => ({ ...wiring, journal: { append: async () => undefined } }));
    expect(await firstCaught(forgetful, 'not journaled')).toBeDefined();
  });

  it('catches a write that leaves on old evidence', async () => {
    const halfSpeed = flotsam((wiring) => {
      const { now, sleep } = wiring.clock;
      const start = now();
      return { ...wiring, clock: { now: () => (start + now()) / 2, sleep: (ms, signal) => sleep(2 * ms, signal) } };
    });
    expect(await firstCaught(halfSpeed, 'stale evidence')).toBeDefined();
  });

  it('catches a leak that is never removed', async () => {
    const blind = flotsam((wiring) => ({ ...wiring, kinds: wiring.kinds.slice(0, -1) }));
    expect(await firstCaught(blind, 'leak left')).toBeDefined();
  });
});
