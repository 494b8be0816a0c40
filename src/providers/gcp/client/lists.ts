import * as z from 'zod';
import { describeMalformed } from '../../../common/malformed.ts';
import { listed } from '../../../common/text.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import { onlyGap, type Gap, type Reading } from '../../../engine/model/source.ts';
import type { ComputeDescriptor, ComputeResource } from '../descriptor.ts';
import type { GcpConnection, GcpFailure } from './connection.ts';

const PAGE_SIZE = 500;
/** Half a million resources, far beyond any project's quota. */
const MAX_PAGES = 1000;
/** The only warning that does not mean that something was left out. */
const HARMLESS = 'NO_RESULTS_ON_PAGE';

const warning = z.object({ code: z.string().optional() }).optional();
const pageSchema = z.object({
  // Without this, a proxy's `{}` would pass for an empty project.
  kind: z.string().endsWith('AggregatedList'),
  items: z.record(z.string(), z.looseObject({ warning })).default({}),
  nextPageToken: z.string().optional(),
  unreachables: z.string().array().default([]),
  warning,
});

/** Lists every zone and region. A 200 can still leave some out, and then the reading is partial. */
export async function listEverywhere<T extends ComputeResource>(
  connection: GcpConnection,
  project: string,
  source: ComputeDescriptor<T>,
  signal?: AbortSignal,
): Promise<Reading<T>> {
  const builder = new ReadingBuilder(source);
  const leftOut = new Set<string>();
  const cutShort = (status: 'forbidden' | 'failed', gap: Gap): Reading<T> =>
    builder.items.length > 0
      ? { status: 'partial', found: builder.items, ...onlyGap(gap) }
      : { status, ...onlyGap(gap) };

  let pageToken: string | undefined;
  let serverTime: number | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const reply = await connection.read({
      path: `projects/${project}/aggregated/${source.collection}`,
      query: { maxResults: String(PAGE_SIZE), includeAllScopes: 'true', returnPartialSuccess: 'true', pageToken },
      signal,
    });
    if (!reply.ok) return cutShort(statusOf(reply), reply);
    const { data: page, error } = pageSchema.safeParse(reply.body);
    if (!page) return cutShort('failed', unexpectedReply(error));

    serverTime ??= reply.serverTime;
    for (const scope of page.unreachables) leftOut.add(`${scope} (UNREACHABLE)`);
    for (const [scope, list] of [...Object.entries(page.items), ['some scopes', { warning: page.warning }] as const]) {
      if (list.warning && list.warning.code !== HARMLESS) leftOut.add(`${scope} (${list.warning.code ?? 'no code'})`);
    }
    for (const list of Object.values(page.items)) builder.add([list[source.collection] ?? []].flat());

    pageToken = page.nextPageToken;
    if (pageToken) continue;
    if (leftOut.size === 0) return builder.finish(serverTime);
    return {
      status: 'partial',
      found: builder.items,
      error: `Compute Engine left out ${listed([...leftOut])}.`,
      fix: `Try again later, and check that you have ${source.permissions.read.join(' and ')}.`,
    };
  }
  return cutShort('failed', { error: `The list had not ended after ${MAX_PAGES} pages.`, fix: 'Try again later.' });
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
