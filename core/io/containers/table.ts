import { UserError } from '../../errors.ts';
import type { NdArray } from './npy.ts';

/** null is a missing value. Booleans are 0 and 1. */
export type Cell = number | string | null;

/** A typed array marks a missing value with NaN. */
export type Column = ArrayLike<Cell>;

/** Columns by name, in the file's order, all of one length. */
export type Table = Map<string, Column>;

/** The name of the column that pandas stores as a table's index. It may hold the rows' ids, and is never data. */
export const INDEX = 'index';

/** The column as numbers, with NaN for what is missing. */
export function numbersOf(column: Column, name: string): ArrayLike<number> {
  if (!Array.isArray(column)) return column as ArrayLike<number>;
  const text = column.find((cell) => typeof cell === 'string' && Number.isNaN(Number(cell)));
  if (text === undefined) return Float64Array.from(column, (cell) => cell ?? NaN);
  const advice = String(text).startsWith('[')
    ? "Save one value a row, as pandas' explode does"
    : 'Mend that value, or leave it empty';
  throw new UserError(`${name} must hold numbers, but holds "${String(text).slice(0, 40)}". ${advice}.`);
}

export const isNumeric = (column: Column): boolean =>
  !Array.isArray(column) || column.every((cell) => typeof cell !== 'string');

/** An array's one column takes its name, and up to `most` get _0, _1 and so on. Any other shape gives none. */
export function columnsOfArray(name: string, { data, shape }: NdArray<Column>, most = 2): Table {
  const [rows, width] = shape;
  if (shape.length === 2 && width > 1 && width <= most) {
    const side = (k: number): Column => Array.from({ length: rows }, (_, row) => data[width * row + k]);
    return new Map(Array.from({ length: width }, (_, k) => [`${name}_${k}`, side(k)]));
  }
  return new Map(isVectorShape(shape) ? [[name, data]] : []);
}

export const isVectorShape = (shape: number[]): boolean => shape.filter((size) => size > 1).length <= 1;

/** The column as a list, with null for NaN. */
export function cellsOf(column: Column): Cell[] {
  return Array.from(column, (cell) => (Number.isNaN(cell) ? null : cell));
}
