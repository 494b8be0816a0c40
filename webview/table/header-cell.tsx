import type { VNode } from 'preact';
import { Icon } from '../controls/icon.tsx';
import type { TableChoices } from '../state/choices.ts';
import { nextSort, type Column } from './column.ts';

interface Props<Row> {
  column: Column<Row>;
  sort: TableChoices['sort'];
  onSort: (sort: TableChoices['sort']) => void;
}

export function HeaderCell<Row>({ column, sort, onSort }: Props<Row>): VNode {
  const direction = sort?.descending ? 'descending' : 'ascending';
  const isSorted = sort?.column === column.title;
  return (
    <div
      role="columnheader"
      class={column.isNumber ? 'cell number' : 'cell'}
      aria-sort={isSorted ? direction : undefined}
      title={column.hint}
    >
      {column.sortKey ? (
        <button type="button" onClick={() => onSort(nextSort(sort, column))}>
          {column.title}
          {isSorted && <Icon icon={sort.descending ? 'arrow-small-down' : 'arrow-small-up'} />}
        </button>
      ) : (
        (column.header ?? column.title)
      )}
    </div>
  );
}
