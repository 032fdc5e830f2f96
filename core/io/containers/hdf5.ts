// HDF5, through h5wasm. Importing this module loads the library, so readers import it only when they need it.
import { basename } from 'node:path';
import { Dataset, Group, type Metadata, ready, Reference } from 'h5wasm/node';
import { isOutOfMemory, UserError } from '../../errors.ts';
import { damaged, type Progress } from '../disk/files.ts';
import { BrokenLink, fileOf, follow, type Node, OpenFile } from './hdf5-links.ts';
import { type Numbers, plainNumbers, sizeOf } from './npy.ts';
import type { Column } from './table.ts';

export { Dataset, Group, type Metadata, type Node, type Reference };

const CLASSES: Record<number, Content> = {
  0: 'numbers',
  1: 'numbers',
  3: 'text',
  7: 'references',
  8: 'numbers',
};
/** Deflate, shuffle, Fletcher32, szip, n-bit and scale-offset. */
const LAST_BUILT_IN_FILTER = 6;
const FILTER_NAMES: Record<number, string> = {
  307: 'bzip2',
  32000: 'lzf',
  32001: 'Blosc',
  32004: 'LZ4',
  32015: 'Zstandard',
};
const SLICE_VALUES = 2 ** 22;
const MAX_CHUNK_BYTES = 2 ** 30;
const MAX_ITEMS = 4_000_000;
const [SLICE_RECORDS, SLICE_RAGGED] = [2 ** 16, 16];

type Content = 'numbers' | 'text' | 'references';

/** undefined for compounds and the like. */
export const contentOfType = ({ type }: Metadata): Content | undefined => CLASSES[type];

export const contentOf = ({ metadata }: Dataset): Content | undefined =>
  metadata.shape ? contentOfType(metadata) : undefined;

/** The names of an enumeration's values. A boolean has none, as it is 0 and 1. */
export function enumNames({ enum_type }: Metadata): Map<number, string> | undefined {
  if (!enum_type || 'TRUE' in enum_type.members) return undefined;
  return new Map(Object.entries(enum_type.members).map(([name, value]) => [Number(value), name]));
}

export const shapeOf = (dataset: Dataset): number[] => dataset.shape ?? [0];

export const countOf = (dataset: Dataset): number => sizeOf(shapeOf(dataset));

/** Follows links. A missing name and a link that leads nowhere are both absent. */
export function child(parent: Group, path: string): Node | undefined {
  const found = follow(parent, path);
  return found instanceof BrokenLink ? undefined : found;
}

export function datasetIn(parent: Group, name: string): Dataset | undefined {
  const found = child(parent, name);
  return found instanceof Dataset ? found : undefined;
}

export function groupIn(parent: Group, path: string): Group | undefined {
  const found = child(parent, path);
  return found instanceof Group ? found : undefined;
}

/** An attribute's first value. */
export function attribute(owner: Node, name: string): unknown {
  const value: unknown = owner.attrs[name]?.value;
  const first = typeof value === 'object' && value !== null ? (value as unknown[])[0] : value;
  return typeof first === 'bigint' ? Number(first) : (first ?? undefined);
}

/** An attribute as text; '' where there is none. */
export const wordOf = (owner: Node | undefined, name: string): string =>
  String((owner && attribute(owner, name)) ?? '');

/** An object's address in the file, which is the same through every link to it. */
export const addressOf = ({ ref_data }: Reference): string => ref_data.join();

/** What tells an object from all others, in any open file. With `reference`, it is that of the object referred to. */
export const identityOf = (node: Node, reference = node.create_reference()): string =>
  `${node.file_id}:${addressOf(reference)}`;

/** The identity of what an attribute refers to. */
export function targetOf(owner: Node, name: string): string | undefined {
  const reference = attribute(owner, name);
  return reference instanceof Reference ? identityOf(owner, reference) : undefined;
}

/** An open file. `file` is its name, for messages. */
export interface Hdf5 {
  root: Group;
  file: string;
}

/** Whether the file says that it is NWB, or is named so and has NWB's units. */
export const isNwb = ({ root, file }: Hdf5): boolean =>
  'nwb_version' in root.attrs ||
  child(root, 'nwb_version') !== undefined ||
  (/\.nwb$/i.test(file) && child(root, 'units/spike_times') !== undefined);

const labelOf = (dataset: Dataset): string => `${dataset.path} in ${basename(fileOf(dataset).path)}`;

/** Refuses what cannot be read, or is over the limits. @param values how many are read */
function checked<Result>(dataset: Dataset, read: () => Result, values = countOf(dataset)): Result {
  const label = labelOf(dataset);
  const { chunks, size, virtual_sources } = dataset.metadata;
  const filter = dataset.filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
  if (filter) {
    throw new UserError(
      `${label} is compressed with the filter ${FILTER_NAMES[filter.id] ?? (filter.name || filter.id)}, which is not read. Save it with gzip, as "h5repack -f GZIP=4" does.`,
    );
  }
  if (virtual_sources?.length) {
    throw new UserError(
      `${label} is a virtual dataset, whose values lie elsewhere. Save them in the file itself.`,
    );
  }
  if (sizeOf(chunks ?? []) * size > MAX_CHUNK_BYTES) {
    throw new UserError(`${label} has chunks of over 1 GiB, which is the limit. Save it with smaller ones.`);
  }
  fileOf(dataset).spend(values * size, label);
  return guarded(label, read);
}

