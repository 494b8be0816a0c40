import { HOURS_A_MONTH, priceTable } from '../../../engine/model/cost.ts';

export const SKU = {
  rule: 'forwarding-rule',
  proxy: 'internal-load-balancer-proxy',
  unusedAddress: 'unused-external-ip',
} as const;

/**
 * From cloud.google.com/load-balancing/pricing and cloud.google.com/vpc/network-pricing. Both are the least that
 * deleting saves: a project's first five rules cost $0.025 an hour together, and a load balancer may run several proxies.
 */
export const loadBalancerPrices = priceTable('Google Cloud list prices, us-central1, 2026-09-20', [
  [SKU.rule, 0.01 * HOURS_A_MONTH],
  [SKU.proxy, 0.025 * HOURS_A_MONTH],
  [SKU.unusedAddress, 0.01 * HOURS_A_MONTH],
]);
