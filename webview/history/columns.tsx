import type { KindInfo } from '../../src/engine/model/kind.ts';
import type { PastRow, SweepRow } from '../../src/protocol/panel-data.ts';
import { titleOf } from '../../src/report/wording.ts';
import { Status } from '../controls/status.tsx';
import { formatTime } from '../format.ts';
import { STATUS_LOOKS, SWEEP_LOOKS } from '../looks.ts';
import type { Column } from '../table/column.ts';
import { kindColumn, NAME_COLUMN } from '../table/shared-columns.ts';

export const SWEEP_COLUMNS: Column<SweepRow>[] = [
  {
    title: 'Started',
    width: 'minmax(100px, 184px)',
    cell: (row) => formatTime(row.startedAt),
    sortKey: (row) => row.startedAt,
  },
  { title: 'Target', width: 'minmax(132px, 1.5fr)', cell: targetTitle, sortKey: targetTitle },
  {
    title: 'Status',
    width: '112px',
    cell: ({ status }) => <Status look={SWEEP_LOOKS[status]} text={status} />,
    sortKey: (row) => row.status,
  },
  {
    title: 'Result',
    width: 'minmax(100px, 2fr)',
    cell: (row) => row.outcomes,
  },
  { title: 'By', width: '1.5fr', needs: 800, cell: describeActor, sortKey: describeActor },
];

function targetTitle({ target }: SweepRow): string {
  return titleOf({ label: target.cluster?.name ?? `${target.retiredCluster ?? ''} (retired)`, target });
}

export function describeActor({ actor }: SweepRow): string {
  return `${actor.user}@${actor.host} (${actor.face})`;
}

export function pastColumns(kinds: readonly KindInfo[]): Column<PastRow>[] {
  return [
    {
      title: 'Outcome',
      width: '128px',
      cell: ({ outcome }) => <Status look={STATUS_LOOKS[outcome]} text={STATUS_LOOKS[outcome].text} />,
      sortKey: (row) => row.outcome,
    },
    NAME_COLUMN,
    { ...kindColumn(kinds), width: 'minmax(112px, 1.2fr)' },
    { title: 'Reason', width: '4fr', needs: 700, cell: (row) => row.reason },
  ];
}
