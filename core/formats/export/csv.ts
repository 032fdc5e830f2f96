import { appendFileSync, writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { distinctNames, type ResultColumn } from './table.ts';

/** Written at a time, since a whole table can be longer than a string may be. */
const BLOCK_ROWS = 10_000;

/** Text that a spreadsheet would run as a formula gets an apostrophe before it. */
const lines = (rows: unknown[][]): string =>
  `${Papa.unparse(rows, { newline: '\n', escapeFormulae: /^[=+\-@\t\r]/ })}\n`;

/** UTF-8, with a header. A missing value is an empty cell. */
export function writeCsv(path: string, columns: ResultColumn[]): void {
  writeFileSync(path, lines([distinctNames(columns.map(({ name }) => name))]));
  const rows = columns[0].cells.length;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const block = Array.from({ length: Math.min(BLOCK_ROWS, rows - first) }, (_, row) =>
      columns.map(({ cells }) => (Number.isNaN(cells[first + row]) ? null : cells[first + row])),
    );
    appendFileSync(path, lines(block));
  }
}
