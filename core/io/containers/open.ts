// Opens any file of arrays or columns as variables.
import { basename, extname } from 'node:path';
import { fileSize, type Progress, readBytes, readRange, stemOf } from '../disk/files.ts';
import { type TableText, textInFile } from './delimited-rows.ts';
import { readDelimitedOrMatrix } from './delimited.ts';
import { readJson } from './json.ts';
import { readMat5 } from './mat/v5.ts';
import { npyValue, npzVariables, orSkipped } from './npz.ts';
import { sniff } from './sniff.ts';
import type { Table } from './table.ts';
import { columnValue, numberValue, variable, type Variable } from './variables.ts';

const columnsOf = (group: string, table: Table): Variable[] =>
  [...table].map(([name, column]) => variable(group, name, columnValue(column)));

function textVariables(name: string, text: TableText, progress?: Progress): Variable[] {
  const content = readDelimitedOrMatrix(text, progress);
  return content instanceof Map
    ? columnsOf(name, content)
    : [variable('', name, numberValue(content.data, content.shape))];
}

async function parquetVariables(path: string, progress?: Progress): Promise<Variable[]> {
  const { readParquet, readParquetLists } = await import('./parquet.ts');
  const [table, lists] = [await readParquet(path, undefined, progress), await readParquetLists(path)];
  const cells = [...lists].map(([name, rows]) =>
    variable(stemOf(path), name, {
      kind: 'cell',
      shape: [rows.length],
      items: rows.map((row) => numberValue(row)),
    }),
  );
  return [...columnsOf(stemOf(path), table), ...cells].map((item) => ({
    ...item,
    inSeconds: [table, lists].some(({ inSeconds }) => inSeconds.has(item.field)),
  }));
}

/** A lone sheet takes the file's name, and each of several its own. */
async function workbookVariables(path: string): Promise<Variable[]> {
  const sheets = [...(await (await import('./xlsx.ts')).readSheets(path))];
  if (sheets.length === 1) return textVariables(stemOf(path), sheets[0][1]);
  return sheets.flatMap(([name, text]) => orSkipped(name, () => textVariables(name, text)));
}

/** For an npy file or a table: a lone array takes the file's name, and a table's columns are grouped by it. */
export async function readLoose(path: string, progress?: Progress): Promise<Variable[]> {
  const [container, stem] = [sniff(path), stemOf(path)];
  if (container === 'parquet') return parquetVariables(path, progress);
  if (container === 'xlsx') return workbookVariables(path);
  if (extname(path).toLowerCase() === '.json') return readJson(path, stem);
  if (container !== 'npy') return textVariables(stem, textInFile(path), progress);
  const head = (bytes: number): Buffer => readRange(path, 0, bytes);
  const member = { label: basename(path), size: fileSize(path), head, read: () => readBytes(path) };
  return [variable('', stem, npyValue(member))];
}

/** Large arrays are read when they are first used, which must be before `use` ends. */
export async function withVariables<Result>(
  path: string,
  use: (variables: Variable[]) => Result | Promise<Result>,
  progress: Progress = () => {},
): Promise<Result> {
  const container = sniff(path);
  if (container === 'mat5') return use(readMat5(path, progress));
  if (container === 'npz') return use(npzVariables(path));
  if (container !== 'mat73' && container !== 'hdf5') return use(await readLoose(path, progress));
  const read =
    container === 'mat73'
      ? (await import('./mat/v73.ts')).readMat73
      : (await import('./hdf5-variables.ts')).readHdf5Variables;
  return (await import('./hdf5.ts')).withHdf5(path, (hdf5) => use(read(hdf5)));
}
