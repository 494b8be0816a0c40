import { expect, test } from 'vitest';
import { reportSubnet, type Judged } from '../../src/app/subnets/room.ts';
import { nextStep } from '../../src/common/next-step.ts';
import type { CloudLimit, SubnetHolder, SubnetUsage } from '../../src/engine/model/subnet.ts';
import type { Fate, HolderShare } from '../../src/report/subnet-documents.ts';

const FATES: Fate[] = ['orphans', 'in-grace', 'review', 'blocked', 'unknown'];
const GAP = { error: 'It was refused.', fix: 'Ask for it.' };

type Held = Partial<Record<Exclude<HolderShare['type'], 'unseen'>, number>>;

/** A subnet of 1,000 addresses, whose Nodes take 10 each. */
function roomOf(free: number, held: Held, more: Partial<Extract<SubnetUsage, { status: 'read' }> & Judged> = {}) {
  const { blindSpot, ...usage } = more;
  const holders = Object.entries(held).map(([type, addresses]) => ({
    type: (FATES.includes(type as Fate) ? 'nodes' : type) as SubnetHolder['type'],
    name: type,
    addresses,
    resourceId: type.toUpperCase(),
  }));
  const limits = [{ what: 'free addresses', nodes: Math.floor(free / 10), basis: '', addressesPerNode: 10 }];
  const report = reportSubnet(
    { id: 'a', name: 'a', status: 'read', cidrs: [], size: 1000, free, holders, limits, notes: [], ...usage },
    { fates: new Map(FATES.map((fate) => [fate, fate])), blindSpot },
  );
  if (report.status !== 'read') throw new Error('It was read.');
  return report;
}

test('holders are totalled most first, and what they leave is unseen', () => {
  const room = roomOf(205, { nodes: 40, pods: 360, orphans: 295, review: 30 });
  expect(room.holders.map(({ type, addresses }) => `${addresses} ${type}`)).toEqual([
    '360 pods',
    '295 orphans',
    '70 unseen',
    '40 nodes',
    '30 review',
  ]);
  expect(room).toMatchObject({ reclaimable: 295, nodesThatFit: 20, nodesThatFitAfterSweep: 50, pressure: undefined });
});

test('holders and free add up to the size, however the cloud’s numbers disagree', () => {
  for (const free of [-5, 0, 1, 500, 1000, 1200]) {
    for (const pods of [0, 1, 499, 2000]) {
      for (const orphans of [0, 7, 600]) {
        const room = roomOf(free, { pods, orphans });
        expect(room.holders.reduce((total, { addresses }) => total + addresses, room.free)).toBe(1000);
        expect(room.holders.filter(({ addresses }) => addresses <= 0)).toEqual([]);
        expect(room.reclaimable).toBeLessThanOrEqual(Math.min(orphans, 1000 - room.free));
        expect(room.notes).toHaveLength(pods + orphans > 1000 - room.free ? 1 : 0);
      }
    }
  }
});

test.each<[string, number, Held, string | undefined]>([
  ['a leak in a subnet with room', 101, { pods: 99, orphans: 800 }, undefined],
  ['a leak', 100, { pods: 800, orphans: 100 }, 'leak'],
  ['pods alone', 20, { pods: 980 }, 'sizing'],
  ['a few orphans, whose sweep would just take it under the line', 95, { pods: 895, orphans: 10 }, 'sizing'],
  ['a leak still in its grace', 20, { pods: 680, 'in-grace': 300 }, 'unknown'],
  ['a leak that is half in its grace', 20, { pods: 900, orphans: 40, 'in-grace': 40 }, 'unknown'],
  ['a smaller leak, whose sweep would more than double the room', 7, { pods: 902, orphans: 91 }, 'leak'],
  ['the same leak beside as much room', 91, { pods: 818, orphans: 91 }, 'sizing'],
  ['machines that are not live Nodes', 20, { pods: 680, 'not-live': 300 }, 'unknown'],
  ['load balancers', 20, { pods: 680, 'load-balancers': 300 }, 'unknown'],
  ['the cloud’s services', 20, { pods: 680, services: 300 }, 'unknown'],
  ['a few of those', 0, { pods: 990, 'not-live': 5, services: 5 }, 'sizing'],
  ['what needs review', 20, { pods: 680, review: 300 }, 'unknown'],
  ['what is blocked', 20, { pods: 680, blocked: 300 }, 'unknown'],
  ['what could not be judged', 20, { pods: 680, unknown: 300 }, 'unknown'],
  ['another cluster', 20, { pods: 680, other: 300 }, 'unknown'],
  ['hidden holders', 20, { pods: 680 }, 'unknown'],
])('the cause with %s', (_, free, held, cause) => {
  expect(roomOf(free, held).pressure?.cause).toBe(cause);
});

