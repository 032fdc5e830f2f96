import { AsyncLocalStorage } from 'node:async_hooks';
import { closeSync, openSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { constants, inflateRawSync, inflateSync } from 'node:zlib';
import { isOutOfMemory, UserError } from '../../errors.ts';

/** Electron refuses any one buffer of this size or more. */
export const MAX_ARRAY_BYTES = 2 ** 31;
const MAX_UNPACKED_BYTES = 2.5 * 2 ** 30;
/** Past this size, a file may not unpack to more than so many times its own. Only padding packs that well. */
const [FREELY_UNPACKED_BYTES, MAX_RATIO] = [2 ** 28, 500];

/** Takes the share of a step that is done. */
export type Progress = (fraction: number) => void;

const CAUSES: Record<string, string> = {
  ENOENT: 'it does not exist. Check the path',
  ENOTDIR: 'part of its path is a file, not a folder. Check the path',
  EEXIST: 'a file of that name is in the way. Choose another name',
  EISDIR: 'it is a folder. Give the name of a file',
  EACCES: 'permission was denied. Check its permissions',
  EPERM: 'permission was denied. Check its permissions',
  EBUSY: 'another program has it open. Close it there',
  ELOOP: 'its links lead in a circle. Check the path',
  EROFS: 'the disk is read-only. Choose another place',
  ENOSPC: 'the disk is full. Free some space',
  EDQUOT: 'your share of the disk is full. Free some space',
  EFBIG: 'the disk allows no file so large. Choose another place',
  ENAMETOOLONG: 'its name is too long. Choose a shorter one',
  ERR_FS_FILE_TOO_LARGE: 'it holds 2 GiB or more, which is the limit for one file. Split it',
};

/** Is told of each file that is read and each folder that is listed, just before. */
export const onLook = new AsyncLocalStorage<(path: string) => void>();

/** Runs a file operation, and turns the failures that a user can mend into a `UserError`. */
export function onDisk<Result>(verb: 'read' | 'write', path: string, operation: () => Result): Result {
  try {
    if (verb === 'read') onLook.getStore()?.(path);
    return operation();
  } catch (error) {
    // A write within a write is to a passing name, which would mean nothing to the user.
    const failure = verb === 'write' && error instanceof UserError ? error.cause : error;
    const cause = CAUSES[(failure as NodeJS.ErrnoException | undefined)?.code ?? ''];
    throw cause ? new UserError(`Cannot ${verb} ${path}: ${cause}.`, { cause: failure }) : error;
  }
}

export const readBytes = (path: string): Buffer => onDisk('read', path, () => readFileSync(path));

/** For a file that a parser could make nothing of. */
export function damaged(name: string, detail: string): UserError {
  return new UserError(`${name} ${detail}. It may be damaged or mislabelled: download or save it again.`);
}

export const fileSize = (path: string): number => onDisk('read', path, () => statSync(path)).size;

/** null for a path that leads nowhere, or that may not be looked at. */
export function statOf(path: string): Stats | null {
  try {
    return statSync(path);
  } catch {
    return null;
  }
}

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

/** A file's name without its extension. */
export const stemOf = (path: string): string => basename(path, extname(path));

/** Fills `buffer` from a place in a file, and gives the part that the file had bytes for. */
export function readInto(path: string, position: number, buffer: Buffer): Buffer {
  return onDisk('read', path, () => {
    const file = openSync(path, 'r');
    try {
      let filled = 0;
      for (let got = 1; got > 0 && filled < buffer.length; filled += got) {
        got = readSync(file, buffer, filled, buffer.length - filled, position + filled);
      }
      return buffer.subarray(0, filled);
    } finally {
      closeSync(file);
    }
  });
}

export function readRange(path: string, position: number, length: number): Buffer {
  const available = Math.max(0, Math.min(length, fileSize(path) - position));
  return available === 0 ? Buffer.alloc(0) : readInto(path, position, Buffer.allocUnsafeSlow(available));
}

export function checkArraySize(bytes: number, label: string): void {
  if (bytes < MAX_ARRAY_BYTES) return;
  throw new UserError(`${label} unpacks to 2 GiB or more, which is the limit for one array. Split it.`);
}

/** Counts what one file unpacks to, before any memory is taken for it. */
export type Budget = (bytes: number, label: string) => void;

export function unpackingBudget(path: string): Budget {
  const most = Math.min(MAX_UNPACKED_BYTES, Math.max(FREELY_UNPACKED_BYTES, MAX_RATIO * fileSize(path)));
  const spent = new Map<string, number>();
  let total = 0;
  return (bytes, label) => {
    checkArraySize(bytes, label);
    total += bytes - (spent.get(label) ?? 0);
    spent.set(label, bytes);
    if (total <= most) return;
    const limit = most === MAX_UNPACKED_BYTES ? '2.5 GiB' : `${MAX_RATIO} times its size`;
    throw new UserError(
      `With ${label}, the file unpacks to over ${limit}, which is the limit. Save the spikes and trials in a file of their own, uncompressed.`,
    );
  };
}

/** Unpacks at most `size` bytes or, without it, as much as the start of a stream gives. */
export function inflate(format: 'zlib' | 'raw', packed: Buffer, label: string, size?: number): Buffer {
  const options =
    size === undefined
      ? { finishFlush: constants.Z_SYNC_FLUSH }
      : { maxOutputLength: size + 1, chunkSize: Math.min(size + 64, MAX_ARRAY_BYTES - 1) };
  try {
    return (format === 'zlib' ? inflateSync : inflateRawSync)(packed, options);
  } catch (error) {
    if (isOutOfMemory(error)) throw error;
    throw damaged(label, 'cannot be decompressed');
  }
}
