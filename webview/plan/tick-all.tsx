import type { VNode } from 'preact';
import { Checkbox } from '../controls/checkbox.tsx';
import { useStore } from '../state/use-store.ts';
import { isDue, isLocked } from './ticks.ts';

export function TickAll(): VNode | null {
  const store = useStore();
  const { plan, planRows = [] } = store.data;
  if (!plan) return null;
  const open = planRows.filter(({ state }) => state.isOpen);
  return (
    <Checkbox
      inRow
      label="Include all"
      checked={open.length > 0 && open.every(isDue)}
      disabled={open.length === 0 || isLocked(plan)}
      onChange={(isTicked) =>
        store.tick(
          plan.id,
          open.map(({ id }) => id),
          isTicked,
        )
      }
    />
  );
}
