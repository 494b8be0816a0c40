import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileProblem } from './file-errors.ts';

/** Tries a real write, because permission bits say nothing about a full or read-only disk. */
export async function stateFolderProblem(folder: string): Promise<string | undefined> {
  let probe: string | undefined;
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    probe = await mkdtemp(join(folder, 'probe-'));
    await writeFile(join(probe, 'probe'), 'probe');
    return undefined;
  } catch (error) {
    return fileProblem(error);
  } finally {
    if (probe) await rm(probe, { recursive: true, force: true });
  }
}
