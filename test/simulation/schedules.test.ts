import { beforeAll, describe, expect, it } from 'vitest';
import { CLOUDS } from '../../src/app/catalog.ts';
import { PREDICAMENTS } from './predicaments/index.ts';
import { runSchedule } from './schedule.ts';
import { REPAIRS } from './stories/stage.ts';
import { flotsam } from './sweeper.ts';
import { simulate, type Totals } from './totals.ts';
import { FAULTS } from './world/faults.ts';

/** Flotsam has no write for these. */
const REPORTED_ONLY = [
  'azure-lb-frontend',
  'azure-lb-probe',
  'azure-lb-rule',
  'azure-nsg-entry',
  'azure-private-link-service',
];

describe('2,000 schedules', () => {
  let totals: Totals;
  beforeAll(async () => {
    totals = await simulate(1, 2000);
  });

  it('delete nothing live, protected or foreign outside the window, and leave no leak', () => {
    const failures = totals.failures.map(
      ({ seed, breach, detail }) => `npm run simulate -- --seed ${seed} # ${breach}: ${detail}`,
    );
    expect(failures).toEqual([]);
  });

  it('delete some of every kind that the product can delete', () => {
    const kinds = [...CLOUDS.flatMap((cloud) => cloud.kinds.map(({ name }) => name)), 'node-lease'];
    expect([...Object.keys(totals.deleted), ...REPORTED_ONLY].sort()).toEqual(kinds.sort());
  });

  it('carry out every repair that removes something', () => {
    expect(Object.keys(totals.repaired).sort()).toEqual([...REPAIRS].sort());
  });

  it('meet every predicament', () => {
    expect(Object.keys(totals.predicaments).sort()).toEqual(PREDICAMENTS.map(({ name }) => name).sort());
  });

  it('meet every fault', () => {
    expect(Object.keys(totals.faults).sort()).toEqual([...FAULTS].sort());
  });

  it('land changes inside the window too', () => {
    expect(totals.windowLosses).not.toEqual({});
  });

  it("catch the name-only rule deleting another cluster's NICs", () => {
    expect(totals.upstream.foreign).toBeGreaterThan(0);
  });
});

it('replays a seed line for line, with or without a trace', async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const [first, second]: [string[], string[]] = [[], []];
    const outcome = await runSchedule(seed, flotsam(), { print: (line) => first.push(line) });
    await runSchedule(seed, flotsam(), { print: (line) => second.push(line) });
    expect(first.length).toBeGreaterThan(10);
    expect(second).toEqual(first);
    expect(await runSchedule(seed, flotsam())).toEqual(outcome);
  }
});
