import { basename } from 'node:path';
import {
  type AsyncBuffer,
  asyncBufferFromFile,
  type ColumnData,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetReadObjects,
  parquetSchema,
  type SchemaElement,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { isOutOfMemory, UserError } from '../../errors.ts';
import { toSeconds } from '../clock.ts';
import { damaged, MAX_ARRAY_BYTES, type Progress, unpackingBudget } from '../disk/files.ts';
import { MAX_UNITS } from '../units/spike-trains.ts';
import { plainNumbers } from './npy.ts';
import { durationScales, rangeIndex, timeScale } from './parquet-metadata.ts';
import { type Cell, type Column, INDEX } from './table.ts';

const NUMERIC_TYPES = ['BOOLEAN', 'INT32', 'INT64', 'INT96', 'FLOAT', 'DOUBLE'];
/** Lists are unpacked as plain arrays, with levels beside them, before they become typed ones. */
const LIST_VALUE_BYTES = 32;

const secondsOf =
  (perSecond: bigint) =>
  (count: bigint): number =>
    Number(count / perSecond) + Number(count % perSecond) / Number(perSecond);

/** Timestamps become seconds from 1970. A Date would round them to milliseconds. */
const parsers = {
  timestampFromMilliseconds: secondsOf(1000n),
  timestampFromMicroseconds: secondsOf(1_000_000n),
  timestampFromNanoseconds: secondsOf(1_000_000_000n),
};

/** Columns by name. `inSeconds` names those whose type is a duration, a time or a timestamp: they are given in seconds. */
export type ParquetColumns<Values> = Map<string, Values> & { inSeconds: Set<string> };

/** `index` names the columns that only pandas' metadata tells of: an index with no name, or a RangeIndex. */
export type ParquetTable = ParquetColumns<Column> & { index: string[] };

const isNumeric = ({ type, converted_type, logical_type }: SchemaElement): boolean =>
  NUMERIC_TYPES.includes(type ?? '') || converted_type === 'DECIMAL' || logical_type?.type === 'FLOAT16';

/** Opens a table for `read`, and blames the file for whatever the library cannot do with it. */
async function withParquet<Result>(
  path: string,
  read: (file: AsyncBuffer, metadata: FileMetaData) => Result | Promise<Result>,
): Promise<Result> {
  try {
    const file = await asyncBufferFromFile(path);
    return await read(file, await parquetMetadataAsync(file));
  } catch (error) {
    if (error instanceof UserError || isOutOfMemory(error)) throw error;
    throw damaged(basename(path), `cannot be read as a Parquet table (${(error as Error).message})`);
  }
}

const plainColumns = (metadata: FileMetaData): SchemaElement[] =>
  parquetSchema(metadata).children.flatMap(({ element, children }) => (children.length > 0 ? [] : element));

/** An unnamed pandas index is "index", or "level_0" and so on, as pandas' reset_index names it. */
function nameOf(stored: string, columns: SchemaElement[]): string {
  const level = /^__index_level_(\d+)__$/.exec(stored)?.[1];
  if (level === undefined) return stored;
  const isTaken = level !== '0' || columns.some(({ name }) => name === INDEX);
  return isTaken ? `level_${level}` : INDEX;
}

/** Reads every column that is not nested, and pandas' index; or just the columns that are `wanted`. */
export const readParquet = (path: string, wanted?: string[], progress?: Progress): Promise<ParquetTable> =>
  withParquet(path, async (file, metadata) => {
    const rows = Number(metadata.num_rows);
    if (8 * rows >= MAX_ARRAY_BYTES) {
      throw new UserError(`${basename(path)} has ${rows} rows, and the limit is 268 million. Split it.`);
    }
    const spend = unpackingBudget(path);
    const all = plainColumns(metadata);
    const elements = all.filter(({ name }) => wanted?.includes(name) ?? true);
    const stored = new Map<string, Float64Array | Cell[]>();
    for (const element of elements) {
      spend(8 * rows, `"${element.name}" in ${basename(path)}`);
      stored.set(element.name, isNumeric(element) ? new Float64Array(rows) : new Array<Cell>(rows));
    }
    const onChunk = ({ columnName, columnData, rowStart }: ColumnData): void => {
      const column = stored.get(columnName) ?? [];
      const isText = Array.isArray(column);
      if (!isText && ArrayBuffer.isView(columnData)) return column.set(plainNumbers(columnData), rowStart);
      for (let i = 0; i < columnData.length; i++) {
        const cell = columnData[i] ?? null;
        if (isText) column[rowStart + i] = cell === null ? null : String(cell);
        else column[rowStart + i] = cell === null ? NaN : Number(cell);
      }
    };
    // A row group at a time, so that a long table is never in memory twice.
    const columns = [...stored.keys()];
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      await parquetRead({ file, metadata, compressors, parsers, columns, rowStart, rowEnd, onChunk });
      rowStart = rowEnd;
      progress?.(rowEnd / rows);
    }

    const table = Object.assign(new Map<string, Column>(), {
      inSeconds: new Set<string>(),
      index: [] as string[],
    });
    const durations = durationScales(metadata);
    for (const element of elements) {
      const [name, column] = [nameOf(element.name, all), stored.get(element.name) ?? []];
      const scale = timeScale(element) ?? durations.get(element.name);
      table.set(name, column);
      if (name !== element.name) table.index.push(name);
      if (!scale || Array.isArray(column)) continue;
      toSeconds(column, scale);
      table.inSeconds.add(name);
    }
    const range = wanted ? undefined : rangeIndex(metadata);
    const name = range?.name ?? nameOf('__index_level_0__', all);
    // The row numbers of a table that is longer than any table of units are no ids, and would only take memory.
    if (range && !table.has(name) && (range.name !== null || rows <= MAX_UNITS)) {
      spend(8 * rows, `the index of ${basename(path)}`);
      const ids = new Float64Array(rows).map((_, row) => range.start + row * range.step);
      table.set(name, ids);
      table.index.push(name);
    }
    return table;
  });

