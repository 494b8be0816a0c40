import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tool } from './tools.ts';

/** Throws, with promtool's complaint, unless it is content. */
export async function promtool(words: string[], input = ''): Promise<string> {
  const running = promisify(execFile)(await tool('promtool'), words);
  running.child.stdin?.end(input);
  return (await running).stdout;
}
