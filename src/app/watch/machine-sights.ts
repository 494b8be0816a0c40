import { idKey } from '../../common/ids.ts';
import { seenItems, type Item, type Reading } from '../../engine/model/source.ts';
import type { Sight } from '../../lifecycle/recording/instances.ts';

/** When a watch read each machine. Its rounds hold the same item until the cloud is read again. */
export class MachineSights {
  private known = new Map<string, Sight & { item: Item }>();
  private items: readonly Item[] = [];
  private wasWhole = false;

  note(reading: Reading, now: number): void {
    const items = seenItems(reading);
    if (items !== this.items) {
      this.known = new Map(
        items.map((item) => {
          const key = idKey(item.id);
          const known = this.known.get(key);
          const appearedAt = known ? known.appearedAt : this.wasWhole ? now : undefined;
          return [
            key,
            known?.item === item ? known : { item, readAt: now, firstReadAt: known?.firstReadAt ?? now, appearedAt },
          ];
        }),
      );
    }
    this.items = items;
    this.wasWhole = reading.status === 'ok';
  }

  of(key: string): Sight {
    return this.known.get(key) ?? { readAt: -Infinity, firstReadAt: -Infinity };
  }
}
