import type { ResourceRow } from '../../src/protocol/panel-data.ts';
import type { Filters } from '../state/choices.ts';

/** The verdict filter that leaves everything a sweep would not touch. */
export const SPARED = 'spared';

export function filterRows(rows: readonly ResourceRow[], filters: Filters): ResourceRow[] {
  const { search, verdict, kind, subnet, namespace, cause } = filters;
  const words = search.match(/\S+/g)?.map(mentioning) ?? [];
  return rows.filter(
    (row) =>
      (verdict === '' || (verdict === SPARED ? row.verdict !== 'orphan' : row.verdict === verdict)) &&
      (kind === '' || row.kind === kind) &&
      (namespace === '' || row.namespace === namespace) &&
      (cause === '' || row.cause === cause) &&
      (subnet === '' || row.holds.some((hold) => hold.subnet === subnet)) &&
      words.every((mentions) => mentions(row)),
  );
}

function mentioning(word: string): (row: ResourceRow) => boolean {
  // A pattern ignores case without a lower-case copy of every row.
  const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  const [inReason, inNamespace, inGroup] = [repeating(pattern), repeating(pattern), repeating(pattern)];
  // Every id has much the same path, so one is searched only for a word that is itself a path.
  const isPath = word.includes('/');
  return ({ name, reason, namespace = '', group = '', id }) =>
    inReason(reason) || inNamespace(namespace) || inGroup(group) || pattern.test(name) || (isPath && pattern.test(id));
}

/** Tests a field that is mostly the same as in the row before. */
function repeating(pattern: RegExp): (text: string) => boolean {
  let last = '';
  let matches = false;
  return (text) => {
    if (text !== last) matches = pattern.test((last = text));
    return matches;
  };
}
