import { appendFile, constants, mkdir, rm, utimes, writeFile } from 'node:fs/promises';
import { fileProblem, isMissing } from './file-errors.ts';
import { HEARTBEAT_MS } from './journal-process.ts';
import { newRecordingPath, pruneRecording, RECORDING_CAPS, type Series } from './recording-folder.ts';
import { gapKey, RECORDING_FORMAT, RECORDING_VERSION, recordingJson, type RecordingLine } from './recording-format.ts';

/** The oldest part goes as a whole file, so this is how much of the cap is lost at a time. */
const FILES_PER_CAP = 16;
/** A file's time comes from a coarser clock, and the next file must begin before it to leave no gap. */
const MTIME_LAG_MS = 100;
/** What is held back for a disk that may mend. */
const MOST_WAITING = 10_000;

interface OpenFile {
  path: string;
  bytes: number;
  hasLines?: boolean;
}

/** Appends to one series of a recording. It never throws: a failure is its `problem`, and it tries again. */
export class RecordingWriter {
  problem: string | undefined;
  private file: OpenFile | undefined;
  private waiting: RecordingLine[] = [];
  private readonly openGaps = new Map<string, RecordingLine>();
  /** From when the next file has all that the watch saw. */
  private resumeAt: number | undefined;
  private flushing: Promise<void> = Promise.resolve();
  private isFlushDue = false;
  private readonly heartbeat = setInterval(() => this.flushSoon(), HEARTBEAT_MS).unref();

  constructor(
    private readonly folder: string,
    private readonly series: Series,
    private readonly clock: { now(): number; coveredUntil(): number },
    private readonly cap = RECORDING_CAPS[series],
  ) {}

  append(line: RecordingLine): void {
    this.waiting.push(line);
    if (this.problem === undefined) this.flushSoon();
  }

  /** Resolves once all that was appended has been written, or has failed to be. */
  flush(): Promise<void> {
    this.flushSoon();
    return this.flushing;
  }

  close(): Promise<void> {
    clearInterval(this.heartbeat);
    return this.flush();
  }

  private flushSoon(): void {
    if (this.isFlushDue) return;
    this.isFlushDue = true;
    this.flushing = this.flushing.then(async () => {
      this.isFlushDue = false;
      try {
        await this.writeWaiting().catch((error: unknown) => {
          if (!isMissing(error)) throw error;
          // Someone has removed the file.
          this.file = undefined;
          this.resumeAt &&= this.clock.now();
          return this.writeWaiting();
        });
        this.problem = undefined;
      } catch (error) {
        this.problem = fileProblem(error);
        // Each try on a full disk would leave an empty file, and in the end those would push the recording out.
        if (this.file && !this.file.hasLines) await rm(this.file.path, { force: true }).catch(() => undefined);
        // Nothing is appended to a line that may be torn.
        this.file = undefined;
        if (this.waiting.length > MOST_WAITING) this.dropWaiting();
      }
    });
  }

  private async writeWaiting(): Promise<void> {
    const fileBytes = this.cap / FILES_PER_CAP;
    if (this.file && this.waiting.length === 0) await this.date(this.file, this.clock.coveredUntil());
    while (this.waiting.length > 0 || (!this.file && this.resumeAt !== undefined)) {
      const file = this.file ?? (await this.begin(fileBytes));
      let text = '';
      let count = 0;
      for (const line of this.waiting) {
        if (count > 0 && file.bytes + text.length >= fileBytes) break;
        text += `${recordingJson(line)}\n`;
        count++;
      }
      const coveredUntil = this.clock.coveredUntil();
      await appendFile(file.path, text, { flag: constants.O_WRONLY | constants.O_APPEND });
      file.bytes += Buffer.byteLength(text);
      file.hasLines = true;
      for (const line of this.waiting.splice(0, count)) this.note(line);
      this.resumeAt &&= Math.max(this.resumeAt, coveredUntil - MTIME_LAG_MS);
      await this.date(file, coveredUntil);
      if (file.bytes >= fileBytes) this.file = undefined;
    }
  }

  /** If the watch is killed, this is where its period ends. */
  private date({ path }: OpenFile, time: number): Promise<void> {
    return utimes(path, new Date(time), new Date(time));
  }

  /** Each file says which time it covers, so that it stays true when those before it have gone. */
  private async begin(fileBytes: number): Promise<OpenFile> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await pruneRecording(this.folder, this.series, this.cap - fileBytes);
    const opening: RecordingLine[] =
      this.resumeAt === undefined
        ? []
        : [{ at: this.resumeAt, kind: 'watch', step: 'continued' }, ...this.openGaps.values()];
    const lines = [{ format: RECORDING_FORMAT, version: RECORDING_VERSION }, ...opening];
    const text = lines.map((line) => `${recordingJson(line)}\n`).join('');
    const file = (this.file = {
      path: newRecordingPath(this.folder, this.series, this.clock.now()),
      bytes: text.length,
    });
    await writeFile(file.path, text, { flag: 'wx', mode: 0o600 });
    return file;
  }

  private note(line: RecordingLine): void {
    if (line.kind === 'watch') this.resumeAt = line.step === 'stopped' ? undefined : line.at;
    if (line.kind !== 'gap') return;
    if (line.to === undefined) this.openGaps.set(gapKey(line), line);
    else this.openGaps.delete(gapKey(line));
  }

  /** What is lost then shows as a time in which no watch ran. */
  private dropWaiting(): void {
    for (const line of this.waiting.splice(0)) this.note(line);
    this.resumeAt &&= this.clock.now();
  }
}
