import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { Fetched, Reading } from '../../../engine/model/source.ts';
import type { Ec2Descriptor, Ec2Resource } from '../descriptors/descriptor.ts';
import type { Ec2, Query } from './ec2.ts';
import { AwsError } from './failures.ts';

/** EC2's limit on the values of one filter. */
const MAX_FILTER_VALUES = 200;

export function listAll<T extends Ec2Resource>(
  ec2: Ec2,
  source: Ec2Descriptor<T>,
  signal?: AbortSignal,
): Promise<Reading<T>> {
  return read(ec2, source, [{}], signal);
}

/** Asks through a filter, because in a list of ids one that is gone fails the whole call. */
export function listByIds<T extends Ec2Resource>(
  ec2: Ec2,
  source: Ec2Descriptor<T>,
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<Reading<T>> {
  const queries = Array.from({ length: Math.ceil(ids.length / MAX_FILTER_VALUES) }, (_, index) =>
    queryFor(source, ids.slice(index * MAX_FILTER_VALUES, (index + 1) * MAX_FILTER_VALUES)),
  );
  return read(ec2, source, queries, signal);
}

export async function getOne<T extends Ec2Resource>(
  ec2: Ec2,
  source: Ec2Descriptor<T>,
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
  if (!item || item.isGone) return { status: 'missing' };
  // As JSON, so that the SDK's Dates are text like those of any other side.
  return { status: 'found', item, raw: JSON.parse(JSON.stringify(raws[index])), serverTime: reading.serverTime };
}

function queryFor({ list }: Ec2Descriptor, ids: readonly string[]): Query {
  return { Filters: [{ Name: list.idFilter, Values: [...ids] }] };
}

async function read<T extends Ec2Resource>(
  ec2: Ec2,
  source: Ec2Descriptor<T>,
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
    return builder.finish(ec2.connection.serverTime);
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
async function* pagesOf(
  ec2: Ec2,
  source: Ec2Descriptor,
  query: Query,
  signal?: AbortSignal,
): AsyncGenerator<unknown[]> {
  const seen = new Set<string | undefined>();
  let NextToken: string | undefined;
  do {
    if (seen.has(NextToken)) {
      throw new AwsError('refused', { error: 'EC2 sent the same page twice.', fix: 'Check any proxy on the way.' });
    }
    seen.add(NextToken);
    const page = await ec2.describe(source, { ...query, MaxResults: source.list.pageSize, NextToken }, signal);
    yield page.items;
    NextToken = page.next;
  } while (NextToken !== undefined);
}
