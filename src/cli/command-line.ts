// `--help` pays for every static import here, so all else is loaded when it is needed.
import { CommanderError } from 'commander';
import type { System } from './context.ts';
import { EXIT, type ExitCode } from './exit.ts';
import { buildProgram } from './program.ts';
import { commandFirst, refuseSwallowedOption } from './words.ts';

/** Parses the words and runs their command. `hasRun` is false for help and bad usage. */
export async function runCommandLine(words: string[], system: System): Promise<{ code: ExitCode; hasRun: boolean }> {
  let code: ExitCode | undefined;
  let complaint = '';
  const program = buildProgram({
    async run(invocation) {
      code = await (await import('./run.ts')).run(invocation, system);
    },
    print: (text) => system.stdout.write(text),
    complain: (text) => (complaint += text),
  });
  try {
    refuseSwallowedOption(program, words);
    await program.parseAsync(commandFirst(program, words), { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) {
      const { plainLines } = await import('../report/escape.ts');
      system.stderr.write(`${plainLines(complaint.trimEnd())}\n`);
      return { code: EXIT.usage, hasRun: false };
    }
  }
  return { code: code ?? EXIT.done, hasRun: code !== undefined };
}
