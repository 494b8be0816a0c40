// How a long list crosses from the server to the extension, and from there to the panel, without blocking either.
import { groupBy } from '../common/collections.ts';

/** About half a megabyte of resources, which is parsed in a few milliseconds. */
export const CHUNK_ITEMS = 500;
/** Deep enough for `sweeps[3].items`, and shallow enough not to walk every resource. */
const MAX_DEPTH = 3;

/** A slice of the list that `list` names. */
export interface Chunk<Name, Item> {
  list: Name;
  offset: number;
  total: number;
  items: Item[];
}

/** A slice of the array at that path in the answer that follows. */
export type AnswerChunk = Chunk<(string | number)[], unknown>;

/** Each row is made only when its chunk is. An empty list is one chunk. */
export function* chunksOf<Name, Item, Row>(
  list: Name,
  items: readonly Item[],
  rowOf: (item: Item, index: number) => Row,
): Generator<Chunk<Name, Row>> {
  for (let offset = 0; offset === 0 || offset < items.length; offset += CHUNK_ITEMS) {
    const rows = items.slice(offset, offset + CHUNK_ITEMS).map((item, index) => rowOf(item, offset + index));
    yield { list, offset, total: items.length, items: rows };
  }
}

/** The list so far. A first chunk starts it afresh, and after a lost one there is nothing. */
export function withChunk<Item>(
  earlier: readonly Item[] | undefined,
  { offset, total, items }: Chunk<unknown, Item>,
): { items: Item[]; isWhole: boolean } | undefined {
  const before = offset === 0 ? [] : earlier;
  return before?.length === offset
    ? { items: before.concat(items), isWhole: offset + items.length >= total }
    : undefined;
}

/** Takes the long arrays out of an answer. */
export function splitAnswer(answer: unknown): { rest: unknown; chunks: AnswerChunk[] } {
  const chunks: AnswerChunk[] = [];
  const visit = (value: unknown, path: AnswerChunk['list']): unknown => {
    if (typeof value !== 'object' || value === null || path.length > MAX_DEPTH) return value;
    if (!Array.isArray(value))
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, visit(each, [...path, key])]));
    if (value.length <= CHUNK_ITEMS) return value.map((each, index) => visit(each, [...path, index]));
    chunks.push(...chunksOf(path, value, (item: unknown) => item));
    return [];
  };
  return { rest: visit(answer, []), chunks };
}

/** Puts the chunks back into what `splitAnswer` left. Part of a list must not pass for all of it, so a lost chunk throws. */
export function joinAnswer<T>(rest: T, chunks: readonly AnswerChunk[]): T {
  for (const ofList of groupBy(chunks, ({ list }) => JSON.stringify(list)).values()) {
    const whole = ofList.reduce<ReturnType<typeof withChunk>>(
      (sofar, chunk) => withChunk(sofar?.items, chunk),
      undefined,
    );
    if (!whole?.isWhole) throw new Error('part of its answer was lost');
    const array = ofList[0].list.reduce<unknown>((value, key) => (value as Record<string, unknown>)[key], rest);
    Object.assign(array as unknown[], whole.items);
  }
  return rest;
}
