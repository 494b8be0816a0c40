import { mkdir, open, type FileHandle } from 'node:fs/promises';
import { UserError } from '../common/errors.ts';
import type { Journal, JournalEntry } from '../engine/sweep/journal.ts';
import { fileProblem } from './file-errors.ts';
import { journalFolder, journalPath, markRecent } from './journal-folder.ts';
import { HEARTBEAT_MS } from './journal-process.ts';

/** One sweep's journal. Each sweep has a file of its own, so two at once never interleave. */
export class JournalWriter implements Journal {
  private readonly folder: string;
  private heartbeat: NodeJS.Timeout | undefined;
  private file: FileHandle | undefined;
  private waiting: string[] = [];
  private nextFlush: Promise<void> | undefined;
  /** Stays rejected after a failure, so that nothing is appended to a line that may be torn. */
  private lastFlush: Promise<void> = Promise.resolve();

  constructor(
    private readonly stateFolder: string,
    private readonly id: string,
  ) {
    this.folder = journalFolder(stateFolder);
  }

  /** Entries that arrive together share one write and one sync. */
  append(entry: JournalEntry): Promise<void> {
    this.waiting.push(`${JSON.stringify(entry)}\n`);
    this.nextFlush ??= this.lastFlush = this.lastFlush.then(() => this.flush());
    return this.nextFlush;
  }

  async close(): Promise<void> {
    await this.lastFlush.catch(() => undefined);
    clearInterval(this.heartbeat);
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
        'Fix that, or point FLOTSAM_STATE_DIR at a writable folder, and run it again.',
      );
    }
  }

  private async create(): Promise<FileHandle> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const file = await open(journalPath(this.stateFolder, this.id), 'ax', 0o600);
    // A new file survives a power cut only once its folder is synced too. Windows cannot open a folder.
    const folder = await open(this.folder, 'r').catch(() => undefined);
    await folder?.sync().catch(() => undefined);
    await folder?.close();
    await markRecent(this.stateFolder, this.id);
    const touch = (): void => void file.utimes(new Date(), new Date()).catch(() => undefined);
    this.heartbeat = setInterval(touch, HEARTBEAT_MS).unref();
    return file;
  }
}
