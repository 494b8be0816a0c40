import stringWidth from 'string-width';
import { plainText } from '../../report/escape.ts';
import { spaces, wrap, type Paint, type TonedText } from './text.ts';

const GUTTER = 2;
/** With less room than this beside the cells, a row's remark goes below it. */
const MIN_REMARK_WIDTH = 50;
const MIN_SQUEEZED_WIDTH = 12;
const REMARK_INDENT = 2;
const DITTO = '(the same)';

export interface TerminalTable {
  headings: string[];
  /** The headings of the columns that hold numbers. */
  alignRight?: string[];
  remarkHeading?: string;
  /** For remarks that are short, or that differ from row to row. */
  minRemarkWidth?: number;
  /** Two rows with the same remark mean different things by it, so each keeps its own. */
  repeatsRemarks?: boolean;
  rows: TerminalRow[];
}

export interface TerminalRow {
  cells: (string | TonedText)[];
  /** A sentence, wrapped to fit. */
  remark?: string;
}

interface Column {
  index: number;
  start: number;
  width: number;
  alignRight: boolean;
}

/** Fits a table to the width without cutting anything short. Columns that are empty are left out. */
export function layOutTable(table: TerminalTable, width: number, paint: Paint): string[] {
  const heading = table.headings.map((text): TonedText => ({ text, tone: 'dim' }));
  const rows = table.rows.map(({ cells, remark = '' }) => ({
    cells: cells.map(toSafeSpan),
    remark: plainText(remark),
  }));
  const columns = fitColumns(table, rows, width);
  const remarkStart = columns.reduce((end, column) => Math.max(end, column.start + column.width + GUTTER), 0);
  const isBeside = width - remarkStart >= (table.minRemarkWidth ?? MIN_REMARK_WIDTH);

  const lines: string[] = [];
  const header = { cells: heading, remark: isBeside ? paint(table.remarkHeading ?? '', 'dim') : '' };
  const all = heading.some(({ text }) => text !== '') ? [header, ...rows] : rows;
  for (const [index, { cells, remark }] of all.entries()) {
    const placed = placeCells(cells, columns, width, paint);
    const isSharedWith = (other: number): boolean => !table.repeatsRemarks && remark === all[other]?.remark;
    if (isBeside) {
      // On a pipe each line stands alone, for grep.
      const isRepeat = width !== Infinity && remark !== '' && isSharedWith(index - 1);
      const [first = '', ...rest] = wrap(isRepeat ? paint(DITTO, 'dim') : remark, width - remarkStart);
      lines.push(...placed.earlier, (placed.line + spaces(remarkStart - placed.cursor) + first).trimEnd());
      lines.push(...rest.map((line) => spaces(remarkStart) + line));
    } else {
      lines.push(...placed.earlier, placed.line);
      // Rows that share a remark get it once, below the last of them.
      if (remark === '' || isSharedWith(index + 1)) continue;
      lines.push(...wrap(remark, width - REMARK_INDENT).map((line) => spaces(REMARK_INDENT) + paint(line, 'dim')));
    }
  }
  return lines;
}

function toSafeSpan(cell: string | TonedText): TonedText {
  return typeof cell === 'string' ? { text: plainText(cell) } : { ...cell, text: plainText(cell.text) };
}

function fitColumns(
  { headings, alignRight = [] }: TerminalTable,
  rows: { cells: TonedText[] }[],
  width: number,
): Column[] {
  const columns = headings.flatMap((heading, index) => {
    const widest = rows.reduce((most, row) => Math.max(most, stringWidth(row.cells[index]?.text ?? '')), 0);
    const column = {
      index,
      start: 0,
      width: Math.max(widest, heading.length),
      alignRight: alignRight.includes(heading),
    };
    return widest > 0 ? [column] : [];
  });

  // The widest column gives way. Its longest cells then push their neighbours aside.
  const excess = columns.reduce((total, column) => total + column.width + GUTTER, -GUTTER) - width;
  const [widest] = columns.toSorted((left, right) => right.width - left.width);
  if (widest && excess > 0) widest.width = Math.max(widest.width - excess, Math.min(widest.width, MIN_SQUEEZED_WIDTH));

  let start = 0;
  for (const column of columns) {
    column.start = start;
    start += column.width + GUTTER;
  }
  return columns;
}

/** Columns work like tab stops. A cell that would pass the edge starts a new line. */
function placeCells(
  cells: TonedText[],
  columns: Column[],
  width: number,
  paint: Paint,
): { earlier: string[]; line: string; cursor: number } {
  const earlier: string[] = [];
  let line = '';
  let cursor = 0;
  for (const column of columns) {
    const cell = cells[column.index];
    if (!cell?.text) continue;
    const size = stringWidth(cell.text);
    const stop = column.alignRight ? column.start + column.width - size : column.start;
    let start = cursor === 0 ? stop : Math.max(stop, cursor + GUTTER);
    if (start + size > width) {
      if (cursor + GUTTER + size > width && cursor > 0) {
        earlier.push(line);
        line = '';
        cursor = 0;
      }
      start = Math.max(0, Math.min(cursor === 0 ? stop : start, width - size));
    }
    line += spaces(start - cursor) + paint(cell.text, cell.tone);
    cursor = start + size;
  }
  return { earlier, line, cursor };
}
