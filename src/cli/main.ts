#!/usr/bin/env node
import { runCommandLine } from './command-line.ts';

// A reader that has gone away, such as `head`, must not end a sweep halfway. Nobody is left to tell when stderr fails.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const { code, hasRun } = await runCommandLine(process.argv.slice(2), process);
// An idle socket or a credential helper must not keep a finished command alive. Help may still be on its way out.
if (hasRun) process.exit(code);
process.exitCode = code;
