import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { scratchFolder } from '../../support/session.ts';
import { tool } from './tools.ts';

export const CHART = fileURLToPath(new URL('../../../deploy/helm/flotsam', import.meta.url));

/** Runs Helm with these values, in a home of its own. It reaches a cluster only if `env` names one. */
export async function helm(words: string[], values: object, env: Record<string, string> = {}): Promise<string> {
  const HOME = scratchFolder();
  const file = join(HOME, 'values.json');
  writeFileSync(file, JSON.stringify({ image: { repository: 'registry.example.com/flotsam' }, ...values }));
  return (await promisify(execFile)(await tool('helm'), [...words, '--values', file], { env: { HOME, ...env } }))
    .stdout;
}
