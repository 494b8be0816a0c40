import { join } from 'node:path';
import { DAY } from '../common/time.ts';
import { fileProblem } from './file-errors.ts';
import { TimeFile } from './time-file.ts';

/** Forgetting a resource only restarts its grace, so the file need not grow for ever. */
const KEPT_FOR_MS = 180 * DAY;

/** When each unique id was first seen, for resources whose service gives no creation time. */
export class FirstSeen {
  private times = new Map<string, number>();
  private unsaved = false;

  private constructor(private readonly file: TimeFile) {}

  /** A file that cannot be read counts as empty, which can only lengthen a grace. */
  static async load(stateFolder: string): Promise<FirstSeen> {
    const firstSeen = new FirstSeen(new TimeFile(join(stateFolder, 'first-seen.json'), 'firstSeen'));
    try {
      firstSeen.times = await firstSeen.file.read();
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
      await this.file.update((stored) =>
        [...new Map([...this.times, ...stored])].filter(([, time]) => now - time < KEPT_FOR_MS),
      );
      this.unsaved = false;
      return undefined;
    } catch (error) {
      return `Cannot update ${this.file.path}: ${fileProblem(error)}. Until that is fixed, resources with no creation time stay in-flight.`;
    }
  }
}
