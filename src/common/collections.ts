/** Groups items under each of their keys. An empty key matches nothing, so it is dropped. */
export function groupBy<T>(
  items: Iterable<T>,
  keysOf: (item: T) => string | undefined | readonly (string | undefined)[],
): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const keys = keysOf(item);
    for (const key of typeof keys === 'object' ? new Set(keys) : [keys]) {
      if (!key) continue;
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** In order, in groups of at most `size`. */
export function chunked<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