/** Row-major, and read in slices of whole chunks, as the library's own memory is small. */
export function readNumbers(dataset: Dataset, progress?: Progress): Numbers {
  if (contentOf(dataset) !== 'numbers') throw damaged(labelOf(dataset), 'does not hold numbers');
  const shape = shapeOf(dataset);
  const total = sizeOf(shape);
  return checked(dataset, () => {
    if (shape.length === 0) return Float64Array.of(Number(dataset.value));
    if (total === 0) return new Float64Array(0);
    if (total <= SLICE_VALUES) return plainNumbers(dataset.value);
    const axis = shape.findIndex((size) => size > 1);
    const [rows, chunk] = [shape[axis], dataset.metadata.chunks?.[axis] ?? 1];
    const step = chunk * Math.ceil((SLICE_VALUES * rows) / total / chunk);
    const slice = (row: number): Numbers =>
      plainNumbers(dataset.slice(shape.map((_, k) => (k === axis ? [row, row + step] : []))));
    const first = slice(0);
    const whole = new (first.constructor as new (length: number) => Numbers)(total);
    for (let row = 0; row < rows; row += step) {
      whole.set(row === 0 ? first : slice(row), row * (total / rows));
      progress?.(Math.min(1, (row + step) / rows));
    }
    return whole;
  });
}

/** The first rows of a dataset of numbers that is not empty: a slice's worth. */
export function readHead(dataset: Dataset): Numbers {
  const [length, ...rest] = shapeOf(dataset);
  const rows = Math.min(length, Math.ceil(SLICE_VALUES / sizeOf(rest)));
  return checked(dataset, () => plainNumbers(dataset.slice([[0, rows]])), rows * sizeOf(rest));
}

/** For a dataset of text or of references. */
export function readItems<Item extends string | Reference>(dataset: Dataset): Item[] {
  const total = countItems(dataset);
  return checked(dataset, () => (total === 0 ? [] : ([dataset.value].flat() as Item[])));
}

/** The text at a path, if that is what is there. */
export function textAt(parent: Group, path: string): string | undefined {
  const dataset = datasetIn(parent, path);
  return dataset && contentOf(dataset) === 'text' ? readItems<string>(dataset)[0] : undefined;
}

function countItems(dataset: Dataset): number {
  const total = countOf(dataset);
  if (total <= MAX_ITEMS) return total;
  throw new UserError(`${labelOf(dataset)} holds over ${MAX_ITEMS} items, which is the limit. Split it.`);
}

/** For a dataset of numbers or of text. An enumeration gives its names. */
export function readColumn(dataset: Dataset): Column {
  if (contentOf(dataset) === 'text') return readItems<string>(dataset);
  const [names, values] = [enumNames(dataset.metadata), readNumbers(dataset)];
  return names ? Array.from(values, (value) => names.get(value) ?? null) : values;
}

/**
 * Visits each element of a compound dataset (a list of its fields) or of one of variable length, row-major.
 * @param ragged whether an element holds lists, whose sizes are known only once they are read
 */
export function forEachRecord(
  dataset: Dataset,
  ragged: boolean,
  visit: (record: unknown, index: number) => void,
): void {
  const shape = shapeOf(dataset);
  const total = ragged ? countItems(dataset) : sizeOf(shape);
  const step = Math.ceil(((ragged ? SLICE_RAGGED : SLICE_RECORDS) * shape[0]) / total);
  let [index, bytes] = [0, 0];
  checked(dataset, () => {
    if (shape.length === 0) return visit(dataset.value, 0);
    for (let row = 0; index < total; row += step) {
      const records = dataset.slice([[row, row + step]]) as unknown[];
      if (ragged) {
        for (const part of records.flat()) if (ArrayBuffer.isView(part)) bytes += part.byteLength;
        fileOf(dataset).spend(bytes, labelOf(dataset));
      }
      for (const record of records) visit(record, index++);
    }
  });
}

/** The library's errors are a stack of its own calls, whose last line has the cause. */
function explain(label: string, error: unknown): unknown {
  if (error instanceof UserError || isOutOfMemory(error)) return error;
  const text = error instanceof Error ? error.message : String(error);
  if (/truncated file/.test(text)) return damaged(label, 'is cut short');
  const cause = [...text.matchAll(/\(\): (.+)/g)].at(-1)?.[1] ?? text.split('\n')[0];
  return damaged(label, `cannot be read as HDF5 (${cause.slice(0, 120)})`);
}

function guarded<Result>(label: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw explain(label, error);
  }
}

/** The file, and any that it links to, is open only while `use` runs. */
export async function withHdf5<Result>(
  path: string,
  use: (hdf5: Hdf5) => Result | Promise<Result>,
): Promise<Result> {
  // Without this, a damaged chunk gives leftover memory and no error.
  (await ready).activate_throwing_error_handler();
  const name = basename(path);
  const file = guarded(name, () => new OpenFile(path));
  try {
    return await use({ root: file.root, file: name });
  } catch (error) {
    throw explain(name, error);
  } finally {
    guarded(name, () => file.close());
  }
}

/** Opens a file that `withHdf5` has opened before, and so needs no wait for the library. */
export function reopenHdf5<Result>(path: string, use: (hdf5: Hdf5) => Result): Result {
  const name = basename(path);
  return guarded(name, () => {
    const file = new OpenFile(path);
    try {
      return use({ root: file.root, file: name });
    } finally {
      file.close();
    }
  });
}
