import type { ServerResponse } from 'node:http';
import { minutes, seconds } from '../time.ts';
import { inRequestedVersion, type Call } from './call.ts';
import type { Follower, StoredChange } from './history.ts';
import type { KubeObject } from './objects.ts';
import { apiVersionOf } from './resource-types.ts';
import type { Filter } from './selectors.ts';
import { kubernetesError } from './status.ts';

const DEFAULT_TIMEOUT_MS = minutes(30);
/** The last bookmark comes this long before the timeout, so a watch of 2 s or less gets none. */
const LAST_BOOKMARK_LEAD_MS = seconds(2);
/** The API server, too, cuts off a client that does not keep up. */
const MAX_UNSENT_BYTES = 64 * 2 ** 20;

export interface BookmarkSettings {
  /** False is an etcd too old to report its progress. */
  bookmarks: boolean;
  bookmarkIntervalMs: number;
}

/** One open watch. */
export class WatchStream implements Follower {
  readonly #timers: NodeJS.Timeout[] = [];
  #from = 0;
  #isSilent = false;

  constructor(
    readonly call: Call,
    private readonly selected: Filter,
    private readonly response: ServerResponse,
    private readonly settings: BookmarkSettings,
  ) {
    response.once('close', () => this.stall());
  }

  start(): void {
    const { store, type, request } = this.call;
    const history = store.historyOf(type);
    this.#from = Number(request.query.get('resourceVersion'));
    if (this.#from === 0) {
      for (const object of store.list(type).filter(this.selected)) this.#sendObject('ADDED', object);
    } else if (this.#from < history.oldest) {
      const message = `too old resource version: ${this.#from} (${history.oldest})`;
      this.#send('ERROR', kubernetesError(410, 'Expired', message).body);
      this.onEnd();
      return;
    } else {
      for (const change of history.after(this.#from)) this.onChange(change);
    }
    history.followers.add(this);

    const timeoutMs = seconds(Number(request.query.get('timeoutSeconds'))) || DEFAULT_TIMEOUT_MS;
    this.#timers.push(setTimeout(() => this.onEnd(), timeoutMs));
    if (!isSet(request.query, 'allowWatchBookmarks')) return;
    this.#timers.push(setInterval(() => this.bookmark(), this.settings.bookmarkIntervalMs));
    if (timeoutMs > LAST_BOOKMARK_LEAD_MS)
      this.#timers.push(setTimeout(() => this.bookmark(), timeoutMs - LAST_BOOKMARK_LEAD_MS / 2));
  }

  /** An object that starts or stops matching the selectors is ADDED or DELETED. */
  onChange({ revision, before, after }: StoredChange): void {
    if (revision <= this.#from) return;
    const wasSelected = before !== undefined && this.selected(before);
    if (after && this.selected(after)) this.#sendObject(wasSelected ? 'MODIFIED' : 'ADDED', after);
    else if (wasSelected)
      this.#sendObject('DELETED', { ...before, metadata: { ...before.metadata, resourceVersion: String(revision) } });
  }

  onEnd(): void {
    if (!this.#isSilent) this.response.end();
    this.stall();
  }

  bookmark(): void {
    const { store, type, version, request } = this.call;
    if (!this.settings.bookmarks || !isSet(request.query, 'allowWatchBookmarks') || store.revision < this.#from) return;
    const metadata = { resourceVersion: String(store.revision) };
    this.#send('BOOKMARK', this.#shaped({ kind: type.kind, apiVersion: apiVersionOf(type.group, version), metadata }));
  }

  /** Sends nothing more, not even the end, and leaves the connection open. */
  stall(): void {
    this.#isSilent = true;
    this.call.store.historyOf(this.call.type).followers.delete(this);
    for (const timer of this.#timers) clearTimeout(timer);
  }

  drop(): void {
    this.stall();
    this.response.destroy();
  }

  #sendObject(type: 'ADDED' | 'MODIFIED' | 'DELETED', object: KubeObject): void {
    this.#send(type, this.#shaped(inRequestedVersion(this.call, object)));
  }

  #shaped(object: { kind: string; apiVersion: string; metadata: object }): object {
    return this.call.request.headers.accept?.includes('as=PartialObjectMetadata')
      ? { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata: object.metadata }
      : object;
  }

  #send(type: string, object: unknown): void {
    if (this.response.writableLength > MAX_UNSENT_BYTES) this.drop();
    if (!this.#isSilent) this.response.write(`${JSON.stringify({ type, object })}\n`);
  }
}

/** The API server reads every value but `0` and `false` as true. */
export function isSet(query: URLSearchParams, flag: string): boolean {
  return !['0', 'false'].includes(query.get(flag)?.toLowerCase() ?? 'false');
}
