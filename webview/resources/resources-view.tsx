import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted, formatNumber } from '../../src/common/text.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { canWrite } from '../../src/report/verdicts.ts';
import { formatCostOf } from '../../src/report/wording.ts';
import { Button } from '../controls/button.tsx';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { CoverageFacts } from '../shell/coverage-facts.tsx';
import { Gaps } from '../shell/gaps.tsx';
import { NO_FILTERS } from '../state/choices.ts';
import { useStore } from '../state/use-store.ts';
import { sortRows } from '../table/column.ts';
import { selectedAmong } from '../table/selection.ts';
import { Table } from '../table/table.tsx';
import { resourceColumns } from './columns.tsx';
import { FilterBar } from './filter-bar.tsx';
import { filterRows } from './filter.ts';
import { ResourcePane } from './resource-pane.tsx';

export function ResourcesView({ scan }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const all = store.data.resources;
  const { filters, resources: choices } = store.choices;

  const columns = useMemo(() => resourceColumns(scan), [scan]);
  // Sorted first, so that typing in the search does not sort again.
  const sorted = useMemo(() => sortRows(all ?? [], columns, choices.sort), [all, columns, choices.sort]);
  const rows = useMemo(() => filterRows(sorted, filters), [sorted, filters]);
  const selected = useMemo(() => selectedAmong(rows, choices.selected), [rows, choices.selected]);
  const focused = useMemo(() => rows.find(({ id }) => id === choices.focus), [rows, choices.focus]);
  const cost = useMemo(() => (selected.length > 0 ? formatCostOf(selected) : ''), [selected]);
  if (!all) return <Loading label="Loading resources…" />;

  // Whatever its verdicts, the whole selection goes to the host, which says why it refuses any of it.
  const canAsk = selected.length > 0 && canWrite(scan.target);
  const act = (type: 'dryRun' | 'delete' | 'protect' | 'unprotect', some = selected): void =>
    store.send({ type, ids: some.map(({ id }) => id) });
  const protectedRows = selected.filter(({ verdict }) => verdict === 'protected');
  const total = counted(
    Object.values(scan.summary.verdicts).reduce((sum, count) => sum + count),
    'resource',
  );

  return (
    <>
      <Gaps sources={scan.sources} coverage={scan.coverage} />
      <FilterBar scan={scan} rows={all} />
      <div class="split">
        {rows.length > 0 ? (
          <Table
            label="Resources"
            rows={rows}
            isSorted
            columns={columns}
            choices={choices}
            multiple
            onChange={(resources) => store.choose({ resources })}
            keys={{
              Enter: ({ id }) => store.send({ type: 'reveal', ids: [id] }),
              Delete: () => canAsk && act('delete'),
            }}
          />
        ) : all.length > 0 ? (
          <Empty icon="filter" title="No resource matches">
            <Button label="Show All" onClick={() => store.choose({ filters: NO_FILTERS })} />
          </Empty>
        ) : (
          <Empty
            icon="inbox"
            title="The scan found no resources"
            details={<CoverageFacts coverage={scan.coverage} kinds={scan.kinds} />}
          />
        )}
        {focused && (
          <ResourcePane
            row={focused}
            scan={scan}
            onClose={() => store.choose({ resources: { ...choices, focus: undefined } })}
          />
        )}
      </div>
      <div class="footer">
        <Button
          label="Select All"
          disabled={rows.length === 0}
          onClick={() => store.choose({ resources: { ...choices, selected: rows.map(({ id }) => id) } })}
        />
        <Button label="Dry Run" appearance="primary" disabled={!canAsk} onClick={() => act('dryRun')} />
        <Button label="Delete…" disabled={!canAsk} onClick={() => act('delete')} />
        <Button label="Protect" disabled={selected.length === 0} onClick={() => act('protect')} />
        {protectedRows.length > 0 && <Button label="Unprotect" onClick={() => act('unprotect', protectedRows)} />}
        <span role="status">
          {formatNumber(rows.length)} of {total}
          {selected.length > 0 && `, ${formatNumber(selected.length)} selected`}
          {cost && ` (est. a month: ${cost})`}
        </span>
      </div>
    </>
  );
}
