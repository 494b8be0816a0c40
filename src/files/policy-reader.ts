import { createReadStream } from 'node:fs';
import { lstat, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../common/decode.ts';
import { UserError } from '../common/errors.ts';
import { looksLikePolicy } from '../common/policy-likeness.ts';
import { fileProblem, isMissing } from './file-errors.ts';
import { MAX_POLICY_BYTES, TOO_LARGE } from './policy-format.ts';

export const STOPS_DELETING = 'Nothing is deleted until it is fixed.';

/** Nothing if there is no such file. */
export async function readPolicyText(path: string): Promise<string | undefined> {
  let bytes: Buffer;
  try {
    bytes = await buffer(createReadStream(path, { end: MAX_POLICY_BYTES }));
  } catch (error) {
    const isLink = isMissing(error) && (await lstat(path).catch(() => undefined))?.isSymbolicLink();
    if (isMissing(error) && !isLink) return undefined;
    const problem = isLink ? 'it is a link to a file that does not exist' : fileProblem(error);
    throw new UserError('input', `Cannot read the policy ${path}: ${problem}.`, STOPS_DELETING);
  }
  if (bytes.length > MAX_POLICY_BYTES) throw tooLarge(`Cannot read the policy ${path}.`);
  return decodeText(bytes);
}

export function tooLarge(failure: string): UserError {
  return new UserError('input', `${failure} ${TOO_LARGE}.`, 'Replace lists of ids with a glob or a tag.');
}

/** The files of a folder whose names are near a policy's, such as `flotsam.yaml` or `.flotsam.yaml.txt`. */
export async function nearMissesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names
    .filter((name) => /fl[oa]+ts[aeou]m|^\.?polic(y|ies)\b/i.test(name))
    .filter((name) => !/(~|\.(bak|orig|old|tmp|sw.|md|example|sample))$/i.test(name))
    .map((name) => join(folder, name));
}

export async function holdsPolicy(path: string): Promise<boolean> {
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  const text = isFile ? await readPolicyText(path).catch(() => undefined) : undefined;
  return text !== undefined && looksLikePolicy(path, text);
}
