// What MAT, npz, npy and table files hold, in one form, so that each layout is recognised once.
import type { Role } from '../../data/source/inventory.ts';
import { UserError } from '../../errors.ts';
import { checkArraySize } from '../disk/files.ts';
import { uniformCells } from '../writers/table.ts';
import { type NdArray, type Numbers, sizeOf, toRowMajor } from './npy.ts';
import { type Cell, cellsOf, type Column, isVectorShape } from './table.ts';

/** Compressed columns, as MATLAB keeps a sparse matrix. */
export interface Sparse {
  starts: Numbers; // [columns + 1]
  rows: Numbers; // [entries]
  values: Numbers; // [entries]
}

export interface NumberValue {
  kind: 'numbers';
  shape: number[];
  columnMajor: boolean;
  /** Reads the values on first use. */
  stored: () => Numbers;
  sparse?: Sparse;
}

export interface CellValue {
  kind: 'cell';
  shape: number[];
  /** Row-major. */
  items: Value[];
  /** The name of the cell or struct array whose elements these are, as `trials` in `trials.spikes`. */
  of?: string;
}

type Skipped = { kind: 'skipped'; shape: number[]; reason: string };

export type Value =
  NumberValue | CellValue | Skipped | { kind: 'text'; shape: number[]; stored: () => Column };

/** A struct's field or a table's column is a variable of its own. In a struct array, it is a cell. */
export interface Variable<Content extends Value = Value> {
  /** As `trials.start_time`. */
  name: string;
  /** The struct or table that it is in; '' at the top. */
  group: string;
  field: string;
  value: Content;
  /** The role that the user gave it. */
  role?: Role;
  /** In a source of several files, the one that it is in. */
  file?: string;
  /** Whether its type says that it holds seconds. */
  inSeconds?: boolean;
}

export type Numeric = Variable<NumberValue>;

export function variable(group: string, field: string, value: Value): Variable {
  return { name: group ? `${group}.${field}` : field, group, field, value };
}

export function once<Result>(compute: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= compute());
}

export const numberValue = (data: Numbers, shape = [data.length]): NumberValue => ({
  kind: 'numbers',
  shape,
  columnMajor: false,
  stored: () => data,
});

export const EMPTY = numberValue(new Float64Array(0), [0, 0]);

/** What cannot be read. `reason` is a sentence that names it. */
export const skippedValue = (reason: string, shape: number[] = []): Skipped => ({
  kind: 'skipped',
  shape,
  reason,
});

export const columnValue = (column: Column): Value =>
  Array.isArray(column)
    ? { kind: 'text', shape: [column.length], stored: () => column }
    : numberValue(column as Numbers);

/** null where the indices do not fit the shape. */
export function sparseValue(shape: number[], sparse: Sparse, label: string): NumberValue | null {
  const { starts, rows, values } = sparse;
  const entries = starts[shape[1]];
  const fits =
    starts.length === shape[1] + 1 &&
    entries <= Math.min(rows.length, values.length) &&
    starts.every((start, column) => start >= (column === 0 ? 0 : starts[column - 1])) &&
    rows.subarray(0, entries).every((row) => row >= 0 && row < shape[0]);
  if (!fits) return null;
  const stored = once(() => {
    checkArraySize(8 * sizeOf(shape), label);
    const dense = new Float64Array(sizeOf(shape));
    forEachEntry(value, (row, column, _, entry) => (dense[row * shape[1] + column] = entry));
    return dense;
  });
  const value: NumberValue = { kind: 'numbers', shape, columnMajor: false, stored, sparse };
  return value;
}

/** Visits the entries that are not 0, in an array of two or three dimensions. */
export function forEachEntry(
  { shape, columnMajor, stored, sparse }: NumberValue,
  visit: (i: number, j: number, k: number, entry: number) => void,
): void {
  if (sparse) {
    const { starts, rows, values } = sparse;
    for (let j = 0; j < shape[1]; j++) {
      for (let at = starts[j]; at < starts[j + 1]; at++)
        if (values[at] !== 0) visit(rows[at], j, 0, values[at]);
    }
    return;
  }
  const data = stored();
  const [first, middle, last = 1] = shape;
  const [outer, inner] = columnMajor ? [last, first] : [first, last];
  for (let a = 0, at = 0; at < data.length && a < outer; a++) {
    for (let j = 0; j < middle; j++) {
      for (let b = 0; b < inner; b++, at++) {
        if (data[at] !== 0) visit(columnMajor ? b : a, j, columnMajor ? a : b, data[at]);
      }
    }
  }
}

export const rowMajor = ({ stored, shape, columnMajor }: NumberValue): Numbers =>
  columnMajor ? toRowMajor(stored(), shape) : stored();

export const hasTwoColumns = (value: Value): boolean =>
  value.kind === 'numbers' && value.shape.length === 2 && value.shape[1] === 2;

/** The two columns of a matrix, or its two rows. */
export function sidesOf(matrix: NumberValue, areColumns: boolean): Float64Array[] {
  const data = rowMajor(matrix);
  const length = data.length / 2;
  return [0, 1].map((side) =>
    new Float64Array(length).map((_, i) => data[areColumns ? 2 * i + side : side * length + i]),
  );
}

export const isVector = (value: Value): boolean => value.kind !== 'skipped' && isVectorShape(value.shape);

/** Whether a source has just one array, apart from single values. */
export const isAlone = (variables: Variable[]): boolean =>
  variables.filter(({ value }) => sizeOf(value.shape) > 1).length === 1;

export const holdsNumbers = (item: Variable): item is Numeric => item.value.kind === 'numbers';

/** Whether it has one number or text a row: a vector, or a cell of single values and empties. */
export function isColumn(value: Value): boolean {
  if (value.kind !== 'cell') return isVector(value);
  return isVector(value) && value.items.every((item) => sizeOf(item.shape) <= 1 && isColumn(item));
}

/** For a value that `isColumn`. */
export function columnOf(value: Value): Column {
  if (value.kind === 'cell') return value.items.map((item): Cell => columnOf(item)[0] ?? null);
  return value.kind === 'skipped' ? [] : value.stored();
}

export const cellsIn = ({ value }: Variable): Cell[] => cellsOf(columnOf(value));

/** Refuses what is no plain array. A cell of single values counts as one. */
export function arrayOf({ name, value }: Variable, file: string): NdArray {
  if (value.kind === 'skipped') throw new UserError(value.reason);
  if (value.kind === 'numbers') return { data: rowMajor(value), shape: value.shape };
  if (value.kind === 'cell' && !isColumn(value)) {
    throw new UserError(`"${name}" in ${file} is a cell or struct array. Save it as one numeric array.`);
  }
  return { data: uniformCells(columnOf(value)), shape: value.shape };
}

/** The reason for the first thing in it that was skipped. */
export function skippedReason(value: Value): string | undefined {
  if (value.kind === 'skipped') return value.reason;
  return value.kind === 'cell' ? value.items.map(skippedReason).find(Boolean) : undefined;
}

export const skippedReasons = (variables: Variable[]): string[] =>
  variables.flatMap(({ value }) => skippedReason(value) ?? []);
