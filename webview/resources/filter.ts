import type { ResourceRow } from '../../src/protocol/panel-data.ts';
import type { Filters } from '../state/choices.ts';

/** The verdict filter that leaves everything a sweep would not touch. */
export const SPARED = 'spared';

export function filterRows(rows: readonly ResourceRow[], filters: Filters): ResourceRow[] {
  const { search, verdict, kind, subnet, namespace, cause } = filters;
  const words = search.match(/\S+/g)?.map(literally) ?? [];
  return rows.filter(
    (row) =>
      (verdict === '' || (verdict === SPARED ? row.verdict !== 'orphan' : row.verdict === verdict)) &&
      (kind === '' || row.kind === kind) &&
      (namespace === '' || row.namespace === namespace) &&
      (cause === '' || row.cause === cause) &&
      (subnet === '' || row.holds.some((hold) => hold.subnet === subnet)) &&
      words.every((word) => mentions(row, word)),
  );
}

/** Every id has much the same path, so one is searched only for a word that is itself a path. */
function mentions({ name, reason, namespace = '', group = '', id }: ResourceRow, word: RegExp): boolean {
  return (
    word.test(name) ||
    word.test(reason) ||
    word.test(namespace) ||
    word.test(group) ||
    (word.source.includes('/') && word.test(id))
  );
}

/** Matches without making a lower-case copy of every row. */
function literally(word: string): RegExp {
  return new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
}
