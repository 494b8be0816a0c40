import { idKey } from '../common/ids.ts';
import type { Target } from '../engine/model/target.ts';
import type { PlanItem } from '../engine/sweep/plan.ts';
import { clusterKey } from './cluster-key.ts';

const KEY_PREFIX = 'flotsam.unticked.v1.';

export interface IdStore {
  get(key: string): readonly string[] | undefined;
  update(key: string, ids: readonly string[]): unknown;
}

export type Tickable = Pick<PlanItem, 'id' | 'takes'>;

/** What the user has unticked in one cluster's plans. It stays out of all of them until they tick it again. */
export class Unticked {
  /** This window's own. VS Code echoes each write back late, which can briefly undo the next. */
  private readonly own = new Set<string>();
  private stored: { list: readonly string[] | undefined; ids: ReadonlySet<string> } = { list: [], ids: new Set() };
  /** What the screen was last told. */
  private known: ReadonlySet<string>;

  constructor(
    private readonly store: IdStore,
    private readonly key: string,
    private readonly onChange: () => void,
  ) {
    this.known = this.read();
  }

  /** Also when deleting the item would take something unticked with it. */
  has(item: Tickable): boolean {
    const stored = this.read();
    return keysOf(item).some((key) => this.own.has(key) || stored.has(key));
  }

  /** With what they would take along, which has no tick of its own and may outlive them. */
  untick(items: readonly Tickable[]): void {
    for (const key of items.flatMap(keysOf)) this.own.add(key);
    this.write(this.all());
  }

  tick(items: readonly Tickable[]): void {
    const all = this.all();
    for (const key of items.flatMap(keysOf)) {
      all.delete(key);
      this.own.delete(key);
    }
    this.write(all);
  }

  /** Whether another window has changed them since this was last asked. */
  hasChangedElsewhere(): boolean {
    const { known } = this;
    const now = this.all();
    this.known = now;
    return now.size !== known.size || [...now].some((key) => !known.has(key));
  }

  private all(): Set<string> {
    return new Set([...this.read(), ...this.own]);
  }

  private write(ids: ReadonlySet<string>): void {
    this.known = ids;
    this.store.update(this.key, [...ids]);
    this.onChange();
  }

  private read(): ReadonlySet<string> {
    const list = this.store.get(this.key);
    if (list !== this.stored.list) this.stored = { list, ids: new Set(list) };
    return this.stored.ids;
  }
}

/** Outlives connections and windows. */
export class UntickedByCluster {
  private readonly clusters = new Map<string, Unticked>();

  constructor(
    private readonly store: IdStore,
    private readonly onChange: () => void,
  ) {}

  of(target: Target): Unticked {
    const key = KEY_PREFIX + clusterKey(target);
    const unticked = this.clusters.get(key) ?? new Unticked(this.store, key, this.onChange);
    this.clusters.set(key, unticked);
    return unticked;
  }

  hasChangedElsewhere(): boolean {
    return [...this.clusters.values()].map((unticked) => unticked.hasChangedElsewhere()).includes(true);
  }
}

function keysOf({ id, takes }: Tickable): string[] {
  return [id, ...takes.map((part) => part.id)].map(idKey);
}
