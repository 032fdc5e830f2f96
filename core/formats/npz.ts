// NumPy's .npz format: a zip of .npy files.
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type UnzipFileFilter, type Unzipped, unzipSync, zipSync } from 'fflate';
import { UserError } from '../errors.ts';
import { damaged, MAX_ARRAY_BYTES, onDisk, readBytes } from './files.ts';
import { encodeNpy, type NdArray, parseNpy, type WritableArray } from './npy.ts';

/** Arrays are unpacked when asked for, so one that cannot be read does not block the others. */
export interface Npz {
  /** The file's name, for messages. */
  file: string;
  names: string[];
  read: (name: string) => NdArray;
}

export function openNpz(path: string): Npz {
  const file = basename(path);
  const bytes = readBytes(path);
  const unzip = (filter: UnzipFileFilter): Unzipped => {
    try {
      return unzipSync(bytes, { filter });
    } catch {
      throw damaged(file, 'is not a whole .npz archive');
    }
  };
  const sizes = new Map<string, number>();
  unzip(({ name, originalSize }) => {
    if (name.endsWith('.npy')) sizes.set(name.slice(0, -4), originalSize);
    return false;
  });
  return {
    file,
    names: [...sizes.keys()],
    read(name) {
      const label = `"${name}" in ${file}`;
      if ((sizes.get(name) ?? 0) >= MAX_ARRAY_BYTES) {
        throw new UserError(`${label} unpacks to 2 GiB or more, which is the limit for one array. Split it.`);
      }
      const member = `${name}.npy`;
      return parseNpy(unzip((entry) => entry.name === member)[member], label);
    },
  };
}

/** Uncompressed, like numpy.savez, and with a fixed date, so that the same arrays give the same bytes. */
export function writeNpz(path: string, arrays: Record<string, WritableArray>): void {
  const members = Object.entries(arrays).map(([name, array]) => [`${name}.npy`, encodeNpy(array)]);
  const bytes = zipSync(Object.fromEntries(members), { level: 0, mtime: new Date(2000, 0, 1) });
  onDisk('write', path, () => writeFileSync(path, bytes));
}
