import type { TableChoices } from '../state/choices.ts';

/** As in VS Code's lists: a plain move selects one row, Shift a range, and Ctrl adds a row or only moves. */
export type Gesture = 'only' | 'range' | 'toggle' | 'move';

export function select(
  table: TableChoices,
  rows: readonly { id: string }[],
  { index, anchor, gesture }: { index: number; anchor: string | undefined; gesture: Gesture },
): TableChoices {
  const focus = rows[index]?.id;
  if (focus === undefined) return table;
  switch (gesture) {
    case 'only':
      return { ...table, focus, selected: [focus] };
    case 'move':
      return { ...table, focus };
    case 'toggle': {
      const others = table.selected.filter((id) => id !== focus);
      return { ...table, focus, selected: others.length < table.selected.length ? others : [...others, focus] };
    }
    case 'range': {
      const found = rows.findIndex(({ id }) => id === anchor);
      const from = found < 0 ? index : found;
      const range = rows.slice(Math.min(from, index), Math.max(from, index) + 1);
      return { ...table, focus, selected: range.map(({ id }) => id) };
    }
  }
}

/** The row that a navigation key leads to. Nothing for any other key. */
export function indexAfter(key: string, index: number, size: { rows: number; page: number }): number | undefined {
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: size.page,
    PageUp: -size.page,
    End: Infinity,
    Home: -Infinity,
  };
  const step = steps[key];
  return step === undefined ? undefined : Math.max(0, Math.min(size.rows - 1, index + step));
}

/** An action reaches only the selected rows that the filters show. */
export function selectedAmong<Row extends { id: string }>(rows: readonly Row[], selected: readonly string[]): Row[] {
  const ids = new Set(selected);
  return ids.size === 0 ? [] : rows.filter(({ id }) => ids.has(id));
}
