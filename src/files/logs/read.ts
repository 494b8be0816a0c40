import { open, type FileHandle } from 'node:fs/promises';
import { codeOf, explainError, messageOf, UserError } from '../../common/errors.ts';
import type { LogReport } from '../../lifecycle/diagnosis.ts';
import type { LogName, LogRecord } from '../../lifecycle/logs/records.ts';
import { decodeStream } from './decode.ts';
import type { LogFormat } from './format.ts';
import { LogParser } from './parser.ts';

type OnRecord = (record: LogRecord) => void;

export interface ReadOptions {
  signal?: AbortSignal;
  /** In bytes as stored, so before any decompression. A pod's log has no total. */
  onProgress?: (bytes: number, total?: number) => void;
}

export function readLogText(name: string, text: string, format: LogFormat, onRecord: OnRecord): LogReport {
  const parser = new LogParser({ name, isFile: true }, format, onRecord);
  parser.write(text.replace(/^\uFEFF/, ''));
  return parser.end();
}

/** A stream that breaks off keeps what was read, and says so in the report. */
export async function readLogStream(
  log: LogName,
  bytes: AsyncIterable<Buffer>,
  format: LogFormat,
  onRecord: OnRecord,
  { signal, onProgress }: ReadOptions = {},
): Promise<LogReport> {
  async function* counted(): AsyncGenerator<Buffer> {
    let read = 0;
    for await (const chunk of bytes) {
      yield chunk;
      read += chunk.length;
      onProgress?.(read);
    }
  }

  const parser = new LogParser(log, format, onRecord);
  try {
    for await (const text of decodeStream(counted())) {
      signal?.throwIfAborted();
      parser.write(text);
    }
    return parser.end();
  } catch (error) {
    signal?.throwIfAborted();
    const isDamaged = codeOf(error)?.startsWith('Z_');
    const cause = isDamaged
      ? `Its gzip data is damaged or cut short (${messageOf(error)}). Copy it again.`
      : explainError(error);
    return { ...parser.end(), error: cause };
  }
}

/** Throws a `UserError` if the file cannot be opened. */
export async function readLogFile(
  path: string,
  format: LogFormat,
  onRecord: OnRecord,
  { signal, onProgress }: ReadOptions = {},
): Promise<LogReport> {
  const file = await openLog(path, format);
  try {
    const stats = await file.stat();
    if (stats.isDirectory())
      throw new UserError('input', `${path} is a folder, not a ${format.title}.`, 'Name each file in it.');
    const total = stats.isFile() ? stats.size : undefined;
    const options = { signal, onProgress: (bytes: number) => onProgress?.(bytes, total) };
    return await readLogStream(
      { name: path, isFile: true },
      file.createReadStream({ autoClose: false }),
      format,
      onRecord,
      options,
    );
  } finally {
    await file.close();
  }
}

async function openLog(path: string, format: LogFormat): Promise<FileHandle> {
  try {
    return await open(path);
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new UserError(
      'input',
      `Could not open the ${format.title} ${path}: ${cause}.`,
      'Check the path and its permissions.',
    );
  }
}
