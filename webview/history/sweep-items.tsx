import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { counted } from '../../src/common/text.ts';
import type { SweepRow } from '../../src/protocol/panel-data.ts';
import { describeTarget } from '../../src/report/wording.ts';
import { Banner } from '../controls/banner.tsx';
import { Loading } from '../controls/loading.tsx';
import { useStore } from '../state/use-store.ts';
import { Table } from '../table/table.tsx';
import { describeActor, pastColumns } from './columns.tsx';
import { PastItemPane } from './past-item-pane.tsx';

export function SweepItems({ sweep }: { sweep: SweepRow }): VNode {
  const store = useStore();
  const { sweepId, pastRows, scan } = store.data;
  const choices = store.choices.pastRows;
  useEffect(() => store.send({ type: 'loadSweep', sweepId: sweep.id }), [store, sweep]);
  const columns = useMemo(() => pastColumns(scan?.kinds ?? []), [scan]);
  if (sweepId !== sweep.id || !pastRows) return <Loading label="Reading the sweep…" />;

  const focused = pastRows.find(({ id }) => id === choices.focus);
  const identities = [...new Set(Object.values(sweep.actor.identities ?? {}))].join(' and ');
  const nouns = scan?.cloud?.side === sweep.target.cloud?.side ? scan?.cloud : undefined;
  return (
    <>
      {sweep.status === 'interrupted' && (
        <Banner tone="warning">This sweep was interrupted. Scan to see what is left: running it again is safe.</Banner>
      )}
      {sweep.damagedLines > 0 && (
        <Banner tone="warning">{counted(sweep.damagedLines, 'line')} of its journal could not be read.</Banner>
      )}
      <p class="toolbar quiet">
        By {describeActor(sweep)}
        {identities && `, signed in as ${identities}`}, on {describeTarget(sweep.target, nouns)}.
        {sweep.digest && ` Plan digest: ${sweep.digest}`}
      </p>
      <div class="split">
        <Table
          label="Resources of the sweep"
          rows={pastRows}
          columns={columns}
          choices={choices}
          onChange={(changed) => store.choose({ pastRows: changed })}
        />
        {focused && (
          <PastItemPane
            sweepId={sweep.id}
            row={focused}
            onClose={() => store.choose({ pastRows: { ...choices, focus: undefined } })}
          />
        )}
      </div>
    </>
  );
}
