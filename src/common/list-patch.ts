// How a long list that has changed a little is sent: as what to keep of the last one, and what is new.

/** So many items of the earlier list, from that index on. */
type Run = [from: number, count: number];

/** The new list, in order. An item is never an array. */
export type ListPatch<Item> = (Run | Item)[];

/** `indexBefore` tells where the earlier list has an item that needs no sending. */
export function patchOf<Item, Row>(
  items: readonly Item[],
  indexBefore: (item: Item, index: number) => number | undefined,
  rowOf: (item: Item) => Row,
): ListPatch<Row> {
  const patch: ListPatch<Row> = [];
  let run: Run | undefined;
  for (const [index, item] of items.entries()) {
    const from = indexBefore(item, index);
    if (from === undefined) {
      run = undefined;
      patch.push(rowOf(item));
    } else if (run && run[0] + run[1] === from) run[1]++;
    else patch.push((run = [from, 1]));
  }
  return patch;
}

/** Gives `before` itself if nothing has changed. Part of a list must not pass for all of it, so a misfit throws. */
export function withPatch<Item>(before: Item[], patch: ListPatch<Item>): Item[] {
  const items: Item[] = [];
  for (const step of patch) {
    if (!Array.isArray(step)) {
      items.push(step);
      continue;
    }
    const [from, count] = step;
    if (from + count > before.length) throw new Error('an earlier change of the list was lost');
    for (const item of before.slice(from, from + count)) items.push(item);
  }
  return items.length === before.length && items.every((item, index) => item === before[index]) ? before : items;
}
