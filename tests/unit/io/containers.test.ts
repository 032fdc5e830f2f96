import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { readDelimited } from '../../../core/io/containers/delimited.ts';
import { encodeNpy, parseNpy, vector } from '../../../core/io/containers/npy.ts';
import { openNpz } from '../../../core/io/containers/npz.ts';
import { readParquet } from '../../../core/io/containers/parquet.ts';
import { cellsOf } from '../../../core/io/containers/table.ts';
import { FIXTURES, folderWith } from './files.ts';

const sample = (name) => join(FIXTURES, 'containers', name);
const plain = (table) => Object.fromEntries([...table].map(([name, column]) => [name, cellsOf(column)]));

describe('npy and npz', () => {
  const dtypes = openNpz(sample('dtypes.npz'));
  const edges = openNpz(sample('edges.npz'));

  test.each(dtypes.names)('reads %s in row-major order', (name) => {
    const { data, shape } = dtypes.read(name);
    expect(shape).toEqual([2, 3, 4]);
    expect([...data]).toEqual([...Array(24).keys()]);
  });

  test.each([
    ['wide', [-1, -(2 ** 40), 2 ** 53]],
    ['unsigned', [2 ** 63]],
    ['half', [-1.5, 2 ** -24, Infinity, NaN]],
    ['flags', [1, 0]],
    ['lone', [3600.00003]],
    ['empty', []],
    ['text', ['é', '', '𝛼 b']],
    ['big_text', ['é', 'CA1']],
    ['ascii', ['CA1', 'x']],
  ])('reads the array %s', (name, values) => expect([...edges.read(name).data]).toEqual(values));

  test.each([
    ['pickled', /pickled Python objects/],
    ['records', /array of records/],
    ['complex', /dtype "<c16"/],
  ])('refuses the array %s alone', (name, message) => expect(() => edges.read(name)).toThrow(message));

  test('reads a version 3 header at any alignment, and writes what numpy does', () => {
    const file = readFileSync(sample('version3.npy'));
    const shifted = Uint8Array.of(0, ...file).subarray(1);
    const read = parseNpy(shifted, 'a');
    expect([...read.data]).toEqual([1.5, 2.5]);
    const written = Buffer.from(encodeNpy(read));
    expect(written.toString('latin1', 10, 120)).toBe(file.toString('latin1', 12, 122));
    expect(written.subarray(128)).toEqual(file.subarray(128));
  });

  test('reads back what it writes', () => {
    const lists = fc.oneof(fc.float64Array(), fc.int32Array(), fc.array(fc.string({ unit: 'grapheme' })));
    const returns = (data) => void expect(parseNpy(encodeNpy(vector(data)), 'a')).toEqual(vector(data));
    fc.assert(fc.property(lists, returns), { seed: 1 });
  });

  test('a cut file is refused, and a changed byte gives an array or a message', () => {
    const file = encodeNpy({ data: new Float64Array(6), shape: [2, 3] });
    for (let at = 0; at < file.length; at++) {
      expect(() => parseNpy(file.subarray(0, at), 'a')).toThrow(UserError);
      for (const byte of [0, 57, 85, 255]) {
        let outcome;
        try {
          outcome = parseNpy(Uint8Array.from(file).with(at, byte), 'a').data.length === 6;
        } catch (error) {
          outcome = error instanceof UserError;
        }
        expect(outcome).toBe(true);
      }
    }
  });

  test('a cut archive is named', () => {
    const folder = folderWith({ 'cut.npz': readFileSync(sample('edges.npz')).subarray(0, 900) });
    expect(() => openNpz(join(folder, 'cut.npz'))).toThrow(/cut.npz is not a whole .npz/);
  });
});

