import type { ComponentChildren } from 'preact';
import { compareText } from '../../src/common/text.ts';
import type { TableChoices } from '../state/choices.ts';

export interface Column<Row> {
  title: string;
  /** A CSS grid track. */
  width: string;
  /** Shown only in a table at least this many pixels wide. */
  needs?: number;
  isNumber?: boolean;
  hint?: string;
  /** Drawn in place of the title. */
  header?: ComponentChildren;
  /** Text also becomes the cell's tooltip. */
  cell(row: Row): ComponentChildren;
  /** In either direction, a null key (unknown) comes after the rest, and no key (does not apply) last. */
  sortKey?(row: Row): string | number | null | undefined;
}

export function sortRows<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  sort: TableChoices['sort'],
): readonly Row[] {
  const column = columns.find(({ title }) => title === sort?.column);
  if (!column) return rows;
  const sign = sort?.descending ? -1 : 1;
  return rows
    .map((row) => ({ row, key: column.sortKey?.(row) }))
    .sort(({ key: left }, { key: right }) => {
      if (left === undefined || right === undefined) return Number(left === undefined) - Number(right === undefined);
      if (left === null || right === null) return Number(left === null) - Number(right === null);
      if (typeof left === 'string' && typeof right === 'string') return sign * compareText(left, right);
      return sign * (left < right ? -1 : Number(left > right));
    })
    .map(({ row }) => row);
}

/** Numbers start with the largest. A third click goes back to the report's own order. */
export function nextSort(
  sort: TableChoices['sort'],
  column: { title: string; isNumber?: boolean },
): TableChoices['sort'] {
  const first = column.isNumber === true;
  if (sort?.column !== column.title) return { column: column.title, descending: first };
  return sort.descending === first ? { column: column.title, descending: !first } : undefined;
}
