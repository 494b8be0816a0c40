import { setMaxListeners } from 'node:events';
import { UserError } from '../../common/errors.ts';
import type { Clock } from '../../engine/model/ports.ts';
import type { Gap, Item, Reading, Source } from '../../engine/model/source.ts';
import { anotherClusterAnswers } from '../../engine/model/target.ts';
import { gapOfError } from '../../net/http.ts';
import { unlessAborted } from '../../net/signals.ts';
import type { Change } from '../../providers/kubernetes/change.ts';
import type { ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import type { KubeFailure } from '../../providers/kubernetes/client/failures.ts';
import type { WatchTiming } from '../../providers/kubernetes/client/watch-timing.ts';
import { WatchedList } from '../../providers/kubernetes/client/watched-list.ts';
import type { KubeObject, KubeSource } from '../../providers/kubernetes/object.ts';

export interface ClusterListener {
  onListed(source: KubeSource, objects: readonly KubeObject[]): void;
  onChange(change: Change): void;
  onFresh(source: KubeSource, at: number): void;
  onState(): void;
  onGapClosed(source: Source, gap: Gap, since: number): void;
  /** With each list's loop, which rejects if another cluster answers. */
  onStarted(running: Promise<void>): void;
}

interface Context {
  clock: Clock;
  timing: WatchTiming;
  /** Ends the wait for a first reading. The streams go on until `close`. */
  signal: AbortSignal;
  listener: ClusterListener;
}

/** The watched lists of one cluster. Each is watched from when it is first asked for. */
export class ClusterLists {
  private readonly lists = new Map<Source, { list: WatchedList; firstReading: Promise<void> }>();
  private readonly freshAt = new Map<Source, number>();
  private readonly closing = new AbortController();

  constructor(
    private readonly cluster: ClusterConnection,
    private readonly context: Context,
  ) {
    // Each list listens to it.
    setMaxListeners(0, this.closing.signal);
  }

  async read<T extends Item>(source: KubeSource & Source<T>): Promise<Reading<T>> {
    const { list, firstReading } = this.lists.get(source) ?? this.start(source);
    await firstReading;
    return list.reading() as Reading as Reading<T>;
  }

  gapSince(sourceName: string): number | undefined {
    return [...this.lists].find(([{ name }]) => name === sourceName)?.[1].list.gapSince;
  }

  confirm(sources: readonly Source[]): void {
    for (const source of sources) this.lists.get(source)?.list.confirm();
  }

  /** The lists that have neither been shown current since this time, nor are a gap. */
  unconfirmedSince(time: number): Source[] {
    return [...this.lists].flatMap(([source, { list }]) =>
      list.gapSince === undefined && (this.freshAt.get(source) ?? -Infinity) < time ? source : [],
    );
  }

  /** For a sign that a type which is not served has been installed. */
  lookFor(source: Source): void {
    if (this.lists.get(source)?.list.isServed === false) this.confirm([source]);
  }

  close(): void {
    this.closing.abort();
  }

  private start(source: KubeSource): { list: WatchedList; firstReading: Promise<void> } {
    const { clock, timing, signal, listener } = this.context;
    let hasReading = (): void => undefined;
    const firstReading = unlessAborted(new Promise<void>((resolve) => (hasReading = resolve)), signal);
    const list = new WatchedList(source, {
      client: this.cluster.watchClient,
      clock,
      timing,
      listener: {
        onListed: (objects) => listener.onListed(source, objects),
        onChange: (change) => listener.onChange(change),
        onFresh: (at) => {
          this.freshAt.set(source, at);
          listener.onFresh(source, at);
        },
        onGapClosed: (gap, since) => listener.onGapClosed(source, gap, since),
        onState() {
          hasReading();
          listener.onState();
        },
        confirmCluster: () => this.confirmCluster(),
      },
    });
    this.lists.set(source, { list, firstReading });
    listener.onStarted(list.run(this.closing.signal));
    return { list, firstReading };
  }

  /** A port-forward or a tunnel can come back with another cluster behind it. */
  private async confirmCluster(): Promise<KubeFailure | undefined> {
    const { cluster } = this;
    if (cluster.cluster.uid === undefined) return undefined;
    let uid: string;
    try {
      uid = await cluster.readUid(this.closing.signal);
    } catch (error) {
      if (error instanceof UserError) return { status: 'failed', ...gapOfError(error) };
      throw error;
    }
    if (uid === cluster.cluster.uid) return undefined;
    throw anotherClusterAnswers('Check the context before you connect and watch again.');
  }
}
