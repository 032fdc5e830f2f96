import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import Sqlite from 'better-sqlite3';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { connect } from '../../../core/store/file.ts';
import { openProject, Project } from '../../../core/store/project.ts';
import { dataset, result, sourceAt, summary } from './samples.ts';
import { datasetName } from '../../../core/store/names.ts';

let folder, path;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'switchyard-'));
  path = join(folder, 'study.switchyard');
});
afterEach(() => rmSync(folder, { recursive: true }));

function withSqlite(use) {
  const database = new Sqlite(path);
  try {
    return use(database);
  } finally {
    database.close();
  }
}

const sameBytes = (a, b) => Buffer.from(a.buffer).equals(Buffer.from(b.buffer));

async function filled() {
  const project = await openProject(path);
  const source = project.addSource(sourceAt('data'));
  const set = project.addDataset(source, dataset());
  return { project, source, set, fit: project.addFit(set, result) };
}

test('holds all that it was given, in one file', async () => {
  const { project, source, set, fit } = await filled();
  const job = project.jobs.add(set, 'LDS', { kind: 'fit' });
  project.jobs.setStatus(job, 'failed', 'No memory.');
  project.setSetting('view', { page: fit });
  project.close();
  expect(readdirSync(folder)).toEqual(['study.switchyard']);

  const reopened = await openProject(path);
  expect(reopened.read('source', source)).toEqual({ ...sourceAt('data'), path: resolve('data') });
  expect(reopened.read('dataset', set)).toEqual(dataset());
  expect(reopened.read('fit', fit)).toEqual(result);
  expect(reopened.items()).toMatchObject([
    { kind: 'source', parent: null, name: summary.name },
    { kind: 'dataset', parent: source, name: 'stimOn_times, -0.5 to 1 s' },
    { kind: 'fit', parent: set, name: 'rSLDS, K = 4', outline: { heldOutPerBin: -7.5, latents: 2 } },
  ]);
  expect(reopened.jobs.list()).toEqual([
    { id: job, parent: set, name: 'LDS', status: 'failed', message: 'No memory.', task: { kind: 'fit' } },
  ]);
  expect(reopened.setting('view')).toEqual({ page: fit });
  reopened.close();
  expect(withSqlite((db) => db.pragma('user_version', { simple: true }))).toBe(3);
  expect(readFileSync(path).toString('latin1', 68, 72)).toBe('SwYd');
});

test('reads a dataset or a fit without its largest arrays', async () => {
  const { project, set, fit } = await filled();
  expect(project.readLight('dataset', set)).toEqual({ ...dataset(), y: undefined });
  expect(project.readLight('fit', fit).fit).toEqual({
    ...result.fit,
    posterior: { z: result.fit.posterior.z },
  });
  project.close();
});

test('stores a long array in pieces, and notices a lost one', async () => {
  const { project, source } = await filled();
  const long = dataset(2 ** 21 + 7);
  const id = project.addDataset(source, long);
  expect(sameBytes(project.read('dataset', id).y, long.y)).toBe(true);
  expect(withSqlite((db) => db.prepare('DELETE FROM arrays WHERE start > 0').run().changes)).toBe(1);
  expect(() => project.read('dataset', id)).toThrow(/This item is damaged/);
  project.close();
});

test('holds the same source or dataset once, but tells one changed number', async () => {
  const { project, source, set } = await filled();
  project.rename(set, 'renamed');
  expect(project.addSource(sourceAt('data'))).toBe(source);
  expect(project.addDataset(source, dataset())).toBe(set);
  expect(project.items()).toHaveLength(3);
  const changed = dataset();
  changed.y[1] += 1e-15;
  expect(project.addDataset(source, changed)).not.toBe(set);
  project.close();
});

