import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UserError } from '../../common/errors.ts';
import { compareText, formatNumber } from '../../common/text.ts';
import { readDump, type Dump } from './dump.ts';
import { MAX_FILES } from './limits.ts';
import { cannotRead, readSavedText } from './read-text.ts';
import { Refusal, refusalOf } from './refusal.ts';
import { inSlices } from './slices.ts';

export interface DumpFile extends Dump {
  path: string;
  modifiedAt: number;
}

export interface DumpFiles {
  files: DumpFile[];
  /** Why each of the other files in a folder was left out. */
  leftOut: UserError[];
}

const DATA_FILE = /\.(json|jsonl|ndjson|ya?ml)(\.gz)?$/i;
/** These may hold data, or may be notes that lie beside it. */
const TEXT_FILE = /(\.(txt|md|out|dump|snap|snapshot|flotsam)|[\\/][^.\\/]+)(\.gz)?$/i;

/** Reads files, and the files under folders. One that is named must hold data; one that is merely found need not. */
export async function readDumpFiles(paths: readonly string[], signal?: AbortSignal): Promise<DumpFiles> {
  const read: DumpFiles = { files: [], leftOut: [] };
  const seen = new Set<string>();
  for (const given of paths) {
    const stats = await stat(given).catch((error: unknown) => Promise.reject(cannotRead(given, error)));
    for (const path of stats.isDirectory() ? await filesUnder(given) : [given]) {
      if (seen.has(resolve(path))) continue;
      seen.add(resolve(path));
      try {
        if (path !== given && !DATA_FILE.test(path) && !TEXT_FILE.test(path)) {
          throw new UserError('input', `${path} is not named like JSON or YAML.`, 'Name the file itself to read it.');
        }
        read.files.push(await readDumpFile(path, signal));
      } catch (error) {
        const holdsNoData = error instanceof Refusal && error.reason !== 'damaged';
        const isFatal = path === given || (DATA_FILE.test(path) && !holdsNoData);
        if (isFatal || !(error instanceof UserError)) throw error;
        read.leftOut.push(error);
      }
    }
  }
  return read;
}

async function readDumpFile(path: string, signal?: AbortSignal): Promise<DumpFile> {
  const { text, modifiedAt } = await readSavedText(path, signal);
  const dump = await inSlices(readDump(text), signal);
  const refusal = refusalOf(path, text, dump);
  if (refusal) throw refusal;
  return { ...dump, path, modifiedAt };
}

/** Hidden entries are skipped, and links to folders are not followed. */
async function filesUnder(root: string): Promise<string[]> {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) =>
      Promise.reject(cannotRead(folder, error)),
    );
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (/^(\.|__MACOSX$|node_modules$)/.test(entry.name)) continue;
      if (entry.isDirectory()) folders.push(path);
      else if (entry.isFile() || (entry.isSymbolicLink() && (await stat(path).catch(() => undefined))?.isFile()))
        files.push(path);
    }
    if (files.length + folders.length > MAX_FILES) {
      const message = `${root} holds more than ${formatNumber(MAX_FILES)} files, the limit for one folder.`;
      throw new UserError('input', message, 'Give the folder that holds only the dumps.');
    }
  }
  return files.sort(compareText);
}
