import * as z from 'zod';
import { isoTime, parseTime } from '../common/time.ts';
import { readTextIfPresent, updateFile } from './locked-update.ts';

export type Times = Map<string, number>;

/** A time for each unique id, under `key` in a JSON file that the CLI and the editor share. */
export class TimeFile {
  constructor(
    readonly path: string,
    private readonly key: string,
  ) {}

  async read(): Promise<Times> {
    return this.parse(await readTextIfPresent(this.path));
  }

  update(change: (stored: Times) => Iterable<[string, number]>): Promise<void> {
    return updateFile(this.path, (text) => {
      const times = Object.fromEntries([...change(this.parse(text))].map(([uid, time]) => [uid, isoTime(time)]));
      return `${JSON.stringify({ version: 1, [this.key]: times })}\n`;
    });
  }

  private parse(text: string | undefined): Times {
    if (text === undefined) return new Map();
    try {
      const file = z.looseObject({ version: z.literal(1) }).parse(JSON.parse(text));
      const times = z.record(z.string(), z.string()).parse(file[this.key]);
      return new Map(Object.entries(times).map(([uid, time]) => [uid, parseTime(time) ?? Infinity]));
    } catch {
      // Never overwritten, because it may be a later release's.
      throw new Error('it is damaged, or from a later release; move it away');
    }
  }
}
