import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { sentenceOf } from '../../src/common/next-step.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { groupTitles, planGroups } from '../../src/protocol/plan-summary.ts';
import { canWrite } from '../../src/report/verdicts.ts';
import { Banner } from '../controls/banner.tsx';
import { Button } from '../controls/button.tsx';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { Segments } from '../controls/segments.tsx';
import { Step } from '../controls/step.tsx';
import { Gaps } from '../shell/gaps.tsx';
import { useStore } from '../state/use-store.ts';
import { selectedAmong } from '../table/selection.ts';
import { Table } from '../table/table.tsx';
import { plannedColumns, skippedColumns } from './columns.tsx';
import { shownGroup } from './groups.ts';
import { ItemPane } from './item-pane.tsx';
import { NetworkHolders } from './network-holders.tsx';
import { PlanActions } from './plan-actions.tsx';
import { PlanSummary } from './plan-summary.tsx';
import { isLocked } from './ticks.ts';

export function PlanView({ scan }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const { plan, planRows } = store.data;
  const { plan: choices } = store.choices;
  const groups = useMemo(() => planGroups(planRows ?? []), [planRows]);
  const group = shownGroup(store, groups);
  const isSkipped = group === 'skipped';
  // A scan's kinds leave out the repairs.
  const kinds = plan?.kinds;
  const isInOrder = !choices.sort || (choices.sort.column === 'Order' && !choices.sort.descending);
  const isTree = group === 'planned' && isInOrder && groups.planned.some(({ branches }) => branches);
  const columns = useMemo(
    () => (isSkipped ? skippedColumns(kinds ?? []) : plannedColumns(kinds ?? [], isTree)),
    [isSkipped, kinds, isTree],
  );

  if (!canWrite(scan.target)) {
    return (
      <Empty
        icon="lock"
        title="Nothing can be deleted from files"
        text="Connect to the cluster, and make the plan there."
      />
    );
  }
  if (!plan) {
    return (
      <Empty
        icon="checklist"
        title="No dry run yet"
        text="A dry run re-checks every orphan and shows what a sweep would do. It deletes nothing."
      >
        <Button label="Dry Run" appearance="primary" onClick={() => store.send({ type: 'dryRun' })} />
        <Button label="Open Plan…" onClick={() => store.send({ type: 'openPlan' })} />
      </Empty>
    );
  }
  if (!planRows) return <Loading label="Loading the plan…" />;

  const rows = groups[group];
  const focused = rows.find(({ id }) => id === choices.focus);
  const toggle = (row: PlanRow): void => {
    const reached = choices.selected.includes(row.id) ? selectedAmong(rows, choices.selected) : [row];
    const ids = reached.filter(({ state }) => state.isOpen).map(({ id }) => id);
    if (!isLocked(plan)) store.tick(plan.id, ids, !row.isTicked);
  };

  return (
    <>
      <Gaps {...(scan.askedAt === scan.scannedAt ? scan : plan.covered)} />
      {plan.error && (
        <Banner tone="error">
          <Step step={plan.error} />
        </Banner>
      )}
      {plan.warnings.map((warning) => (
        <Banner key={sentenceOf(warning)} tone="warning">
          <Step step={warning} />
        </Banner>
      ))}
      <PlanSummary plan={plan} rows={groups.planned} scan={scan} />
      <div class="toolbar">
        <Segments
          label="Rows to show"
          value={group}
          options={groupTitles(plan, groups)}
          onChange={(planGroup) => store.choose({ planGroup })}
        />
        <PlanActions plan={plan} rows={rows} />
      </div>
      <div class="split">
        {rows.length > 0 ? (
          <Table
            key={group}
            label="Plan"
            rows={rows}
            columns={columns}
            choices={choices}
            multiple
            onChange={(changed) => store.choose({ plan: changed })}
            keys={{ ' ': toggle, Enter: ({ id }) => store.goTo({ view: 'resources', resourceId: id }) }}
          />
        ) : (
          <Empty
            icon="checklist"
            title={isSkipped ? 'Nothing was left out of the plan' : 'Nothing to delete'}
            text={isSkipped ? undefined : plan.whyEmpty}
          />
        )}
        {focused && (
          <ItemPane
            row={focused}
            plan={plan}
            onClose={() => store.choose({ plan: { ...choices, focus: undefined } })}
          />
        )}
      </div>
      {plan.network && <NetworkHolders network={plan.network} plan={plan} rows={groups.planned} />}
    </>
  );
}
