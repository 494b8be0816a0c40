import { expect, test } from 'vitest';
import { estimateCost } from '../../src/engine/model/cost.ts';
import { diskBilling, disks } from '../../src/providers/azure/descriptors/disk.ts';
import { vmBilling, vms } from '../../src/providers/azure/descriptors/vm.ts';
import { AZURE_PRICES } from '../../src/providers/azure/prices.ts';
import { karpenterVm, plainDisk } from '../../src/sandbox/index.ts';
import { connectTo, startAzure, startServer } from './gateway.ts';

test.each([
  ['Premium_LRS', 128, { sku: 'P10_LRS' }],
  ['Premium_ZRS', 129, { sku: 'P15_ZRS' }],
  ['StandardSSD_LRS', 1, { sku: 'E1_LRS' }],
  ['Standard_LRS', 1, { sku: 'S4_LRS' }],
  ['Standard_LRS', 32_767, { sku: 'S80_LRS' }],
  ['UltraSSD_LRS', 200, { sku: 'UltraSSD_LRS', quantity: 200 }],
])('a %s disk of %i GiB is billed as %j', (sku, sizeGB, billing) => {
  expect(diskBilling(disks.parse(plainDisk('disk', { sku, sizeGB })))).toEqual({ ...billing, region: 'eastus' });
});

test.each([
  ['Premium_LRS', 1024, undefined, 'P30_LRS', 135.17],
  ['Premium_LRS', 513, 'P30', 'P30_LRS', 135.17],
  ['Premium_LRS', 128, 'P30', 'P30_LRS', 135.17],
  ['Premium_LRS', 1025, 'P30', 'P40_LRS', 259.05],
  ['premium_zrs', 1024, undefined, 'P30_ZRS', 202.73],
  ['PremiumV2_LRS', 100, undefined, 'PremiumV2_LRS', 8.03],
])('a %s disk of %i GiB with performance tier %s costs as %s', (sku, sizeGB, tier, billed, monthlyUsd) => {
  const disk = disks.parse(plainDisk('disk', { sku, sizeGB, overrides: { properties: { tier } } }));
  expect(estimateCost(diskBilling(disk), AZURE_PRICES)).toMatchObject({ sku: billed, monthlyUsd });
});

test.each(['Premium_LRS', 'Premium_ZRS', 'StandardSSD_LRS', 'StandardSSD_ZRS', 'Standard_LRS'])(
  'every size of %s disk has a price, which never falls as it grows',
  (sku) => {
    const sizes = Array.from({ length: 15 }, (_, power) => [2 ** power, 2 ** power + 1]).flat();
    const costs = sizes.map(
      (sizeGB) => estimateCost(diskBilling(disks.parse(plainDisk('disk', { sku, sizeGB }))), AZURE_PRICES).monthlyUsd,
    );
    expect(costs).not.toContain(null);
    expect(costs).toEqual(costs.toSorted((left, right) => left! - right!));
  },
);

test('a spot VM is not given the price on demand', () => {
  const spot = vms.parse(karpenterVm('aks-a-1', { overrides: { properties: { priority: 'Spot' } } }));
  expect(estimateCost(vmBilling(spot), AZURE_PRICES)).toEqual({ sku: 'Standard_D4s_v5 Spot', monthlyUsd: null });
});

test('retail prices are those of the right meter and region, asked once each and without a token', async () => {
  const meter = (productName: string, meterName: string, retailPrice: number, unitOfMeasure = '1 Hour') => ({
    productName,
    meterName,
    retailPrice,
    unitOfMeasure,
  });
  const meters = {
    "armSkuName eq 'Standard_D4s_v5' and armRegionName eq 'westeurope'": [
      meter('Virtual Machines Dsv5 Series Windows', 'D4s v5', 9),
      meter('Virtual Machines Dsv5 Series', 'D4s v5 Low Priority', 8),
      meter('Virtual Machines Dsv5 Series', 'D4s v5 Spot', 0.1),
      meter('Virtual Machines Dsv5 Series', 'D4s v5', 0.2),
    ],
    "skuName eq 'P10 LRS'": [
      meter('Premium SSD Managed Disks', 'P10 LRS Disk Mount', 1, '1/Month'),
      meter('Premium SSD Managed Disks', 'P10 LRS Disk', 21.68, '1/Month'),
    ],
    'Static Public IP': [meter('IP Addresses', 'Standard IPv4 Static Public IP', 0.01)],
  };
  const prices = await startServer(({ query }) => ({
    status: 200,
    body: { Items: Object.entries(meters).find(([filter]) => query.get('$filter')?.includes(filter))?.[1] ?? [] },
  }));
  const connection = await connectTo(await startAzure(), { env: { FLOTSAM_AZURE_PRICES_ENDPOINT: prices.url } });
  const skus = [
    'Standard_D4s_v5',
    'Standard_D4s_v5',
    'Standard_D4s_v5 Spot',
    'P10_LRS',
    'public-ip-static',
    'Standard_Z9',
  ];
  const billings = skus.map((sku) => ({ sku, region: 'westeurope' }));

  const table = await connection.fetchPrices!(billings);
  expect(billings.map((billing) => estimateCost(billing, [table]).monthlyUsd)).toEqual([
    146,
    146,
    73,
    21.68,
    7.3,
    null,
  ]);
  expect(prices.traffic.requests().map(({ headers }) => headers.authorization)).toEqual(Array(5).fill(undefined));

  prices.traffic.fail({}, 503);
  await expect(connection.fetchPrices!(billings)).rejects.toMatchObject({ kind: 'unavailable' });
});

test('a national cloud has no retail prices', async () => {
  expect((await connectTo(await startAzure(), { options: { azureCloud: 'china' } })).fetchPrices).toBeUndefined();
});
