import { isJson, type Json } from '../../common/json.ts';
import type { LogRecord } from '../../lifecycle/logs/records.ts';

/** What a line says, before it is known where the line was. */
export type Entry = Omit<LogRecord, 'log' | 'line'>;

/** One kind of log. */
export interface LogFormat {
  /** As in a sentence: `Karpenter log`. */
  title: string;
  /** How to get such a log. */
  hint: string;
  /** Nothing if the object is not an entry of this kind of log. */
  read(object: Json): Entry | undefined;
  /** For a line that is not JSON. */
  readText?(line: string): Entry | undefined;
}

export function objectAt(value: unknown): Json | undefined {
  return isJson(value) ? value : undefined;
}

export function textAt(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
