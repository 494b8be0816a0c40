import type { VNode } from 'preact';
import { useEffect, useId, useMemo, useRef } from 'preact/hooks';
import { plainText } from '../../src/report/escape.ts';
import type { TableChoices } from '../state/choices.ts';
import { sortRows, type Column } from './column.ts';
import { HeaderCell } from './header-cell.tsx';
import { indexAfter, select, type Gesture } from './selection.ts';
import { useSteadyScroll } from './use-steady-scroll.ts';
import { ROW_HEIGHT_PX, useVirtualizer } from './use-virtualizer.ts';
import { useWidth } from './use-width.ts';

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  /** Set when the caller has already put them in the chosen order. */
  isSorted?: boolean;
  columns: readonly Column<Row>[];
  choices: TableChoices;
  multiple?: boolean;
  onChange: (choices: TableChoices) => void;
  /** What Enter, Space and Delete do. A double click is Enter. */
  keys?: Partial<Record<string, (focused: Row) => void>>;
}

/** A grid that draws only the rows in view. */
export function Table<Row extends { id: string }>(props: Props<Row>): VNode {
  const { label, choices, multiple = false, onChange, keys } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const anchor = useRef<string | undefined>(undefined);
  /** The row that the keyboard goes on from once its pane has been closed. */
  const lastFocus = useRef(choices.focus);
  lastFocus.current = choices.focus ?? lastFocus.current;
  const rowId = useId();
  const width = useWidth(scroller);
  const columns = props.columns.filter(({ needs = 0 }) => width >= needs);
  const rows = useMemo(
    () => (props.isSorted ? props.rows : sortRows(props.rows, props.columns, choices.sort)),
    [props.rows, props.isSorted, props.columns, choices.sort],
  );
  const selected = useMemo(() => new Set(choices.selected), [choices.selected]);
  const focusIndex = useMemo(() => rows.findIndex(({ id }) => id === choices.focus), [rows, choices.focus]);
  const virtualizer = useVirtualizer(scroller, rows.length);
  useSteadyScroll(scroller, rows, choices.sort);
  const inView = virtualizer.getVirtualItems();

  const hasFocusedRow = focusIndex >= 0;
  useEffect(() => {
    if (hasFocusedRow) virtualizer.scrollToIndex(focusIndex);
  }, [choices.focus, hasFocusedRow]);

  const goTo = (index: number, wanted: Gesture): void => {
    const gesture = multiple ? wanted : 'only';
    anchor.current = gesture === 'range' ? (anchor.current ?? choices.focus) : undefined;
    onChange(select(choices, rows, { index, gesture, anchor: anchor.current }));
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget || event.altKey) return;
    const hasControl = event.ctrlKey || event.metaKey;
    const page = Math.max(1, Math.floor((scroller.current?.clientHeight ?? 0) / ROW_HEIGHT_PX) - 2);
    const from = hasFocusedRow ? focusIndex : rows.findIndex(({ id }) => id === lastFocus.current);
    const index = indexAfter(event.key, from, { rows: rows.length, page });
    const focused = rows[focusIndex];
    const action = hasControl ? undefined : keys?.[event.key];
    if (index !== undefined) goTo(index, gestureOf(event, 'move'));
    else if (focused && action) action(focused);
    else if (event.key === ' ') goTo(Math.max(0, from), 'toggle');
    else if (event.key === 'Escape') onChange({ ...choices, focus: undefined, selected: [] });
    else if (event.key === 'a' && hasControl && multiple) onChange({ ...choices, selected: rows.map(({ id }) => id) });
    else return;
    event.preventDefault();
    // VS Code forwards keys that reach the window to its own commands, such as Select All.
    event.stopPropagation();
  };

  return (
    <div
      ref={scroller}
      class="table"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-multiselectable={multiple}
      aria-activedescendant={inView.some(({ index }) => index === focusIndex) ? `${rowId}-${focusIndex}` : undefined}
      style={{ '--columns': columns.map((column) => column.width).join(' ') }}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" class="rows" style={{ height: `${virtualizer.getTotalSize()}px` }}>
        <div role="row" class="row header" aria-rowindex={1}>
          {columns.map((column) => (
            <HeaderCell
              key={column.title}
              column={column}
              sort={choices.sort}
              onSort={(sort) => onChange({ ...choices, sort })}
            />
          ))}
        </div>
        {inView.map(({ index, start }) => {
          const row = rows[index];
          return (
            row && (
              <div
                key={row.id}
                id={`${rowId}-${index}`}
                role="row"
                class={index === focusIndex ? 'row focused' : 'row'}
                aria-rowindex={index + 2}
                aria-selected={selected.has(row.id)}
                style={{ top: `${start}px` }}
                onClick={(event) => isOnControl(event) || goTo(index, gestureOf(event, 'toggle'))}
                onDblClick={(event) => isOnControl(event) || keys?.Enter?.(row)}
              >
                {columns.map((column) => {
                  const cell = column.cell(row);
                  const content = typeof cell === 'string' ? plainText(cell) : cell;
                  return (
                    <div
                      key={column.title}
                      role="gridcell"
                      class={column.isNumber ? 'cell number' : 'cell'}
                      title={typeof content === 'string' ? content : undefined}
                    >
                      {content}
                    </div>
                  );
                })}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

function gestureOf({ shiftKey, ctrlKey, metaKey }: MouseEvent | KeyboardEvent, withControl: Gesture): Gesture {
  if (shiftKey) return 'range';
  return ctrlKey || metaKey ? withControl : 'only';
}

function isOnControl({ target }: Event): boolean {
  return target instanceof Element && target.closest('[role=checkbox]') !== null;
}
