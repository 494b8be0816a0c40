import { readHistory } from '../../app/index.ts';
import { UserError } from '../../engine/errors.ts';
import type { PastSweep } from '../../engine/history.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import type { OutputOptions } from '../options.ts';
import { printReport } from '../output.ts';
import { drawSweep, drawSweeps } from '../views/history.ts';

const TABLE_LIMIT = 20;
const LATEST = 'last';

interface HistoryOptions extends OutputOptions {
  limit?: number;
}

export default async function history(context: Context, options: HistoryOptions, [id]: string[]): Promise<ExitCode> {
  const defaultLimit = options.output === 'table' && id === undefined ? TABLE_LIMIT : undefined;
  const limit = id === LATEST ? 1 : (options.limit ?? defaultLimit);
  const journal = await readHistory(process.env, { limit });
  const one = id === undefined ? undefined : pick(journal.sweeps, id);

  printReport(context, options, { type: 'history', data: one ? { ...journal, sweeps: [one] } : journal }, (page) => {
    if (one) drawSweep(page, one);
    else drawSweeps(page, journal.sweeps);
    if (!one && journal.sweeps.length === limit)
      page.text(`These are the latest ${limit}: --limit sets how many.`, { tone: 'dim' });
  });
  context.terminal.tell((page) => {
    for (const path of journal.unreadable) page.warning(`Could not read the journal ${path}.`, 'It is left as it is.');
  });
  return journal.unreadable.length > 0 ? EXIT.failed : EXIT.done;
}

/** Any part of an id will do, if no other has it. */
function pick(sweeps: readonly PastSweep[], id: string): PastSweep {
  const matches = id === LATEST ? sweeps : sweeps.filter((sweep) => sweep.id.includes(id));
  const [only, another] = matches;
  if (only && !another) return only;
  const problem = only ? `"${id}" fits ${matches.length} sweeps.` : `The journal has no sweep "${id}".`;
  throw new UserError('input', problem, 'See their ids with: flotsam history');
}
