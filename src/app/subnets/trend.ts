// How fast each subnet fills, from a watch's readings.

import { idKey } from '../../common/ids.ts';
import { DAY, HOUR, isoTime, MINUTE, SECOND } from '../../common/time.ts';
import type { SubnetsReport, Trend } from '../../report/subnet-documents.ts';

const KEPT_MS = HOUR;
/** With `KEPT_MS`, this bounds the readings of a subnet. */
const LEAST_STEP_MS = 10 * SECOND;
const FEWEST_STEPS = 4;
const SHORTEST_SPAN_MS = MINUTE;
/** An hour's readings say nothing of a later date. */
const HORIZON_MS = 7 * DAY;
/** A fall that is this many times all others together is a one-off. */
const ONE_OFF = 3;

interface Reading {
  at: number;
  used: number;
}

/** From one reading to the next. */
interface Step {
  from: number;
  ms: number;
  growth: number;
}

export class SubnetTrend {
  /** By `idKey`, oldest first. */
  private readonly readings = new Map<string, Reading[]>();

  /** Takes each new report, and returns it with the trend of each subnet that has been seen for long enough. */
  follow(report: SubnetsReport): SubnetsReport {
    const at = Date.parse(report.readAt);
    this.keepHourBefore(at);
    const subnets = report.subnets.map((subnet) => {
      if (subnet.status !== 'read') return subnet;
      const earlier = this.readings.get(idKey(subnet.id)) ?? [];
      const reading = { at, used: subnet.size - subnet.free };
      const isSoon = at - (earlier.at(-1)?.at ?? -Infinity) < LEAST_STEP_MS;
      if (!isSoon) this.readings.set(idKey(subnet.id), [...earlier, reading]);
      return { ...subnet, trend: trendOf([...(isSoon ? earlier.slice(0, -1) : earlier), reading], subnet.free, at) };
    });
    return { ...report, subnets };
  }

  /** A clock that was set back leaves readings in the future, which go too. */
  private keepHourBefore(now: number): void {
    for (const [key, readings] of this.readings) {
      const kept = readings.filter(({ at }) => at <= now && now - at <= KEPT_MS);
      if (kept.length > 0) this.readings.set(key, kept);
      else this.readings.delete(key);
    }
  }
}

function trendOf(readings: readonly Reading[], free: number, now: number): Trend | undefined {
  const steps = readings.slice(1).map(({ at, used }, index): Step => {
    const before = readings[index] ?? { at, used };
    return { from: before.at, ms: at - before.at, growth: used - before.used };
  });
  if (!isEnough(steps)) return undefined;

  const [fastest] = recentParts(stepsThatTell(steps, readings))
    .filter(isEnough)
    .map((part) => ({ part, rate: sustainedRate(part) }))
    .sort((left, right) => right.rate - left.rate);
  if (!fastest || fastest.rate <= 0) return describe(steps, rateOf(steps));
  const leftMs = free / fastest.rate;
  return { ...describe(fastest.part, fastest.rate), fullAt: leftMs <= HORIZON_MS ? isoTime(now + leftMs) : undefined };
}

/**
 * One sweep or scale-down says nothing of the rate, and is left out. Where use falls again and again,
 * a rise is only the usual swing until it passes every earlier peak.
 */
function stepsThatTell(steps: readonly Step[], readings: readonly Reading[]): readonly Step[] {
  const falls: Step[][] = [];
  for (const [index, step] of steps.entries()) {
    if (step.growth >= 0) continue;
    if ((steps[index - 1]?.growth ?? 0) < 0) falls.at(-1)?.push(step);
    else falls.push([step]);
  }
  const [deepest = [], ...others] = falls.sort((left, right) => growthOf(left) - growthOf(right));
  if (growthOf(deepest) <= ONE_OFF * growthOf(others.flat())) return steps.filter((step) => !deepest.includes(step));
  const lastFallAt = steps.findLast(({ growth }) => growth < 0)?.from ?? 0;
  const peak = Math.max(...readings.filter(({ at }) => at <= lastFallAt).map(({ used }) => used));
  return (readings.at(-1)?.used ?? 0) > peak ? steps : [];
}

/** All, and the last 4, 8, 16 and so on: a slow leak shows only in a long part, and a new one only in a short one. */
function recentParts(steps: readonly Step[]): (readonly Step[])[] {
  const parts = [steps];
  for (let length = FEWEST_STEPS; length < steps.length; length *= 2) parts.push(steps.slice(-length));
  return parts;
}

/** Zero unless use grew in each third and has not stopped, so that one scale-up is no trend. */
function sustainedRate(steps: readonly Step[]): number {
  const edge = (third: number): number => Math.floor((steps.length * third) / 3);
  const [slowest = 0, median = 0] = [0, 1, 2]
    .map((third) => rateOf(steps.slice(edge(third), edge(third + 1))))
    .sort((left, right) => left - right);
  const isRise = ({ growth }: Step): boolean => growth > 0;
  const quietSteps = steps.length - 1 - steps.findLastIndex(isRise);
  const usualGap = steps.length / steps.filter(isRise).length;
  return slowest > 0 && quietSteps <= 2 * usualGap ? median : 0;
}

function describe(steps: readonly Step[], rate: number): Trend {
  return { addressesPerHour: Math.round(rate * HOUR) || 0, since: isoTime(steps[0]?.from ?? 0) };
}

function isEnough(steps: readonly Step[]): boolean {
  return steps.length >= FEWEST_STEPS && spanOf(steps) >= SHORTEST_SPAN_MS;
}

/** In addresses a millisecond. */
function rateOf(steps: readonly Step[]): number {
  return growthOf(steps) / spanOf(steps);
}

function growthOf(steps: readonly Step[]): number {
  return steps.reduce((total, { growth }) => total + growth, 0);
}

function spanOf(steps: readonly Step[]): number {
  return steps.reduce((total, { ms }) => total + ms, 0);
}
