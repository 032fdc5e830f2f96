// NumPy's .npz format: a zip of .npy files.
import { appendFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Zip, ZipPassThrough } from 'fflate';
import { orElse, UserError } from '../../errors.ts';
import { writeWhole } from '../writers/whole.ts';
import {
  decodeNpy,
  type NdArray,
  NPY_HEADER_BYTES,
  npyParts,
  type Numbers,
  parseNpyHeader,
  toRowMajor,
  type WritableArray,
} from './npy.ts';
import { arrayOf, once, skippedValue, type Value, variable, type Variable } from './variables.ts';
import { openZip, type ZipMember } from './zip.ts';

/** Arrays are unpacked when asked for, so one that cannot be read does not block the others. */
export interface Npz {
  /** The file's name, for messages. */
  file: string;
  names: string[];
  read: (name: string) => NdArray;
}

export function npyValue({ label, size, head, read }: Omit<ZipMember, 'name'>): Value {
  const header = parseNpyHeader(head(NPY_HEADER_BYTES), size, label);
  const { shape, columnMajor } = header;
  const stored = once(() => decodeNpy(read(), header));
  if (!header.isText) return { kind: 'numbers', shape, columnMajor, stored: stored as () => Numbers };
  return { kind: 'text', shape, stored: () => (columnMajor ? toRowMajor(stored(), shape) : stored()) };
}

/** One member or sheet that cannot be read does not block the others. */
export const orSkipped = (name: string, read: () => Variable[]): Variable[] =>
  orElse(read, ({ message }) => [variable('', name, skippedValue(message))]);

export function npzVariables(path: string): Variable[] {
  return openZip(path)
    .filter(({ name }) => name.endsWith('.npy') && !name.startsWith('__MACOSX/'))
    .flatMap((member) => {
      const name = member.name.slice(0, -4);
      return orSkipped(name, () => [variable('', name, npyValue(member))]);
    });
}

/** Variables as plain arrays, by name. */
export function namedArrays(variables: Variable[], file: string): Npz {
  const names = variables.map(({ name }) => name);
  return {
    file,
    names,
    read(name) {
      if (names.includes(name)) return arrayOf(variables[names.indexOf(name)], file);
      throw new UserError(`${file} has no array "${name}". It holds: ${names.join(', ') || 'nothing'}.`);
    },
  };
}

export const openNpz = (path: string): Npz => namedArrays(npzVariables(path), basename(path));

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
