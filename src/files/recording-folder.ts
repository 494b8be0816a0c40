// Where a cluster's recording lies. Each watch writes files of its own, so two at once never interleave.
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../common/errors.ts';
import { isMissing } from './file-errors.ts';
import { newJournalId } from './journal-folder.ts';

const MIB = 2 ** 20;
/** A file takes a block however small it is, which also bounds their number. */
const BLOCK_BYTES = 4096;

/** `watch` files have everything. `races` files repeat the stories that have a race, and so outlast a busy day. */
export type Series = 'watch' | 'races';

export const RECORDING_CAPS: Readonly<Record<Series, number>> = { watch: 16 * MIB, races: 4 * MIB };

export function recordingFolder(stateFolder: string, clusterUid: string): string {
  return join(stateFolder, 'recordings', clusterUid.replace(/[^\w-]/g, '_'));
}

export function newRecordingPath(folder: string, series: Series, now: number): string {
  return join(folder, `${series}-${newJournalId(now)}.jsonl`);
}

/** In the order in which they were begun. */
export async function recordingPaths(folder: string, series: Series): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) => {
    if (isMissing(error) || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  });
  return names
    .filter((name) => name.startsWith(`${series}-`) && name.endsWith('.jsonl'))
    .sort()
    .map((name) => join(folder, name));
}

/** Removes the files that were written longest ago, until the rest fit. */
export async function pruneRecording(folder: string, series: Series, bytes: number): Promise<void> {
  const files = await Promise.all(
    // Another watch may be pruning too.
    (await recordingPaths(folder, series)).map(async (path) => ({ path, stats: await stat(path).catch(() => {}) })),
  );
  let total = 0;
  for (const { path, stats } of files.reverse().sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))) {
    total += Math.max(BLOCK_BYTES, stats?.size ?? 0);
    if (total > bytes) await rm(path, { force: true });
  }
}
