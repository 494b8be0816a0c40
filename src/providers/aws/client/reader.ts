import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { Fetched, Item, Reading } from '../../../engine/model/source.ts';
import { isGone, type Ec2Resource, type Ec2Source } from '../sources.ts';
import { CALLS, type Query } from './calls.ts';
import type { Ec2 } from './ec2.ts';
import { AwsError } from './failures.ts';

/** EC2's limit on the values of one filter. */
const MAX_FILTER_VALUES = 200;

export function listAll<T extends Item>(ec2: Ec2, source: Ec2Source<T>, signal?: AbortSignal): Promise<Reading<T>> {
  return read(ec2, source, [{}], signal);
}

/** Asks through a filter, because in a list of ids one that is gone fails the whole call. */
export function listByIds<T extends Item>(
  ec2: Ec2,
  source: Ec2Source<T>,
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<Reading<T>> {
  const queries = Array.from({ length: Math.ceil(ids.length / MAX_FILTER_VALUES) }, (_, index) =>
    queryFor(source, ids.slice(index * MAX_FILTER_VALUES, (index + 1) * MAX_FILTER_VALUES)),
  );
  return read(ec2, source, queries, signal);
}

export async function getOne<T extends Item>(
  ec2: Ec2,
  source: Ec2Source<T>,
  id: string,
  signal?: AbortSignal,
): Promise<Fetched<T>> {
  const raws: unknown[] = [];
  const reading = await read(ec2, source, [queryFor(source, [id])], signal, (page) => raws.push(...page));
  if (reading.status === 'absent') return { status: 'missing' };
  if (reading.status === 'partial') return { status: 'failed', error: reading.error, fix: reading.fix };
  if (reading.status !== 'ok') return reading;

  const index = reading.items.findIndex((each) => each.id === id);
  const item = reading.items[index];
  if (!item || isGone(item as Item as Ec2Resource)) return { status: 'missing' };
  // As JSON, so that the SDK's Dates are text like those of any other side.
  return { status: 'found', item, raw: JSON.parse(JSON.stringify(raws[index])), serverTime: reading.serverTime };
}

function queryFor({ type }: Ec2Source, ids: readonly string[]): Query {
  return { Filters: [{ Name: `${type}-id`, Values: [...ids] }] };
}

async function read<T extends Item>(
  ec2: Ec2,
  source: Ec2Source<T>,
  queries: readonly Query[],
  signal?: AbortSignal,
  onPage?: (page: unknown[]) => unknown,
): Promise<Reading<T>> {
  const builder = new ReadingBuilder(source);
  try {
    for (const query of queries) {
      for await (const page of pagesOf(ec2, source, query, signal)) {
        builder.add(page);
        onPage?.(page);
      }
    }
    return builder.finish(ec2.serverTime);
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    if (builder.items.length > 0) return { status: 'partial', found: builder.items, ...error.gap };
    return { status: error.type === 'forbidden' ? 'forbidden' : 'failed', ...error.gap };
  }
}

/**
 * Always asks for pages: in a large account EC2 refuses to list interfaces without, even filtered to one id.
 * A page may be empty and still have a next.
 */
async function* pagesOf(ec2: Ec2, { type }: Ec2Source, query: Query, signal?: AbortSignal): AsyncGenerator<unknown[]> {
  const seen = new Set<string | undefined>();
  let NextToken: string | undefined;
  do {
    if (seen.has(NextToken)) {
      throw new AwsError('refused', { error: 'EC2 sent the same page twice.', fix: 'Check any proxy on the way.' });
    }
    seen.add(NextToken);
    const page = await ec2.describe(type, { ...query, MaxResults: CALLS[type].pageSize, NextToken }, signal);
    yield page.items;
    NextToken = page.next;
  } while (NextToken !== undefined);
}
