import type { Clock } from '../../../engine/model/ports.ts';
import { isHeartbeat, type Change } from '../change.ts';
import type { KubeObject, KubeSource } from '../object.ts';

export interface ObjectListener {
  /** The first list. Later ones are told as changes. */
  onListed(objects: readonly KubeObject[]): void;
  onChange(change: Change): void;
}

/** The objects of one watched list. It tells each change to them but heartbeats. */
export class HeldObjects<T extends KubeObject> {
  private objects: Map<string, T> | undefined;

  constructor(
    private readonly source: KubeSource<T>,
    private readonly context: { clock: Clock; listener: ObjectListener },
  ) {}

  all(): T[] {
    return [...(this.objects?.values() ?? [])];
  }

  /** Says whether anything but heartbeats differed from the list before. */
  replace(items: readonly T[]): boolean {
    if (!this.objects) {
      this.objects = new Map(items.map((item) => [item.id, item]));
      this.context.listener.onListed(items);
      return false;
    }
    const listed = new Set(items.map(({ id }) => id));
    const gone = [...this.objects.values()].filter(({ id }) => !listed.has(id));
    for (const object of gone) this.remove(object, false);
    return items.map((item) => this.put(item, false)).includes(true) || gone.length > 0;
  }

  /** Says whether it was more than a heartbeat. */
  put(object: T, isWitnessed: boolean): boolean {
    let before = this.objects?.get(object.id);
    if (before && before.metadata.uid !== object.metadata.uid) {
      this.remove(before, false);
      before = undefined;
    }
    this.objects?.set(object.id, object);
    if (before && isHeartbeat(before, object)) return false;
    this.tell({ type: before ? 'modified' : 'added', object, before, isWitnessed });
    return true;
  }

  remove(object: T, isWitnessed: boolean): void {
    const before = this.objects?.get(object.id);
    this.objects?.delete(object.id);
    this.tell({ type: 'deleted', object, before, isWitnessed });
  }

  private tell(change: Omit<Change<T>, 'source' | 'at'>): void {
    this.context.listener.onChange({ ...change, source: this.source, at: this.context.clock.now() });
  }
}
