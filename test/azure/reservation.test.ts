import { expect, test } from 'vitest';
import type { Clock } from '../../src/engine/model/ports.ts';
import { systemClock } from '../../src/net/clock.ts';
import { addLeakedNic, minutes, nodeClaim } from '../../src/sandbox/index.ts';
import { openSession, outcomesOf, scanAndPlan } from '../support/session.ts';
import { withClock } from '../support/test-session.ts';
import { LIVE, openWorld } from './world.ts';

/** Sweeps two reserved NICs with `--wait`, on a clock that jumps to the end of the wait. */
async function waitThrough(meanwhile: (world: Awaited<ReturnType<typeof openWorld>>) => void) {
  const world = await openWorld();
  for (const claim of ['general-aaaaa', 'general-bbbbb']) addLeakedNic(world, claim);
  const reserve = (forMs: number) => world.azure.list('nic').forEach(({ id }) => world.azure.reserveNic(id, forMs));
  reserve(minutes(3));

  let skippedMs = 0;
  const clock: Clock = { ...systemClock, now: () => Date.now() + skippedMs };

  const session = withClock(await openSession(world.env), clock);
  const waitsMs: number[] = [];
  const report = await session.apply(await scanAndPlan(session), {
    approval: {},
    wait: true,
    onEvent(event) {
      if (event.type !== 'waiting' || waitsMs.push(Date.parse(event.until) - clock.now()) !== 2) return;
      meanwhile(world);
      reserve(0);
      skippedMs = minutes(3);
    },
  });
  return { world, outcomes: outcomesOf(report), waitedMinutes: waitsMs.map((ms) => Math.round(ms / minutes(1))) };
}

test('--wait comes back after a reservation, and spares the NIC that was claimed meanwhile', async () => {
  const { world, outcomes, waitedMinutes } = await waitThrough(({ cluster }) =>
    cluster.put(nodeClaim('general-bbbbb')),
  );
  expect(waitedMinutes).toEqual([3, 3]);
  expect(outcomes).toEqual({ 'aks-general-aaaaa': 'deleted', 'aks-general-bbbbb': 'skipped' });
  expect(world.deleted()).toEqual(['aks-general-aaaaa', 'aks-general-aaaaa', 'aks-general-bbbbb']);
  expect(world.azure.names('nic').sort()).toEqual(['aks-general-bbbbb', LIVE]);
});
