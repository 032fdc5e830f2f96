// The project file: what marks it as ours, its tables, and what its failures mean to a user.
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { existsSync, statSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { UserError } from '../errors.ts';

export const PROJECT_EXTENSION = 'switchyard';
const APPLICATION_ID = 0x53775964; // "SwYd"
const FORMAT = 1;
/** How long to wait for another process that is using the file. */
export const LOCK_MILLISECONDS = 30_000;

// SQLite keeps these comments in the file, so that it describes itself.
const SCHEMA = `
CREATE TABLE items ( -- Sources, their datasets and decodings, and the datasets' fits. Only the name ever changes.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL, -- source, dataset, fit or decoding
  parent INTEGER REFERENCES items ON DELETE CASCADE,
  name TEXT NOT NULL,
  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  digest TEXT NOT NULL, -- SHA-256 of the value, then of its arrays in order
  outline TEXT NOT NULL, -- JSON: the few facts that a list shows
  value TEXT NOT NULL -- JSON; {"$": "array", "number": n, ...} stands for this item's array n
) STRICT;
CREATE INDEX items_by_parent ON items (parent);

CREATE TABLE arrays ( -- Little-endian and row-major. A long array is cut into pieces.
  item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
  number INTEGER NOT NULL,
  start INTEGER NOT NULL, -- where this piece begins in the array, in bytes
  bytes BLOB NOT NULL,
  PRIMARY KEY (item, number, start)
) STRICT;

CREATE TABLE jobs ( -- Work that has given no result. A job's row goes when its result is stored.
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  parent INTEGER REFERENCES items ON DELETE CASCADE,
  name TEXT NOT NULL,
  status TEXT NOT NULL, -- pending, failed or cancelled; a pending job that no app is running was interrupted
  message TEXT, -- why it failed
  task TEXT NOT NULL -- JSON: all that is needed to run it again
) STRICT;

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL /* JSON */) STRICT;

PRAGMA application_id = ${APPLICATION_ID};
PRAGMA user_version = ${FORMAT};
`;

/** Reads the header by hand, because SQLite may write to a file just by opening it. */
async function refuseUnlessOurs(path: string): Promise<void> {
  if (!existsSync(path)) {
    if (existsSync(dirname(path))) return;
    throw new UserError(`The folder ${dirname(path)} does not exist. Create it, or choose another.`);
  }
  const foreign = new UserError(
    `${path} is not a Switchyard project, and was left as it is. Choose a .${PROJECT_EXTENSION} file.`,
  );
  if (!statSync(path).isFile()) throw foreign;
  const header = Buffer.alloc(100);
  const file = await open(path);
  const { bytesRead } = await file.read(header).finally(() => file.close());
  if (bytesRead === 0) return;
  if (header.toString('latin1', 0, 16) !== 'SQLite format 3\0' || header.readInt32BE(68) !== APPLICATION_ID) {
    throw foreign;
  }
  const format = header.readInt32BE(60);
  if (format > FORMAT) {
    throw new UserError(
      `${path} was saved by a newer Switchyard (project format ${format}), and was left as it is. Update Switchyard to open it.`,
    );
  }
}

const NO_ACCESS = 'cannot be read or written. Check its permissions, or copy it to a folder of your own.';
const DAMAGED = 'is damaged. Open a copy from before the damage.';
const FAILURES: [code: RegExp, advice: string][] = [
  [/^(SQLITE_FULL|ENOSPC)/, 'has no room to grow: the disk is full. Free some space, and try again.'],
  [/^SQLITE_READONLY/, 'is read-only. Save a copy in a folder of your own, and work on that.'],
  [/^(SQLITE_CANTOPEN|EACCES|EPERM)/, NO_ACCESS],
  [/^SQLITE_BUSY/, 'is kept busy by another program. Close that program, and try again.'],
  [/^SQLITE_IOERR/, 'could not be read or written. Check that its drive is connected and has space.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, DAMAGED],
  [/^SQLITE_CONSTRAINT_FOREIGNKEY/, 'no longer holds the source or dataset that this belongs to.'],
];

/** Turns a failure of the file or its disk into a `UserError`. Any other error is a bug, and stays as it is. */
export function explain(error: unknown, path: string): unknown {
  const code = String((error as { code?: unknown }).code);
  const advice = FAILURES.find(([pattern]) => pattern.test(code))?.[1];
  return advice ? new UserError(`The project ${path} ${advice}`, { cause: error }) : error;
}

/** Opens a project's database, and creates it where there is no file or an empty one. */
export async function connect(path: string): Promise<Database> {
  // better-sqlite3 crashes the process on an older Node.
  if (parseInt(process.versions.node) < 22) {
    throw new UserError(
      `Project files need Node 22 or later, and this is Node ${process.versions.node}. Update Node, or work without a project.`,
    );
  }
  let database: Database | undefined;
  try {
    await refuseUnlessOurs(path);
    const { default: Sqlite } = await import('better-sqlite3');
    // The default rollback journal, unlike WAL, leaves one file between writes and works on network drives.
    database = new Sqlite(path, { timeout: LOCK_MILLISECONDS });
    prepare(database);
    return database;
  } catch (error) {
    database?.close();
    throw explain(error, path);
  }
}

function prepare(database: Database): void {
  database.exec('PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA trusted_schema = OFF');
  // Other processes wait while a result goes to the disk. Pages are held back until the commit, up to 128 MB,
  // and are large in a new file, which keeps that short.
  database.exec('PRAGMA page_size = 32768; PRAGMA cache_spill = -131072');
  const isNew = (): boolean => database.pragma('user_version', { simple: true }) === 0;
  if (!isNew()) return;
  // Another process may be creating the same file, so look again under the lock.
  database.transaction(() => isNew() && database.exec(SCHEMA)).immediate();
}
