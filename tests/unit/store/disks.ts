// Real disks that are full or read-only, and checks of a project that do not rest on the store's own code.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

/** A disk of 8 MB. null where none can be mounted, which takes root on Linux. */
export function smallDisk() {
  const folder = mkdtempSync(join(tmpdir(), 'switchyard-disk-'));
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', folder]).status !== 0) {
    rmdirSync(folder);
    return null;
  }
  const [filler, spare] = [join(folder, '.filler'), join(folder, '.spare')];
  return {
    folder,
    /** Leaves this many bytes free. */
    fill(room = 0) {
      writeFileSync(spare, Buffer.alloc(room));
      try {
        writeFileSync(filler, Buffer.alloc(2 ** 23));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
      rmSync(spare);
    },
    free: () => rmSync(filler),
    remove() {
      spawnSync('umount', ['--lazy', folder]);
      rmdirSync(folder);
    },
  };
}

/** Root may write anywhere, so it does this as nobody. */
export async function asOrdinaryUser(work) {
  if (process.geteuid?.() !== 0) return work();
  // Loads the native module while it can still be read.
  new Sqlite(':memory:').close();
  process.seteuid(65534);
  try {
    return await work();
  } finally {
    process.seteuid(0);
  }
}

/** SQLite's own checks, and each item's bytes against its digest. Empty for a sound file. */
export function faultsOf(path) {
  const database = new Sqlite(path, { fileMustExist: true });
  const pieces = database.prepare('SELECT bytes FROM arrays WHERE item = ? ORDER BY number, start').pluck();
  const isTorn = ({ id, value, digest }) =>
    pieces
      .all(id)
      .reduce((hash, bytes) => hash.update(bytes), createHash('sha256').update(value))
      .digest('hex') !== digest;
  const faults = [
    ...database.pragma('integrity_check').filter((row) => row.integrity_check !== 'ok'),
    ...database.pragma('foreign_key_check'),
    ...database
      .prepare('SELECT id, value, digest FROM items')
      .all()
      .filter(isTorn)
      .map(({ id }) => ({ torn: id })),
  ];
  database.close();
  return faults;
}
