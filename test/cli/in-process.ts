import { setImmediate } from 'node:timers/promises';
import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import { runCommandLine } from '../../src/cli/command-line.ts';
import type { System } from '../../src/cli/context.ts';

const ROOT = process.cwd();
let running = 0;

interface Launch {
  env: Record<string, string | undefined>;
  cwd: string;
  terminal: boolean;
  input: string;
}

/** Runs the command line on streams of the test's own, which saves starting Node and loading the SDKs again. */
export async function runInProcess(words: string[], { env, cwd, terminal, input }: Launch) {
  const [stdin, stdout, stderr] = [0, 1, 2].map(() =>
    Object.assign(new PassThrough(), terminal && { isTTY: true, columns: 80 }),
  );
  const output = { stdout: '', stderr: '' };
  stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  stdin.end(input);

  // A worker runs one test at a time, and relative paths resolve against the real working directory.
  if (running++ === 0) process.chdir(cwd);
  try {
    const system = Object.assign(new EventEmitter(), { stdin, stdout, stderr, env, cwd: () => cwd });
    const { code } = await runCommandLine(words, system as unknown as System);
    await setImmediate();
    return { code: code as number | null, ...output };
  } finally {
    if (--running === 0) process.chdir(ROOT);
  }
}
