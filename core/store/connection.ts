// An open project file, whatever it holds: its transactions, its copies, and what its failures mean to a user.
import { existsSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { orElse, UserError } from '../errors.ts';
import { writeWhole } from '../io/writers/whole.ts';
import { isSameFile } from './paths.ts';

/** How long to wait for another process that is using the file. */
export const LOCK_MILLISECONDS = 30_000;

/** The file or its disk is at fault, and the same write may succeed once that is mended. */
export class StorageError extends UserError {}

const FAILURES: [code: RegExp, advice: string, Kind?: typeof UserError][] = [
  [/^(SQLITE_FULL|ENOSPC)/, 'has no room to grow: the disk is full. Free some space.'],
  [/^SQLITE_READONLY_DBMOVED/, 'was moved or deleted while it was open. Put it back, or save a copy.'],
  [
    /^SQLITE_READONLY_DIRECTORY/,
    'is in a read-only folder. Copy it to a folder of your own, and work on that.',
  ],
  [/^(SQLITE_READONLY|EROFS)/, 'is read-only. Save a copy in a folder of your own, and work on that.'],
  [
    /^(SQLITE_CANTOPEN|EACCES|EPERM)/,
    'cannot be written: its folder may be read-only, or its disk full. Choose a folder of your own.',
  ],
  [/^SQLITE_BUSY/, 'is kept busy by another program. Close that program.'],
  [/^SQLITE_IOERR/, 'could not be read or written. Check that its drive is connected and has space.'],
  [
    /^SQLITE_(CORRUPT|NOTADB|ERROR (unsupported file format|malformed JSON))/,
    'is damaged. Open a copy from before the damage.',
    UserError,
  ],
  [/^SQLITE_CONSTRAINT_FOREIGNKEY/, 'no longer holds the source or dataset that this belongs to.', UserError],
];

/** Why each connection to an old file could not upgrade it. */
export const notUpgraded: WeakMap<Database, StorageError> = new WeakMap();

/** Turns a failure of the file or its disk into a `UserError`. Any other error is a bug, and stays as it is. */
export function explain(error: unknown, path: string, database?: Database): unknown {
  const code = String((error as { code?: unknown }).code);
  const obstacle = code === 'SQLITE_READONLY' && database && notUpgraded.get(database);
  if (obstacle) {
    return new UserError(
      `${obstacle.message} It is in an older format, and can only be read until it is opened again with room for a backup beside it.`,
    );
  }
  const [, advice, Kind = StorageError] =
    FAILURES.find(([pattern]) => pattern.test(`${code} ${(error as Error).message}`)) ?? [];
  return advice ? new Kind(`The project ${path} ${advice}`, { cause: error }) : error;
}

/** SQLite's record of a write that is under way, or was cut short. */
export const journalOf = (path: string): string => `${path}-journal`;

/** Writes a compact copy, to a path where there is no file or an empty one. */
export function copyInto(database: Database, path: string): void {
  const queryOnly = database.pragma('query_only', { simple: true });
  database.pragma('query_only = OFF');
  try {
    database.prepare('VACUUM INTO ?').run(path);
  } finally {
    database.pragma(`query_only = ${queryOnly}`);
  }
}

/** Failures of the disk are `UserError`s. */
export class Connection {
  readonly path: string;
  readonly database: Database;

  constructor(database: Database) {
    this.path = database.name;
    this.database = database;
  }

  explained<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explain(error, this.path, this.database);
    }
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.explained(() => this.database.prepare<unknown[], Row>(sql).all(...values));
  }

  /** Returns the id of the last row inserted. */
  run(sql: string, ...values: unknown[]): number {
    return this.explained(() => Number(this.database.prepare(sql).run(...values).lastInsertRowid));
  }

  /** Makes several writes one: all of them are stored, or none. */
  transaction<T>(write: () => T): T {
    return this.explained(() => this.database.transaction(write).immediate());
  }

  /** Refuses now what the next write would refuse, as far as that can be known. It changes nothing. */
  requireWritable(): void {
    try {
      this.explained(() => this.database.exec('BEGIN IMMEDIATE; PRAGMA user_version = 0'));
    } finally {
      if (this.database.inTransaction) this.database.exec('ROLLBACK');
    }
  }

  /** Changes whenever another connection has written. */
  revision(): number {
    return this.all<{ data_version: number }>('PRAGMA data_version')[0].data_version;
  }

  /** For work that can be left undone: it gives up at once where the file is busy or cannot be written. */
  ifPossible<T>(work: () => T): T | undefined {
    this.database.pragma('busy_timeout = 0');
    try {
      return orElse(work, () => undefined);
    } finally {
      this.database.pragma(`busy_timeout = ${LOCK_MILLISECONDS}`);
    }
  }

  refuseCopyAt(path: string): void {
    if (isSameFile(path, this.path)) {
      throw new UserError('That is the open project itself. Give the copy another name.');
    }
    // SQLite would take that journal for the copy's own, and undo the other file's write in it.
    if (existsSync(journalOf(path)))
      throw new UserError(`${path} is being written, or was at a crash. Give the copy another name.`);
  }

  /** Writes a compact copy. A file already at `path` is replaced only once the copy is whole. */
  saveCopy(path: string): void {
    this.refuseCopyAt(path);
    writeWhole(path, (partial) => {
      try {
        copyInto(this.database, partial);
      } catch (error) {
        throw explain(error, path);
      }
    });
  }

  close(): void {
    // A write that was killed before it changed the file leaves a journal, which only the next write removes.
    if (existsSync(journalOf(this.path))) this.ifPossible(() => this.requireWritable());
    this.database.close();
  }
}
