import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { TargetEntry } from '../../src/protocol/panel-data.ts';
import { Banner } from '../controls/banner.tsx';
import { Button } from '../controls/button.tsx';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { Segments } from '../controls/segments.tsx';
import { focusedOn } from '../state/choices.ts';
import { useStore } from '../state/use-store.ts';
import { Table } from '../table/table.tsx';
import { SWEEP_COLUMNS } from './columns.tsx';
import { SweepItems } from './sweep-items.tsx';

export function HistoryView({ target }: { target: TargetEntry | undefined }): VNode {
  const store = useStore();
  const { history, sweeps, plan, scan } = store.data;
  const { allSweeps } = store.choices;
  const load = (): void => store.send({ type: 'loadHistory', isAll: store.choices.allSweeps });
  // A terminal may have swept since, so the journal is read afresh whenever there is a hint of change.
  useEffect(load, [store, allSweeps, plan?.phase, scan?.askedAt]);

  useEffect(() => {
    window.addEventListener('focus', load);
    return () => window.removeEventListener('focus', load);
  }, [store]);

  if (history?.error) {
    return (
      <Empty icon="error" tone="error" title="Could not read the journal" text={history.error}>
        <Button label="Try Again" appearance="primary" onClick={load} />
      </Empty>
    );
  }
  if (!history || !sweeps) return <Loading label="Reading the journal…" />;

  const sweep = sweeps.find(({ id }) => id === store.choices.sweeps.focus) ?? sweeps[0];
  return (
    <>
      {history.warnings.map((warning) => (
        <Banner key={warning} tone="warning">
          {warning}
        </Banner>
      ))}
      <div class="toolbar">
        <Segments
          label="Sweeps to show"
          value={history.of === undefined ? 'all' : 'own'}
          options={[...(target?.isConnected ? [['own', target.label] as const] : []), ['all', 'All targets']]}
          onChange={(scope) => store.choose({ allSweeps: scope === 'all' })}
        />
      </div>
      {sweep ? (
        <>
          <div class="sweeps">
            <Table
              label="Sweeps"
              rows={sweeps}
              columns={SWEEP_COLUMNS}
              choices={focusedOn(store.choices.sweeps, sweep.id)}
              onChange={(changed) => store.choose({ sweeps: changed })}
            />
          </div>
          <SweepItems sweep={sweep} kinds={history.kinds} />
        </>
      ) : (
        <Empty
          icon="history"
          title={history.of === undefined ? 'No sweeps yet' : `No sweeps of ${history.of} yet`}
          text="Every delete and repair is recorded here, from the editor and from the command line."
        >
          <Button label="Refresh" onClick={load} />
        </Empty>
      )}
    </>
  );
}
