// Excel workbooks. Each sheet is read as a text table is, so that titles and rows of units make no difference.
import { basename } from 'node:path';
import { zipSync } from 'fflate';
import Papa from 'papaparse';
import readWorkbook from 'read-excel-file/universal';
import { UserError } from '../errors.ts';
import { type TableText, textInMemory } from './delimited-rows.ts';
import { damaged, isOutOfMemory } from './files.ts';
import { openZip } from './zip.ts';

const MAX_XML_BYTES = 2 ** 28;
const MAX_CELLS = 20_000_000;
const ROW = /<(?:\w+:)?row\b(?:[^<>]*?\sr\s*=\s*["']([^"'<>]*))?/g;
const COLUMN = /<(?:\w+:)?c\b[^<>]*?\sr\s*=\s*["']([^"'<>\d]*)(\d*)[^<>]*(?<!\/)>/g;

/** How many cells a sheet spans. The library fills in all of them, however few hold a value. */
function spanOf(xml: string): number {
  let [rows, columns] = [0, 1];
  for (const [, number] of xml.matchAll(ROW)) rows = Math.max(rows + 1, Number(number) || 0);
  for (const [, letters, number] of xml.matchAll(COLUMN)) {
    const column = [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0);
    [rows, columns] = [Math.max(rows, Number(number)), Math.max(columns, column)];
  }
  return rows * columns;
}

/** The workbook's XML alone, as an archive whose sizes are known to be within the limits. */
function checkedArchive(path: string): Uint8Array {
  const members = openZip(path).filter(({ name }) => /\.xml(\.rels)?$/.test(name));
  const tooLarge = (what: string): UserError =>
    new UserError(`${basename(path)} ${what}, which is the limit. Save each table as "CSV UTF-8".`);
  if (members.reduce((sum, { size }) => sum + size, 0) > MAX_XML_BYTES)
    throw tooLarge('unpacks to over 256 MiB');
  const parts = members.map(({ name, read }) => [name, read()] as const);
  if (!(parts.reduce((sum, [, xml]) => sum + spanOf(xml.toString('latin1')), 0) <= MAX_CELLS))
    throw tooLarge(`spans over ${MAX_CELLS} cells`);
  return zipSync(Object.fromEntries(parts), { level: 0 });
}

/** The sheets that hold anything, by name. A formula gives its saved value, and an error is a missing value. */
export async function readSheets(path: string): Promise<Map<string, TableText>> {
  const file = basename(path);
  const sheets = await readWorkbook(checkedArchive(path).buffer as ArrayBuffer).catch((error: unknown) => {
    throw isOutOfMemory(error)
      ? error
      : damaged(file, `cannot be read as a workbook (${(error as Error).message})`);
  });
  return new Map(
    sheets
      .filter(({ data }) => data.some((row) => row.length > 0))
      .map(({ sheet, data }) => [
        sheet,
        textInMemory(`the sheet "${sheet}" of ${file}`, Papa.unparse(data, { delimiter: '\t' })),
      ]),
  );
}
