import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { UserError } from '../../../core/errors.ts';
import { readParquet, readParquetLists } from '../../../core/io/containers/parquet.ts';
import { readSource } from '../../../core/io/source.ts';
import { cellsOf } from '../../../core/io/containers/table.ts';
import { folderWith } from './files.ts';
import { caseOf, openQuestions, sampleBytes, samplePath } from './sorted.ts';

const plain = (table) => Object.fromEntries([...table].map(([name, column]) => [name, cellsOf(column)]));

function tableWith(path, key, value) {
  const columnData = [{ name: 'duration_us', data: [1_500_000n], type: 'INT64' }];
  writeFileSync(path, new Uint8Array(parquetWriteBuffer({ columnData, kvMetadata: [{ key, value }] })));
  return readParquet(path);
}

test("pandas' timedelta is read in its own unit", async () => {
  const source = await readSource(caseOf('parquet-timedelta/spikes.parquet'));
  expect(Math.max(...source.session.spikes.map((train) => train.at(-1)))).toBeCloseTo(60, 0);
  expect(openQuestions(source)).toEqual([]);
});

test('durations, times and timestamps become seconds, and decimals numbers', async () => {
  const table = await readParquet(samplePath('times.parquet'));
  const halves = ['duration_ms', 'duration_us', 'duration_ns', 'time_ms', 'time_ns', 'decimal'];
  expect(plain(table)).toEqual({
    ...Object.fromEntries(halves.map((name) => [name, [1.5, null]])),
    duration_s: [2, null],
    stamp: [1_700_000_000.00025, null],
    count: [1500, null],
  });
  expect([...table.keys()].filter((name) => !table.inSeconds.has(name))).toEqual(['decimal', 'count']);
  const lists = await readParquetLists(samplePath('times.parquet'));
  expect([lists.get('lists')[0], lists.inSeconds]).toEqual([Float64Array.of(1.5), new Set(['lists'])]);
});

test("pandas' own metadata tells the unit where Arrow's is absent", async () => {
  const pandas = {
    index_columns: [],
    columns: [{ field_name: 'duration_us', numpy_type: 'timedelta64[us]' }],
  };
  const table = await tableWith(join(folderWith(), 'a.parquet'), 'pandas', JSON.stringify(pandas));
  expect(plain(table)).toEqual({ duration_us: [1.5] });
});

test.each([
  ['stored', { index: [7, 2, 4] }],
  ['range', { index: [1, 3, 5] }],
  ['named', { unit: [0, 1, 2] }],
])('a %s index is a column', async (kind, index) => {
  const table = await readParquet(samplePath(`index-${kind}.parquet`));
  expect(plain(table)).toEqual({ area: ['CA1', 'CA3', 'DG'], ...index });
});

test('a mutated Arrow schema gives a table or a message', async () => {
  const { key, value } = parquetMetadata(new Uint8Array(sampleBytes('times.parquet')).buffer)
    .key_value_metadata[0];
  const original = Buffer.from(value, 'base64');
  const path = join(folderWith(), 'a.parquet');
  const holds = async (changes) => {
    const bytes = Buffer.from(original);
    for (const [at, byte] of changes) bytes[at] = byte;
    const outcome = await tableWith(path, key, bytes.toString('base64')).catch((error) => error);
    expect(outcome instanceof UserError || outcome.get('duration_us')[0] > 0).toBe(true);
  };
  const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { maxLength: 6 });
  await fc.assert(fc.asyncProperty(edits, holds), { seed: 4, numRuns: 200 });
});
