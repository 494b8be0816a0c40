// Where journals lie, and how to find the recent ones without listing years of others.

import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../common/errors.ts';
import { DAY, HOUR, isoTime } from '../common/time.ts';
import { fileProblem, isMissing } from './file-errors.ts';

const EXTENSION = '.jsonl';

/** No sweep that waits out the usual graces lasts longer. */
const LONGEST_SWEEP_MS = 2 * DAY;

/** Longer than anything that asks for recent journals looks back. */
const MARKED_FOR_MS = 2 * HOUR;

export function journalFolder(stateFolder: string): string {
  return join(stateFolder, 'journal');
}

export function journalPath(stateFolder: string, id: string): string {
  return join(journalFolder(stateFolder), id + EXTENSION);
}

/** Ids sort by the time of their start. */
export function newJournalId(now: number): string {
  return `${isoTime(now).replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}`;
}

/** Newest first. */
export async function journalIds(stateFolder: string): Promise<string[]> {
  const folder = journalFolder(stateFolder);
  const names = await readdir(folder).catch((error: unknown) => {
    if (isMissing(error)) return [];
    const message = `Cannot read the journal in ${folder}: ${fileProblem(error)}.`;
    throw new UserError('unavailable', message, 'Check FLOTSAM_STATE_DIR.');
  });
  return names
    .filter((name) => name.endsWith(EXTENSION))
    .map((name) => name.slice(0, -EXTENSION.length))
    .sort()
    .reverse();
}

/** Call it once the journal exists. A mark that cannot be made costs only a listing. */
export async function markRecent(stateFolder: string, id: string): Promise<void> {
  await mkdir(marksFolder(stateFolder), { recursive: true, mode: 0o700 })
    .then(() => writeFile(join(marksFolder(stateFolder), id), ''))
    .catch(() => undefined);
}

/**
 * The journals written to since then. The whole folder is listed only if `thorough`, or if it has changed
 * since the last mark was made, as it does when an earlier release sweeps.
 */
export async function recentJournalIds(
  stateFolder: string,
  since: number,
  { thorough = false } = {},
): Promise<string[]> {
  const marks = marksFolder(stateFolder);
  const [changedAt, markedAt, marked] = await Promise.all([
    writtenAt(journalFolder(stateFolder)),
    writtenAt(marks),
    readdir(marks).catch((): string[] => []),
  ]);
  const isStale = changedAt > markedAt;
  const listed = thorough || isStale ? await journalIds(stateFolder) : [];
  const oldest = newJournalId(since - LONGEST_SWEEP_MS);

  const recent: string[] = [];
  for (const id of new Set([...marked, ...listed.filter((each) => each >= oldest || !isDated(each))])) {
    const at = await writtenAt(journalPath(stateFolder, id));
    if (at >= since) recent.push(id);
    if (at < Date.now() - MARKED_FOR_MS) await rm(join(marks, id), { force: true }).catch(() => undefined);
    else if (!marked.includes(id)) await markRecent(stateFolder, id);
  }
  if (isStale) {
    await mkdir(marks, { recursive: true, mode: 0o700 })
      .then(() => utimes(marks, new Date(), new Date()))
      .catch(() => undefined);
  }
  return recent;
}

/** Holds an empty file for each journal of the last hours. */
function marksFolder(stateFolder: string): string {
  return join(stateFolder, 'recent');
}

function isDated(id: string): boolean {
  return /^\d{8}T\d{6}/.test(id);
}

/** Long ago for what does not exist. What cannot be looked at may be new. */
async function writtenAt(path: string): Promise<number> {
  return stat(path).then(
    ({ mtimeMs }) => mtimeMs,
    (error: unknown) => (isMissing(error) ? -Infinity : Infinity),
  );
}
