import { bundledTables, type PriceTable, type Billing } from '../../../engine/model/cost.ts';
import { typeOf, type Disk } from './descriptor.ts';
import listPrices from './list-prices.json';

export const DISK_PRICES: readonly PriceTable[] = bundledTables(listPrices);

export function diskBilling(disk: Disk): Billing {
  // Without its size, no price by the GiB may pass for the whole disk's.
  const type = (disk.sizeGb && typeOf(disk)) || 'unknown-disk-type';
  return { sku: disk.address.zone ? type : `${type} Regional`, quantity: disk.sizeGb };
}
