import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import { describeMalformed } from '../../../common/malformed.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { Fetched, Reading } from '../../../engine/model/source.ts';
import { objectId, type KubeObject, type KubeSource, type KubeType } from '../object.ts';
import { failureOfError, failureOfReply, statusOf, type KubeFailure } from './failures.ts';
import type { ApiReply, KubeTransport } from './transport.ts';

const PAGE_SIZE = 500;
/** A million objects. Past that, a server is more likely looping than large. */
const MAX_PAGES = 2000;
const MAX_RESTARTS = 2;
const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

const pageSchema = z.object({
  metadata: z.object({ continue: z.string().nullish(), resourceVersion: z.string().nullish() }).optional(),
  // Go writes an empty list as null. Its elements are validated by their source.
  items: z.custom<unknown[] | null>((items) => items === null || Array.isArray(items)),
});
const groupSchema = z.object({ versions: z.array(z.object({ version: z.string() })) });

export interface ListLimits<T> {
  signal?: AbortSignal;
  pageSize?: number;
  /** Lists only the objects with this value in the type's `keyField`. */
  key?: string;
  /** Asks the server to leave out all but each object's metadata. */
  metadataOnly?: boolean;
  /** Stops early, leaving the reading partial. */
  enough?: (items: readonly T[]) => boolean;
  /** Gets the list's own resourceVersion, from which a watch can go on. */
  onVersion?: (resourceVersion: string) => void;
}

/** Reads from an API server, and keeps absent, forbidden and empty apart. */
export class ApiReader {
  /** By `group/plural`, the version that last answered. */
  private readonly served = new Map<string, string>();

  constructor(private readonly transport: KubeTransport) {}

  pathOf(
    type: KubeType,
    { namespace, name }: { namespace?: string; name?: string },
    version = this.versionsOf(type)[0],
  ): string {
    const parts = [...(namespace ? ['namespaces', namespace] : []), type.plural, ...(name ? [name] : [])];
    return `${type.group ? `/apis/${type.group}` : '/api'}/${version}/${parts.map(encodeURIComponent).join('/')}`;
  }

  async list<T extends KubeObject>(source: KubeSource<T>, limits: ListLimits<T>): Promise<Reading<T>> {
    const { namespace, objectName } = source.type;
    if (objectName) {
      const fetched = await this.get(source, objectId(source.type, { namespace, name: objectName }), limits.signal);
      if (fetched.status === 'found') return { status: 'ok', items: [fetched.item], serverTime: fetched.serverTime };
      return fetched.status === 'missing' ? { status: 'ok', items: [] } : fetched;
    }
    for (let restarts = 0; ; restarts++) {
      const { reading, expired } = await this.listOnce(source, limits);
      // The token that comes with a 410 would give an inconsistent list, so start again.
      if (!expired || restarts === MAX_RESTARTS) return reading;
    }
  }

  async get<T extends KubeObject>(source: KubeSource<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    const [, ...address] = id.split('/');
    const location = { name: address.at(-1), namespace: address.at(-2) };
    let reply: ApiReply | 'absent';
    try {
      reply = await this.readServed(source.type, (version) => this.pathOf(source.type, location, version), signal);
    } catch (error) {
      return failureOfError(error, this.transport.access);
    }
    if (reply === 'absent' || (reply.status === 404 && !isUnserved(reply, source.type))) return { status: 'missing' };
    if (reply.status !== 200) return failureOfReply(reply, this.transport.access);
    try {
      return { status: 'found', item: source.parse(reply.body), raw: reply.body, serverTime: reply.serverTime };
    } catch (error) {
      const problem = `${id} has an unexpected shape (${describeMalformed(error)}).`;
      return { status: 'failed', error: problem, fix: 'Look at it with kubectl.' };
    }
  }

