import { randomBytes } from 'node:crypto';
import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '../engine/errors.ts';
import type { Journal, JournalEntry } from '../engine/journal.ts';
import { isoTime } from '../engine/time.ts';
import { fileProblem } from './file-errors.ts';

export function journalFolder(stateFolder: string): string {
  return join(stateFolder, 'journal');
}

/** One sweep's journal. Each sweep has a file of its own, so two at once never interleave. */
export class JournalWriter implements Journal {
  private readonly folder: string;
  private readonly path: string;
  private file: FileHandle | undefined;
  private waiting: string[] = [];
  private nextFlush: Promise<void> | undefined;
  /** Stays rejected after a failure, so that nothing is appended to a line that may be torn. */
  private lastFlush: Promise<void> = Promise.resolve();

  constructor(stateFolder: string, now: number) {
    this.folder = journalFolder(stateFolder);
    this.path = join(this.folder, `${isoTime(now).replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}.jsonl`);
  }

  /** Entries that arrive together share one write and one sync. */
  append(entry: JournalEntry): Promise<void> {
    this.waiting.push(`${JSON.stringify(entry)}\n`);
    this.nextFlush ??= this.lastFlush = this.lastFlush.then(() => this.flush());
    return this.nextFlush;
  }

  async close(): Promise<void> {
    await this.lastFlush.catch(() => undefined);
    await this.file?.close();
  }

  private async flush(): Promise<void> {
    const lines = this.waiting;
    this.waiting = [];
    this.nextFlush = undefined;
    try {
      this.file ??= await this.create();
      await this.file.appendFile(lines.join(''));
      await this.file.datasync();
    } catch (error) {
      throw new UserError(
        'unavailable',
        `Cannot write the journal in ${this.folder}: ${fileProblem(error)}. Nothing is deleted without it.`,
        'Mend that, or point FLOTSAM_STATE_DIR at a writable folder, and run it again.',
      );
    }
  }

  private async create(): Promise<FileHandle> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const file = await open(this.path, 'ax', 0o600);
    // A new file survives a power cut only once its folder is synced too. Windows cannot open a folder.
    const folder = await open(this.folder, 'r').catch(() => undefined);
    await folder?.sync().catch(() => undefined);
    await folder?.close();
    return file;
  }
}
