import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/text.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { Button } from '../controls/button.tsx';
import { useStore } from '../state/use-store.ts';
import { selectedAmong } from '../table/selection.ts';
import { isDue, isLocked } from './ticks.ts';

export function PlanActions({ plan, rows }: { plan: PlanHeader; rows: readonly PlanRow[] }): VNode {
  const store = useStore();
  const { id: planId, phase } = plan;
  const isRunning = phase === 'dry-run' || phase === 'applying' || phase === 'stopping';
  const isBusy = isRunning || isLocked(plan);
  const due = rows.filter(isDue);
  const failed = due.filter(({ state }) => state.status === 'failed');
  const selected = selectedAmong(due, store.choices.plan.selected);

  const apply = (verb: string, some: readonly PlanRow[], noun = ''): VNode => (
    <Button
      label={`${verb} ${formatNumber(some.length)}${noun}…`}
      appearance={some === due ? 'primary' : 'secondary'}
      disabled={isBusy || some.length === 0}
      onClick={() => store.send({ type: 'apply', planId, ids: some.map(({ id }) => id) })}
    />
  );
  const isRetry = due.every(({ state }) => state.status === 'failed' || state.status === 'deferred');
  const firstVerb = plan.isRepair ? 'Repair' : 'Delete';
  const verb = phase === 'stopped' ? 'Resume' : isRetry ? 'Retry' : firstVerb;

  return (
    <div class="actions plan-actions">
      <Button
        label="Re-check this plan"
        icon="debug-restart"
        appearance="icon"
        disabled={isBusy}
        onClick={() => store.send({ type: 'recheck', planId })}
      />
      <Button
        label="Save Plan…"
        icon="save"
        appearance="icon"
        disabled={isBusy || due.length === 0}
        onClick={() => store.send({ type: 'savePlan', planId })}
      />
      <Button
        label="Open Plan…"
        icon="folder-opened"
        appearance="icon"
        disabled={isBusy}
        onClick={() => store.send({ type: 'openPlan' })}
      />

      {isRunning ? (
        <Button
          label="Stop"
          icon="debug-stop"
          disabled={phase === 'stopping'}
          onClick={() => store.send({ type: 'stop' })}
        />
      ) : (
        <>
          <Button label="New Dry Run" disabled={isBusy} onClick={() => store.send({ type: 'dryRun' })} />
          {selected.length > 0 && selected.length < due.length && apply('Delete', selected, ' Selected')}
          {failed.length > 0 && failed.length < due.length && apply('Retry', failed, ' Failed')}
          {due.length > 0 && apply(verb, due)}
        </>
      )}
    </div>
  );
}
