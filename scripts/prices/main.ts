// Writes the bundled price tables from the data sets of tables.ts. See docs/policy.md.
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { messageOf } from '../../src/common/errors.ts';
import { listPrices, TABLES, type Origin } from './tables.ts';

const USAGE = 'Usage: npm run prices -- [--clone FOLDER]...';
const MAX_FILE_BYTES = 64 * 1024 * 1024;

try {
  const { values } = parseArgs({ options: { clone: { type: 'string', multiple: true } } });
  // Nothing is written until every table has been made.
  const files = await Promise.all(
    Object.entries(TABLES).map(async ([path, tables]) => ({
      path,
      lists: await Promise.all(
        tables.map((table) => listPrices(table, (file) => readPinned(table.origin, file, values.clone))),
      ),
    })),
  );
  for (const { path, lists } of files) {
    await writeFile(new URL(`../../${path}`, import.meta.url), `${JSON.stringify(lists, null, 2)}\n`);
    for (const { source, monthlyUsd } of lists) console.log(`${Object.keys(monthlyUsd).length}\t${source}`);
  }
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exitCode = 2;
}

/** From the first of the clones that has it, or with none given, from GitHub. */
async function readPinned({ repository, commit }: Origin, path: string, clones?: string[]): Promise<string> {
  if (!clones) {
    const url = `https://raw.githubusercontent.com/${repository}/${commit}/${path}`;
    const reply = await fetch(url).catch(() => undefined);
    if (reply?.ok) return reply.text();
    throw new Error(`Could not read ${url}. Clone ${repository}, and name its folder with --clone.`);
  }
  for (const clone of clones) {
    try {
      const options = { encoding: 'utf8', maxBuffer: MAX_FILE_BYTES, stdio: 'pipe' } as const;
      return execFileSync('git', ['-C', clone, 'show', `${commit}:${path}`], options);
    } catch {
      // It is another repository's clone.
    }
  }
  throw new Error(`No clone has ${path} at ${commit}. Clone ${repository}, and name its folder with --clone.`);
}
