// The script that writes the bundled prices, on made-up data sets in the formats of the real ones.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listPrices, TABLES } from '../scripts/prices/tables.ts';
import type { ListPrices } from '../src/engine/model/cost.ts';

const read = (path: string) => readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');

function made(title: string, files: Record<string, unknown>) {
  const table = Object.values(TABLES)
    .flat()
    .find((each) => each.title.endsWith(title))!;
  return listPrices(table, (path) => {
    const [, content] = Object.entries(files).find(([name]) => path.endsWith(name))!;
    return Promise.resolve(typeof content === 'string' ? content : JSON.stringify(content));
  });
}

const region = (name: string, usd: number) =>
  `prices["${name}"] = map[string]float64{\n"Basic_A0": 1.0,\n"Standard_D4s_v5":   ${usd},\n}\n`;

test("a VM's price is that of the named region, for a month", async () => {
  const go = `// generated at 2030-01-02T03:04:05Z\n${region('eastus2', 9)}${region('eastus', 0.5)}${region('westus', 8)}`;
  expect(await made('VM', { '.go': go })).toEqual({
    source: 'East US Linux VM list prices of 2030-01-02, from Azure/karpenter-provider-azure',
    monthlyUsd: { Standard_D4s_v5: 365 },
  });
});

test("a disk's price is not that of its reservation, its mount or a page blob", async () => {
  const meter = (meterName: string, retailPrice: number, productName = 'Premium SSD Managed Disks') => ({
    productName,
    meterName,
    retailPrice,
    unitOfMeasure: '1/Month',
  });
  const meters = {
    'a|Reservation|1 Year': meter('P30 LRS Disk', 1000),
    'b|Consumption|': meter('P30 LRS Disk Mount', 7),
    'c|Consumption|': meter('P30 LRS Disk', 99, 'Premium Page Blob'),
    'd|Consumption|': meter('P30 LRS Disk', 100),
  };
  const files = { 'last-checked.json': { at: '2030-01-02T00:00:00Z' }, 'northeurope.json': meters };
  expect((await made('managed disk', files)).monthlyUsd).toEqual({ P30_LRS: 100 });
});

test.each([
  ['no date', 'VM', { '.go': region('eastus', 1) }],
  ['no prices', 'VM', { '.go': `// generated at 2030-01-02\n${region('westus', 1)}` }],
  ['Standard_D4s_v5 no price', 'VM', { '.go': `// generated at 2030-01-02\n${region('eastus', 0)}` }],
  ['gp2 two prices', 'EBS', { '.golden': 'Storage (SSD, gp2)  10  GB  $1.00\nStorage (SSD, gp2)  10  GB  $2.00' }],
])('a data set that gives %s makes no table', async (problem, title, files) => {
  await expect(made(title, files)).rejects.toThrow(`gives ${problem}.`);
});

test('the manual credits the data set of every committed table, with its date', () => {
  const rows = read('docs/policy.md').split('\n');
  const sources = Object.keys(TABLES).flatMap((path) =>
    (JSON.parse(read(path)) as ListPrices[]).map(({ source }) => source),
  );
  const isCredited = (source: string) => {
    const [, day, repository] = /of (\S+), from (\S+)$/.exec(source)!;
    return rows.some((row) => row.includes(day) && row.includes(`[${repository}]`));
  };
  expect(sources.filter((source) => !isCredited(source))).toEqual([]);
});
