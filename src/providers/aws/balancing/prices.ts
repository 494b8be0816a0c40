import { HOURS_A_MONTH, type PriceTable, type Billing } from '../../../engine/model/cost.ts';
import type { Balancer } from '../descriptors/load-balancer.ts';
import { regionOfZone } from '../regions.ts';

const USD_AN_HOUR = new Map([
  ['ALB', 0.0225],
  ['NLB', 0.0225],
  ['CLB', 0.025],
]);
const ADDRESS_USD_AN_HOUR = 0.005;
const SKUS = new Map([
  ['application', 'ALB'],
  ['network', 'NLB'],
  [undefined, 'CLB'],
]);

/** Such as `ALB + 2 IPv4`. An Elastic IP is not counted, because it goes on billing after the delete. */
export function balancerBilling({ Type: type, Scheme, AvailabilityZones, zone }: Balancer): Billing {
  const leased = AvailabilityZones.filter(
    (each) => !each.LoadBalancerAddresses.some(({ AllocationId }) => AllocationId),
  );
  const addresses = Scheme === 'internet-facing' ? leased.length : 0;
  const sku = SKUS.get(type) ?? `${type ?? ''} load balancer`;
  return { sku: addresses > 0 ? `${sku} + ${addresses} IPv4` : sku, region: regionOfZone(zone) };
}

export const BALANCER_PRICES: PriceTable = {
  source:
    'us-east-1 list prices without traffic, collected 2026-12 from undated test data of infracost and from repost.aws',
  monthlyUsd({ sku }) {
    const [, type = '', addresses = 0] = /^(\w+)(?: \+ (\d+) IPv4)?$/.exec(sku) ?? [];
    const usd = USD_AN_HOUR.get(type);
    return usd === undefined ? undefined : (usd + Number(addresses) * ADDRESS_USD_AN_HOUR) * HOURS_A_MONTH;
  },
};
