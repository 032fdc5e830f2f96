import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith } from '../io/files.ts';
import { asOrdinaryUser, faultsOf, smallDisk } from './disks.ts';

const OLD = join(FIXTURES, 'format-2.switchyard');
const BACKUP = 'study (format 2 backup).switchyard';

function oldProject(folder = folderWith()) {
  const path = join(folder, 'study.switchyard');
  copyFileSync(OLD, path);
  return { folder, path };
}

function query(path, ...statements) {
  const database = new Sqlite(path);
  const rows = statements.map((sql) => database.prepare(sql).raw().all());
  database.close();
  return rows;
}
const rowsOf = (path) =>
  query(path, ...['items', 'arrays', 'jobs', 'links'].map((table) => `SELECT * FROM ${table}`)).map((rows) =>
    rows.map((row) => row.map((cell) => (Buffer.isBuffer(cell) ? cell.toString('base64') : cell))),
  );
const formatOf = (path) => query(path, 'PRAGMA user_version').flat(2)[0];
const isUntouched = (path) => readFileSync(path).equals(readFileSync(OLD));

function expectWhole(project) {
  expect(project.items().map(({ kind, id }) => project.read(kind, id))).toHaveLength(5);
  expect(project.stateNames()).toEqual({ 4: ['Waiting'] });
  expect(project.jobs.rivals().size).toBe(0);
}

function openElsewhere(path) {
  const module = new URL('../../../core/store/project.ts', import.meta.url);
  const script = `(await (await import('${module}')).openProject(process.argv[1])).close()`;
  return spawn(process.execPath, ['--input-type=module', '-e', script, path], { stdio: 'inherit' });
}

test('an old project is backed up, then given the tables of a new one, and keeps every row', async () => {
  const { folder, path } = oldProject();
  const rows = rowsOf(path);
  for (let time = 0; time < 2; time++) (await openProject(path)).close();
  expect(readdirSync(folder).sort()).toEqual([BACKUP, 'study.switchyard']);
  expect([join(folder, BACKUP), path].map(formatOf)).toEqual([2, 3]);
  expect([join(folder, BACKUP), path].map(rowsOf)).toEqual([rows, rows]);

  const project = await openProject(path);
  expectWhole(project);
  expect([project.setting('stateNames'), project.setting('view').fitTab]).toEqual([undefined, 'trial']);
  project.close();
  expect(query(path, 'SELECT count(*) FROM seals').flat(2)).toEqual([5]);

  (await openProject(join(folder, 'new'))).close();
  const tablesOf = (file) =>
    query(file, 'SELECT m.name, c.* FROM sqlite_schema m, pragma_table_info(m.name) c ORDER BY 1, 2');
  expect(tablesOf(path)).toEqual(tablesOf(join(folder, 'new')));
});

test('an earlier backup is never replaced', async () => {
  const { folder, path } = oldProject();
  writeFileSync(join(folder, BACKUP), 'earlier');
  (await openProject(path)).close();
  expect(readFileSync(join(folder, BACKUP), 'utf8')).toBe('earlier');
  expect(formatOf(join(folder, 'study (format 2 backup 2).switchyard'))).toBe(2);
});

test('processes that open it at once upgrade it once', async () => {
  const { folder, path } = oldProject();
  const ends = await Promise.all([1, 2, 3].map(() => once(openElsewhere(path), 'exit')));
  expect(ends.map(([code]) => code)).toEqual([0, 0, 0]);
  expect(readdirSync(folder).sort()).toEqual([BACKUP, 'study.switchyard']);
});

test('a step that fails leaves the project as it was', async () => {
  const { folder, path } = oldProject();
  new Sqlite(path).exec('CREATE TABLE notes (mine)').close();
  const before = readFileSync(path);
  await expect(openProject(path)).rejects.toThrow(/notes already exists/);
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(['study.switchyard']);
});

test.each(['study.switchyard-journal', '.study.backup.partial', BACKUP, 'study.switchyard'])(
  'an upgrade that is killed as it writes %s leaves the project as it was, or upgraded with a backup',
  async (trigger) => {
    const { folder, path } = oldProject();
    const rows = rowsOf(path);
    const child = openElsewhere(path);
    const watcher = watch(folder, (_event, name) => name === trigger && child.kill('SIGKILL'));
    await once(child, 'exit');
    watcher.close();
    expect(faultsOf(path)).toEqual([]);
    if (formatOf(path) === 2) expect(isUntouched(path)).toBe(true);
    else expect(readdirSync(folder)).toContain(BACKUP);

    (await openProject(path)).close();
    expect(formatOf(path)).toBe(3);
    for (const name of readdirSync(folder)) expect(rowsOf(join(folder, name))).toEqual(rows);
  },
);

test.skipIf(process.platform === 'win32').each([
  ['file', 0o444, 0o777],
  ['folder', 0o666, 0o555],
])('an old project opens whole where its %s is read-only, and can be copied', async (_what, own, around) => {
  const [{ folder, path }, elsewhere] = [oldProject(), folderWith()];
  chmodSync(path, own);
  chmodSync(folder, around);
  chmodSync(elsewhere, 0o777);
  await asOrdinaryUser(async () => {
    const project = await openProject(path);
    expectWhole(project);
    expect(() => project.rename(1, 'new')).toThrow(/read-only.*older format/);
    project.saveCopy(join(elsewhere, 'copy'));
    expect(() => project.forgetRepeats([1])).toThrow(/read-only/);
    project.close();
  }).finally(() => chmodSync(folder, 0o777));
  expect(isUntouched(path)).toBe(true);
  expect(readdirSync(folder)).toEqual(['study.switchyard']);
  expect(rowsOf(join(elsewhere, 'copy'))).toEqual(rowsOf(path));
});

test.for([0, 150_000])('with %i bytes free for its backup, it opens to be read', async (room, { skip }) => {
  const disk = smallDisk() ?? skip('mounting a disk takes root');
  onTestFinished(disk.remove);
  const { folder, path } = oldProject(disk.folder);
  disk.fill(room);
  const project = await openProject(path);
  expectWhole(project);
  expect(() => project.rename(1, 'new')).toThrow(/disk is full.*older format/);
  project.close();
  expect(isUntouched(path)).toBe(true);
  disk.free();
  expect(readdirSync(folder)).toEqual(['study.switchyard']);
});
