import { messageOf, UserError } from '../common/errors.ts';
import { isoTime } from '../common/time.ts';
import type { Coverage } from '../engine/scan/coverage.ts';
import { jsonText } from '../report/escape.ts';
import { terminalWriter } from '../report/next-steps.ts';
import type { Context, Invocation } from './context.ts';
import { EXIT, type ExitCode } from './exit.ts';

/** What each command's document holds when the command got nowhere. */
const EMPTY_DOCUMENTS: Record<string, (dryRun: boolean, gap: { error: string; fix: string }) => object> = {
  scan: () => ({ resources: [] }),
  explain: () => ({ resources: [] }),
  subnets: () => ({ subnets: [] }),
  sweep: (dryRun) => ({ dryRun, results: [] }),
  delete: (dryRun) => ({ dryRun, results: [] }),
  teardown: (dryRun) => ({ dryRun, results: [] }),
  repair: (dryRun) => ({ dryRun, results: [] }),
  protect: () => ({ results: [] }),
  unprotect: () => ({ results: [] }),
  diagnose: () => ({ findings: [] }),
  doctor: () => ({ healthy: false, checks: [] }),
  snapshot: () => ({ file: null }),
  history: () => ({ sweeps: [] }),
  watch: (_, { error, fix }) => {
    const at = isoTime(Date.now());
    return { type: 'gap', at, source: 'run', since: at, error, fix };
  },
};

/** Tells the user what went wrong. A script that asked for JSON still gets its document, unless it made the mistake. */
export function reportFailure(context: Context, options: Invocation['options'], error: unknown): ExitCode {
  const problem = tellFailure(context, error);
  if (problem.kind === 'input') return EXIT.usage;
  const indent = context.command === 'watch' ? undefined : 2;
  if (options.output === 'json')
    context.terminal.write(`${jsonText(failureDocument(context, options, problem), indent)}\n`);
  return EXIT.failed;
}

export function tellFailure({ terminal, signal, env }: Context, error: unknown): UserError {
  const problem = signal.aborted ? new UserError('refused', 'Interrupted.', '') : asUserError(error);
  terminal.tell((page) => page.error(problem.message, problem.fix));
  if (env.FLOTSAM_DEBUG && error instanceof Error) terminal.tell((page) => page.text(error.stack ?? ''));
  return problem;
}

export function failureDocument({ command }: Context, options: Invocation['options'], problem: UserError): object {
  const { message: error, kind, side, unreachable } = problem;
  const fix = terminalWriter(options)(problem.fix);
  const signedOut = kind === 'signed-out' || undefined;
  const source = { name: 'run', side, status: 'failed', error, fix, signedOut, unreachable };
  const coverage: Coverage = {
    examined: [],
    notExamined: [{ type: 'unreadable', what: 'everything', why: error, fix }],
  };
  return {
    version: 1,
    complete: false,
    sources: [source],
    coverage,
    ...EMPTY_DOCUMENTS[command]?.(options.dryRun ?? false, source),
  };
}

function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  const fix = 'This is probably a bug. Run it again with FLOTSAM_DEBUG=1 to see where it happened.';
  return new UserError('unavailable', messageOf(error), fix);
}
