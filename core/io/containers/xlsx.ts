// Excel workbooks. Each sheet is read as a text table is, so that titles and rows of units make no difference.
import { basename } from 'node:path';
import { zipSync } from 'fflate';
import { readXlsx } from 'hucre/xlsx';
import Papa from 'papaparse';
import { isOutOfMemory, UserError } from '../../errors.ts';
import { type TableText, textInMemory } from './delimited-rows.ts';
import { damaged } from '../disk/files.ts';
import { openZip } from './zip.ts';

const MAX_UNPACKED_BYTES = 2 ** 28;

/** The workbook, as an archive whose sizes are known to be within the limits. */
function checkedArchive(path: string): Uint8Array {
  const members = openZip(path);
  if (members.reduce((sum, { size }) => sum + size, 0) > MAX_UNPACKED_BYTES)
    throw new UserError(
      `${basename(path)} unpacks to over 256 MiB, which is the limit. Save each table as "CSV UTF-8".`,
    );
  const parts = members.map(({ name, read }) => [name, read()]);
  return zipSync(Object.fromEntries(parts), { level: 0 });
}

/** The sheets that hold anything, by name. A formula gives its saved value. */
export async function readSheets(path: string): Promise<Map<string, TableText>> {
  const file = basename(path);
  const { sheets } = await readXlsx(checkedArchive(path)).catch((error: unknown) => {
    throw isOutOfMemory(error)
      ? error
      : damaged(file, `cannot be read as a workbook (${(error as Error).message})`);
  });
  return new Map(
    sheets
      .filter(({ rows }) => rows.some((row) => row.some((cell) => cell !== null)))
      .map(({ name, rows }) => [
        name,
        textInMemory(`the sheet "${name}" of ${file}`, Papa.unparse(rows, { delimiter: '\t' })),
      ]),
  );
}
