import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { sentenceOf } from '../../src/common/next-step.ts';
import { formatNumber } from '../../src/common/text.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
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
import { ItemPane } from './item-pane.tsx';
import { PlanActions } from './plan-actions.tsx';
import { PlanSummary } from './plan-summary.tsx';
import { isLocked } from './ticks.ts';

export function PlanView({ scan }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const { plan, planRows } = store.data;
  const { plan: choices } = store.choices;
  const groups = useMemo(() => groupsOf(planRows ?? []), [planRows]);
  const group =
    store.choices.planGroup === 'attention' && groups.attention.length === 0 ? 'planned' : store.choices.planGroup;
  const isSkipped = group === 'skipped';
  const columns = useMemo(() => (isSkipped ? skippedColumns : plannedColumns)(scan.kinds), [isSkipped, scan.kinds]);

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
      <Gaps sources={scan.sources} coverage={scan.coverage} />
      {plan.error && (
        <Banner tone="error">
          <Step step={plan.error} />
        </Banner>
      )}
      {plan.warnings.map((warning) => (
        <Banner key={sentenceOf(warning)} tone="warning">
          {' '}
          <Step step={warning} />
        </Banner>
      ))}
      <PlanSummary plan={plan} rows={groups.planned} scan={scan} />
      <div class="toolbar">
        <Segments
          label="Rows to show"
          value={group}
          options={[
            ['planned', `Planned (${formatNumber(groups.planned.length)})`],
            ['skipped', `Left alone (${formatNumber(groups.skipped.length)})`],
            ...(groups.attention.length > 0
              ? [['attention', `Not deleted (${formatNumber(groups.attention.length)})`] as const]
              : []),
          ]}
          onChange={(planGroup) => store.choose({ planGroup })}
        />
        <PlanActions plan={plan} rows={groups.planned} />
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
        {focused && <ItemPane row={focused} onClose={() => store.choose({ plan: { ...choices, focus: undefined } })} />}
      </div>
    </>
  );
}

function groupsOf(rows: readonly PlanRow[]): Record<'planned' | 'skipped' | 'attention', PlanRow[]> {
  const planned = rows.filter(({ order }) => order !== undefined);
  return {
    planned,
    skipped: rows.filter(({ order }) => order === undefined),
    attention: planned.filter(({ state }) => ['failed', 'deferred', 'skipped'].includes(state.status)),
  };
}