/** Reads the columns that hold a list of numbers a row. */
export const readParquetLists = (path: string): Promise<ParquetColumns<Float64Array[]>> =>
  withParquet(path, async (file, metadata) => {
    const lists = Object.assign(new Map<string, Float64Array[]>(), { inSeconds: new Set<string>() });
    const items = new Map(
      parquetSchema(metadata).children.flatMap(({ element, children }) => {
        const item = children[0]?.children[0]?.element;
        return element.converted_type === 'LIST' && item && isNumeric(item) ? [[element.name, item]] : [];
      }),
    );
    if (items.size === 0) return lists;
    const values = metadata.row_groups
      .flatMap((group) => group.columns)
      .filter(({ meta_data }) => items.has(meta_data?.path_in_schema[0] ?? ''))
      .reduce((sum, { meta_data }) => sum + Number(meta_data?.num_values), 0);
    unpackingBudget(path)(LIST_VALUE_BYTES * values, `the lists in ${basename(path)}`);
    const columns = [...items.keys()];
    const rows = await parquetReadObjects({ file, metadata, compressors, parsers, columns });
    const durations = durationScales(metadata);
    for (const [name, item] of items) {
      const scale = timeScale(item) ?? durations.get(name);
      const numbers = (row: Record<string, unknown[] | null>): Float64Array =>
        Float64Array.from(row[name] ?? [], (cell) => Number(cell ?? NaN) / (scale ?? 1));
      lists.set(name, rows.map(numbers));
      if (scale) lists.inSeconds.add(name);
    }
    return lists;
  });

/** [rows, columns], without reading them. */
export const parquetShape = (path: string): Promise<number[]> =>
  withParquet(path, (_, metadata) => [Number(metadata.num_rows), plainColumns(metadata).length]);
