// Faults that the simulation found in the engine, each cut down to a test that needs no seed.
import { describe, expect, it } from 'vitest';
import type { JudgeSettings } from '../../src/engine/scan/judge.ts';
import { scan } from '../../src/engine/scan/scan.ts';
import type { Gateway } from '../../src/engine/sweep/gateway.ts';
import { recheck } from '../../src/engine/sweep/recheck.ts';
import { nodeLease } from '../../src/providers/kubernetes/rules/node-lease.ts';
import { toyWorld } from '../engine/toy.ts';

const clock = { now: () => 0, sleep: async () => undefined };
const settings: JudgeSettings = { policy: { protections: [], prices: new Map() }, firstSeenAt: () => 0 };
const gateways = new Map([['kubernetes', {} as Gateway]]);

/** Scans cluster `ours`, while the given ones answer in turn. Nothing stands for a failed read. */
function scanWhile(...answers: (string | undefined)[]) {
  return scan({
    target: { mode: 'live', cluster: { name: 'ours', server: 'https://cluster.invalid', uid: 'ours' } },
    kinds: [],
    gateways,
    clock,
    settings,
    deletedUids: new Set(),
    readClusterUid: async () => answers.shift() ?? Promise.reject(new Error('Forbidden.')),
  });
}

describe('an address that leads to another cluster for a while', () => {
  it.each([
    ['theirs', 'ours'],
    ['ours', 'theirs'],
  ])("cannot make a scan bind that cluster's resources: %s answers, then %s", async (first, second) => {
    await expect(scanWhile(first, second)).rejects.toThrow('Another cluster now answers');
  });

  it('clears nothing on the word of a scan that could not tell who answered', async () => {
    const context = { gateways, clock, loadSettings: async () => settings, readClusterUid: async () => 'ours' };
    const recheckAfter = async (...answers: (string | undefined)[]) =>
      recheck(nodeLease, [], { ...context, scan: await scanWhile(...answers) });
    await expect(recheckAfter('ours', undefined)).rejects.toThrow('could not confirm');
    await expect(recheckAfter('ours', 'ours')).resolves.toEqual([]);
  });

  it("cannot pass off that cluster's owners by coming back just after they were read", async () => {
    const { world, look } = toyWorld();
    world.add('nic');
    const looked = await look();
    world.clusterUid = 'cluster-b';
    world.on = (event) => {
      if (event === 'list owners') world.clusterUid = 'cluster-a';
    };
    expect((await looked.apply()).results).toMatchObject([{ outcome: 'skipped', refused: true }]);
    expect(world.sent).toEqual([]);
  });
});
