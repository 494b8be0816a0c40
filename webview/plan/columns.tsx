import { sentenceOf } from '../../src/common/next-step.ts';
import { formatNumber } from '../../src/common/text.ts';
import type { KindInfo } from '../../src/engine/model/kind.ts';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { ALSO_DELETES } from '../../src/report/views/plan.ts';
import { countByKind } from '../../src/report/wording.ts';
import { Status } from '../controls/status.tsx';
import { VERDICT_LOOKS } from '../looks.ts';
import type { Column } from '../table/column.ts';
import { COST_COLUMN, kindColumn, NAME_COLUMN } from '../table/shared-columns.ts';
import { ItemStatus } from './item-status.tsx';
import { TickAll } from './tick-all.tsx';
import { Tick } from './tick.tsx';
import { TreeName } from './tree-name.tsx';

/** `isTree` only where the rows are all there and in their order. */
export function plannedColumns(kinds: readonly KindInfo[], isTree = false): Column<PlanRow>[] {
  return [
    { title: 'Include', width: '36px', header: <TickAll />, cell: (row) => <Tick row={row} /> },
    {
      title: 'Order',
      width: '56px',
      needs: 560,
      isNumber: true,
      cell: ({ order }) => formatNumber(order ?? 0),
      sortKey: (row) => row.order,
    },
    isTree ? { ...NAME_COLUMN, width: 'minmax(200px, 5fr)', cell: (row) => <TreeName row={row} /> } : NAME_COLUMN,
    { ...kindColumn(kinds), needs: 480 },
    { title: 'State', width: '188px', cell: (row) => <ItemStatus row={row} />, sortKey: (row) => row.state.status },
    {
      title: ALSO_DELETES,
      width: 'minmax(100px, 1fr)',
      needs: 760,
      cell: ({ takes }) => (takes.length > 0 ? countByKind(takes, kinds) : ''),
      sortKey: ({ takes }) => -takes.length || undefined,
    },
    { title: 'Reason', width: 'minmax(120px, 4fr)', needs: 940, cell: reasonOf },
    { ...COST_COLUMN, needs: 640 },
  ];
}

export function skippedColumns(kinds: readonly KindInfo[]): Column<PlanRow>[] {
  return [
    {
      title: 'Verdict',
      width: '108px',
      cell: (row) =>
        row.verdict ? <Status look={VERDICT_LOOKS[row.verdict]} text={row.verdict} /> : <ItemStatus row={row} />,
      sortKey: (row) => row.verdict,
    },
    NAME_COLUMN,
    { ...kindColumn(kinds), needs: 620 },
    { title: 'Reason', width: 'minmax(120px, 5fr)', cell: reasonOf },
  ];
}

function reasonOf({ state }: PlanRow): string {
  return [state.reason, sentenceOf(state.fix)].filter(Boolean).join(' ');
}
