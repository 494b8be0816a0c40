import { open } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { decodeText } from '../../common/decode.ts';
import { codeOf, messageOf, UserError } from '../../common/errors.ts';
import { nextStep } from '../../common/next-step.ts';
import { fileProblem } from '../file-errors.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { tidy } from './tidy.ts';

export interface SavedText {
  text: string;
  modifiedAt: number;
}

/** A file's text, however it was saved. Line numbers stay those of the file. */
export async function readSavedText(path: string, signal?: AbortSignal): Promise<SavedText> {
  const { bytes, modifiedAt } = await readBytes(path, signal);
  const plain = bytes[0] === 0x1f && bytes[1] === 0x8b ? await inflate(path, bytes) : bytes;
  if (plain.toString('latin1', 0, 4) === 'PK\x03\x04' || plain.toString('latin1', 257, 262) === 'ustar') {
    throw new UserError('input', `${path} is an archive.`, 'Unpack it, and give the folder.');
  }
  const text = decodeText(plain);
  if (text.includes('\0')) {
    const fix = 'If Windows PowerShell appended to it with >>, save the output of each command to a file of its own.';
    throw new UserError('input', `${path} is not text, or mixes two encodings.`, fix);
  }
  return { text: tidy(text), modifiedAt };
}

async function readBytes(path: string, signal?: AbortSignal): Promise<{ bytes: Buffer; modifiedAt: number }> {
  try {
    const file = await open(path);
    try {
      const { size, mtimeMs } = await file.stat();
      if (size > MAX_FILE_BYTES) throw tooLarge(path);
      // A pipe has no size to check beforehand, so the stream is cut one byte past the limit.
      const chunks = file.createReadStream({ autoClose: false, end: MAX_FILE_BYTES, highWaterMark: 1 << 20, signal });
      const bytes = Buffer.concat((await chunks.toArray()) as Buffer[]);
      if (bytes.length > MAX_FILE_BYTES) throw tooLarge(path);
      return { bytes, modifiedAt: Math.round(mtimeMs) };
    } finally {
      await file.close();
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof UserError ? error : cannotRead(path, error);
  }
}

async function inflate(path: string, bytes: Buffer): Promise<Buffer> {
  try {
    return await promisify(gunzip)(bytes, { maxOutputLength: MAX_FILE_BYTES, chunkSize: 1 << 20 });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(path);
    throw new UserError('input', `${path} is damaged gzip data, or cut short (${messageOf(error)}).`, 'Copy it again.');
  }
}

export function cannotRead(path: string, error: unknown): UserError {
  return new UserError('input', `Cannot read ${path}: ${fileProblem(error)}.`, 'Check the path and its permissions.');
}

function tooLarge(path: string): UserError {
  const message = `${path} holds more than ${MAX_FILE_BYTES / 2 ** 20} MB, the limit for one file.`;
  return new UserError(
    'input',
    message,
    nextStep('Export each kind to a file of its own, or save a snapshot.', { type: 'save-snapshot' }),
  );
}