describe('Parquet', () => {
  test("reads pandas' types over row groups, and its index", async () => {
    expect(plain(await readParquet(sample('table.pqt')))).toEqual({
      time: [0.5, null, 2.5],
      id: [1, 2, 2 ** 40],
      ok: [1, 0, 1],
      area: ['CA1', null, 'é'],
      index: [7, 3, 9],
    });
  });

  test('names a file that is something else', async () => {
    await expect(readParquet(sample('edges.npz'))).rejects.toThrow(/edges.npz cannot be read as a Parquet/);
  });
});

describe('CSV and TSV', () => {
  const read = (text) => plain(readDelimited(join(folderWith({ 't.csv': text }), 't.csv')));

  test.each([
    ['plain', 'id,x,area\n0,1234.5,CA1\n1,,LP\n'],
    ['a BOM and mixed line ends', '\ufeffid,x,area\r\n0,1234.5,CA1\n1,NaN,LP\r\n'],
    ['tabs', 'id\tx\tarea\n0\t1234.5\tCA1\n1\tNA\tLP'],
    ['semicolons and decimal commas', 'id;x;area\n0;1234,5;CA1\n1;;LP\n'],
    ['thousands', 'id;x;area\n0;1.234,5;CA1\n1;;LP\n'],
    ['a title and blank rows', 'Units,,\n\nid, x, area\n0, 1234.5, CA1\n,,\n1,nan,LP\n\n'],
    ['quotes and old Mac line ends', '"id","x","area"\r"0","1,234.5","CA1"\r1,"","LP"'],
    ['a title as wide as the table', 'My,own,title\nid,x,area\n0,1234.5,CA1\n1,-,LP\n'],
    ["pandas' index", ',id,x,area\n0,0,1234.5,CA1\n1,1,,LP\n'],
  ])('%s', (_, text) => expect(read(text)).toEqual({ id: [0, 1], x: [1234.5, null], area: ['CA1', 'LP'] }));

  test('numbers agree with Number, and a column with late text keeps its cells as written', () => {
    const agrees = (values) => {
      const { x } = read(`x,y\n${values.map((value) => `${value},1`).join('\n')}`);
      values.forEach((value, row) =>
        expect(Math.abs(x[row] - value)).toBeLessThanOrEqual(1e-15 * Math.abs(value)),
      );
    };
    const numbers = fc.oneof(
      fc.double({ min: -1e6, max: 1e6, noNaN: true }),
      fc.integer().map((n) => n / 30000),
    );
    fc.assert(fc.property(fc.array(numbers, { minLength: 1 }), agrees), { seed: 1, numRuns: 50 });
    expect(read('a,b\n007,1\n"x\n""y"" é",2\n').a).toEqual(['007', 'x\n"y" é']);
  });

  test('a file of many chunks loses no row at their edges', () => {
    const rows = 400_000;
    const lines = Array.from(
      { length: rows },
      (_, row) => `${row};${row},5;"${'a'.repeat(20)}\r\n${'b'.repeat(20)}"\r\n`,
    );
    const { id, x } = read(`id;x;note\r\n${lines.join('')}`);
    expect(id).toHaveLength(rows);
    expect(id.every((value, row) => value === row && x[row] === row + 0.5)).toBe(true);
  });

  test('a row of units joins the names', () => {
    expect(read('id,time\n-,ms\n1,20\n')).toEqual({ id: [1], 'time (ms)': [20] });
  });

  test('a blank line in a lone column is a missing value', () => {
    expect(read('x\n1\n\n2,5\n')).toEqual({ x: [1, null, 2.5] });
  });

  test.each([
    ['a;b\n1;1,234\n', /"1,234" could have a decimal comma/],
    ['1,2\n3,4\n', /no header/],
    ['a,b\n1,2\n3\n4,5\n', /Row 3 of t.csv has 1 cells/],
    ['a,b\n1,2\nTotal,2\n', /last row of t.csv is a "Total"/],
    ['a,a\n1,2\n', /two columns named "a"/],
    ['a,b\n"1,2\n', /misplaced quote/],
  ])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));
});
