// CSV and TSV tables, as spreadsheets and pandas save them.
import { basename } from 'node:path';
import Papa from 'papaparse';
import { UserError } from '../errors.ts';
import { readBytes } from './files.ts';
import type { Cell, Table } from './table.ts';

const DELIMITERS = ['\t', ';', ','];
const MISSING = /^(|nan|na|n\/a|#n\/a|null|none)$/i;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const BOOLEAN = /^(true|false)$/i;
/** With a comma, this is either a decimal or a number in the thousands. */
const GROUPED = /^[+-]?[1-9]\d{0,2},\d{3}$/;
/** Thousands set apart by one mark, and decimals by another: 7,735.3 or 7.735,3. */
const GROUPED_DECIMAL = /^[+-]?\d{1,3}([,.\s])\d{3}(\1\d{3})*(?!\1)[,.]\d+$/;

const filled = (row: string[]): number => row.filter((cell) => cell !== '').length;

function parseRows(
  text: string,
  delimiter: string,
): { rows: string[][]; width: number; error?: Papa.ParseError } {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter });
  const rows = data.map((row) => row.map((cell) => cell.trim()));
  const widths = rows.filter(filled).map((row) => row.length);
  return { rows, width: widths.sort((a, b) => a - b)[widths.length >> 1] ?? 0, error: errors[0] };
}

function plainNumber(cell: string): string {
  if (BOOLEAN.test(cell)) return cell.toLowerCase() === 'true' ? '1' : '0';
  const ungrouped = GROUPED_DECIMAL.test(cell) ? cell.replace(/[,.\s](?=.*[,.])/g, '') : cell;
  return ungrouped.replace(',', '.').replace('−', '-');
}

/** Numbers if every cell is one or is missing, and text otherwise. */
function convert(cells: string[], label: string): Cell[] {
  const plain = cells.map((cell) => (MISSING.test(cell) ? null : plainNumber(cell)));
  if (!plain.every((cell) => cell === null || NUMBER.test(cell))) {
    return cells.map((cell, row) => (plain[row] === null ? null : cell));
  }
  const commas = cells.filter((cell) => cell.includes(','));
  const doubtful = commas.find((cell) => GROUPED.test(cell));
  // Another cell with a decimal comma settles it.
  if (doubtful && !commas.some((cell) => /,\d*$/.test(cell) && !GROUPED.test(cell))) {
    throw new UserError(
      `In ${label}, "${doubtful}" could have a decimal comma or a thousands separator. Save the table with decimal points and no separators.`,
    );
  }
  return plain.map((cell) => (cell === null ? null : Number(cell)));
}

/** Reads a UTF-8 table with a header. Titles above the header and blank rows are passed over. */
export function readDelimited(path: string): Table {
  const file = basename(path);
  const text = readBytes(path).toString('utf8').replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new UserError(`${file} is not UTF-8 text. Save it as "CSV UTF-8".`);
  const parses = DELIMITERS.map((delimiter) => parseRows(text, delimiter));
  const { rows, width, error } = parses.find((parse) => parse.width > 1) ?? parses[0];
  if (error) {
    throw new UserError(
      `Row ${(error.row ?? 0) + 1} of ${file} has a misplaced quote. Mend it, or save the table again.`,
    );
  }
  // The header is the first row to name every column in use, though pandas leaves its index unnamed.
  const used = rows.reduce((most, row) => Math.max(most, filled(row)), 0);
  const top = rows.findIndex(
    (row) => row.length >= width && filled(row) + Number(row[0] === '') >= used && filled(row) > 0,
  );
  if (top < 0 || rows[top].some((cell) => NUMBER.test(cell))) {
    throw new UserError(`${file} has no header. Add a first row that names the columns.`);
  }
  const header = rows[top];
  const end = rows.findLastIndex(filled) + 1;
  const body = rows.slice(top + 1, end).filter((row, index) => {
    // With one column, a blank line is a missing value.
    if (filled(row) === 0) return width === 1;
    if (row.length >= width && filled(row.slice(header.length)) === 0) return true;
    throw new UserError(
      `Row ${top + index + 2} of ${file} has ${row.length} cells, and the header has ${header.length}. Mend or delete that row.`,
    );
  });
  const table: Table = new Map();
  header.forEach((name, column) => {
    if (name === '' || /^Unnamed: \d+$/.test(name)) return;
    if (table.has(name)) throw new UserError(`${file} has two columns named "${name}". Rename one.`);
    const cells = body.map((row) => row[column] ?? '');
    table.set(name, convert(cells, `column "${name}" of ${file}`));
  });
  return table;
}
