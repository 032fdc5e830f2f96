import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { compareInProject } from '../../../core/operations/compare.ts';
import { sessionsInProject } from '../../../core/operations/project-sessions.ts';
import { openProject } from '../../../core/store/project.ts';
import { FIXTURES, folderWith } from '../io/files.ts';

const DAMAGED = /^This item is damaged/;

/** Its source is 1, its folds 2 and 3, and their fits 4 and 5. `damage` comes before or after its upgrade. */
async function study(damage?, when = 'after') {
  const path = join(folderWith(), 'study.switchyard');
  copyFileSync(join(FIXTURES, 'format-2.switchyard'), path);
  if (when === 'after') (await openProject(path)).close();
  const database = new Sqlite(path);
  damage?.(database);
  database.close();
  const project = await openProject(path);
  onTestFinished(() => project.close());
  return project;
}

const flipBitOf = (path) => (database) => {
  const number = database
    .prepare('SELECT value ->> ? FROM items WHERE id = 4')
    .pluck()
    .get(`$.fit.${path}.number`);
  const bytes = database
    .prepare('SELECT bytes FROM arrays WHERE item = 4 AND number = ?')
    .pluck()
    .get(number);
  bytes[3] ^= 1;
  database.prepare('UPDATE arrays SET bytes = ? WHERE item = 4 AND number = ?').run(bytes, number);
};
const edit = (column, from, to) => (database) =>
  database.prepare(`UPDATE items SET ${column} = replace(${column}, ?, ?) WHERE id = 4`).run(from, to);

test.each([
  ['a trial’s score', flipBitOf('heldOut.perTrial'), 'after'],
  ['the total score', edit('value', '"logLikelihood":-', '"logLikelihood":-1'), 'after'],
  ['a brace', edit('value', '"model":{', '"model":z'), 'after'],
  ['a score, before the upgrade', flipBitOf('heldOut.perTrial'), 'before'],
])('damage to %s costs that fit alone', async (_what, damage, when) => {
  const project = await study(damage, when);
  expect(() => project.read('fit', 4)).toThrow(DAMAGED);
  expect(() => project.readLight('fit', 4)).toThrow(DAMAGED);
  expect(project.items()).toHaveLength(5);
  expect([project.madeFits(2), project.madeFits(3)].map(({ length }) => length)).toEqual([0, 1]);
  expect(compareInProject(project, 3)).toMatchObject({
    rankings: [{ folds: [1] }],
    unranked: [{ fits: [4], reason: expect.stringMatching(DAMAGED) }],
  });
  expect(sessionsInProject(project)).toMatchObject([{ parts: [], lack: expect.stringMatching(DAMAGED) }]);
});

test('a light reading checks only what it reads', async () => {
  const project = await study(flipBitOf('posterior.x'));
  expect(project.readLight('fit', 4).fit.heldOut.bins).toBeGreaterThan(0);
  expect(() => project.read('fit', 4)).toThrow(DAMAGED);
});

test('a damaged answer to a source’s guesses is not taken for another answer', async () => {
  const project = await study((database) =>
    database.exec(`UPDATE links SET value = replace(value, '"choices":{', '"choices":{"sampleRate":1')`),
  );
  expect(() => project.read('source', 1)).toThrow(DAMAGED);
  expect(project.read('fit', 4).version).toBe('0.1.0');
});

test('a damaged score in the list is worked out anew', async () => {
  const project = await study(edit('outline', '-0.35', '-0.75'));
  expect(project.items()[3].outline.heldOutPerBin).toBe(-0.3560695082092978);
});

test('a dataset that is made again does not become its damaged twin', async () => {
  const project = await study();
  const dataset = project.read('dataset', 2);
  const id = project.addDataset(1, dataset);
  new Sqlite(project.path).exec(`DELETE FROM arrays WHERE item = ${id} AND number = 0`).close();
  expect(project.read('dataset', project.addDataset(1, dataset))).toEqual(dataset);
});

test('a copy has no trace of a fit that was removed', async () => {
  const project = await study();
  const copy = join(folderWith(), 'copy');
  project.saveCopy(copy);
  expect(readFileSync(copy).includes('Waiting')).toBe(true);
  project.remove(4);
  project.saveCopy(copy);
  expect(readFileSync(copy).includes('Waiting')).toBe(false);
});
