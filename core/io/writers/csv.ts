import { appendFileSync, writeFileSync } from 'node:fs';
import { csvLines, csvText } from './csv-text.ts';
import type { ResultColumn } from './table.ts';

/** Written at a time, since a whole table can be longer than a string may be. */
const BLOCK_ROWS = 10_000;

/** UTF-8, with a header. */
export function writeCsv(path: string, columns: ResultColumn[]): void {
  writeFileSync(path, csvText({ columns: columns.map(({ name }) => name), rows: [] }));
  const rows = columns[0].cells.length;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const block = Array.from({ length: Math.min(BLOCK_ROWS, rows - first) }, (_, row) =>
      columns.map(({ cells }) => cells[first + row]),
    );
    appendFileSync(path, csvLines(block));
  }
}
