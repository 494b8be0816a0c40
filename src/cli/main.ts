#!/usr/bin/env node
import { CommanderError } from 'commander';
import { EXIT } from './exit.ts';
import { buildProgram, commandFirst } from './program.ts';

// A reader that has gone away, such as `head`, must not end a sweep halfway.
process.stdout.on('error', () => undefined);
process.stderr.on('error', () => undefined);

const program = buildProgram(async (handler) => {
  const { run } = await import('./run.ts');
  // An idle socket or a credential helper must not keep a finished command alive.
  process.exit(await run(handler));
});

try {
  await program.parseAsync(commandFirst(program, process.argv.slice(2)), { from: 'user' });
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
}
