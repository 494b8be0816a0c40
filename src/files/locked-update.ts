import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { decodeText } from '../engine/decode.ts';
import { isMissing } from './file-errors.ts';
import { replaceFile } from './replace-file.ts';

/** Nothing if the file does not exist. Any other failure throws. */
export async function readTextIfPresent(path: string): Promise<string | undefined> {
  try {
    return decodeText(await readFile(path));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Rewrites a file that the CLI and the editor share, so that neither loses the other's change. */
export async function updateFile(path: string, change: (text: string | undefined) => string): Promise<void> {
  // Loaded late: it hooks the process's signals, and most runs never write.
  const { default: lockfile } = await import('proper-lockfile');
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const release = await lockfile.lock(path, {
    realpath: false,
    retries: { retries: 12, minTimeout: 20, maxTimeout: 3000 },
    // The write is atomic, so a lock that went stale under load is no reason to crash.
    onCompromised: () => undefined,
  });
  try {
    await replaceFile(path, change(await readTextIfPresent(path)));
  } finally {
    await release().catch(() => undefined);
  }
}
