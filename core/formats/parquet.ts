import { basename } from 'node:path';
import {
  asyncBufferFromFile,
  type ColumnData,
  parquetMetadataAsync,
  parquetRead,
  parquetReadObjects,
  parquetSchema,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { UserError } from '../errors.ts';
import { damaged, isOutOfMemory, MAX_ARRAY_BYTES, type Progress, unpackingBudget } from './files.ts';
import { plainNumbers } from './npy.ts';
import type { Cell, Table } from './table.ts';

const NUMERIC_TYPES = ['BOOLEAN', 'INT32', 'INT64', 'FLOAT', 'DOUBLE'];
/** Lists are unpacked as plain arrays, with levels beside them, before they become typed ones. */
const LIST_VALUE_BYTES = 32;

async function readColumns(path: string, wanted?: string[], progress?: Progress): Promise<Table> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const rows = Number(metadata.num_rows);
  if (8 * rows >= MAX_ARRAY_BYTES) {
    throw new UserError(`${basename(path)} has ${rows} rows, and the limit is 268 million. Split it.`);
  }
  const spend = unpackingBudget(path);
  const table = new Map<string, Float64Array | Cell[]>();
  for (const { element, children } of parquetSchema(metadata).children) {
    const { name, type = '' } = element;
    if (children.length > 0 || name.startsWith('__index_level_') || wanted?.includes(name) === false)
      continue;
    spend(8 * rows, `"${name}" in ${basename(path)}`);
    table.set(name, NUMERIC_TYPES.includes(type) ? new Float64Array(rows) : new Array<Cell>(rows));
  }
  const onChunk = ({ columnName, columnData, rowStart }: ColumnData): void => {
    const column = table.get(columnName) ?? [];
    const isText = Array.isArray(column);
    if (!isText && ArrayBuffer.isView(columnData)) return column.set(plainNumbers(columnData), rowStart);
    for (let i = 0; i < columnData.length; i++) {
      const cell = columnData[i] ?? null;
      if (isText) column[rowStart + i] = cell === null ? null : String(cell);
      else column[rowStart + i] = cell === null ? NaN : Number(cell);
    }
  };
  // A row group at a time, so that a long table is never in memory twice.
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    await parquetRead({ file, metadata, compressors, columns: [...table.keys()], rowStart, rowEnd, onChunk });
    rowStart = rowEnd;
    progress?.(rowEnd / rows);
  }
  return table;
}

async function readLists(path: string): Promise<Map<string, Float64Array[]>> {
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file);
  const columns = parquetSchema(metadata)
    .children.filter(({ children }) => NUMERIC_TYPES.includes(children[0]?.children[0]?.element.type ?? ''))
    .filter(({ element }) => element.converted_type === 'LIST')
    .map(({ element }) => element.name);
  if (columns.length === 0) return new Map();
  const values = metadata.row_groups
    .flatMap((group) => group.columns)
    .filter(({ meta_data }) => columns.includes(meta_data?.path_in_schema[0] ?? ''))
    .reduce((sum, { meta_data }) => sum + Number(meta_data?.num_values), 0);
  unpackingBudget(path)(LIST_VALUE_BYTES * values, `the lists in ${basename(path)}`);
  const rows = await parquetReadObjects({ file, metadata, compressors, columns });
  const numbers = (list: unknown[] | null): Float64Array =>
    Float64Array.from(list ?? [], (cell) => Number(cell ?? NaN));
  return new Map(columns.map((name) => [name, rows.map((row) => numbers(row[name]))]));
}

/** Reads every column that is not nested, or just those of them that are `wanted`. */
export const readParquet = (path: string, wanted?: string[], progress?: Progress): Promise<Table> =>
  blameFile(path, readColumns(path, wanted, progress));

/** Reads the columns that hold a list of numbers a row. */
export const readParquetLists = (path: string): Promise<Map<string, Float64Array[]>> =>
  blameFile(path, readLists(path));

async function blameFile<Result>(path: string, reading: Promise<Result>): Promise<Result> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof UserError || isOutOfMemory(error)) throw error;
    throw damaged(basename(path), `cannot be read as a Parquet table (${(error as Error).message})`);
  }
}
