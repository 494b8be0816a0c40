import { bundledTables, type PriceTable } from '../../engine/model/cost.ts';
import listPrices from './list-prices.json';

/** One GiB of a volume's snapshot. */
export const SNAPSHOT_SKU = 'ebs-snapshot-gib';

export const AWS_PRICES: readonly PriceTable[] = [...bundledTables(listPrices)];
