import type { Reply } from '../http/messages.ts';
import { minutes } from '../time.ts';
import type { Call } from './call.ts';
import { selectorOf } from './selectors.ts';
import { refusal } from './status.ts';
import type { ObjectStore } from './store.ts';
import { WatchStream, type BookmarkSettings } from './watch-stream.ts';

/** Answers watches, and breaks them for tests. `resource` is a plural such as `nodes`; without it, all are meant. */
export class Watches implements BookmarkSettings {
  bookmarks = true;
  /** For watches that open from now on. */
  bookmarkIntervalMs = minutes(1);
  readonly #open = new Set<WatchStream>();
  readonly #blackouts = new Set<{ resource: string | undefined }>();

  constructor(
    private readonly store: ObjectStore,
    /** Told when the first watch opens and when the last one closes. */
    private readonly onWatched: (isWatched: boolean) => void,
  ) {}

  answer(call: Call): Reply {
    const selected = selectorOf(call);
    const from = call.request.query.get('resourceVersion') ?? '';
    if (!/^\d*$/.test(from)) throw refusal(500, '', `resourceVersion: Invalid value: "${from}"`);
    return {
      status: 200,
      stream: (response) => {
        const stream = new WatchStream(call, selected, response, this);
        if (this.#open.add(stream).size === 1) this.onWatched(true);
        response.once('close', () => {
          this.#open.delete(stream);
          if (this.#open.size === 0) this.onWatched(false);
        });
        if ([...this.#blackouts].some(({ resource }) => isOf(stream, resource))) stream.stall();
        else stream.start();
      },
    };
  }

  /** How many connections are open, stalled ones included. */
  count(resource?: string): number {
    return this.#of(resource).length;
  }

  /** Cuts the connections of the open watches. */
  drop(resource?: string): void {
    for (const stream of this.#of(resource)) stream.drop();
  }

  /** Ends the open watches cleanly, as their timeout would. */
  end(resource?: string): void {
    for (const stream of this.#of(resource)) stream.onEnd();
  }

  /** The open watches stay connected and never send anything again, as when a load balancer forgets them. */
  stall(resource?: string): void {
    for (const stream of this.#of(resource)) stream.stall();
  }

  /** Stalls the open watches, and those that open until the undo is called. Other requests are answered. */
  blackOut(resource?: string): () => void {
    const blackout = { resource };
    this.#blackouts.add(blackout);
    this.stall(resource);
    return () => void this.#blackouts.delete(blackout);
  }

  /** Sends a bookmark now to each open watch that allows them. */
  sendBookmarks(resource?: string): void {
    for (const stream of this.#of(resource)) stream.bookmark();
  }

  /** A watch from any resourceVersion given out so far gets a 410. Open watches go on. */
  expireHistory(): void {
    this.store.compact();
  }

  #of(resource: string | undefined): WatchStream[] {
    return [...this.#open].filter((stream) => isOf(stream, resource));
  }
}

const isOf = ({ call }: WatchStream, resource: string | undefined): boolean =>
  resource === undefined || call.type.plural === resource;
