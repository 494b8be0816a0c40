import { setFlagsFromString } from 'node:v8';
import { findSweepId, readHistory, streamHistory, sweepIds, type HistoryQuery } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import { nextStep } from '../../common/next-step.ts';
import type { HistoryPart } from '../../engine/sweep/history.ts';
import type { ExportFormat } from '../../report/export/export.ts';
import { historyInPieces } from '../../report/export/history-stream.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { OutputOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { drawSweep, drawSweeps } from '../views/history.ts';

const TABLE_LIMIT = 20;
const LATEST = 'last';

/** Characters of output to gather for one write. */
const BATCH_LENGTH = 2 ** 16;

interface HistoryOptions extends OutputOptions {
  limit?: number;
}

export default async function history(context: Context, options: HistoryOptions, [id]: string[]): Promise<ExitCode> {
  const unreadable = await (id === undefined ? printAll(context, options) : printOne(context, options, id));
  context.terminal.tell((page) => {
    for (const path of unreadable) page.warning(`Could not read the journal ${path}.`, 'It is left as it is.');
  });
  return unreadable.length > 0 || context.signal.aborted ? EXIT.failed : EXIT.done;
}

/** Any part of an id will do, if no other has it. Returns the journals that could not be read. */
async function printOne(context: Context, options: HistoryOptions, id: string): Promise<string[]> {
  const query = id === LATEST ? { limit: 1 } : { ids: [await findSweepId(context.env, id)] };
  const data = await readHistory(context.env, { ...query, isBrief: true });
  const [sweep] = data.sweeps;
  if (!sweep && data.unreadable.length === 0) {
    throw new UserError('input', `The journal has no sweep "${id}".`, nextStep('Check its id.', { type: 'history' }));
  }
  if (sweep && options.output === 'json') return stream(context, 'json', { ids: [sweep.id] });
  printReport(context, options, { type: 'history', data }, (page) => sweep && drawSweep(page, sweep));
  return data.unreadable;
}

async function printAll(context: Context, { output, limit }: HistoryOptions): Promise<string[]> {
  if (output !== 'table') return stream(context, output, { ids: await sweepIds(context.env), limit });
  const most = limit ?? TABLE_LIMIT;
  const { sweeps, unreadable } = await readHistory(context.env, { limit: most, isBrief: true });
  context.terminal.print((page) => {
    drawSweeps(page, sweeps);
    if (sweeps.length === most) page.text(`These are the latest ${most}: --limit sets how many.`, { tone: 'dim' });
  });
  return unreadable;
}

/** Years of journals do not fit in memory, so no more is read than the output's reader has taken. */
async function stream(
  { terminal, signal, env }: Context,
  format: ExportFormat,
  query: HistoryQuery,
): Promise<string[]> {
  // V8 otherwise lets what has been printed pile up to four times the live heap.
  setFlagsFromString('--heap-growing-percent=50');
  const unreadable = new Set<string>();
  async function* read(): AsyncGenerator<HistoryPart> {
    for await (const part of streamHistory(env, query)) {
      if (signal.aborted) return;
      if ('unreadable' in part) unreadable.add(part.unreadable);
      yield part;
    }
  }

  let batch = '';
  for await (const piece of historyInPieces(read, format)) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    terminal.write(batch);
    batch = '';
    if (await terminal.drain()) break;
  }
  terminal.write(batch);
  if (signal.aborted) terminal.tell((page) => page.error('Interrupted, so the output lacks the older sweeps.'));
  return [...unreadable];
}
