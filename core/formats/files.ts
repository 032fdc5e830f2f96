import { readFileSync } from 'node:fs';
import { UserError } from '../errors.ts';

/** Electron refuses any one buffer of this size or more. */
export const MAX_ARRAY_BYTES = 2 ** 31;

const CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist. Check the path',
  ENOTDIR: 'part of its path is a file, not a folder. Check the path',
  EEXIST: 'a file of that name is in the way. Choose another name',
  EISDIR: 'it is a folder. Give the name of a file',
  EACCES: 'permission was denied. Check its permissions',
  EPERM: 'permission was denied. Check its permissions',
  EROFS: 'the disk is read-only. Choose another place',
  ENOSPC: 'the disk is full. Free some space',
  ENAMETOOLONG: 'its name is too long. Choose a shorter one',
  ERR_FS_FILE_TOO_LARGE: 'it holds 2 GiB or more, which is the limit for one file. Split it',
};

/** Runs a file operation, and turns the failures that a user can mend into a `UserError`. */
export function onDisk<Result>(verb: 'read' | 'write', path: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''];
    throw cause ? new UserError(`Cannot ${verb} ${path}: ${cause}.`, { cause: error }) : error;
  }
}

export function readBytes(path: string): Buffer {
  return onDisk('read', path, () => readFileSync(path));
}

/** For a file that a parser could make nothing of. */
export function damaged(name: string, detail: string): UserError {
  return new UserError(`${name} ${detail}. It may be damaged or mislabelled: download or save it again.`);
}
