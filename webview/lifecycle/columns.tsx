import { namespacedName } from '../../src/common/ids.ts';
import { counted } from '../../src/common/text.ts';
import type { CauseRow, FindingRow } from '../../src/protocol/panel-data.ts';
import { rankRows, sizeOf } from '../../src/report/ranking.ts';
import { formatHeld } from '../../src/report/views/cause.ts';
import { Icon } from '../controls/icon.tsx';
import { CAUSE_LOOK, SEVERITY_LOOKS } from '../looks.ts';
import type { Data } from '../state/data.ts';
import type { Column } from '../table/column.ts';

export type Entry = CauseRow | FindingRow;

export function isFinding(entry: Entry): entry is FindingRow {
  return 'severity' in entry;
}

/** Largest first. */
export function entriesOf({
  causes = [],
  findings = [],
  diagnosis,
}: Pick<Data, 'causes' | 'findings' | 'diagnosis'>): Entry[] {
  return rankRows({ causes, findings }, { isByName: diagnosis?.subject !== undefined });
}

/** The name comes first, because a kind such as ServiceNetworkEndpointGroup would fill the column. */
function subjectOf(entry: Entry): string {
  if (!isFinding(entry)) return counted(entry.resources + (entry.inGrace ?? 0), 'resource');
  return `${namespacedName(entry.object)} · ${entry.object.kind}`;
}

/** A cause that holds no address and costs nothing has only its count, which is beside this. */
function describeHolds(entry: Entry): string {
  const held = formatHeld(entry.holdings);
  return held === subjectOf(entry) ? '' : held;
}

export const ENTRY_COLUMNS: Column<Entry>[] = [
  {
    title: 'Severity',
    width: '32px',
    header: <span class="unseen">Severity</span>,
    cell: (entry) => (
      <>
        <Icon {...(isFinding(entry) ? SEVERITY_LOOKS[entry.severity] : CAUSE_LOOK)} />
        <span class="unseen">{isFinding(entry) ? entry.severity : 'cause'}</span>
      </>
    ),
  },
  {
    title: 'Finding or cause',
    width: 'minmax(150px, 228px)',
    cell: (entry) => entry.code,
    sortKey: (entry) => entry.code,
  },
  { title: 'About', width: 'minmax(110px, 2fr)', cell: subjectOf, sortKey: subjectOf },
  {
    title: 'Holds',
    width: '150px',
    needs: 600,
    isNumber: true,
    cell: describeHolds,
    sortKey: (entry) => entry.holdings && sizeOf({ holdings: entry.holdings }),
  },
  { title: 'Summary', width: '5fr', needs: 940, cell: (entry) => entry.summary },
  {
    title: 'Confidence',
    width: '96px',
    needs: 700,
    cell: (entry) => entry.confidence,
    sortKey: (entry) => entry.confidence,
  },
];
