import type { CostEstimate } from '../engine/model/cost.ts';

/** For `sort`: most expensive first, then what has no known price, then what is not billed. */
export function byCost(left: { cost?: CostEstimate }, right: { cost?: CostEstimate }): number {
  return rank(right.cost) - rank(left.cost);
}

function rank(cost: CostEstimate | undefined): number {
  return cost ? (cost.monthlyUsd ?? -1) : -2;
}
