import { setTimeout } from 'node:timers/promises';
import { listContexts, reconnectIfPartial, type Session } from '../app/index.ts';
import { UserError } from '../common/errors.ts';
import { isoTime, MINUTE } from '../common/time.ts';
import { jsonText } from '../report/escape.ts';
import type { Context } from './context.ts';
import { EXIT, type ExitCode } from './exit.ts';
import { failureDocument, tellFailure } from './failure.ts';
import type { WriteOptions } from './options.ts';
import { openSession } from './session.ts';

/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const MAX_NAP_MS = MINUTE;

/** Runs rounds until interrupted, and returns the exit code of the last. A round that fails does not end it. */
export async function repeat(
  context: Context,
  given: WriteOptions,
  intervalMs: number,
  round: (session: Session) => Promise<ExitCode>,
): Promise<ExitCode> {
  const { terminal, signal } = context;
  const isOver = (): boolean => signal.aborted || terminal.outputError !== undefined;
  const options = { ...given, context: given.context ?? currentContext(given) };
  let session: Session | undefined;
  let code: ExitCode | undefined;
  try {
    while (!isOver()) {
      try {
        session = await (session ? reconnectIfPartial(session) : openSession(context, options));
        code = await round(session);
      } catch (error) {
        if (isOver()) break;
        // A mistake in the command line will not mend itself.
        if (code === undefined && error instanceof UserError && error.kind === 'input') throw error;
        const problem = tellFailure(context, error);
        if (options.output === 'json') terminal.write(`${jsonText(failureDocument(context, options, problem))}\n`);
        code = EXIT.failed;
      }
      await terminal.drain();
      if (!isOver()) await pause(context, intervalMs);
    }
  } finally {
    await session?.close();
  }
  return code ?? EXIT.failed;
}

/** Named once, so that a later `kubectl config use-context` cannot move the rounds to another cluster. */
function currentContext(options: WriteOptions): string | undefined {
  if (options.demo || options.retiredCluster !== undefined) return undefined;
  return listContexts(options, process.env).find((each) => each.isCurrent)?.name;
}

async function pause({ terminal, signal }: Context, intervalMs: number): Promise<void> {
  const until = Date.now() + intervalMs;
  terminal.tell((page) => page.text(`Next round at ${isoTime(until)}. Ctrl-C stops.`, { tone: 'dim' }));
  while (!signal.aborted && Date.now() < until) {
    await setTimeout(Math.min(until - Date.now(), MAX_NAP_MS), undefined, { signal }).catch(() => undefined);
  }
}
