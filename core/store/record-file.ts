// Records in a file that needs no SQLite: a zip of `version`, and of `KIND/value.json` and `KIND/0`, … for each.
import { writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { zipSync } from 'fflate';
import { orElse } from '../errors.ts';
import { openNpz } from '../io/containers/npz.ts';
import { openZip, type ZipMember } from '../io/containers/zip.ts';
import type { Write } from '../io/writers/whole.ts';
import { encode } from './encoding.ts';
import { DamagedError, readRecord } from './record.ts';
import { RECORD_VERSION, type RecordKind } from './versions.ts';

const VALUE = 'value.json';
/** After an array's number: the member only names that array of an npz file, and gives its checksum. */
const BORROWED = '.borrowed';

/** @param lent by name, the arrays of an npz file beside this one, which are not written a second time */
export function recordWriter(
  records: Partial<Record<RecordKind, unknown>>,
  lent: [name: string, data: ArrayBufferView][] = [],
): Write {
  return (path) => {
    const members: Record<string, Uint8Array> = { version: Buffer.from(String(RECORD_VERSION)) };
    for (const [kind, value] of Object.entries(records)) {
      const { json, arrays } = encode(value);
      members[`${kind}/${VALUE}`] = Buffer.from(json);
      for (const [number, bytes] of arrays.entries()) {
        const [name] = lent.find(([, data]) => isSameMemory(data, bytes)) ?? [];
        if (name) members[`${kind}/${number}${BORROWED}`] = Buffer.from(JSON.stringify([name, crc32(bytes)]));
        else members[`${kind}/${number}`] = bytes;
      }
    }
    writeFileSync(path, zipSync(members, { level: 0, mtime: new Date(2000, 0, 1) }));
  };
}

const isSameMemory = (a: ArrayBufferView, b: ArrayBufferView): boolean =>
  a.buffer === b.buffer && a.byteOffset === b.byteOffset && a.byteLength === b.byteLength;

export type RecordReader = <Value>(kind: RecordKind, without?: string[]) => Value;

/**
 * Each member is checked as it is read. A file of version 0 has no `version`, and one record at its top.
 * @param lender the npz file that has the borrowed arrays
 */
export function openRecords(path: string, lender = ''): RecordReader {
  const damaged = (file = path): DamagedError =>
    new DamagedError(`${file} is damaged. Delete it, and run the command that wrote it again.`);
  const checked = <Value>(file: string, read: () => Value): Value =>
    orElse(read, (error) => {
      // A failure of the disk has a cause, and says more.
      throw error.cause ? error : damaged(file);
    });
  const members = new Map<string, ZipMember>(
    checked(path, () => openZip(path)).map((member) => [member.name, member]),
  );
  function bytesOf(name: string): Uint8Array {
    const member = members.get(name);
    if (member) return checked(path, member.read);
    if (!members.has(name + BORROWED)) throw damaged();
    const [array, checksum] = JSON.parse(String(bytesOf(name + BORROWED))) as [string, number];
    const npz = checked(lender, () => openNpz(lender));
    const data = npz.names.includes(array) && checked(lender, () => npz.read(array).data);
    if (!ArrayBuffer.isView(data) || crc32(data) !== checksum) throw damaged(lender);
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  const version = members.has('version') ? Number(String(bytesOf('version'))) : 0;
  return (kind, without) => {
    const folder = version > 0 ? `${kind}/` : '';
    const fill = (number: number, bytes: Uint8Array): void => {
      const stored = bytesOf(folder + number);
      if (stored.length !== bytes.length) throw damaged();
      bytes.set(stored);
    };
    return readRecord(kind, { version, json: String(bytesOf(folder + VALUE)), fill, damaged }, without);
  };
}
