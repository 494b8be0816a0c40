import { CLUSTER_SIDE } from '../../common/ids.ts';
import type { Reader, Readers } from '../../engine/model/ports.ts';
import type { Item, Reading, Source } from '../../engine/model/source.ts';
import type { ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import type { KubeSource } from '../../providers/kubernetes/object.ts';
import type { Connection } from '../connect/connection.ts';
import { Answers, type Questioned } from './answers.ts';
import { ClusterLists, type ClusterListener } from './cluster-lists.ts';
import { DirectReads } from './direct-reads.ts';
import type { Pace } from './pace.ts';
import { PolledLists } from './polled-lists.ts';

/** All that a watch holds of its target. An ordinary scan reads it through `readers`, which can write nothing. */
export class Mirror {
  readonly watched: ClusterLists;
  readonly lists: PolledLists;
  readonly direct: DirectReads;
  readonly answers: Answers;
  readonly readers: Readers;
  private isBehind = false;

  constructor(
    connection: Connection,
    cluster: ClusterConnection,
    { pace, signal, wide, listener }: { pace: Pace; signal: AbortSignal; wide?: boolean; listener: ClusterListener },
  ) {
    const { clock, gateways } = connection;
    const { staleMs } = pace;
    this.watched = new ClusterLists(cluster, { clock, timing: pace.cluster, signal, listener });
    this.lists = new PolledLists(connection, { signal, wide, staleMs });
    this.direct = new DirectReads(connection, this.lists, { signal, staleMs });
    this.answers = new Answers(clock, pace.answerMs);
    this.readers = new Map(
      [...gateways].map(([side, gateway]): [string, Reader] => [
        side,
        {
          ...this.answers.around(this.noticingLag(gateway)),
          list: (source) => this.read(source),
          prepare: () => Promise.resolve(),
        },
      ]),
    );
  }

  /** Whether, since the last call, an object was found by name that its stream had not brought. */
  wasBehind(): boolean {
    const { isBehind } = this;
    this.isBehind = false;
    return isBehind;
  }

  /** A rule asks by name only for what a list lacks. */
  private noticingLag(gateway: Reader): Questioned {
    return {
      list: gateway.list.bind(gateway),
      listBy: gateway.listBy?.bind(gateway),
      listDirectly: gateway.listDirectly.bind(gateway),
      get: async (source, id, signal) => {
        const fetched = await gateway.get(source, id, signal);
        this.isBehind ||= fetched.status === 'found' && isWatched(source);
        return fetched;
      },
    };
  }

  private async read<T extends Item>(source: Source<T>): Promise<Reading<T>> {
    if (isWatched(source)) return this.watched.read<T>(source);
    return this.direct.over(source, await this.lists.read(source));
  }
}

/** A role that allows one object by its name allows no watch of its type. */
export function isWatched<T extends Item>(source: Source<T>): source is Source<T> & KubeSource {
  return source.side === CLUSTER_SIDE && (source as Source as KubeSource).type.objectName === undefined;
}
