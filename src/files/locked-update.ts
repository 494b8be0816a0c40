import { readFile } from 'node:fs/promises';
import { decodeText } from '../common/decode.ts';
import { isMissing } from './file-errors.ts';
import { lockFile } from './lock.ts';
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
export async function updateFile(
  path: string,
  change: (text: string | undefined) => string,
  read = readTextIfPresent,
): Promise<void> {
  const release = await lockFile(path);
  try {
    await replaceFile(path, change(await read(path)));
  } finally {
    await release();
  }
}
