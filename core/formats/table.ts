/** null is a missing value. Booleans are 0 and 1. */
export type Cell = number | string | null;

/** A typed array marks a missing value with NaN. */
export type Column = ArrayLike<Cell>;

/** Columns by name, in the file's order, all of one length. A stored pandas index is left out. */
export type Table = Map<string, Column>;

/** The column as a list, with null for NaN. */
export function cellsOf(column: Column): Cell[] {
  return Array.from(column, (cell) => (Number.isNaN(cell) ? null : cell));
}
