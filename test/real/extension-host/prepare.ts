import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { waitUntil } from '../support/tools.ts';

/** Bundles a module of this folder for an extension host to run, and says how to get its result. */
export async function prepareSuite(name: string, folder: string) {
  const path = join(folder, `${name}.cjs`);
  const resultPath = join(folder, `${name}.json`);
  const entry = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  await build({ entryPoints: [entry], outfile: path, bundle: true, platform: 'node', external: ['vscode'] });
  return {
    path,
    env: { SUITE_RESULT: resultPath },
    async result<T>(): Promise<T> {
      await waitUntil('the suite has ended', () => existsSync(resultPath));
      const { value, error } = JSON.parse(await readFile(resultPath, 'utf8'));
      if (error) throw new Error(error);
      return value;
    },
  };
}
