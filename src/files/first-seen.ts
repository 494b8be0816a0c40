import { join } from 'node:path';
import * as z from 'zod';
import { DAY, isoTime, parseTime } from '../engine/time.ts';
import { fileProblem } from './file-errors.ts';
import { readTextIfPresent, updateFile } from './locked-update.ts';

/** Forgetting a resource only restarts its grace, so the file need not grow for ever. */
const KEPT_FOR_MS = 180 * DAY;

const fileSchema = z.object({ version: z.literal(1), firstSeen: z.record(z.string(), z.string()) });

/** When each unique id was first seen, for resources whose service gives no creation time. */
export class FirstSeen {
  private times = new Map<string, number>();
  private unsaved = false;

  private constructor(private readonly path: string) {}

  /** A file that cannot be read counts as empty, which can only lengthen a grace. */
  static async load(stateFolder: string): Promise<FirstSeen> {
    const firstSeen = new FirstSeen(join(stateFolder, 'first-seen.json'));
    try {
      firstSeen.times = parse(await readTextIfPresent(firstSeen.path));
    } catch {
      // `save` reports it.
    }
    return firstSeen;
  }

  at(uid: string, now: number): number {
    const known = this.times.get(uid);
    if (known !== undefined) return known;
    this.times.set(uid, now);
    this.unsaved = true;
    return now;
  }

  /** Returns a notice for the user if it could not be saved. */
  async save(now: number): Promise<string | undefined> {
    if (!this.unsaved) return undefined;
    try {
      await updateFile(this.path, (text) => {
        const kept = [...new Map([...this.times, ...parse(text)])].filter(([, time]) => now - time < KEPT_FOR_MS);
        const firstSeen = Object.fromEntries(kept.map(([uid, time]) => [uid, isoTime(time)]));
        return `${JSON.stringify({ version: 1, firstSeen })}\n`;
      });
      this.unsaved = false;
      return undefined;
    } catch (error) {
      return `Cannot update ${this.path}: ${fileProblem(error)}. Until that is mended, resources with no creation time stay in-flight.`;
    }
  }
}

function parse(text: string | undefined): Map<string, number> {
  if (text === undefined) return new Map();
  try {
    const { firstSeen } = fileSchema.parse(JSON.parse(text));
    return new Map(Object.entries(firstSeen).map(([uid, time]) => [uid, parseTime(time) ?? Infinity]));
  } catch {
    // Never overwritten, because it may be a later release's.
    throw new Error('it is damaged, or from a later release; move it away');
  }
}
