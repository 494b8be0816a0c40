import type { VNode } from 'preact';
import { MINUTE, SECOND } from '../../src/common/time.ts';
import type { TargetEntry } from '../../src/protocol/panel-data.ts';
import { canWrite } from '../../src/report/verdicts.ts';
import { Button } from '../controls/button.tsx';
import { Dropdown } from '../controls/dropdown.tsx';
import { formatAge, formatTime } from '../format.ts';
import { filterRows } from '../resources/filter.ts';
import { useNow } from '../state/use-now.ts';
import { useStore } from '../state/use-store.ts';

export function Header({ target }: { target: TargetEntry | undefined }): VNode {
  const store = useStore();
  const { scan, targets = [], resources = [], plan, diagnosis, exploration, sweeps } = store.data;
  const { view, filters } = store.choices;
  const now = useNow(10 * SECOND);
  const isFresh = scan && now - Date.parse(scan.scannedAt) < MINUTE;
  const age = scan && (isFresh ? 'Scanned just now' : `Scanned ${formatAge(scan.scannedAt, now)} ago`);
  const shown = {
    overview: scan,
    resources: scan,
    plan,
    lifecycle: diagnosis,
    races: exploration,
    history: sweeps?.[0],
  };

  const exportView = (): void => {
    const ids = view === 'resources' ? filterRows(resources, filters).map(({ id }) => id) : undefined;
    store.send({ type: 'export', view, ids });
  };

  return (
    <div class="page-header">
      <h1 class={target && targets.length > 1 ? 'unseen' : undefined}>{target?.label ?? 'Flotsam'}</h1>
      {target && targets.length > 1 && (
        <Dropdown
          label="Target"
          value={target.id}
          options={targets.map(({ id, label }) => [id, label])}
          onChange={(id) => store.send({ type: 'selectTarget', id })}
        />
      )}
      {scan && !canWrite(scan.target) && <span class="tag">Read-only</span>}
      <span class="quiet grow clip" title={scan ? formatTime(scan.scannedAt) : undefined}>
        {target?.activity ? `${target.activity}…` : age}
      </span>
      <Button
        label="Scan"
        icon="refresh"
        appearance="icon"
        disabled={!target?.isConnected || target.activity !== undefined}
        onClick={() => store.send({ type: 'scan' })}
      />
      <Button label="Export…" icon="export" appearance="icon" disabled={!shown[view]} onClick={exportView} />
    </div>
  );
}
