// Opens a project file: what marks it as ours, and how an old one is upgraded.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import type { Database } from 'better-sqlite3';
import { UserError } from '../errors.ts';
import { readRange } from '../io/disk/files.ts';
import {
  Connection,
  copyInto,
  explain,
  journalOf,
  LOCK_MILLISECONDS,
  notUpgraded,
  StorageError,
} from './connection.ts';
import { copyStateNames, migrate } from './rows.ts';
import { FIRST_FORMAT, FORMAT, tablesAfter } from './schema.ts';

export const PROJECT_EXTENSION = 'switchyard';
const APPLICATION_ID = 0x53775964; // "SwYd"
const HEADER_BYTES = 100;

function refuseNewer(path: string, format: number): void {
  if (format <= FORMAT) return;
  throw new UserError(
    `${path} was saved by a newer Switchyard (project format ${format}), and was left as it is. Update Switchyard to open it.`,
  );
}

/** Reads the header by hand, because SQLite may write to a file just by opening it. */
function refuseUnlessOurs(path: string): void {
  if (!existsSync(path)) {
    if (existsSync(dirname(path))) return;
    throw new UserError(`The folder ${dirname(path)} does not exist. Create it, or choose another.`);
  }
  const foreign = new UserError(
    `${path} is not a Switchyard project, and was left as it is. Choose a .${PROJECT_EXTENSION} file.`,
  );
  if (!statSync(path).isFile()) throw foreign;
  const header = readRange(path, 0, HEADER_BYTES);
  if (header.length === 0) return;
  const isSqlite = header.length === HEADER_BYTES && header.toString('latin1', 0, 16) === 'SQLite format 3\0';
  if (!isSqlite || header.readInt32BE(68) !== APPLICATION_ID || header.readInt32BE(60) < FIRST_FORMAT)
    throw foreign;
  refuseNewer(path, header.readInt32BE(60));
}

/** better-sqlite3 crashes the process on an older Node. */
export function requireNodeForProjects(): void {
  if (parseInt(process.versions.node) >= 22) return;
  throw new UserError(
    `Project files need Node 22 or later, and this is Node ${process.versions.node}. Update Node, or work without a project.`,
  );
}

/** Opens a project's database, creates it where there is no file or an empty one, and upgrades an old one. */
export async function connect(path: string): Promise<Database> {
  requireNodeForProjects();
  let database: Database | undefined;
  try {
    refuseUnlessOurs(path);
    const { default: Sqlite } = await import('better-sqlite3');
    // The default rollback journal, unlike WAL, leaves one file between writes and works on network drives.
    database = new Sqlite(path, { timeout: LOCK_MILLISECONDS });
    prepare(database, () => new Sqlite(path, { readonly: true, timeout: LOCK_MILLISECONDS }));
    return database;
  } catch (error) {
    database?.close();
    throw explain(error, path);
  }
}

const formatOf = (database: Database): number => database.pragma('user_version', { simple: true }) as number;

/** The caller holds the project's lock, so no other process is choosing a name. */
function backUp(reader: Database, format: number): void {
  const { dir, name } = parse(reader.name);
  const numbered = (count: number): string =>
    join(dir, `${name} (format ${format} backup${count > 1 ? ` ${count}` : ''}).${PROJECT_EXTENSION}`);
  let count = 1;
  while (existsSync(numbered(count))) count++;
  // One name, so that the next try clears away what a killed one left.
  const partial = join(dir, `.${name}.backup.partial`);
  const clear = (): void => [partial, journalOf(partial)].forEach((path) => rmSync(path, { force: true }));
  try {
    clear();
    copyInto(reader, partial);
    renameSync(partial, numbered(count));
  } finally {
    reader.close();
    clear();
  }
}

function upgrade(database: Database, openReader: () => Database): void {
  // Another process may have been doing the same, so look again under the lock.
  const format = formatOf(database);
  refuseNewer(database.name, format);
  if (format === FORMAT) return;
  database.exec(tablesAfter(format));
  if (format === 2) migrate(new Connection(database));
  database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT}`);
  // Nothing reaches the file before the commit, so a second connection still reads the old format.
  if (format > 0) backUp(openReader(), format);
}

function prepare(database: Database, openReader: () => Database): void {
  database.exec('PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA trusted_schema = OFF');
  const format = formatOf(database);
  // Other processes wait while a result goes to the disk. Pages are held back until the commit, up to 128 MB,
  // and are large in a new file, which keeps that short.
  if (format === 0) database.exec('PRAGMA page_size = 32768');
  database.exec('PRAGMA cache_spill = -131072');
  if (format === FORMAT) return;
  try {
    database.transaction(upgrade).immediate(database, openReader);
  } catch (error) {
    const obstacle = explain(error, database.name);
    if (format === 0 || !(obstacle instanceof StorageError)) throw error;
    notUpgraded.set(database, obstacle);
    const lacking = tablesAfter(format).replaceAll('CREATE TABLE', 'CREATE TEMP TABLE');
    database.exec(`PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF; ${lacking}`);
    if (format === 2) copyStateNames(new Connection(database));
    database.pragma('query_only = ON');
  }
}
