import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { RealKubernetes } from './kubernetes.ts';
import { tool } from './tools.ts';

/** As the administrator. */
export async function kubectl({ env, directory }: RealKubernetes, ...words: string[]): Promise<string> {
  const options = { env: { ...env, HOME: join(directory, 'home') } };
  return (await promisify(execFile)(await tool('kubectl'), words, options)).stdout;
}
