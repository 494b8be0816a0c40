import * as z from 'zod';
import { describeMalformed } from '../../../common/malformed.ts';
import { listed } from '../../../common/text.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import { onlyGap, type Gap, type Reading } from '../../../engine/model/source.ts';
import { isGlobalOnly, permissionsTo, type Collection } from '../collection.ts';
import type { ComputeDescriptor, ComputeResource } from '../descriptor.ts';
import type { GcpConnection, GcpFailure } from './connection.ts';

const PAGE_SIZE = 500;
/** Half a million resources, far beyond any project's quota. */
const MAX_PAGES = 1000;
/** The only warning that does not mean that something was left out. */
const HARMLESS = 'NO_RESULTS_ON_PAGE';

const warning = z.object({ code: z.string().optional() }).optional();
const paging = { nextPageToken: z.string().optional(), unreachables: z.string().array().default([]), warning };
// Without the `kind`, a proxy's `{}` would pass for an empty project.
const aggregatedPage = z.object({
  kind: z.string().endsWith('AggregatedList'),
  items: z.record(z.string(), z.looseObject({ warning })).default({}),
  ...paging,
});
const globalPage = z.object({
  kind: z.string().regex(/^compute#\w+List$/),
  items: z.unknown().array().default([]),
  ...paging,
});

type Page = z.output<typeof aggregatedPage>;

/** What was read of one collection. */
interface Listing {
  objects: unknown[];
  serverTime?: number;
  failure?: Gap & { status: 'forbidden' | 'failed' | 'partial' };
}

/** Lists every zone and region. A 200 can still leave some out, and then the reading is partial. */
export async function listEverywhere<T extends ComputeResource>(
  connection: GcpConnection,
  project: string,
  source: ComputeDescriptor<T>,
  signal?: AbortSignal,
): Promise<Reading<T>> {
  const listings = await Promise.all(
    source.collections.map((collection) => listCollection(connection, project, collection, signal)),
  );
  const builder = new ReadingBuilder(source);
  for (const { objects } of listings) builder.add(objects);
  const failure = listings.find((listing) => listing.failure)?.failure;
  if (!failure) return builder.finish(listings[0]?.serverTime);
  return failure.status === 'partial' || builder.items.length > 0
    ? { status: 'partial', found: builder.items, ...onlyGap(failure) }
    : { status: failure.status, ...onlyGap(failure) };
}

async function listCollection(
  connection: GcpConnection,
  project: string,
  collection: Collection,
  signal?: AbortSignal,
): Promise<Listing> {
  const { name, fields } = collection;
  const isGlobal = isGlobalOnly(collection);
  const path = `projects/${project}/${isGlobal ? 'global' : 'aggregated'}/${name}`;
  const query = {
    maxResults: String(PAGE_SIZE),
    fields: fields && `kind,nextPageToken,unreachables,warning,items/*/warning,items/*/${name}(${fields})`,
    ...(!isGlobal && { includeAllScopes: 'true', returnPartialSuccess: 'true' }),
  };
  const schema: z.ZodType<Page> = isGlobal
    ? globalPage.transform((page) => ({ ...page, items: { global: { [name]: page.items } } }))
    : aggregatedPage;

  const objects: unknown[] = [];
  const leftOut = new Set<string>();
  let pageToken: string | undefined;
  let serverTime: number | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const reply = await connection.read({ path, query: { ...query, pageToken }, signal });
    if (!reply.ok) return { objects, failure: { ...onlyGap(reply), status: statusOf(reply) } };
    const { data: page, error } = schema.safeParse(reply.body);
    if (!page) return { objects, failure: { ...unexpectedReply(error), status: 'failed' } };

    serverTime ??= reply.serverTime;
    for (const scope of scopesLeftOut(page)) leftOut.add(scope);
    objects.push(...Object.values(page.items).flatMap((list) => list[name] ?? []));

    pageToken = page.nextPageToken;
    if (pageToken) continue;
    if (leftOut.size === 0) return { objects, serverTime };
    const fix = `Try again later, and check that you have ${permissionsTo('list', [collection]).join(' and ')}.`;
    return { objects, failure: { status: 'partial', error: `Compute Engine left out ${listed([...leftOut])}.`, fix } };
  }
  const error = `The list had not ended after ${MAX_PAGES} pages.`;
  return { objects, failure: { status: 'failed', error, fix: 'Try again later.' } };
}

function scopesLeftOut({ unreachables, items, warning }: Page): string[] {
  const scopes = [...Object.entries(items), ['some scopes', { warning }] as const];
  return [
    ...unreachables.map((scope) => `${scope} (UNREACHABLE)`),
    ...scopes.flatMap(([scope, list]) =>
      list.warning && list.warning.code !== HARMLESS ? `${scope} (${list.warning.code ?? 'no code'})` : [],
    ),
  ];
}

export function statusOf({ status, isTransient }: GcpFailure): 'forbidden' | 'failed' {
  return status === 403 && !isTransient ? 'forbidden' : 'failed';
}

export function unexpectedReply(error: unknown): Gap {
  return {
    error: `The reply was not one of Compute Engine's (${describeMalformed(error)}).`,
    fix: 'Check your proxy, and FLOTSAM_GCP_ENDPOINT if it is set.',
  };
}
