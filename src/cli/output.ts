import type { CloudInfo } from '../engine/cloud.ts';
import { exportInPieces, type Exportable } from '../report/export.ts';
import type { Context } from './context.ts';
import type { OutputOptions } from './options.ts';
import type { Page } from './terminal/page.ts';
import { drawGaps } from './views/common.ts';

/** Prints a command's one report to stdout: drawn for people, or in the format that was asked for. */
export function printReport(
  { terminal }: Context,
  { output }: OutputOptions,
  report: Exportable & { nouns?: CloudInfo },
  draw: (page: Page) => void,
): void {
  if (output === 'table') {
    terminal.print(draw);
    return;
  }
  for (const piece of exportInPieces(report, output, report.nouns)) terminal.write(piece);
  // The report may be going to a file, and CSV has no place for these.
  const { data } = report;
  if ('sources' in data) terminal.tell((page) => drawGaps(page, data));
}
