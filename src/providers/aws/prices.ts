import { HOURS_A_MONTH, priceTable, type PriceTable } from '../../engine/model/cost.ts';

/** The price of each family's `large`. In these families every size up to `16xlarge` costs a multiple of it. */
const LARGE_USD_AN_HOUR = {
  c6a: 0.0765,
  c6g: 0.068,
  c6i: 0.085,
  c7g: 0.0725,
  c7i: 0.08925,
  m5: 0.096,
  m6a: 0.0864,
  m6g: 0.077,
  m6i: 0.096,
  m7g: 0.0816,
  m7i: 0.1008,
  r5: 0.126,
  r6a: 0.1134,
  r6g: 0.1008,
  r6i: 0.126,
  r7g: 0.1071,
  r7i: 0.1323,
};
const LARGES_IN_SIZE = {
  large: 1,
  xlarge: 2,
  '2xlarge': 4,
  '4xlarge': 8,
  '8xlarge': 16,
  '12xlarge': 24,
  '16xlarge': 32,
};

const USD_AN_HOUR: (readonly [string, number])[] = [
  ...Object.entries(LARGE_USD_AN_HOUR).flatMap(([family, usd]) =>
    Object.entries(LARGES_IN_SIZE).map(([size, larges]) => [`${family}.${size}`, usd * larges] as const),
  ),
  ['c5.large', 0.085],
  ['c5.xlarge', 0.17],
  ['c5.2xlarge', 0.34],
  ['c5.4xlarge', 0.68],
  ['t3.medium', 0.0416],
  ['t3.large', 0.0832],
  ['t3.xlarge', 0.1664],
  ['g4dn.xlarge', 0.526],
  ['g5.xlarge', 1.006],
  ['g6.xlarge', 0.8048],
];

export const AWS_PRICES: readonly PriceTable[] = [
  priceTable(
    'us-east-1 on-demand list prices of 2026-01-19, from karpenter-provider-aws',
    USD_AN_HOUR.map(([type, usd]) => [type, usd * HOURS_A_MONTH]),
  ),
  priceTable(
    'us-east-1 EBS list prices collected 2026-12 from undated tables at c3x.dev and handbook.getfinops.cloud',
    [
      ['gp2', 0.1],
      ['gp3', 0.08],
    ],
  ),
];
