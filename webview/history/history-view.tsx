import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { listed } from '../../src/common/text.ts';
import { Banner } from '../controls/banner.tsx';
import { Button } from '../controls/button.tsx';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { focusedOn } from '../state/choices.ts';
import { useStore } from '../state/use-store.ts';
import { Table } from '../table/table.tsx';
import { SWEEP_COLUMNS } from './columns.tsx';
import { SweepItems } from './sweep-items.tsx';

export function HistoryView(): VNode {
  const store = useStore();
  const { history, sweeps, plan, scan } = store.data;
  const load = (): void => store.send({ type: 'loadHistory' });
  // A terminal may have swept since, so the journal is read afresh whenever there is a hint of change.
  useEffect(load, [store, plan?.phase, scan?.scannedAt]);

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
      {history.unreadable.length > 0 && (
        <Banner tone="warning">
          These journals could not be read, and were left as they are: {listed(history.unreadable)}
        </Banner>
      )}
      {history.isCutShort && (
        <Banner tone="info">
          These are the newest {sweeps.length} sweeps. The command line’s history has them all.
        </Banner>
      )}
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
          <SweepItems sweep={sweep} />
        </>
      ) : (
        <Empty
          icon="history"
          title="No sweeps yet"
          text="Every delete and repair is recorded here, from the editor and from the command line."
        >
          <Button label="Refresh" onClick={load} />
        </Empty>
      )}
    </>
  );
}