test.each([
  [{ conditions: [{ name: 'choice', values: [1, -1] }] }, 'choice = -1, 1'],
  [{ areas: ['VISp', 'CA1', 'LP', 'DG'], qualities: ['good'] }, 'CA1, DG, LP, …; good units'],
])("a dataset's name says what was selected: %j", async (selection, text) => {
  const { project, source } = await filled();
  project.addDataset(source, { ...dataset(), recipe: { ...dataset().recipe, ...selection } });
  expect(project.items().at(-1).name).toBe(`${text}; stimOn_times, -0.5 to 1 s`);
  project.close();
});

test('a dataset’s name rounds the width of its bins', () => {
  const selection = { ...dataset().recipe, binSeconds: 200 / 3 };
  expect(datasetName({ ...dataset(), recipe: null, split: { holdout: 0 }, selection, channels: 2 })).toBe(
    'bins of 66.6667 s; 2 trials, 2 channels',
  );
});

test('names twins apart, and removes an item with all that was made from it', async () => {
  const { project, source, set } = await filled();
  const twin = project.addDataset(source, dataset(9));
  expect(project.items().at(-1).name).toBe('stimOn_times, -0.5 to 1 s (2)');
  project.rename(twin, 'kept');
  project.jobs.add(set, 'LDS', {});
  project.remove(set);
  expect(project.items().map(({ name }) => name)).toEqual([summary.name, 'kept']);
  expect(project.jobs.list()).toEqual([]);
  expect(withSqlite((db) => db.prepare('SELECT DISTINCT item FROM arrays').pluck().all())).toEqual([
    source,
    twin,
  ]);
  expect(() => project.read('dataset', set)).toThrow(UserError);
  expect(() => project.addFit(set, result)).toThrow(/no longer holds/);
  project.close();
});

test.each([
  ['a header cut short', () => writeFileSync(path, 'SQLite format 3\0'), /not a Switchyard project/],
  ['text', () => writeFileSync(path, 'months of notes'), /not a Switchyard project/],
  [
    'another program’s database',
    () => withSqlite((db) => db.exec('PRAGMA journal_mode = WAL; CREATE TABLE mice (name)')),
    /not a Switchyard project/,
  ],
  [
    'a newer project',
    async () => {
      (await openProject(path)).close();
      withSqlite((db) => db.pragma('user_version = 4'));
    },
    /newer Switchyard/,
  ],
])('refuses %s untouched', async (_name, make, message) => {
  await make();
  const before = readFileSync(path);
  await expect(openProject(path)).rejects.toThrow(message);
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(['study.switchyard']);
});

test('says what is wrong with a path', async () => {
  await expect(openProject(folder)).rejects.toThrow(/not a Switchyard project/);
  await expect(openProject(join(folder, 'absent', 'a.switchyard'))).rejects.toThrow(/does not exist/);
});

