// Arrays in memory as a source. They pass through a temporary .npz file, so that every layout and every
// check of the readers holds for them too.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isTypedArray } from 'node:util/types';
import { UserError } from '../errors.ts';
import { onDisk } from '../io/disk/files.ts';
import { type Numbers, scalar, sizeOf, type WritableArray } from '../io/containers/npy.ts';
import { writeNpz } from '../io/containers/npz.ts';

/** A vector, or rows of equal length. */
type Rows = Numbers | readonly number[] | readonly Rows[];

/** What an .npz file would hold, by name. `data` is row-major. */
export type Arrays = Record<
  string,
  number | Rows | readonly string[] | { data: Numbers | readonly number[]; shape: readonly number[] }
>;

const MAX_DIMENSIONS = 3;

const isList = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || isTypedArray(value);

function fromRows(name: string, rows: ArrayLike<unknown>): WritableArray {
  const shape: number[] = [];
  for (let first: unknown = rows; isList(first); first = first[0]) {
    if (shape.push(first.length) > MAX_DIMENSIONS)
      throw new UserError(`"${name}" has over ${MAX_DIMENSIONS} dimensions, which is the limit.`);
  }
  const data = new Float64Array(sizeOf(shape));
  let filled = 0;
  const copy = (list: unknown, depth: number): void => {
    if (!isList(list) || list.length !== shape[depth]) {
      throw new UserError(
        `The rows of "${name}" differ in length. Lay trials end to end, and give their lengths in "lengths".`,
      );
    }
    for (let i = 0; i < list.length; i++) {
      const item = list[i];
      if (depth < shape.length - 1) copy(item, depth + 1);
      else if (typeof item === 'number') data[filled++] = item;
      else {
        throw new UserError(
          `"${name}" holds ${item === null ? 'null' : typeof item} where a number belongs. Use NaN for a missing value.`,
        );
      }
    }
  };
  copy(rows, 0);
  return { data, shape };
}

function toArray(name: string, value: unknown): WritableArray {
  if (typeof value === 'number') return scalar(value);
  if (Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string'))
    return { data: value, shape: [value.length] };
  if (isList(value)) return fromRows(name, value);
  const { data, shape } = Object(value) as { data?: unknown; shape?: unknown };
  if (!isList(data) || !Array.isArray(shape)) {
    throw new UserError(
      `"${name}" is not an array. Give a number, a vector, a list of rows, or { data, shape }.`,
    );
  }
  const values = data instanceof Float64Array ? data : fromRows(name, data).data;
  if (shape.some((size) => !Number.isInteger(size) || size < 0) || sizeOf(shape) !== values.length) {
    throw new UserError(
      `"${name}" has ${values.length} values, which do not fill the shape [${shape.join(', ')}].`,
    );
  }
  return { data: values, shape };
}

/** The path lasts until `use` has finished. */
export async function withPath<Result>(
  source: string | Arrays,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  if (typeof source === 'string') return use(source);
  if (Object.prototype.toString.call(source) !== '[object Object]' || 'guesses' in source)
    throw new UserError('Give the path of a file or folder, or arrays by name, as in { y: rows }.');
  const given = Object.entries(source).filter(([, value]) => value !== undefined);
  const arrays = Object.fromEntries(given.map(([name, value]) => [name, toArray(name, value)]));
  const folder = onDisk('write', tmpdir(), () => mkdtempSync(join(tmpdir(), 'switchyard-')));
  try {
    const path = join(folder, 'arrays.npz');
    writeNpz(path, arrays);
    return await use(path);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
