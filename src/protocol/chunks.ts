import type { Chunk } from './messages.ts';

/** About half a megabyte of resources, which an editor parses in a few milliseconds. */
const CHUNK_ITEMS = 400;

/** Deep enough for `sweeps[3].items`, and shallow enough not to walk every resource. */
const MAX_DEPTH = 3;

/** Takes the long arrays out of an answer, so that no single message blocks the editor. */
export function splitAnswer(answer: unknown): { rest: unknown; chunks: Chunk[] } {
  const chunks: Chunk[] = [];
  const visit = (value: unknown, path: Chunk['path']): unknown => {
    if (typeof value !== 'object' || value === null || path.length > MAX_DEPTH) return value;
    if (!Array.isArray(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, visit(each, [...path, key])]));
    }
    if (value.length <= CHUNK_ITEMS) return value.map((each, index) => visit(each, [...path, index]));
    for (let start = 0; start < value.length; start += CHUNK_ITEMS) {
      chunks.push({ path, items: value.slice(start, start + CHUNK_ITEMS) });
    }
    return [];
  };
  return { rest: visit(answer, []), chunks };
}

/** Puts the chunks back into what `splitAnswer` left. */
export function joinAnswer<T>(rest: T, chunks: readonly Chunk[]): T {
  for (const { path, items } of chunks) {
    const array = path.reduce<unknown>((value, key) => (value as Record<string, unknown>)[key], rest);
    (array as unknown[]).push(...items);
  }
  return rest;
}
