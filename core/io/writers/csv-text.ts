// CSV as text. It needs nothing of Node, so the window can use it too.
import Papa from 'papaparse';
import type { Cell } from '../containers/table.ts';
import { distinctNames } from './table.ts';

/** A negative number is none, and is often the name of a group, as a choice of -1 is. */
const FORMULA = /^(?!-\d+(\.\d+)?$)[=+\-@\t\r]/;

/** A missing value is an empty cell. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
export function csvLines(rows: Cell[][]): string {
  const cells = rows.map((row) => row.map((cell) => (Number.isNaN(cell) ? null : cell)));
  return `${Papa.unparse(cells, { newline: '\n', escapeFormulae: FORMULA })}\n`;
}

/** With a header. */
export const csvText = ({ columns, rows }: { columns: string[]; rows: Cell[][] }): string =>
  csvLines([distinctNames(columns), ...rows]);
