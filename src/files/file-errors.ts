import { codeOf, messageOf } from '../common/errors.ts';

const CAUSES: Record<string, string | undefined> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is not a folder',
  EEXIST: 'a file is in the way',
  ENOSPC: 'the disk is full',
  EFBIG: 'it would pass the limit on a file’s size',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
};

/** Why a file could not be read or written, to follow a colon. */
export function fileProblem(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
}

export function isMissing(error: unknown): boolean {
  return codeOf(error) === 'ENOENT';
}
