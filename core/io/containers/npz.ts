// NumPy's .npz format: a zip of .npy files.
import { appendFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Zip, ZipPassThrough } from 'fflate';
import { writeWhole } from '../writers/whole.ts';
import { type NdArray, npyParts, parseNpy, type WritableArray } from './npy.ts';
import { openZip, type ZipMember } from './zip.ts';

/** Arrays are unpacked when asked for, so one that cannot be read does not block the others. */
export interface Npz {
  /** The file's name, for messages. */
  file: string;
  names: string[];
  read: (name: string) => NdArray;
}

/** By the arrays' names. */
export function npzMembers(path: string): Map<string, ZipMember> {
  const members = openZip(path).filter(({ name }) => name.endsWith('.npy') && !name.startsWith('__MACOSX/'));
  return new Map(members.map((member) => [member.name.slice(0, -4), member]));
}

export function openNpz(path: string): Npz {
  const members = npzMembers(path);
  return {
    file: basename(path),
    names: [...members.keys()],
    read(name) {
      const member = members.get(name);
      if (!member) throw new RangeError(`${path} has no array ${name}.`);
      return parseNpy(member.read(), member.label);
    },
  };
}

/** Uncompressed, like numpy.savez, and with a fixed date, so that the same arrays give the same bytes. */
export function writeNpz(path: string, arrays: Record<string, WritableArray>): void {
  // The archive is kept as views of the arrays, so it takes no memory of its own.
  const parts: Uint8Array[] = [];
  const zip = new Zip((error, part) => {
    if (error) throw error;
    parts.push(part);
  });
  for (const [name, array] of Object.entries(arrays)) {
    const member = Object.assign(new ZipPassThrough(`${name}.npy`), { mtime: new Date(2000, 0, 1) });
    const [header, body] = npyParts(array);
    zip.add(member);
    member.push(header);
    member.push(body, true);
  }
  zip.end();
  writeWhole(path, (partial) =>
    parts.forEach((part, i) => (i === 0 ? writeFileSync : appendFileSync)(partial, part)),
  );
}
