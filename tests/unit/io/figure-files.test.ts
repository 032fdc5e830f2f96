import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { csvText } from '../../../core/io/writers/csv-text.ts';
import { writeFiles, writeFolder } from '../../../core/io/writers/whole.ts';
import { folderWith } from './files.ts';

test('a figure’s table keeps text as text, and numbers as numbers', () => {
  const table = {
    columns: ['=name', 'x', 'x'],
    rows: [
      ['@a, "b"', -1.5, NaN],
      ['-2+1', null, 1e-20],
      ['-2', 0, 0],
    ],
  };
  expect(csvText(table)).toBe(`"'=name",x,x_2\n"'@a, ""b""",-1.5,\n"'-2+1",,1e-20\n-2,0,0\n`);
});

test('if one file of a set cannot be written, none is touched', () => {
  const folder = folderWith({ 'a.pdf': 'old', 'taken.csv/file': '' });
  for (const second of ['missing/a.csv', 'taken.csv']) {
    const files = ['a.pdf', second].map((name) => [join(folder, name), 'new']);
    expect(() => writeFiles(files)).toThrow(/Cannot write|is a folder/);
    expect(readdirSync(folder)).toEqual(['a.pdf', 'taken.csv']);
    expect(readFileSync(join(folder, 'a.pdf'), 'utf8')).toBe('old');
  }
});

test('a folder is written whole or not at all, and never over anything', () => {
  const parent = folderWith({ 'used/a.txt': 'old', file: 'old' });
  for (const name of ['used', 'file'])
    expect(() => writeFolder(join(parent, name), [['a.txt', 'new']])).toThrow('already exists');
  expect(() =>
    writeFolder(
      join(parent, 'new'),
      ['a.txt', 'b'.repeat(300)].map((name) => [name, '']),
    ),
  ).toThrow('too long');
  expect(readdirSync(parent, { recursive: true }).sort()).toEqual(['file', 'used', join('used', 'a.txt')]);

  mkdirSync(join(parent, 'empty'));
  writeFolder(join(parent, 'empty'), [['a.txt', 'new']]);
  expect(readFileSync(join(parent, 'empty/a.txt'), 'utf8')).toBe('new');
});
