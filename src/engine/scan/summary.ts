import { groupBy } from '../../common/collections.ts';
import { toCents, type CostEstimate } from '../model/cost.ts';
import type { AddressHold } from '../model/resource.ts';
import { compareText } from '../../common/text.ts';
import { VERDICTS, type Verdict } from '../model/verdict.ts';

export type VerdictCounts = Record<Verdict, number>;

/** What some resources hold, and so what deleting them frees. */
export interface Holdings {
  /** Fullest first. */
  subnets: (AddressHold & { resources: number })[];
  /** An estimate from list prices. `unpriced` counts the billed resources that it leaves out. */
  cost: { monthlyUsd: number; priced: number; unpriced: number; sources: string[] };
}

export interface Summary {
  verdicts: VerdictCounts;
  kinds: { kind: string; verdicts: VerdictCounts }[];
  orphans: Holdings;
  review: Holdings;
}

interface Holder {
  holds?: readonly AddressHold[];
  cost?: CostEstimate;
}

export function summarize(resources: readonly (Holder & { kind: string; verdict: Verdict })[]): Summary {
  return {
    verdicts: countVerdicts(resources),
    kinds: [...groupBy(resources, (resource) => resource.kind)].map(([kind, ofKind]) => ({
      kind,
      verdicts: countVerdicts(ofKind),
    })),
    orphans: holdingsOf(resources.filter((resource) => resource.verdict === 'orphan')),
    review: holdingsOf(resources.filter((resource) => resource.verdict === 'review')),
  };
}

export function holdingsOf(holders: readonly Holder[]): Holdings {
  const costs = holders.flatMap((holder) => holder.cost ?? []);
  const prices = costs.flatMap((cost) => cost.monthlyUsd ?? []);
  return {
    subnets: holdsBySubnet(holders).sort(
      (left, right) => right.addresses - left.addresses || compareText(left.subnet, right.subnet),
    ),
    cost: {
      monthlyUsd: toCents(sum(prices)),
      priced: prices.length,
      unpriced: costs.length - prices.length,
      sources: [...new Set(costs.flatMap((cost) => cost.source ?? []))],
    },
  };
}

export function sumHolds(holders: readonly Holder[]): AddressHold[] {
  return holdsBySubnet(holders).map(({ subnet, addresses }) => ({ subnet, addresses }));
}

function holdsBySubnet(holders: readonly Holder[]): Holdings['subnets'] {
  const holds = holders.flatMap((holder) => holder.holds ?? []);
  return [...groupBy(holds, (hold) => hold.subnet)].map(([subnet, inSubnet]) => ({
    subnet,
    addresses: sum(inSubnet.map((hold) => hold.addresses)),
    resources: inSubnet.length,
  }));
}

function countVerdicts(resources: readonly { verdict: Verdict }[]): VerdictCounts {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as VerdictCounts;
  for (const { verdict } of resources) counts[verdict]++;
  return counts;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
