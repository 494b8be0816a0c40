export const HOURS_A_MONTH = 730;

/** What a resource is billed as: `quantity` (1 unless given) of a price table's `sku`. */
export interface Billing {
  sku: string;
  quantity?: number;
  region?: string;
}

export interface PriceTable {
  /** Where the prices come from and how old they are, such as `Azure list prices, East US, 2026-06-18`. */
  source: string;
  /** US dollars a month for one unit. */
  monthlyUsd(billing: Billing): number | undefined;
}

export interface CostEstimate {
  /** The key that a policy's `prices` would give it a price under. */
  sku: string;
  /** Null when no table has a price. Unknown is not free. */
  monthlyUsd: number | null;
  source?: string;
}

export function priceTable(source: string, prices: Iterable<readonly [string, number | undefined]>): PriceTable {
  const bySku = new Map([...prices].map(([sku, price]) => [sku.toLowerCase(), price]));
  return { source, monthlyUsd: ({ sku }) => bySku.get(sku.toLowerCase()) };
}

/** A bundled table, as `npm run prices` writes it. */
export interface ListPrices {
  source: string;
  monthlyUsd: Partial<Record<string, number>>;
}

export function bundledTables(lists: readonly ListPrices[]): PriceTable[] {
  return lists.map(({ source, monthlyUsd }) => priceTable(source, Object.entries(monthlyUsd)));
}

/** Takes the price from the first table that has one. */
export function estimateCost(billing: Billing, tables: readonly PriceTable[]): CostEstimate {
  for (const table of tables) {
    const price = table.monthlyUsd(billing);
    if (price === undefined) continue;
    return { sku: billing.sku, monthlyUsd: toCents(price * (billing.quantity ?? 1)), source: table.source };
  }
  return { sku: billing.sku, monthlyUsd: null };
}

export function toCents(usd: number): number {
  return Math.round(usd * 100) / 100;
}
