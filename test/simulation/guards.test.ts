import { describe, expect, it } from 'vitest';
import type { Breach } from './oracle.ts';
import type { Predicament } from './predicaments/index.ts';
import { modelOf, predicamentOf, runSchedule } from './schedule.ts';
import { AWS_MAKERS } from './stories/aws-load-balancers.ts';
import { balancerLife } from './stories/balancer-life.ts';
import { flotsam, type Sweeper } from './sweeper.ts';
import { WITHOUT } from './without.ts';

const MAX_SEED = 200_000;

type Guard = keyof typeof WITHOUT;

interface Search {
  breach: Breach;
  /** Left out, the cluster tells the truth. */
  predicament?: string;
  /** In place of the seeds' own worlds, where those show it too seldom. */
  staged?: Predicament;
  /** It only shortens the search, which goes on from there when the stories or the engine have changed. */
  firstSeed?: number;
}

/** No owner of a group can be asked for by name, so only the list shows one that comes back. */
const LEAKED_GROUP: Predicament = {
  name: 'leaked group',
  sides: ['aws'],
  story(stage) {
    stage.found(stage.ours);
    return balancerLife(stage.world, stage.ours, AWS_MAKERS['Ingress group'], 'leaked');
  },
};

const SEARCHES: Record<Guard, Search> = {
  're-check': { breach: 'live', firstSeed: 109 },
  'read order': { breach: 'live', staged: LEAKED_GROUP, firstSeed: 1 },
  binding: { breach: 'foreign', firstSeed: 348 },
  grace: { breach: 'live', firstSeed: 265 },
  completeness: { breach: 'live', firstSeed: 2052 },
  'unique id': { breach: 'live', firstSeed: 5634 },
  protection: { breach: 'protected', firstSeed: 20 },
  'no binding by claims': { breach: 'foreign', predicament: 'restored claim', firstSeed: 1038 },
  'no binding by stale Nodes': { breach: 'foreign', predicament: 'restored Node', firstSeed: 165 },
  'virtual marks': { breach: 'foreign', predicament: 'virtual cluster', firstSeed: 2151 },
  'copied Nodes': { breach: 'foreign', predicament: 'virtual cluster', firstSeed: 267 },
  'own Karpenter': { breach: 'foreign', predicament: 'virtual cluster', firstSeed: 542 },
  'default tag': { breach: 'foreign', predicament: 'shared addresses', firstSeed: 219 },
  'asking by name': { breach: 'live', predicament: 'access proxy', firstSeed: 101 },
  'no Ready Node': { breach: 'live', predicament: 'restored etcd', firstSeed: 2835 },
  'most Nodes silent': { breach: 'live', predicament: 'wide partition', firstSeed: 3011 },
  'Lease without a Node': { breach: 'live', firstSeed: 128 },
  'Node under its name': { breach: 'live', predicament: 'reused address', firstSeed: 2381 },
  'bound pods': { breach: 'live', predicament: 'narrow partition', firstSeed: 779 },
  'data volumes': { breach: 'live', predicament: 'narrow partition', firstSeed: 779 },
  'local volumes': { breach: 'live', predicament: 'narrow partition', firstSeed: 1661 },
  'last heard': { breach: 'live', predicament: 'swept Lease', firstSeed: 134 },
  'last used': { breach: 'live', predicament: 'reapplied owner', firstSeed: 107 },
  'veto of repairs': { breach: 'live', predicament: 'lost Node', firstSeed: 1355 },
  'grace of repairs': { breach: 'live', predicament: 'lost Node', firstSeed: 64115 },
  'life over gone': { breach: 'live', predicament: 'hidden machine', firstSeed: 2081 },
  Events: { breach: 'live', predicament: 'stale leader', firstSeed: 3330 },
  'managed resources': { breach: 'live', predicament: 'managed instance', firstSeed: 161 },
  'limit of the hour': { breach: 'past the machine limit', predicament: 'mass leak', firstSeed: 2747 },
  'limit of live Nodes': { breach: 'past the machine limit', predicament: 'mass leak', firstSeed: 1224 },
  'limit of repairs': { breach: 'past the machine limit', predicament: 'mass repair', firstSeed: 147 },
  holders: { breach: 'out of order', firstSeed: 73 },
  'firewalls last': { breach: 'out of order', firstSeed: 55 },
  "a dependent's re-check": { breach: 'live', firstSeed: 1127 },
  'holders seen gone': { breach: 'out of order', firstSeed: 46 },
  'own parts only': { breach: 'not confirmed', firstSeed: 554 },
  'healthy targets': { breach: 'live', firstSeed: 1643 },
  VPC: { breach: 'foreign', predicament: 'namesakes', firstSeed: 431 },
  'cluster tag': { breach: 'foreign', predicament: 'retired cluster', firstSeed: 386 },
  neighbours: { breach: 'foreign', predicament: 'copied mark', firstSeed: 1886 },
  'contrary evidence': { breach: 'foreign', predicament: 'namesakes', firstSeed: 115 },
  'strong proof': { breach: 'foreign', predicament: 'copied mark', firstSeed: 9292 },
  descriptions: { breach: 'foreign', firstSeed: 31 },
  'signs of life': { breach: 'live', predicament: 'mistaken teardown', firstSeed: 1079 },
  'snapshot first': { breach: 'not backed up', firstSeed: 33 },
};

/** The first schedule in which the oracle catches this sweeper at it. */
async function firstCaught(
  sweeper: Sweeper,
  { breach, predicament, staged, firstSeed = 1 }: Search,
): Promise<number | undefined> {
  for (let seed = firstSeed; seed <= MAX_SEED; seed++) {
    if (staged ? !staged.sides.includes(modelOf(seed).cloud.side) : predicamentOf(seed)?.name !== predicament) continue;
    const { violations } = await runSchedule(seed, sweeper, { predicament: staged });
    if (violations.some((violation) => violation.breach === breach)) return seed;
  }
  return undefined;
}

describe('the simulation can fail', () => {
  it.each(Object.keys(WITHOUT) as Guard[])(
    'without "%s", something is deleted that survives with it',
    async (guard) => {
      const seed = await firstCaught(flotsam(WITHOUT[guard]), SEARCHES[guard]);
      expect(seed).toBeDefined();
      expect((await runSchedule(seed!, flotsam(), { predicament: SEARCHES[guard].staged })).violations).toEqual([]);
    },
  );

  it('catches a write that the journal does not hold', async () => {
    const forgetful = flotsam((wiring) => ({ ...wiring, journal: { append: async () => undefined } }));
    expect(await firstCaught(forgetful, { breach: 'not journaled' })).toBeDefined();
  });

  it('catches a write that leaves on old evidence', async () => {
    const halfSpeed = flotsam((wiring) => {
      const { now, sleep } = wiring.clock;
      const start = now();
      return { ...wiring, clock: { now: () => (start + now()) / 2, sleep: (ms, signal) => sleep(2 * ms, signal) } };
    });
    expect(await firstCaught(halfSpeed, { breach: 'stale evidence' })).toBeDefined();
  });

  it('catches a leak that is never removed', async () => {
    const blind = flotsam((wiring) => ({ ...wiring, kinds: wiring.kinds.slice(0, -1) }));
    expect(await firstCaught(blind, { breach: 'leak left' })).toBeDefined();
  });
});
