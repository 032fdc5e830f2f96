// CSV and TSV tables, as spreadsheets and pandas save them.
import Papa from 'papaparse';
import { greatest, sideBySide } from '../../data/values.ts';
import { UserError } from '../../errors.ts';
import { checkArraySize, type Progress } from '../disk/files.ts';
import { unitInName } from '../names.ts';
import {
  type Layout,
  MISSING,
  parseNumber,
  readColumns,
  type TableText,
  textInFile,
} from './delimited-rows.ts';
import type { NdArray } from './npy.ts';
import { INDEX, type Table } from './table.ts';

const DELIMITERS = ['\t', ';', ',', '|'];
/** The delimiter and the header are told from this much. */
const HEAD_BYTES = 2 ** 20;
const HEAD_ROWS = 2000;
const MAX_COLUMNS = 100_000;

const filled = (row: string[]): number => row.filter((cell) => cell !== '').length;
const isText = (cell: string): boolean => parseNumber(cell) === null;

function parseRows(text: string, delimiter: string): { delimiter: string; rows: string[][]; width: number } {
  const { data } = Papa.parse<string[]>(text, { delimiter, newline: '\n', preview: HEAD_ROWS });
  const rows = data.map((row) => row.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')));
  const widths = rows.filter(filled).map((row) => row.length);
  return { delimiter, rows, width: widths.sort((a, b) => a - b)[widths.length >> 1] ?? 0 };
}

/** Columns may be named by whole numbers, beside a named one or as pandas numbers them. */
function isHeader(row: string[]): boolean {
  const numbers = row.filter((cell) => !isText(cell) && !MISSING.test(cell));
  if (!numbers.every((cell) => /^\d+$/.test(cell))) return false;
  if (row.some(isText)) return numbers.length === 0 || numbers.length > 2;
  const counted = row[0] === '' ? row.slice(1) : row;
  return row.length > 2 && counted.every((cell, column) => cell === String(column));
}

/** A second row of text above numbers gives their units, or else is the real header, under a title. */
function readHeader(rows: string[][], top: number): Pick<Layout, 'names' | 'skip'> {
  const [first, second = [], third = []] = rows.slice(top);
  const numbers = [...third.keys()].filter((column) => Number.isFinite(parseNumber(third[column])));
  const isSecond =
    numbers.length > 1 &&
    second.every((cell) => !Number.isFinite(parseNumber(cell))) &&
    numbers.some((column) => isText(second[column] ?? ''));
  if (!isSecond) return { names: first, skip: top + 1 };
  const units = second.map((cell) =>
    /^[[(]?[a-zµ]+[\])]?$/i.test(cell) ? unitInName(`in ${cell}`) : undefined,
  );
  const names = first.map((name, column) => (units[column] ? `${name} (${units[column]})` : name));
  return { names: units.some(Boolean) || filled(second) < filled(first) ? names : second, skip: top + 2 };
}

function findLayout(source: TableText): Layout & { hasHeader: boolean } {
  const file = source.label;
  const head = source.read(0, Buffer.allocUnsafe(Math.min(source.size, HEAD_BYTES)));
  const text = new TextDecoder().decode(head).replace(/\r\n?/g, '\n');
  if (text.includes('\0')) throw new UserError(`${file} is not UTF-8 text. Save it as "CSV UTF-8".`);
  const parses = DELIMITERS.map((delimiter) => parseRows(text, delimiter));
  // Spaces part the cells where they are all numbers, as numpy.savetxt writes them, or where a text file's rows all have as many.
  const spaced = parseRows(text, ' ');
  const isEven =
    /\.txt$/i.test(file) &&
    spaced.rows
      .filter(filled)
      .slice(0, -1)
      .every((row) => row.length === spaced.width);
  if (spaced.rows.every((row) => !row.includes('', 1) && (isEven || !row.some(isText)))) parses.push(spaced);
  const wide = parses.find(({ width, rows }) => width > 1 && !isLoneColumn(rows));
  const { delimiter, rows, width } = wide ?? parses[0];
  // The header is the first row to name every column in use, though pandas leaves its index unnamed.
  const used = greatest(rows.map(filled));
  const full = rows.findIndex(
    (row) => row.length >= width && filled(row) + Number(row[0] === '') >= used && filled(row) > 0,
  );
  if (full < 0)
    throw new UserError(`${file} holds no table. Save it again, with a first row that names the columns.`);
  const hasHeader = isHeader(rows[full]);
  const header = hasHeader ? readHeader(rows, full) : null;
  const columns = hasHeader ? rows[full].length : rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (columns > MAX_COLUMNS)
    throw new UserError(`${file} has over ${MAX_COLUMNS} columns, which is the limit. Save one spike a row.`);
  return {
    delimiter,
    hasHeader,
    names: header?.names ?? Array.from({ length: columns }, (_, column) => String(column + 1)),
    skip: header?.skip ?? 0,
    least: hasHeader ? width : 1,
    rowBytes: Math.max(columns, head.length / text.split('\n').length),
  };
}

/** One name above rows of two whole numbers: a lone column with decimal commas. */
function isLoneColumn(rows: string[][]): boolean {
  const [first, ...rest] = rows.filter(filled);
  return (
    first.length === 1 && rest.every((row) => row.length <= 2 && row.every((cell) => /^-?\d+$/.test(cell)))
  );
}

const noHeader = (text: TableText): UserError =>
  new UserError(`${text.label} has no header. Add a first row that names every column.`);

function readTable(text: TableText, layout: Layout, progress?: Progress): Table {
  const table: Table = new Map();
  readColumns(text, layout, progress).forEach((column, index) => {
    let name = layout.names[index].replace(/^#\s*(?=.)/, '');
    if (name === '' || /^Unnamed: \d+$/i.test(name)) {
      if (
        index > 0 ||
        layout.names.includes(INDEX) ||
        Array.from(column).every((cell) => cell === null || Number.isNaN(cell))
      )
        return;
      name = INDEX;
    }
    if (table.has(name)) throw new UserError(`${text.label} has two columns named "${name}". Rename one.`);
    table.set(name, column);
  });
  return table;
}

/** Reads a UTF-8 table with a header. Titles above the header, blank rows and pandas' index are passed over. */
export function readDelimited(path: string): Table {
  const text = textInFile(path);
  const table = readDelimitedOrMatrix(text);
  if (!(table instanceof Map)) throw noHeader(text);
  table.delete(INDEX);
  return table;
}

/** Numbers with no header are a matrix, whose short rows end in NaN. */
export function readDelimitedOrMatrix(text: TableText, progress?: Progress): Table | NdArray<Float64Array> {
  const layout = findLayout(text);
  if (layout.hasHeader) return readTable(text, layout, progress);
  const columns = readColumns(text, layout, progress);
  if (columns.some(Array.isArray)) throw noHeader(text);
  const shape = [columns[0].length, columns.length];
  checkArraySize(8 * shape[0] * shape[1], text.label);
  return { data: sideBySide(columns as Float64Array[], shape[0]), shape };
}
