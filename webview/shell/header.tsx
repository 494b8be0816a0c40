import type { VNode } from 'preact';
import { capitalised } from '../../src/common/text.ts';
import { MINUTE, SECOND } from '../../src/common/time.ts';
import type { TargetEntry } from '../../src/protocol/panel-data.ts';
import { canWrite } from '../../src/report/verdicts.ts';
import { Button } from '../controls/button.tsx';
import { Dropdown } from '../controls/dropdown.tsx';
import { formatAge, formatTime } from '../format.ts';
import { useNow } from '../state/use-now.ts';
import { useStore } from '../state/use-store.ts';
import { arrangementOf } from './arrangement.ts';
import { shownTime } from './shown-time.ts';
import { useWatchView, WatchButton } from './watch-status.tsx';

export function Header({ target }: { target: TargetEntry | undefined }): VNode {
  const store = useStore();
  const { scan, targets = [], resources, planRows, diagnosis, exploration, sweeps } = store.data;
  const { view } = store.choices;
  const now = useNow(10 * SECOND);
  const watch = useWatchView(target);
  const shownAt = shownTime(store);
  // A watch's last update is recent even in a gap, so its time would mislead.
  const isLive = watch?.state === 'watching' || watch?.state === 'gap';
  const time = isLive && shownAt?.verb === 'Scanned' ? undefined : shownAt;
  const shown = {
    overview: scan,
    resources,
    plan: planRows,
    lifecycle: diagnosis,
    races: exploration,
    history: sweeps?.[0],
  };
  const exportView = (): void => store.send({ type: 'export', view, arrangement: arrangementOf(store) });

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
      {watch && <span class="tag">{capitalised(watch.label)}</span>}
      <span class="quiet grow clip" title={time && formatTime(time.at)}>
        {target?.activity ? `${target.activity}…` : time && `${time.verb} ${describeAge(time.at, now)}`}
      </span>
      {target?.canWatch && <WatchButton watch={watch} />}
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

function describeAge(time: string, now: number): string {
  return now - Date.parse(time) < MINUTE ? 'just now' : `${formatAge(time, now)} ago`;
}
