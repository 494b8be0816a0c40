// The text that `exportReport` gives for a history, made from one sweep at a time.

import type { HistoryPart, PastItem, PastSweep } from '../../engine/sweep/history.ts';
import { jsonText } from '../escape.ts';
import type { ExportFormat } from './export.ts';
import { historySheet } from './history-sheet.ts';
import { csvRows, filledColumns, markdownHeader, markdownRows, toCsv, toMarkdown, type Sheet } from './sheet.ts';

const EMPTY = historySheet({ version: 1, sweeps: [], unreadable: [] });

/** Markdown calls `read` twice, because its table comes after a list of every sweep. */
export function historyInPieces(read: () => AsyncIterable<HistoryPart>, format: ExportFormat): AsyncIterable<string> {
  return { json: asJson, csv: asCsv, markdown: asMarkdown }[format](read);
}

async function* asJson(read: () => AsyncIterable<HistoryPart>): AsyncGenerator<string> {
  const unreadable: string[] = [];
  let isFirst = true;
  yield '{\n  "version": 1,\n  "sweeps": [';
  for await (const part of read()) {
    if ('unreadable' in part) {
      unreadable.push(part.unreadable);
      continue;
    }
    yield `${isFirst ? '' : ','}\n    `;
    yield* sweepAsJson(part.sweep, part.itemsInFull());
    isFirst = false;
  }
  yield `${isFirst ? '' : '\n  '}],\n  "unreadable": ${indented(unreadable, '  ')}\n}\n`;
}

/** An item at a time, since the last states of one large sweep can fill hundreds of megabytes. */
function* sweepAsJson(sweep: PastSweep, items: Iterable<PastItem>): Generator<string> {
  const opening = '\n      "items": [';
  const [before = '', after = ''] = indented({ ...sweep, items: [] }, '    ').split(opening);
  yield before + opening;
  let separator = '';
  for (const item of items) {
    yield `${separator}\n        ${indented(item, '        ')}`;
    separator = ',';
  }
  yield `${sweep.items.length > 0 ? '\n      ' : ''}${after}`;
}

async function* asCsv(read: () => AsyncIterable<HistoryPart>): AsyncGenerator<string> {
  yield toCsv(EMPTY);
  for await (const part of read()) yield csvRows(sheetOf(part).table.rows);
}

async function* asMarkdown(read: () => AsyncIterable<HistoryPart>): AsyncGenerator<string> {
  const { title, table } = EMPTY;
  const [warnings, summary]: [string[], Sheet['summary']] = [[], []];
  let isShown = filledColumns(table);
  for await (const part of read()) {
    const sheet = sheetOf(part);
    warnings.push(...sheet.warnings);
    summary.push(...sheet.summary);
    isShown = filledColumns(sheet.table).map((isFilled, index) => isFilled || isShown[index] === true);
  }
  yield toMarkdown({ title, warnings, summary, table });
  if (!isShown.includes(true)) return;
  yield `\n${markdownHeader(table, isShown)}`;
  for await (const part of read()) yield markdownRows(sheetOf(part).table, isShown);
}

function sheetOf(part: HistoryPart): Sheet {
  const [sweeps, unreadable] = 'sweep' in part ? [[part.sweep], []] : [[], [part.unreadable]];
  return historySheet({ version: 1, sweeps, unreadable });
}

/** JSON has no line break inside a string, so every one is layout. */
function indented(value: unknown, margin: string): string {
  return jsonText(value, 2).replaceAll('\n', `\n${margin}`);
}
