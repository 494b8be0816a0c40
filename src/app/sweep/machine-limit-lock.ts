import { join } from 'node:path';
import { UserError } from '../../common/errors.ts';
import type { Journal } from '../../engine/sweep/journal.ts';
import { fileProblem } from '../../files/file-errors.ts';
import { lockFile } from '../../files/lock.ts';

/**
 * Sweeps that start together must not each find the allowance unspent. So one at a time counts the journals,
 * and the next may count once the first has written its plan down.
 */
export async function inTurn<T>(
  stateFolder: string,
  journal: Journal,
  sweep: (journal: Journal) => Promise<T>,
): Promise<T> {
  // Every release locks this same file.
  const release = await lockFile(join(stateFolder, 'brake')).catch((error: unknown) => {
    throw new UserError(
      'unavailable',
      `Cannot lock the journal in ${stateFolder}: ${fileProblem(error)}. Nothing is deleted without it.`,
      'Fix that, or point FLOTSAM_STATE_DIR at a writable folder, and run it again.',
    );
  });
  try {
    return await sweep({
      async append(entry) {
        await journal.append(entry);
        if (entry.type === 'begin') await release();
      },
    });
  } finally {
    await release();
  }
}
