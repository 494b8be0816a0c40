import type { Clock } from '../../engine/model/ports.ts';
import { gapOf, type Fetched, type Item, type Reading, type Source } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { Gateway } from '../../engine/sweep/gateway.ts';
import type { Inventory } from '../../inventory/inventory.ts';

/** Answers reads from files, and refuses every write. */
export function fileGateway(inventory: Inventory, scope: CloudScope | undefined): Gateway {
  const list = <T extends Item>(source: Source<T>): Promise<Reading<T>> =>
    Promise.resolve(inventory.read(source, scope));
  return {
    list,
    listDirectly: list,
    get<T extends Item>(source: Source<T>, id: string): Promise<Fetched<T>> {
      const entry = inventory.entry(source, source.outerIdOf?.(id) ?? id);
      if (entry) return Promise.resolve({ status: 'found', item: entry.item as T, raw: entry.value });
      const gap = gapOf(inventory.read(source, scope));
      return Promise.resolve(gap ? { status: 'failed', error: gap.error, fix: gap.fix } : { status: 'missing' });
    },
    prepare: () => Promise.resolve(),
    sendWrite: () =>
      Promise.resolve({
        status: 'failed',
        reason: 'Nothing can be deleted from files.',
        fix: 'Connect to the cluster.',
        stopsSide: true,
      }),
  };
}

export function standingClock(time: number): Clock {
  return { now: () => time, sleep: () => Promise.resolve() };
}
