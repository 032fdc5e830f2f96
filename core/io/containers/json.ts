// JSON, as pandas, Python's json and MATLAB's jsonencode write tables and arrays.
import { basename } from 'node:path';
import { UserError } from '../../errors.ts';
import { damaged, fileSize, readBytes } from '../disk/files.ts';
import { flatten, type MatNode, nodeCounter, type NodeCounter } from './mat/tree.ts';
import type { Cell } from './table.ts';
import { cellsIn, type CellValue, isColumn, numberValue, type Value, type Variable } from './variables.ts';

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Field = [name: string, value: Json];

const MAX_BYTES = 2 ** 27;
/** Python writes these for what is not finite, though JSON has no such words. Strings are matched to be passed over. */
const NOT_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*"?)|-?Infinity|NaN/g;

const isScalar = (value: Json): boolean => value === null || typeof value !== 'object';
const isRecord = (value: Json): value is Record<string, Json> => !isScalar(value) && !Array.isArray(value);

function column(values: Json[]): Exclude<Value, CellValue> {
  const cells = values.map((value) => (typeof value === 'boolean' ? Number(value) : (value as Cell)));
  if (cells.some((cell) => typeof cell === 'string'))
    return { kind: 'text', shape: [cells.length], stored: () => cells };
  return numberValue(Float64Array.from(cells, (cell) => Number(cell ?? NaN)));
}

/** pandas' own forms of a table, as columns of lists. Any other object is left as it is. */
function asColumns(object: Record<string, Json>): Field[] {
  const { columns, data, index } = object;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray)) {
    const own = columns.map((name, at): Field => [String(name), data.map((row) => row[at] ?? null)]);
    return index ? [['index', index], ...own] : own;
  }
  const entries = Object.entries(object);
  const parts = entries.map(([, part]) => part).filter(isRecord);
  const rows = Object.keys(parts[0] ?? {});
  const areRows = (keys: string[]): boolean => keys.length > 1 && keys.every((key) => /^\d+$/.test(key));
  if (parts.length < entries.length) return entries;
  const keys = Object.keys(object);
  if (areRows(keys) && !areRows(rows)) {
    const own = rows.map((name): Field => [name, parts.map((part) => part[name] ?? null)]);
    return [['index', keys.map(Number)], ...own];
  }
  if (!areRows(rows) || parts.some((part) => Object.keys(part).length !== rows.length)) return entries;
  const own = keys.map((name, at): Field => [name, rows.map((row) => parts[at][row] ?? null)]);
  return [['index', rows.map(Number)], ...own];
}

function nodeOf(value: Json, count: NodeCounter, depth: number): MatNode {
  count(1, depth);
  if (isScalar(value)) return column([value]);
  if (isRecord(value))
    return {
      kind: 'struct',
      fields: asColumns(value).map(([name, part]) => [name, nodeOf(part, count, depth + 1)]),
    };
  const items = value as Json[];
  if (items.every(isScalar)) return column(items);
  return { kind: 'list', shape: [items.length], items: items.map((item) => nodeOf(item, count, depth + 1)) };
}

/** Objects are read as a MAT-file's structs are, under the name `stem`. A list of records gives a column for each key. */
export function readJson(path: string, stem: string): Variable[] {
  const file = basename(path);
  if (fileSize(path) > MAX_BYTES)
    throw new UserError(`${file} holds over 128 MiB, which is the limit for JSON. Save it as npz or CSV.`);
  const text = new TextDecoder()
    .decode(readBytes(path))
    .replace(NOT_FINITE, (_, string?: string) => string ?? 'null');
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw damaged(file, `is not JSON (${(error as Error).message})`);
  }
  const count = nodeCounter(file);
  return flatten([[stem, nodeOf(value, count, 0)]], count).map((item) => {
    if (item.value.kind !== 'cell' || !isColumn(item.value)) return item;
    return { ...item, value: column(cellsIn(item)) };
  });
}
