import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { UserError } from '../../common/errors.ts';
import { compareText, formatNumber } from '../../common/text.ts';
import { readDump, type Dump } from './dump.ts';
import { MAX_FILES } from './limits.ts';
import type { Prose } from './noise.ts';
import { cannotRead, readSavedText } from './read-text.ts';
import { lineAt } from './section.ts';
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

const INSTEAD: Record<Prose['tool'], string> = {
  kubectl: 'kubectl get nodes,nodeclaims,leases -A -o yaml (with the kinds that you need)',
  gcloud: 'the same gcloud command with --format=json',
  az: 'the same az command with -o json',
  aws: 'the same aws command with --output json',
};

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
        const isFatal = path === given || (DATA_FILE.test(path) && !(error instanceof NoData));
        if (isFatal || !(error instanceof UserError)) throw error;
        read.leftOut.push(error);
      }
    }
  }
  return read;
}

class NoData extends UserError {
  constructor(message: string, fix: string) {
    super('input', message, fix);
  }
}

async function readDumpFile(path: string, signal?: AbortSignal): Promise<DumpFile> {
  const { text, modifiedAt } = await readSavedText(path, signal);
  const dump = await inSlices(readDump(text), signal);
  const { damage, prose, listings, absentTypes, toolError } = dump;
  if (prose && !listings.some(({ isList, objects }) => isList || objects[0]?.value.kind)) {
    const form = prose.form === 'table' ? `a table from ${prose.tool}` : 'the text of kubectl describe';
    throw new NoData(
      `${path} is ${form}, which leaves out what the rules need.`,
      `Run instead: ${INSTEAD[prose.tool]}`,
    );
  }
  if (damage) {
    const message = `Cannot read ${path}, line ${lineAt(text, damage.offset)}: ${damage.cause}.`;
    throw new UserError('input', message, 'Export it again, straight to a file.');
  }
  if (listings.length > 0 || absentTypes.length > 0) return { ...dump, path, modifiedAt };
  if (toolError)
    throw new NoData(`${path} holds an error instead of data: ${toolError}`, 'Fix that, and export it again.');
  const message = text.trim() === '' ? `${path} is empty.` : `${path} holds no JSON or YAML.`;
  throw new NoData(message, 'Check that the command which wrote it succeeded, and that it printed JSON or YAML.');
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
