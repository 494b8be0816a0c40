import type { VNode } from 'preact';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { Button } from '../controls/button.tsx';
import { useStore } from '../state/use-store.ts';
import { offersFor } from './offers.ts';
import { isDue } from '../../src/protocol/plan-summary.ts';
import { isLocked } from './ticks.ts';

export function PlanActions({ plan, rows }: { plan: PlanHeader; rows: readonly PlanRow[] }): VNode {
  const store = useStore();
  const { id: planId, phase } = plan;
  const isRunning = phase === 'dry-run' || phase === 'applying' || phase === 'stopping';
  const isBusy = isRunning || isLocked(plan);
  const offers = offersFor(plan, rows, store.choices.plan.selected);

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
        disabled={isBusy || !store.data.planRows?.some(isDue)}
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
          {offers.map(({ label, ids }, index) => (
            <Button
              key={label.replace(/[\d,]+/, '')}
              label={label}
              appearance={index === offers.length - 1 ? 'primary' : 'secondary'}
              disabled={isBusy}
              onClick={() => store.send({ type: 'apply', planId, ids })}
            />
          ))}
        </>
      )}
    </div>
  );
}
