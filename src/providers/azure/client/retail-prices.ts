import { createDefaultHttpClient, createPipelineRequest } from '@azure/core-rest-pipeline';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { Environment } from '../../../common/environment.ts';
import { UserError } from '../../../common/errors.ts';
import { parseJsonText } from '../../../common/json.ts';
import type { RequestListener } from '../../../common/request-log.ts';
import { isoTime } from '../../../common/time.ts';
import { HOURS_A_MONTH, type PriceTable, type Billing } from '../../../engine/model/cost.ts';
import { parseEndpoint } from '../../../net/http.ts';
import { STATIC_IP_SKU } from '../prices.ts';
import { NoReply } from './arm.ts';
import { pipelineTo } from './transport.ts';

const RETAIL_PRICES = 'https://prices.azure.com';
const MAX_PARALLEL_QUERIES = 4;
const PERIODS_A_MONTH: Record<string, number | undefined> = { '1 Hour': HOURS_A_MONTH, '1/Month': 1 };

const meterSchema = z.object({
  retailPrice: z.number(),
  unitOfMeasure: z.string(),
  productName: z.string(),
  meterName: z.string(),
});
const pageSchema = z.object({ Items: meterSchema.array() });

type Meter = z.output<typeof meterSchema>;

interface Query {
  filter: Record<string, string>;
  accepts(meter: Meter): boolean;
}

/** Azure's public retail prices, for each SKU in its own region. No token is sent. */
export async function fetchRetailPrices(
  billings: readonly Billing[],
  { env, now, signal, onRequest }: { env: Environment; onRequest?: RequestListener; now: number; signal?: AbortSignal },
): Promise<PriceTable> {
  const endpoint = parseEndpoint('FLOTSAM_AZURE_PRICES_ENDPOINT', env.FLOTSAM_AZURE_PRICES_ENDPOINT || RETAIL_PRICES);
  const pipeline = pipelineTo(endpoint, env, onRequest);
  const client = createDefaultHttpClient();

  // One SKU in one region has a handful of meters, so its first page is its only one.
  const priceOf = async ({ sku, region }: Billing): Promise<number | undefined> => {
    const query = queryFor(sku);
    if (!query || !region) return undefined;
    const filter = Object.entries({ ...query.filter, armRegionName: region.toLowerCase(), priceType: 'Consumption' })
      .map(([field, value]) => `${field} eq '${value.replaceAll("'", "''")}'`)
      .join(' and ');
    const url = `${endpoint.origin}/api/retail/prices?api-version=2023-01-01-preview&$filter=${encodeURIComponent(filter)}`;
    const reply = await pipeline
      .sendRequest(client, createPipelineRequest({ url, abortSignal: signal }))
      .catch((error: unknown) => {
        throw new NoReply(endpoint, error);
      });
    const meter = metersOf(reply.status, reply.bodyAsText).find((each) => query.accepts(each));
    const periods = PERIODS_A_MONTH[meter?.unitOfMeasure ?? ''];
    return meter && periods && meter.retailPrice * periods;
  };

  const distinct = new Map(billings.map((billing) => [keyOf(billing), billing]));
  const prices = new Map(
    await pLimit(MAX_PARALLEL_QUERIES).map(distinct, async ([key, billing]) => [key, await priceOf(billing)] as const),
  );
  return {
    source: `Azure retail prices, ${isoTime(now).slice(0, 10)}`,
    monthlyUsd: (billing) => prices.get(keyOf(billing)),
  };
}

function keyOf({ sku, region = '' }: Billing): string {
  return `${region} ${sku}`.toLowerCase();
}

function queryFor(sku: string): Query | undefined {
  if (sku === STATIC_IP_SKU) {
    return {
      filter: { productName: 'IP Addresses', meterName: 'Standard IPv4 Static Public IP' },
      accepts: () => true,
    };
  }
  if (/^[PES]\d+_[LZ]RS$/.test(sku)) {
    const skuName = sku.replace('_', ' ');
    return {
      filter: { serviceName: 'Storage', skuName },
      accepts: ({ productName, meterName }) => productName.endsWith('Managed Disks') && meterName === `${skuName} Disk`,
    };
  }
  const [, size, spot] = /^(Standard_\S+)( Spot)?$/.exec(sku) ?? [];
  if (!size) return undefined;
  return {
    filter: { serviceName: 'Virtual Machines', armSkuName: size },
    accepts: ({ productName, meterName }) =>
      !/Windows|Cloud ?Services/.test(productName) &&
      !meterName.includes('Low Priority') &&
      meterName.includes('Spot') === Boolean(spot),
  };
}

function metersOf(status: number, text: string | null | undefined): Meter[] {
  const meters = parseJsonText(pageSchema, text)?.Items;
  if (meters) return meters;
  throw new UserError('unavailable', `Azure's price list answered HTTP ${status} without prices.`, 'Try again later.');
}
