import type { VNode } from 'preact';
import { Checkbox } from '../controls/checkbox.tsx';
import { useStore } from '../state/use-store.ts';
import { shownRows } from './groups.ts';
import { isDue } from '../../src/protocol/plan-summary.ts';
import { isLocked } from './ticks.ts';

/** It reaches only the rows under it, so that it cannot tick what is out of sight. */
export function TickAll(): VNode | null {
  const store = useStore();
  const { plan } = store.data;
  if (!plan) return null;
  const open = shownRows(store).filter(({ state }) => state.isOpen);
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
