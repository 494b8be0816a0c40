import { bundledTables, priceTable, type PriceTable } from '../../engine/model/cost.ts';
import listPrices from './list-prices.json';

export const STATIC_IP_SKU = 'public-ip-static';
export const DYNAMIC_IP_SKU = 'public-ip-dynamic';
/** One GiB of a disk's snapshot. */
export const SNAPSHOT_SKU = 'disk-snapshot-gib';

export const AZURE_PRICES: readonly PriceTable[] = [
  ...bundledTables(listPrices),
  priceTable('address list prices collected 2026-12 from undated tables, mainly Infracost', [
    [STATIC_IP_SKU, 3.65],
    [DYNAMIC_IP_SKU, 2.92],
  ]),
];
