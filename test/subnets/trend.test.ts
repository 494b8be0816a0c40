import { expect, test } from 'vitest';
import { SubnetTrend } from '../../src/app/subnets/trend.ts';
import type { SubnetReport } from '../../src/report/subnet-documents.ts';
import { describeTrend } from '../../src/report/views/subnets.ts';

const START = Date.parse('2027-01-01T00:00:00Z');
const SIZE = 10_000;

function reading(second: number, used: number | undefined, id = 'a') {
  const room = { cidrs: [], size: SIZE, free: SIZE - (used ?? 0), holders: [], limits: [], reclaimable: 0, notes: [] };
  const subnet: SubnetReport =
    used === undefined
      ? { id, name: 'nodes', status: 'unknown', error: '', fix: '' }
      : { id, name: 'nodes', status: 'read', ...room };
  const readAt = new Date(START + second * 1000).toISOString();
  return { version: 1 as const, complete: true, readAt, target: { mode: 'live' as const }, subnets: [subnet] };
}

/** The trend after each reading. */
function follow(used: (number | undefined)[], everySeconds = 120) {
  const trend = new SubnetTrend();
  return used.map((each, index) => {
    const { subnets, readAt } = trend.follow(reading(index * everySeconds, each));
    const [subnet] = subnets;
    return subnet?.status === 'read' && subnet.trend
      ? { ...subnet.trend, text: describeTrend(subnet, readAt) }
      : undefined;
  });
}

const series = (length: number, at: (index: number) => number) => Array.from({ length }, (_, index) => at(index));
const datesIn = (used: number[]) => follow(used).flatMap((trend) => trend?.fullAt ?? []);

test('a steady leak gives its rate and its date, from the fifth reading', () => {
  const trends = follow(series(5, (index) => 8800 + index * 60));
  expect(trends.slice(0, 4)).toEqual([undefined, undefined, undefined, undefined]);
  expect(trends[4]).toEqual({
    addressesPerHour: 1800,
    since: '2027-01-01T00:00:00.000Z',
    fullAt: '2027-01-01T00:40:00.000Z',
    text: 'Full in about 32 min at this rate: 30 addresses a minute over the last 8 min.',
  });
});

test('a forecast that stays on a screen counts down, and then says that its time has passed', () => {
  const trend = new SubnetTrend();
  const { subnets, readAt } = series(5, (index) => index).map((index) =>
    trend.follow(reading(index * 120, 8800 + index * 60)),
  )[4];
  const at = (time: string) =>
    subnets[0].status === 'read' && describeTrend(subnets[0], readAt, Date.parse(`2027-01-01T${time}Z`));
  expect(at('00:30')).toBe('Full in about 10 min at this rate: 30 addresses a minute over the last 8 min.');
  expect(at('00:41')).toMatch(/^May be full by now at this rate/);
});

test('it takes a minute, however many readings come', () => {
  const rising = series(70, (index) => index * 10);
  expect(follow(rising, 1).findIndex(Boolean)).toBe(60);
  expect(follow(rising, 15).findIndex((trend) => trend?.fullAt)).toBe(4);
});

test.each<[string, number[]]>([
  ['is steady', series(40, () => 9000)],
  ['shrinks', series(40, (index) => 9000 - index * 30)],
  ['scales up once', series(40, (index) => (index < 10 ? 5000 : 8000))],
  ['scales up over two readings', series(40, (index) => 5000 + 1500 * Math.min(2, Math.max(0, index - 10)))],
  ['scales up and down again', series(40, (index) => (index >= 10 && index < 20 ? 8000 : 5000))],
  ['wavers', series(40, (index) => 9000 + ([0, 30, -30, 60, 0, -60, 30][index % 7] ?? 0))],
])('a subnet that %s never gets a date', (_, used) => {
  expect(datesIn(used)).toEqual([]);
  expect(follow(used).at(-1)?.text).toMatch(/^Not filling steadily over the last 60 min/);
});

test('a swing that repeats gets no date, until it passes its earlier peaks', () => {
  const swings = series(30, (index) => 5000 + (index % 8) * 100);
  expect(
    follow(swings)
      .slice(16)
      .filter((trend) => trend?.fullAt),
  ).toEqual([]);
  expect(follow([...swings, 5600, 5700, 5800]).at(-1)?.addressesPerHour).toBe(3000);
});

test('a sweep in the window changes the date, and not the rate', () => {
  const swept = series(20, (index) => 6000 + index * 60 - (index > 16 ? 5000 : index === 16 ? 2000 : 0));
  expect(follow(swept).at(-1)).toMatchObject({ addressesPerHour: 1800, text: expect.stringContaining('about 4 h') });
});

test('one scale-up does not pass for the rate of a slow leak', () => {
  const used = series(30, (index) => 1000 + index * 2 + (index > 27 ? 3000 : 0));
  expect(follow(used).at(-1)?.addressesPerHour).toBe(60);
});

test('a leak gets a date soon after it starts, and loses it soon after it stops', () => {
  const trends = follow(series(45, (index) => 1000 + 60 * Math.min(10, Math.max(0, index - 25))));
  expect(trends.flatMap((trend, index) => (trend?.fullAt ? index - 25 : []))).toEqual(series(10, (index) => index + 4));
});

test('a leak that would take over a week gets no date', () => {
  expect(follow(series(31, (index) => index)).at(-1)).toMatchObject({ addressesPerHour: 30, fullAt: undefined });
});

test('an unknown reading is no empty subnet, and readings over an hour old are forgotten', () => {
  expect(follow([100, 160, undefined, 280, 340, 400]).at(-1)?.addressesPerHour).toBe(1800);
  expect(follow(series(300, () => 100)).at(-1)?.since).toBe('2027-01-01T08:58:00.000Z');
  expect(follow([100, 160, 220, 280, 340], 3700).at(-1)).toBeUndefined();
});

test('two subnets of one name keep their own readings', () => {
  const trend = new SubnetTrend();
  const [last] = series(5, (index) => index)
    .map((index) => {
      const filling = reading(index * 120, index * 60, 'one/nodes');
      return trend.follow({ ...filling, subnets: [...filling.subnets, ...reading(0, 50, 'two/nodes').subnets] });
    })
    .reverse();
  expect(last?.subnets).toMatchObject([{ trend: { addressesPerHour: 1800 } }, { trend: { addressesPerHour: 0 } }]);
});
