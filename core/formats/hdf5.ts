// HDF5, through h5wasm. Importing this module loads the library, so readers import it only when they need it.
import { basename } from 'node:path';
import { Dataset, File, Group, ready, type Reference } from 'h5wasm/node';
import { UserError } from '../errors.ts';
import { type Budget, damaged, isOutOfMemory, unpackingBudget, type Progress } from './files.ts';
import { type Numbers, plainNumbers, sizeOf } from './npy.ts';

export { Dataset, Group, type Reference };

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

type Content = 'numbers' | 'text' | 'references';

/** undefined for compounds and the like. */
export const contentOf = ({ metadata }: Dataset): Content | undefined =>
  metadata.shape ? CLASSES[metadata.type] : undefined;

export const shapeOf = (dataset: Dataset): number[] => dataset.shape ?? [0];

/** A missing path, a dangling link and a link to another file are all absent. */
export function child(parent: Group, name: string): Dataset | Group | undefined {
  const found = parent.get(name);
  return found instanceof Dataset || found instanceof Group ? found : undefined;
}

export function datasetIn(parent: Group, name: string): Dataset | undefined {
  const found = child(parent, name);
  return found instanceof Dataset ? found : undefined;
}

export function groupIn(parent: Group, path: string): Group | undefined {
  return path.split('/').reduce<Group | undefined>((group, name) => {
    const found = group && child(group, name);
    return found instanceof Group ? found : undefined;
  }, parent);
}

/** An attribute's first value. */
export function attribute(owner: Dataset | Group, name: string): unknown {
  const value: unknown = owner.attrs[name]?.value;
  const first = typeof value === 'object' && value !== null ? (value as unknown[])[0] : value;
  return typeof first === 'bigint' ? Number(first) : (first ?? undefined);
}

/** An object's address in the file, which is the same through every link to it. */
export const addressOf = ({ ref_data }: Reference): string => ref_data.join();

export class Hdf5 {
  readonly root: File;
  readonly file: string;
  readonly #spend: Budget;

  constructor(path: string) {
    this.file = basename(path);
    this.#spend = unpackingBudget(path);
    this.root = new File(path, 'r');
  }

  #label(dataset: Dataset): string {
    return `${dataset.path} in ${this.file}`;
  }

  #read<Result>(dataset: Dataset, read: () => Result): Result {
    const label = this.#label(dataset);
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
      throw new UserError(
        `${label} has chunks of over 1 GiB, which is the limit. Save it with smaller ones.`,
      );
    }
    this.#spend(sizeOf(shapeOf(dataset)) * size, label);
    return guarded(label, read);
  }

  /** Row-major, and read in slices of whole chunks, as the library's own memory is small. */
  numbers(dataset: Dataset, progress?: Progress): Numbers {
    if (contentOf(dataset) !== 'numbers') throw damaged(this.#label(dataset), 'does not hold numbers');
    const shape = shapeOf(dataset);
    const total = sizeOf(shape);
    return this.#read(dataset, () => {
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

  /** For a dataset of text or of references. */
  items<Item extends string | Reference>(dataset: Dataset): Item[] {
    const total = sizeOf(shapeOf(dataset));
    if (total > MAX_ITEMS) {
      throw new UserError(
        `${this.#label(dataset)} holds over ${MAX_ITEMS} items, which is the limit. Split it.`,
      );
    }
    return this.#read(dataset, () => (total === 0 ? [] : ([dataset.value].flat() as Item[])));
  }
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

/** The file is open only while `use` runs. */
export async function withHdf5<Result>(
  path: string,
  use: (hdf5: Hdf5) => Result | Promise<Result>,
): Promise<Result> {
  // Without this, a damaged chunk gives leftover memory and no error.
  (await ready).activate_throwing_error_handler();
  const hdf5 = guarded(basename(path), () => new Hdf5(path));
  try {
    return await use(hdf5);
  } catch (error) {
    throw explain(hdf5.file, error);
  } finally {
    guarded(hdf5.file, () => hdf5.root.close());
  }
}