  private async listOnce<T extends KubeObject>(
    source: KubeSource<T>,
    { signal, pageSize = PAGE_SIZE, enough, key, metadataOnly, onVersion }: ListLimits<T>,
  ): Promise<{ reading: Reading<T>; expired?: boolean }> {
    const { type } = source;
    const builder = new ReadingBuilder(source);
    const cutShort = (failure: KubeFailure): Reading<T> =>
      builder.items.length > 0 ? { ...failure, status: 'partial', found: builder.items } : failure;
    const query = queryOf(type, { limit: String(pageSize) });
    if (key !== undefined && type.keyField) query.set('fieldSelector', `${type.keyField}=${key}`);
    const prefers = metadataOnly ? METADATA_LIST : undefined;
    const pathOf = (version?: string): string =>
      `${this.pathOf(type, { namespace: type.namespace }, version)}?${query.toString()}`;

    try {
      let reply = await this.readServed(type, pathOf, signal, prefers);
      for (let page = 1; page <= MAX_PAGES; page++) {
        if (reply === 'absent') return { reading: { status: 'absent' } };
        const list = reply.status === 200 ? pageSchema.safeParse(reply.body).data : undefined;
        if (!list)
          return { reading: cutShort(failureOfReply(reply, this.transport.access)), expired: reply.status === 410 };
        if (list.metadata?.resourceVersion) onVersion?.(list.metadata.resourceVersion);
        const token = list.metadata?.continue;
        if (!token) return { reading: builder.add(list.items ?? []).finish(reply.serverTime) };
        query.set('continue', token);
        const readNext = (): Promise<ApiReply> => this.transport.read({ path: pathOf(), prefers, signal });
        if (enough) {
          if (enough(builder.add(list.items ?? []).items)) break;
          reply = await readNext();
        } else {
          // The server prepares the next page while this one is validated.
          [reply] = await Promise.all([readNext(), setImmediate().then(() => builder.add(list.items ?? []))]);
        }
      }
    } catch (error) {
      return { reading: cutShort(failureOfError(error, this.transport.access)) };
    }
    return { reading: cutShort({ status: 'failed', error: 'The list did not end.', fix: 'Check the API server.' }) };
  }

  /** Asks in whichever version is served. A CRD that is not installed answers 404, or 403 to most users. */
  private async readServed(
    type: KubeType,
    pathOf: (version: string) => string,
    signal?: AbortSignal,
    prefers?: string,
  ): Promise<ApiReply | 'absent'> {
    const [first, ...others] = this.versionsOf(type);
    let reply = await this.transport.read({ path: pathOf(first), prefers, signal });
    if (!type.isCustom || (reply.status !== 403 && !isUnserved(reply, type))) return reply;

    const discovery = await this.transport.read({ path: `/apis/${type.group}`, signal });
    if (discovery.status === 404) return 'absent';
    const offered = groupSchema.safeParse(discovery.body).data?.versions.map(({ version }) => version);
    if (!offered) return reply.status === 403 ? reply : discovery;

    // A version that is newer than this program is still tried: its objects are validated like any others.
    const untried = [...others, ...offered].filter((version) => version !== first && offered.includes(version));
    for (const version of reply.status === 403 && offered.includes(first) ? [] : new Set(untried)) {
      reply = await this.transport.read({ path: pathOf(version), prefers, signal });
      if (isUnserved(reply, type)) continue;
      this.served.set(`${type.group}/${type.plural}`, version);
      return reply;
    }
    return (await this.groupServes(type, offered, signal)) ? reply : 'absent';
  }

  /** A group such as networking.gke.io can be served without this one of its types. In doubt, it is served. */
  private async groupServes(type: KubeType, versions: readonly string[], signal?: AbortSignal): Promise<boolean> {
    for (const version of versions) {
      const { body } = await this.transport.read({
        path: `/apis/${type.group}/${encodeURIComponent(version)}`,
        signal,
      });
      const resources = resourceListSchema.safeParse(body).data?.resources;
      if (!resources || resources.some(({ name }) => name === type.plural)) return true;
    }
    return false;
  }

  private versionsOf({ group, plural, versions }: KubeType): readonly [string, ...string[]] {
    const served = this.served.get(`${group}/${plural}`);
    return served ? [served, ...versions.filter((version) => version !== served)] : versions;
  }
}

export function queryOf({ labelSelector, fieldSelector }: KubeType, more: Record<string, string>): URLSearchParams {
  return new URLSearchParams({
    ...more,
    ...(labelSelector && { labelSelector }),
    ...(fieldSelector && { fieldSelector }),
  });
}

const resourceListSchema = z.object({ resources: z.array(z.object({ name: z.string() })) });

/** A missing object is reported with its type or its name; an unserved path is not. */
function isUnserved(reply: ApiReply, { plural }: KubeType): boolean {
  const status = statusOf(reply);
  return reply.status === 404 && !status?.message?.startsWith(plural) && !status?.details?.name;
}
