import type { ResourceRow } from '../../src/protocol/panel-data.ts';
import { resourceSearch } from '../../src/report/search.ts';
import type { Filters } from '../state/choices.ts';

/** The verdict filter that leaves everything a sweep would not touch. */
export const SPARED = 'spared';

export function filterRows(rows: readonly ResourceRow[], filters: Filters): ResourceRow[] {
  const { search, verdict, kind, subnet, namespace, cause } = filters;
  const isFound = resourceSearch(search);
  return rows.filter(
    (row) =>
      (verdict === '' || (verdict === SPARED ? row.verdict !== 'orphan' : row.verdict === verdict)) &&
      (kind === '' || row.kind === kind) &&
      (namespace === '' || row.namespace === namespace) &&
      (cause === '' || row.cause === cause) &&
      (subnet === '' || row.holds.some((hold) => hold.subnet === subnet)) &&
      isFound(row),
  );
}
