// A zip archive's members, each read from disk when it is asked for. fflate needs the whole archive in memory,
// cannot give just the header of a member, checks no checksum, and inflates half as fast as zlib (0.46 s against
// 0.24 s for 96 MB). yauzl is asynchronous, and arrays are read on first use.
import { basename, extname } from 'node:path';
import { crc32 } from 'node:zlib';
import { UserError } from '../../errors.ts';
import { checkArraySize, damaged, fileSize, inflate, readRange, unpackingBudget } from '../disk/files.ts';

export interface ZipMember {
  name: string;
  /** How messages call it. */
  label: string;
  /** In bytes, unpacked. */
  size: number;
  /** At least its first `bytes`, where it has that many. */
  head: (bytes: number) => Buffer;
  read: () => Buffer;
}

const END = Buffer.from('PK\x05\x06', 'latin1');
const END_64 = Buffer.from('PK\x06\x06', 'latin1');
const ENTRY = 0x02014b50;
/** A 32-bit field with this value has its real one among the zip64 fields. */
const WIDE = 0xffffffff;
const [STORED, DEFLATED] = [0, 8];
const MAX_TAIL_BYTES = 66_000;
const MAX_DIRECTORY_BYTES = 2 ** 23;

interface Entry {
  name: string;
  method: number;
  checksum: number;
  size: number;
  packed: number;
  offset: number;
}

/** Throws a RangeError where a record is missing or cut short. */
function readEntries(path: string): Entry[] {
  const tail = readRange(path, Math.max(0, fileSize(path) - MAX_TAIL_BYTES), MAX_TAIL_BYTES);
  const end = tail.subarray(tail.lastIndexOf(END));
  let [length, start] = [end.readUInt32LE(12), end.readUInt32LE(16)];
  if (start === WIDE) {
    const wide = tail.subarray(tail.lastIndexOf(END_64));
    [length, start] = [40, 48].map((at) => Number(wide.readBigUInt64LE(at)));
  }
  const directory = readRange(path, start, Math.min(length, MAX_DIRECTORY_BYTES));
  const entries: Entry[] = [];
  for (let at = 0; at < length;) {
    if (directory.readUInt32LE(at) !== ENTRY) throw new RangeError('No directory entry.');
    const [nameBytes, extraBytes, commentBytes] = [28, 30, 32].map((k) => directory.readUInt16LE(at + k));
    let extra = at + 46 + nameBytes;
    const extraEnd = extra + extraBytes;
    while (extra < extraEnd && directory.readUInt16LE(extra) !== 1)
      extra += 4 + directory.readUInt16LE(extra + 2);
    const [size, packed, offset] = [24, 20, 42].map((k) => {
      const value = directory.readUInt32LE(at + k);
      return value === WIDE ? Number(directory.readBigUInt64LE((extra += 8) - 4)) : value;
    });
    const name = directory.toString('utf8', at + 46, at + 46 + nameBytes);
    const [method, checksum] = [directory.readUInt16LE(at + 10), directory.readUInt32LE(at + 16)];
    entries.push({ name, method, checksum, size, packed, offset });
    at = extraEnd + commentBytes;
  }
  return entries;
}

export function openZip(path: string): ZipMember[] {
  const file = basename(path);
  const spend = unpackingBudget(path);
  const member = ({ name, method, checksum, size, packed, offset }: Entry): ZipMember => {
    const label = `"${name.replace(/\.npy$/, '')}" in ${file}`;
    const stored = (bytes: number): Buffer => {
      if (method !== STORED && method !== DEFLATED) {
        throw new UserError(`${label} is compressed in a way that is not read. Save it with numpy.savez.`);
      }
      const local = readRange(path, offset, 30);
      if (local.length < 30) throw damaged(label, 'is cut short');
      checkArraySize(bytes, label);
      return readRange(path, offset + 30 + local.readUInt16LE(26) + local.readUInt16LE(28), bytes);
    };
    return {
      name,
      label,
      size,
      head(bytes) {
        const start = stored(Math.min(bytes, packed));
        return method === STORED ? start : inflate('raw', start, label);
      },
      read() {
        spend(size, label);
        const bytes = method === STORED ? stored(packed) : inflate('raw', stored(packed), label, size);
        if (bytes.length !== size || crc32(bytes) !== checksum) throw damaged(label, 'fails its checksum');
        return bytes;
      },
    };
  };
  try {
    return readEntries(path).map(member);
  } catch (error) {
    throw error instanceof RangeError ? damaged(file, `is not a whole ${extname(path)} archive`) : error;
  }
}
