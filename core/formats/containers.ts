// Opens any file of arrays or columns as variables.
import { basename } from 'node:path';
import { UserError } from '../errors.ts';
import { readDelimitedOrMatrix } from './delimited.ts';
import { fileSize, readBytes, readRange, stemOf, type Progress } from './files.ts';
import { readMat5 } from './mat/v5.ts';
import { decodeNpy, NPY_HEADER_BYTES, type Numbers, parseNpyHeader, toRowMajor } from './npy.ts';
import { type Npz, npzMembers } from './npz.ts';
import { sniff } from './sniff.ts';
import type { Table } from './table.ts';
import { arrayOf, columnValue, numberValue, once, type Value, type Variable, variable } from './variables.ts';
import type { ZipMember } from './zip.ts';

function npyValue({ label, size, head, read }: Omit<ZipMember, 'name'>): Value {
  const header = parseNpyHeader(head(NPY_HEADER_BYTES), size, label);
  const { shape, columnMajor } = header;
  const stored = once(() => decodeNpy(read(), header));
  if (!header.isText) return { kind: 'numbers', shape, columnMajor, stored: stored as () => Numbers };
  return { kind: 'text', shape, stored: () => (columnMajor ? toRowMajor(stored(), shape) : stored()) };
}

/** One member that cannot be read does not block the others. */
function memberValue(member: ZipMember): Value {
  try {
    return npyValue(member);
  } catch (error) {
    if (error instanceof UserError) return { kind: 'skipped', shape: [], reason: error.message };
    throw error;
  }
}

/** For an npy file or a table: a lone array takes the file's name, and a table's columns are grouped by it. */
export async function readLoose(path: string, progress?: Progress): Promise<Variable[]> {
  const [container, stem] = [sniff(path), stemOf(path)];
  if (container === 'npy') {
    const head = (bytes: number): Buffer => readRange(path, 0, bytes);
    return [
      variable(
        '',
        stem,
        npyValue({ label: basename(path), size: fileSize(path), head, read: () => readBytes(path) }),
      ),
    ];
  }
  const columns = (table: Table): Variable[] =>
    [...table].map(([name, column]) => variable(stem, name, columnValue(column)));
  if (container === 'parquet') {
    const { readParquet, readParquetLists } = await import('./parquet.ts');
    const plain = columns(await readParquet(path, undefined, progress));
    const lists = [...(await readParquetLists(path))].map(([name, rows]) =>
      variable(stem, name, {
        kind: 'cell',
        shape: [rows.length],
        items: rows.map((row) => numberValue(row)),
      }),
    );
    return [...plain, ...lists];
  }
  const content = readDelimitedOrMatrix(path, progress);
  return content instanceof Map
    ? columns(content)
    : [variable('', stem, numberValue(content.data, content.shape))];
}

/** Large arrays are read when they are first used, which must be before `use` ends. */
export async function withVariables<Result>(
  path: string,
  use: (variables: Variable[]) => Result | Promise<Result>,
  progress: Progress = () => {},
): Promise<Result> {
  switch (sniff(path)) {
    case 'mat5':
      return use(readMat5(path, progress));
    case 'mat73': {
      const [{ withHdf5 }, { readMat73 }] = await Promise.all([import('./hdf5.ts'), import('./mat/v73.ts')]);
      return withHdf5(path, (hdf5) => use(readMat73(hdf5)));
    }
    case 'npz':
      return use([...npzMembers(path)].map(([name, member]) => variable('', name, memberValue(member))));
    case 'hdf5':
      throw new UserError(
        `${basename(path)} is an HDF5 file, which is read only as an NWB session. Give a MAT, npz or CSV file.`,
      );
    default:
      return use(await readLoose(path, progress));
  }
}

/** Variables as plain arrays, by name. */
export function namedArrays(variables: Variable[], file: string): Npz {
  const names = variables.map(({ name }) => name);
  return {
    file,
    names,
    read(name) {
      if (names.includes(name)) return arrayOf(variables[names.indexOf(name)], file);
      throw new UserError(`${file} has no array "${name}". It holds: ${names.join(', ') || 'nothing'}.`);
    },
  };
}
