import { codeOf, messageOf } from '../common/errors.ts';
import type { Invocation, System } from './context.ts';
import { EXIT, type ExitCode } from './exit.ts';
import { reportFailure } from './failure.ts';
import { Terminal } from './terminal/terminal.ts';

/** npm and npx pass on a Ctrl-C that the terminal has already sent, so one key press can arrive twice. */
const SAME_SIGNAL_MS = 100;

/** Runs one command, and resolves once all its output has been written. */
export async function run(invocation: Invocation, system: System): Promise<ExitCode> {
  const { command, operands, options } = invocation;

  const terminal = new Terminal(system, {
    alikeRows: options.rows,
    aim: options,
  });
  const context = { command, terminal, env: system.env, cwd: system.cwd(), signal: stopOnSignals(system, terminal) };
  let code: ExitCode;
  try {
    const { default: handler } = await invocation.load();
    // The definition that loads a handler also declares its options.
    code = await handler(context, options as never, operands);
  } catch (error) {
    code = reportFailure(context, options, error);
  }

  const lost = await terminal.drain();
  if (!lost || codeOf(lost) === 'EPIPE') return code;
  terminal.tell((page) => page.error(`Could not write the output: ${messageOf(lost)}`));
  await terminal.drain();
  return EXIT.failed;
}

function stopOnSignals(system: System, terminal: Terminal): AbortSignal {
  const stop = new AbortController();
  let stoppedAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    system.on(name, () => {
      stoppedAt ??= performance.now();
      if (performance.now() - stoppedAt > SAME_SIGNAL_MS) {
        terminal.status.clear();
        system.exit(EXIT.abandoned);
      }
      stop.abort();
    });
  }
  return stop.signal;
}
