import type { FindingRow, ResourceRow } from '../../src/protocol/panel-data.ts';

/** The scanned resources that a finding is about: its object, those of its timeline, or those of its namespace. */
export function resourcesOfFinding(
  { object }: FindingRow,
  timelineIds: readonly string[],
  rows: readonly ResourceRow[],
): ResourceRow[] {
  const ids = new Set([object.id, ...timelineIds]);
  return rows.filter((row) => ids.has(row.id) || (object.kind === 'Namespace' && row.namespace === object.name));
}
