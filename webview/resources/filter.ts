import type { CauseRow, ResourceRow } from '../../src/protocol/panel-data.ts';
import { resourceSearch } from '../../src/report/search.ts';
import type { Filters } from '../state/choices.ts';

/** The verdict filter that leaves everything a sweep would not touch. */
export const SPARED = 'spared';
export const SPARED_TITLE = 'all but orphan';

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

/** `verdict "orphan", search "batch"`. Nothing if no filter is set. */
export function describeFilters(filters: Filters, causes: readonly CauseRow[]): string | undefined {
  const inWords = {
    ...filters,
    search: filters.search.trim(),
    verdict: filters.verdict === SPARED ? SPARED_TITLE : filters.verdict,
    cause: causes.find(({ id }) => id === filters.cause)?.summary ?? filters.cause,
  };
  const parts = Object.entries(inWords).flatMap(([name, value]) => (value ? `${name} "${value}"` : []));
  return parts.join(', ') || undefined;
}
