import { randomUUID } from 'node:crypto';
import { access, constants, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { isMissing } from './file-errors.ts';

/**
 * Leaves the whole new content or the old file, never a part. A link is followed, and the file keeps its owner and mode.
 * write-file-atomic would not do: it takes a short write on a full disk for a success.
 */
export async function replaceFile(path: string, content: string | Buffer, modeIfNew?: number): Promise<void> {
  const existing = await stat(path).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
  });
  // A pipe or a device, such as /dev/stdout, must not be renamed over.
  if (existing && !existing.isFile()) return writeFile(path, content);
  if (existing) await access(path, constants.W_OK);

  const target = existing ? await realpath(path) : path;
  const draft = `${target}.${randomUUID()}.tmp`;
  const file = await open(draft, 'wx', existing?.mode ?? modeIfNew);
  try {
    try {
      // Only root may give a file away, and some file systems have no owners or modes.
      if (existing) await Promise.allSettled([file.chown(existing.uid, existing.gid), file.chmod(existing.mode)]);
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}