test.each([
  ['max_page_count = 1', /disk is full/],
  ['query_only = ON', /read-only/],
])('stays whole when a write fails (%s)', async (pragma, message) => {
  (await filled()).project.close();
  const before = readFileSync(path);
  const database = await connect(path);
  database.pragma(pragma);
  const project = new Project(database);
  const write = () => project.addDataset(project.addSource(sourceAt('other')), dataset(100_000));
  expect(() => project.transaction(write)).toThrow(message);
  expect(project.items()).toHaveLength(3);
  project.close();
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('saves a copy that stands alone, but not over itself', async () => {
  const { project, fit } = await filled();
  expect(() => project.saveCopy(path)).toThrow(/open project itself/);
  project.saveCopy(join(folder, 'copy.switchyard'));
  project.remove(fit);
  project.close();
  const copy = await openProject(join(folder, 'copy.switchyard'));
  expect(copy.read('fit', fit)).toEqual(result);
  copy.close();
  expect(readdirSync(folder).sort()).toEqual(['copy.switchyard', 'study.switchyard']);
});

test('saves no copy where another file’s journal would be taken for its own', async () => {
  const { project } = await filled();
  writeFileSync(join(folder, 'copy.switchyard-journal'), 'left by a crash');
  expect(() => project.saveCopy(join(folder, 'copy.switchyard'))).toThrow(/another name/);
  project.close();
});

test('a project that is moved while open says so, and can still be copied', async () => {
  const { project, set } = await filled();
  renameSync(path, join(folder, 'moved'));
  expect(() => project.rename(set, 'new')).toThrow(/was moved or deleted/);
  project.saveCopy(join(folder, 'copy'));
  project.close();
  const copy = await openProject(join(folder, 'copy'));
  expect(copy.items()).toHaveLength(3);
  copy.close();
});

test('closing removes the journal of a write that was killed before it changed anything', async () => {
  (await filled()).project.close();
  writeFileSync(`${path}-journal`, Buffer.alloc(512));
  (await openProject(path)).close();
  expect(readdirSync(folder)).toEqual(['study.switchyard']);
});

test('tells which items were added again', async () => {
  const { project, source, set } = await filled();
  expect(project.repeats()).toEqual([]);
  project.addDataset(source, dataset());
  expect(project.repeats()).toEqual([set]);
  project.forgetRepeats([source, set]);
  expect(project.repeats()).toEqual([]);
  project.close();
});

test.each([
  ['a running process here', [hostname(), process.ppid, 0], true],
  ['a process here that has ended', [hostname(), spawnSync(process.execPath, ['-v']).pid, 0], false],
  ['a process id that was reused long after', [hostname(), process.ppid, 3600], false],
  ['another computer', ['rig-2', 1, 30], true],
  ['a computer that has gone silent', ['rig-2', 1, 180], false],
])('respects only a live claim on a job: %s', async (_name, [host, pid, seconds], isLive) => {
  const { project, set } = await filled();
  const job = project.jobs.add(set, 'LDS', {});
  const claim = [job, host, pid, Date.now() - 1000 * seconds];
  withSqlite((db) => db.prepare('INSERT INTO claims VALUES (?, ?, ?, ?)').run(claim));
  expect([...project.jobs.rivals()]).toEqual(isLive ? [[job, host]] : []);
  expect(project.jobs.claim(job)).toBe(!isLive);
  project.jobs.releaseClaims();
  expect(withSqlite((db) => db.prepare('SELECT host FROM claims').pluck().all())).toEqual(
    isLive ? [host] : [],
  );
  project.close();
});

test('keeps every saved result when processes that share it are killed while writing', async () => {
  const saved = [];
  const writeUntilKilled = async (results) => {
    const writer = spawn(process.execPath, [join(import.meta.dirname, 'writer.ts'), path], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let count = 0;
    createInterface(writer.stdout).on('line', (id) => {
      saved.push(Number(id));
      if (++count === results) writer.kill('SIGKILL');
    });
    await once(writer, 'close');
    expect(count).toBeGreaterThanOrEqual(results);
  };
  for (const results of [1, 3, 6])
    await Promise.all([writeUntilKilled(results), writeUntilKilled(results + 1)]);

  const project = await openProject(path);
  const stored = project.items().flatMap(({ id, kind }) => (kind === 'dataset' ? [id] : []));
  expect(stored).toEqual(expect.arrayContaining(saved));
  const { y } = dataset(50_000);
  for (const id of stored) expect(sameBytes(project.read('dataset', id).y, y)).toBe(true);
  project.close();
  expect(withSqlite((db) => db.pragma('integrity_check', { simple: true }))).toBe('ok');
});

test('a light dataset names its behaviour, and leaves the values on the disk', async () => {
  const project = await openProject(path);
  const behaviour = ['wheel', 'pupil'].map((name) => ({ name, values: new Float64Array(4) }));
  const id = project.addDataset(project.addSource(sourceAt('a')), { ...dataset(4), behaviour });
  expect(project.readLight('dataset', id).behaviour).toEqual(
    behaviour.map(({ name }) => ({ name, values: new Float64Array() })),
  );
  expect(project.read('dataset', id).behaviour).toEqual(behaviour);
  project.close();
});
