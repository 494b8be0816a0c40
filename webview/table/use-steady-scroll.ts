import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { ROW_HEIGHT_PX } from './use-virtualizer.ts';

/** Enough that a few which move away are outvoted. */
const ANCHOR_ROWS = 15;

type Rows = readonly { id: string }[];

/** Keeps the rows in view where they are when others come or go above them. A new `order` starts afresh. */
export function useSteadyScroll(scroller: RefObject<HTMLDivElement | null>, rows: Rows, order: unknown): void {
  const last = useRef({ rows, order });
  // Read before the draw, which cuts it short if the list has shrunk.
  const top = scroller.current?.scrollTop ?? 0;
  useLayoutEffect(() => {
    const before = last.current;
    last.current = { rows, order };
    if (!scroller.current || top === 0 || before.order !== order) return;
    const shift = shiftOf(before.rows, rows, Math.floor(top / ROW_HEIGHT_PX));
    if (shift !== 0) scroller.current.scrollTop = top + shift * ROW_HEIGHT_PX;
  }, [rows, order]);
}

/** How many places most of the rows from `first` on have moved down. */
function shiftOf(before: Rows, now: Rows, first: number): number {
  const anchors = new Map(before.slice(first, first + ANCHOR_ROWS).map(({ id }, index) => [id, first + index]));
  const shifts = now.flatMap(({ id }, index) => {
    const was = anchors.get(id);
    return was === undefined ? [] : index - was;
  });
  return shifts.sort((left, right) => left - right)[Math.floor(shifts.length / 2)] ?? 0;
}
