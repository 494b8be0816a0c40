import { join } from 'node:path';
import type { Gap } from '../engine/model/source.ts';
import { DAY } from '../common/time.ts';
import { fileProblem } from './file-errors.ts';
import { TimeFile, type Times } from './time-file.ts';

/** Thirty times the longest default grace. */
const KEPT_FOR_MS = 30 * DAY;
/** Nodes come and go by the thousand. */
const HEARTBEAT_KEPT_FOR_MS = DAY;

/** When a scan last saw each irreplaceable resource in use, and when each kubelet was last heard from. */
export class LastUsed {
  private constructor(
    private readonly file: TimeFile,
    private readonly times: Times,
    /** Set when the file cannot be read. Anything may then have been in use just now. */
    readonly gap?: Gap,
  ) {}

  static async load(stateFolder: string): Promise<LastUsed> {
    const file = new TimeFile(join(stateFolder, 'last-used.json'), 'lastUsed');
    try {
      return new LastUsed(file, await file.read());
    } catch (error) {
      return new LastUsed(file, new Map(), {
        error: `Cannot read ${file.path}, which says what was just in use: ${fileProblem(error)}.`,
        fix: 'Fix that, or set FLOTSAM_STATE_DIR to another folder.',
      });
    }
  }

  at(key: string, now: number): number | undefined {
    const time = this.times.get(key);
    return time === undefined || Number.isFinite(time) ? time : now;
  }

  /** Returns a notice for the user if it could not be saved. */
  async save(
    seen: ReadonlyMap<string, number>,
    now: number,
    isHeartbeatKey: (key: string) => boolean,
  ): Promise<string | undefined> {
    if (seen.size === 0) return undefined;
    try {
      await this.file.update((stored) => {
        for (const [key, time] of seen) stored.set(key, Math.max(Math.min(time, now), stored.get(key) ?? -Infinity));
        return [...stored].flatMap(([key, time]) =>
          now - time < (isHeartbeatKey(key) ? HEARTBEAT_KEPT_FOR_MS : KEPT_FOR_MS)
            ? [[key, Number.isFinite(time) ? time : now]]
            : [],
        );
      });
      return undefined;
    } catch (error) {
      return `Cannot update ${this.file.path}: ${fileProblem(error)}. Until that is fixed, Flotsam forgets what it saw in use.`;
    }
  }
}
