import { idKey } from '../../common/ids.ts';
import type { Clock, Reader } from '../../engine/model/ports.ts';
import type { Source } from '../../engine/model/source.ts';

/** A slow answer, such as a list of all pods, is kept so long that asking again takes this small a share of the time. */
const KEPT_TIMES_ITS_DURATION = 50;

export type Questioned = Pick<Reader, 'get' | 'list' | 'listBy' | 'listDirectly'>;

interface Answer {
  value: Promise<unknown>;
  /** Infinite while it is being asked. */
  staleAt: number;
  isUsed: boolean;
}

/** The answers to rules' questions, so that a round of judging asks only what is new. */
export class Answers {
  private readonly answers = new Map<string, Answer>();

  constructor(
    private readonly clock: Clock,
    private readonly keptMs: number,
  ) {}

  /** The gateway's narrow reads, each remembered. */
  around(gateway: Questioned): Pick<Reader, 'get' | 'listBy' | 'listDirectly'> {
    return {
      get: (source, id, signal) => this.recall(keyOf(source, 'id', id), () => gateway.get(source, id, signal)),
      listBy: (source, key, signal) =>
        this.recall(
          keyOf(source, 'key', key),
          () => gateway.listBy?.(source, key, signal) ?? gateway.list(source, { signal }),
        ),
      listDirectly: (source, ids, signal) =>
        this.recall(keyOf(source, 'list', ids?.join() ?? ''), () => gateway.listDirectly(source, ids, signal)),
    };
  }

  forget(source: Source, id: string): void {
    this.answers.delete(keyOf(source, 'id', id));
  }

  /** After a gap, in which any of them may have changed. */
  forgetAll(): void {
    this.answers.clear();
  }

  /** Drops what no round has asked since the last call. */
  forgetUnused(): void {
    for (const [key, answer] of this.answers) {
      if (!answer.isUsed) this.answers.delete(key);
      answer.isUsed = false;
    }
  }

  /** An old answer serves while its successor is on the way, so that no round waits for one twice. */
  private recall<T extends { status: string }>(key: string, ask: () => Promise<T>): Promise<T> {
    const known = this.answers.get(key);
    const startedAt = this.clock.now();
    if (known) known.isUsed = true;
    if (known && startedAt < known.staleAt) return known.value as Promise<T>;

    const asking = ask();
    const answer = known ?? { value: asking, staleAt: Infinity, isUsed: true };
    answer.staleAt = Infinity;
    this.answers.set(key, answer);
    const settle = (hasFailed: boolean): void => {
      const now = this.clock.now();
      answer.value = asking;
      answer.staleAt =
        now + (hasFailed ? this.keptMs / 4 : Math.max(this.keptMs, (now - startedAt) * KEPT_TIMES_ITS_DURATION));
    };
    asking.then(
      ({ status }) => settle(status === 'failed' || status === 'partial'),
      () => settle(true),
    );
    return answer.value as Promise<T>;
  }
}

function keyOf({ name }: Source, by: string, value: string): string {
  return `${name} ${by} ${idKey(value)}`;
}
