import type { CloudConnection } from '../../providers/cloud.ts';
import type { PriceTable } from '../../engine/model/cost.ts';
import { explainError } from '../../common/errors.ts';
import type { Scan } from '../../engine/scan/scan.ts';

/** Fetches current prices behind a scan's back, so that they never delay it. */
export class LivePrices {
  /** Those that have arrived. */
  tables: PriceTable[] = [];
  private pending: Promise<string | undefined> = Promise.resolve(undefined);
  private readonly cancelled = new AbortController();

  constructor(private readonly cloud: CloudConnection) {}

  fetchFor({ judgements }: Scan): void {
    const billings = [...judgements.values()]
      .filter(({ verdict }) => verdict !== 'in-use' && verdict !== 'foreign')
      .flatMap(({ resource }) => resource.billing ?? [])
      .filter((billing) => this.tables.every((table) => table.monthlyUsd(billing) === undefined));
    if (billings.length === 0 || !this.cloud.fetchPrices) return;
    this.pending = this.cloud.fetchPrices(billings, this.cancelled.signal).then(
      (table) => void this.tables.push(table),
      (error: unknown) => `Live prices are not available, so the bundled ones are used. ${explainError(error)}`,
    );
  }

  /** Resolves to a notice if the prices could not be fetched. */
  settled(): Promise<string | undefined> {
    return this.pending;
  }

  cancel(): void {
    this.cancelled.abort();
  }
}