test('protection tells a leak from a stranger’s, and leaves a Node a Node', () => {
  const fates = new Map<string, Fate>([
    ['nodes', 'protected'],
    ['other', 'protected'],
  ]);
  const holders = (['nodes', 'other'] as const).map((type) => ({ type, name: type, addresses: 490, resourceId: type }));
  const usage = { id: 'a', name: 'a', cidrs: [], size: 1000, free: 20, holders, limits: [], notes: [] };
  expect(reportSubnet({ ...usage, status: 'read' }, { fates })).toMatchObject({
    holders: [{ type: 'nodes' }, { type: 'protected' }],
    pressure: { cause: 'unknown', summary: expect.stringContaining('held by resources that are protected') },
  });
});

test('a sweep is advised before a wider subnet whenever it would free anything', () => {
  expect(roomOf(0, { pods: 960, orphans: 40 }).pressure).toEqual({
    cause: 'sizing',
    summary: 'It is nearly full mostly because of its sizing: a sweep would free only 40 addresses.',
    nextStep: nextStep(expect.stringMatching(/^Sweep first/), { type: 'sweep', dryRun: true }),
  });
  expect(roomOf(0, { pods: 1000 }).pressure?.nextStep).toMatch(/^Widen it/);
});

test.each([{ blindSpot: GAP }, { holdersGap: GAP }])('%o rules out sizing, and not a leak that was seen', (gap) => {
  expect(roomOf(20, { pods: 980 }, gap).pressure).toMatchObject({ cause: 'unknown', nextStep: GAP.fix });
  expect(roomOf(20, { pods: 680, orphans: 300 }, gap).pressure?.cause).toBe('leak');
});

test('a full range for pods is sizing only if live Nodes are shown to fill it', () => {
  const own = { what: 'free addresses', nodes: 500, basis: '', addressesPerNode: 1 };
  const withRange = (range: Partial<CloudLimit>) =>
    roomOf(500, { nodes: 200, orphans: 300 }, { limits: [own, { what: 'pod range', basis: '', ...range }] });
  const full = { nodes: 20, capacity: 256 };
  expect(withRange(full).pressure?.cause).toBe('unknown');
  expect(withRange({ ...full, nodesIf: { onlyLive: 60, empty: 256 } }).pressure?.cause).toBe('unknown');
  expect(withRange({ ...full, nodesIf: { onlyLive: 22, empty: 256 } })).toMatchObject({
    nodesThatFit: 20,
    nodesThatFitAfterSweep: 20,
    pressure: { cause: 'sizing' },
  });
  expect(withRange({ nodes: 26, capacity: 256 }).pressure).toBeUndefined();
  expect(withRange({})).toMatchObject({ nodesThatFit: undefined, pressure: undefined });
});

test('room for too few Nodes is nearly full, and no room is none whatever else is unknown', () => {
  const limits = (nodes: number) => [
    { what: 'free addresses', nodes, basis: '', addressesPerNode: 251 },
    { what: 'pod range', basis: '' },
  ];
  expect(roomOf(247, { pods: 753 }, { limits: limits(0) })).toMatchObject({
    nodesThatFit: 0,
    pressure: { cause: 'sizing' },
  });
});
