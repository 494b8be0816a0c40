import { parseTime } from '../../src/common/time.ts';
import type { ResourceRow, ScanHeader } from '../../src/protocol/panel-data.ts';
import { VERDICTS_BY_URGENCY } from '../../src/report/verdicts.ts';
import { Status } from '../controls/status.tsx';
import { formatAge } from '../format.ts';
import { VERDICT_LOOKS } from '../looks.ts';
import type { Column } from '../table/column.ts';
import { ADDRESSES_COLUMN, COST_COLUMN, kindColumn, NAME_COLUMN } from '../table/shared-columns.ts';

export function resourceColumns({ kinds, scannedAt }: ScanHeader): Column<ResourceRow>[] {
  const now = Date.parse(scannedAt);
  return [
    {
      title: 'Verdict',
      width: '108px',
      cell: ({ verdict }) => <Status look={VERDICT_LOOKS[verdict]} text={verdict} />,
      sortKey: ({ verdict }) => VERDICTS_BY_URGENCY.indexOf(verdict),
    },
    NAME_COLUMN,
    kindColumn(kinds),
    { title: 'Reason', width: 'minmax(120px, 4fr)', needs: 820, cell: (row) => row.reason },
    {
      title: 'Age',
      width: '64px',
      needs: 560,
      isNumber: true,
      cell: (row) => formatAge(row.createdAt, now),
      sortKey: ({ createdAt }) => (createdAt === undefined ? undefined : now - (parseTime(createdAt) ?? now)),
    },
    ADDRESSES_COLUMN,
    COST_COLUMN,
  ];
}
