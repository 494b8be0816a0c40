// From the pages of any AWS list to a reading.
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { AwsConnection } from './connection.ts';
import { AwsError } from './failures.ts';

export interface Page {
  items: unknown[];
  next?: string;
}

/** Throws only an `AwsError`. */
export type Pages = AsyncGenerator<unknown[]>;

/** A page may be empty and still have a next. */
export async function* followPages(api: string, pageAfter: (token: string | undefined) => Promise<Page>): Pages {
  const seen = new Set<string | undefined>();
  let token: string | undefined;
  do {
    if (seen.has(token)) {
      throw new AwsError('refused', { error: `${api} sent the same page twice.`, fix: 'Check any proxy on the way.' });
    }
    seen.add(token);
    const page = await pageAfter(token);
    yield page.items;
    token = page.next;
  } while (token !== undefined);
}

export async function readFrom<T extends Item>(
  source: Source<T>,
  pages: Pages,
  connection: AwsConnection,
  onPage?: (page: unknown[]) => unknown,
): Promise<Reading<T>> {
  const builder = new ReadingBuilder(source);
  try {
    for await (const page of pages) {
      builder.add(page);
      onPage?.(page);
    }
    return builder.finish(connection.serverTime);
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    if (builder.items.length > 0) return { status: 'partial', found: builder.items, ...error.gap };
    return { status: error.type === 'forbidden' ? 'forbidden' : 'failed', ...error.gap };
  }
}

/** The object of this id, from pages that would hold it. */
export async function fetchFrom<T extends Item>(
  source: Source<T>,
  id: string,
  pages: Pages,
  connection: AwsConnection,
): Promise<Fetched<T>> {
  const raws: unknown[] = [];
  const reading = await readFrom(source, pages, connection, (page) => raws.push(...page));
  if (reading.status === 'absent') return { status: 'missing' };
  if (reading.status === 'partial') return { status: 'failed', error: reading.error, fix: reading.fix };
  if (reading.status !== 'ok') return reading;

  const index = reading.items.findIndex((each) => each.id === id);
  const item = reading.items[index];
  if (!item || ('isGone' in item && item.isGone)) return { status: 'missing' };
  // As JSON, so that the SDK's Dates are text like those of any other side.
  return { status: 'found', item, raw: JSON.parse(JSON.stringify(raws[index])), serverTime: reading.serverTime };
}
