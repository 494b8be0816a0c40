import * as z from 'zod';
import { UserError } from '../../../common/errors.ts';
import { idKey } from '../../../common/ids.ts';
import { SECOND } from '../../../common/time.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { ArmDescriptor } from '../descriptors/descriptor.ts';
import type { ArmResource } from '../descriptors/fields.ts';
import { requestedWaitMs, type Arm } from './arm.ts';
import { bodyOf, errorOf } from './reply.ts';

const COLUMNS = 'id, name, type, location, tags, sku, managedBy, properties';
const MAX_PAGES = 1000;
const MAX_PAGE_ROWS = 1000;
/** With smaller pages, the quota of queries makes a direct list the quicker way. */
const MIN_PAGE_ROWS = 100;
/** The quota's window is 5 s. Listing directly is quicker than a much longer wait. */
const MAX_QUOTA_WAIT_MS = 10 * SECOND;

const pageSchema = z.object({
  data: z.custom<unknown[]>(Array.isArray),
  totalRecords: z.number(),
  /** The text `true` or `false`. */
  resultTruncated: z.unknown().optional(),
  $skipToken: z.string().nullish(),
});

/** Azure Resource Graph: quick, and late. It nominates resources, and proves nothing. */
export class Graph {
  private quotaResetsAt = 0;
  /** By query, where a full page has proved too large. */
  private readonly pageRows = new Map<string, number>();

  constructor(private readonly arm: Arm) {}

  /** By `idKey`, for one group or else the subscription. Throws a `UserError` unless every row arrived. */
  async list<T extends ArmResource>(
    source: ArmDescriptor<T>,
    group: string | undefined,
    signal?: AbortSignal,
  ): Promise<Map<string, T>> {
    const query = [
      'Resources',
      `where type =~ ${kqlText(source.type.toLowerCase())}`,
      ...(group === undefined ? [] : [`where resourceGroup =~ ${kqlText(group.toLowerCase())}`]),
      `project ${COLUMNS}`,
      'order by id asc',
    ].join(' | ');

    const builder = new ReadingBuilder(source);
    const totals = new Set<number>();
    let skipToken: string | undefined;
    for (let pages = 1; pages === 1 || skipToken; pages++) {
      const page = await this.page(query, skipToken, signal);
      builder.add(page.data);
      totals.add(page.totalRecords);
      skipToken = page.$skipToken ?? undefined;
      const isCut = skipToken ? pages >= MAX_PAGES || page.data.length === 0 : String(page.resultTruncated) === 'true';
      if (isCut) throw incomplete('Its answer was truncated.');
    }

    // The token is an offset, so a change between two pages repeats one row or skips another.
    const rows = new Map(builder.items.map((item) => [idKey(item.id), item]));
    if (totals.size > 1 || !totals.has(rows.size)) throw incomplete('Its rows did not add up to its own count.');
    return rows;
  }

  private async page(query: string, skipToken?: string, signal?: AbortSignal): Promise<z.output<typeof pageSchema>> {
    const { arm } = this;
    const waitMs = this.quotaResetsAt - arm.clock.now();
    if (waitMs > MAX_QUOTA_WAIT_MS) throw incomplete('Your quota of queries is spent.');
    if (waitMs > 0) await arm.clock.sleep(waitMs, signal);
    const rows = this.pageRows.get(query) ?? MAX_PAGE_ROWS;
    const reply = await arm.read(arm.sdk.query(query, rows, skipToken), { signal, slot: 'own' });
    const now = arm.clock.now();
    this.quotaResetsAt = Math.max(this.quotaResetsAt, now + (requestedWaitMs(reply, now) ?? 0));
    // A page of over 16 MB is refused, and a thousand NICs with 30 addresses each are more than that.
    if (rows / 2 >= MIN_PAGE_ROWS && errorOf(reply).details.some(({ code }) => code === 'ResponsePayloadTooLarge')) {
      this.pageRows.set(query, rows / 2);
      return this.page(query, skipToken, signal);
    }
    return bodyOf(reply, pageSchema);
  }
}

/** A query has no bound parameters. */
function kqlText(text: string): string {
  return `'${text.replace(/[\\']/g, '\\$&')}'`;
}

function incomplete(message: string): UserError {
  return new UserError('unavailable', message, 'Scan again.');
}
