// An item's record as rows of a project, with the checksums that are held against it as it is read.
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Database } from 'better-sqlite3';
import { UserError } from '../errors.ts';
import { decode, encode, type Encoded } from './encoding.ts';
import { DamagedError, type RawRecord } from './record.ts';
import type { Kind } from './records.ts';
import { RECORD_VERSION } from './versions.ts';

/** Far below SQLite's limit on a blob, and small enough to copy without doubling an array's memory. */
const PIECE_BYTES = 2 ** 24;

interface Piece {
  number: number;
  start: number;
  bytes: Uint8Array;
}

/** Outlines, tasks, notes and settings hold no typed arrays. undefined where the text is damaged. */
export function plain(json: string): unknown {
  try {
    return decode(json, () => {});
  } catch {
    return undefined;
  }
}

function seal(database: Database, id: number, version: number, checksums: number[]): void {
  const outline = database.prepare('SELECT outline FROM items WHERE id = ?').pluck().get(id) as string;
  database
    .prepare('INSERT INTO seals VALUES (?, ?, ?, ?)')
    .run(id, version, crc32(outline), JSON.stringify(checksums));
}

/** For an item whose row has just been added. */
export function writeArrays(database: Database, id: number, { json, arrays }: Encoded): void {
  const addPiece = database.prepare('INSERT INTO arrays VALUES (?, ?, ?, ?)');
  for (const [number, bytes] of arrays.entries()) {
    for (let start = 0; start < bytes.length; start += PIECE_BYTES)
      addPiece.run(id, number, start, bytes.subarray(start, start + PIECE_BYTES));
  }
  seal(database, id, RECORD_VERSION, [crc32(RECORD_VERSION + json), ...arrays.map((bytes) => crc32(bytes))]);
}

/** Reads all of an item, a piece at a time. Its checksums as a record of version 0, or null if it fails its digest. */
export function verifiedChecksums(database: Database, id: number): number[] | null {
  const { value, digest } = database.prepare('SELECT value, digest FROM items WHERE id = ?').get(id) as {
    value: string;
    digest: string;
  };
  const [hash, checksums] = [createHash('sha256').update(value), [crc32(`0${value}`)]];
  const pieces = database.prepare<[number], Piece>(
    'SELECT * FROM arrays WHERE item = ? ORDER BY number, start',
  );
  for (const { number, bytes } of pieces.iterate(id)) {
    hash.update(bytes);
    checksums[number + 1] = crc32(bytes, checksums[number + 1] ?? 0);
  }
  return hash.digest('hex') === digest ? checksums : null;
}

/** To be read within one transaction. */
export function rawRecord(database: Database, kind: Kind, id: number): RawRecord {
  const row = database
    .prepare<[number, Kind], { value: string; version: number | null; checksums: string | null }>(
      'SELECT value, version, checksums FROM items LEFT JOIN seals ON item = id WHERE id = ? AND kind = ?',
    )
    .get(id, kind);
  if (!row) throw new UserError(`That ${kind} is no longer in the project.`);
  const damaged = (): DamagedError =>
    new DamagedError(
      `This item is damaged: the stored ${kind} is not as it was saved. Delete it and make it again, or open a copy of the project from before the damage.`,
    );
  const version = row.version ?? 0;
  const checksums = row.checksums === null ? verifiedChecksums(database, id) : plain(row.checksums);
  if (!Array.isArray(checksums) || checksums[0] !== crc32(version + row.value)) throw damaged();
  const pieces = database.prepare<[number, number], Piece>(
    'SELECT * FROM arrays WHERE item = ? AND number = ?',
  );
  const fill = (number: number, bytes: Uint8Array): void => {
    for (const piece of pieces.iterate(id, number)) {
      if (piece.start < 0 || piece.start + piece.bytes.length > bytes.length) throw damaged();
      bytes.set(piece.bytes, piece.start);
    }
    if (bytes.length > 0 && crc32(bytes) !== checksums[number + 1]) throw damaged();
  };
  return { version, json: row.value, fill, damaged };
}

/** It is dropped for an item that is gone. undefined removes the note. */
export function writeNote(database: Database, id: number, key: string, value: unknown): void {
  database.prepare('DELETE FROM notes WHERE item = ? AND key = ?').run(id, key);
  if (value === undefined) return;
  const { json } = encode(value);
  database
    .prepare('INSERT INTO notes SELECT id, ?, ?, ? FROM items WHERE id = ?')
    .run(key, json, crc32(json), id);
}

/** The keys of notes. A link changes, so its checksum is not in the seal. */
export const [STATE_NAMES, LINK_CHECKSUM] = ['stateNames', 'linkChecksum'];

/** Format 2 kept the names of all fits' states in one setting, which outlived the fits. */
export function copyStateNames(database: Database): void {
  const json = database.prepare('SELECT value FROM settings WHERE key = ?').pluck().get(STATE_NAMES);
  for (const [id, names] of Object.entries(plain(String(json)) ?? {}))
    writeNote(database, Number(id), STATE_NAMES, names);
}

/** From format 2, once the tables of format 3 are there. No item's rows change, and a damaged one gets no seal. */
export function migrate(database: Database): void {
  copyStateNames(database);
  database.prepare("DELETE FROM settings WHERE key IN (?, 'dataScores')").run(STATE_NAMES);
  const links = database.prepare<[], { item: number; value: string }>('SELECT item, value FROM links');
  for (const { item, value } of links.all()) writeNote(database, item, LINK_CHECKSUM, crc32(value));
  for (const id of database.prepare('SELECT id FROM items').pluck().all() as number[]) {
    const checksums = verifiedChecksums(database, id);
    if (checksums) seal(database, id, 0, checksums);
  }
}
