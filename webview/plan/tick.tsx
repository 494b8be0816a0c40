import type { VNode } from 'preact';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { Checkbox } from '../controls/checkbox.tsx';
import { useStore } from '../state/use-store.ts';
import { isBehindUnticked, isLocked } from './ticks.ts';

export function Tick({ row }: { row: PlanRow }): VNode | null {
  const store = useStore();
  const { plan, planRows } = store.data;
  if (!plan || !row.state.isOpen) return null;
  return (
    <Checkbox
      inRow
      label={`Include ${row.name}`}
      checked={row.isTicked}
      disabled={isLocked(plan) || isBehindUnticked(row, planRows)}
      onChange={(isTicked) => store.tick(plan.id, [row.id], isTicked)}
    />
  );
}
