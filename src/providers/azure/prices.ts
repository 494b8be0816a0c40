import { HOURS_A_MONTH, priceTable, type PriceTable } from '../../engine/model/cost.ts';
import type { Billing } from '../../engine/model/resource.ts';
import { sameName } from './id.ts';
import type { Disk, PublicIp, Vm } from './sources.ts';

export const STATIC_IP_SKU = 'public-ip-static';
const DYNAMIC_IP_SKU = 'public-ip-dynamic';

const VM_USD_AN_HOUR = {
  Standard_D2ls_v5: 0.085,
  Standard_D2s_v3: 0.096,
  Standard_D2s_v5: 0.096,
  Standard_D4s_v5: 0.192,
  Standard_D8s_v5: 0.384,
  Standard_D16s_v5: 0.768,
  Standard_E4s_v5: 0.252,
  Standard_NC24ads_A100_v4: 3.673,
};

export const AZURE_PRICES: readonly PriceTable[] = [
  priceTable(
    'East US Linux VM list prices of 2026-06-18, from karpenter-provider-azure',
    Object.entries(VM_USD_AN_HOUR).map(([size, usd]) => [size, usd * HOURS_A_MONTH]),
  ),
  priceTable('disk and address list prices collected 2026-12 from undated tables, mainly Infracost', [
    [STATIC_IP_SKU, 3.65],
    [DYNAMIC_IP_SKU, 2.92],
    ['S4_LRS', 1.54],
    ['E30_LRS', 76.8],
    ['P4_LRS', 5.28],
    ['P10_LRS', 19.71],
  ]),
];

/** A disk is billed as the smallest tier that it fits. Tier 1 holds 4 GiB, and each holds twice the last. */
const DISK_TIERS = [1, 2, 3, 4, 6, 10, 15, 20, 30, 40, 50, 60, 70, 80];
const SMALLEST_DISK_GIB = 4;
const DISK_SERIES: Record<string, { letter: string; smallestGib: number } | undefined> = {
  Premium: { letter: 'P', smallestGib: SMALLEST_DISK_GIB },
  StandardSSD: { letter: 'E', smallestGib: SMALLEST_DISK_GIB },
  Standard: { letter: 'S', smallestGib: 32 },
};

export function vmBilling({ location, properties }: Vm): Billing {
  const size = properties.hardwareProfile?.vmSize ?? 'unknown-vm-size';
  return { sku: sameName(properties.priority, 'Spot') ? `${size} Spot` : size, region: location ?? undefined };
}

export function diskBilling({ location, sku, properties: { diskSizeGB } }: Disk): Billing {
  const region = location ?? undefined;
  const type = sku?.name ?? 'unknown-disk-type';
  const [seriesName = '', redundancy = ''] = type.split('_');
  const series = DISK_SERIES[seriesName];
  // Ultra and Premium v2 disks have no tiers: they are billed by the GiB.
  if (!series || !diskSizeGB) return { sku: type, quantity: diskSizeGB ?? undefined, region };
  const billedGib = Math.max(diskSizeGB, series.smallestGib);
  const tier = DISK_TIERS.find((_, index) => billedGib <= SMALLEST_DISK_GIB * 2 ** index);
  return { sku: tier ? `${series.letter}${tier}_${redundancy}` : type, region };
}

export function publicIpBilling({ location, properties }: PublicIp): Billing {
  const isDynamic = sameName(properties.publicIPAllocationMethod, 'Dynamic');
  return { sku: isDynamic ? DYNAMIC_IP_SKU : STATIC_IP_SKU, region: location ?? undefined };
}
