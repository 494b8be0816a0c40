import { chunked } from '../../../common/collections.ts';
import type { Fetched, Item, Reading } from '../../../engine/model/source.ts';
import type { Ec2List } from '../descriptors/descriptor.ts';
import type { Ec2, Query } from './ec2.ts';
import { fetchFrom, followPages, readFrom, type Pages } from './pages.ts';

/** EC2's limit on the values of one filter. */
const MAX_FILTER_VALUES = 200;

export function listAll<T extends Item>(ec2: Ec2, source: Ec2List<T>, signal?: AbortSignal): Promise<Reading<T>> {
  return read(ec2, source, [{}], signal);
}

/** Asks through a filter, because in a list of ids one that is gone fails the whole call. */
export function listByIds<T extends Item>(
  ec2: Ec2,
  source: Ec2List<T>,
  ids: readonly string[],
  signal?: AbortSignal,
): Promise<Reading<T>> {
  const queries = chunked(ids, MAX_FILTER_VALUES).map((some) => queryFor(source, some));
  return read(ec2, source, queries, signal);
}

export function listByKey<T extends Item>(
  ec2: Ec2,
  source: Ec2List<T>,
  key: string,
  signal?: AbortSignal,
): Promise<Reading<T>> {
  return read(ec2, source, [source.list.queryForKey?.(key) ?? {}], signal);
}

export function getOne<T extends Item>(
  ec2: Ec2,
  source: Ec2List<T>,
  id: string,
  signal?: AbortSignal,
): Promise<Fetched<T>> {
  return fetchFrom(source, id, pagesOf(ec2, source, [queryFor(source, [id])], signal), ec2.connection);
}

function queryFor({ list: { idFilter } }: Ec2List, ids: readonly string[]): Query {
  return idFilter ? { Filters: [{ Name: idFilter, Values: [...ids] }] } : {};
}

function read<T extends Item>(
  ec2: Ec2,
  source: Ec2List<T>,
  queries: readonly Query[],
  signal?: AbortSignal,
): Promise<Reading<T>> {
  return readFrom(source, pagesOf(ec2, source, queries, signal), ec2.connection);
}

/** Always asks for pages: in a large account EC2 refuses to list interfaces without, even filtered to one id. */
async function* pagesOf(ec2: Ec2, source: Ec2List, queries: readonly Query[], signal?: AbortSignal): Pages {
  for (const query of queries) {
    yield* followPages('EC2', (NextToken) =>
      ec2.describe(source, { ...query, MaxResults: source.list.pageSize, NextToken }, signal),
    );
  }
}
