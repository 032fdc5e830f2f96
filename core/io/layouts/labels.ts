// Long tables, in which a column says which unit or trial each row belongs to.
import { checkUnitCount } from '../units/spike-trains.ts';
import type { Cell, Column } from '../containers/table.ts';
import { columnOf, columnValue, type Variable } from '../containers/variables.ts';

const byLabel = (a: Cell, b: Cell): number =>
  typeof a === 'number' && typeof b === 'number'
    ? a - b
    : String(a).localeCompare(String(b), 'en', { numeric: true });

export interface Coded {
  /** Per row, an index into `labels`, or −1. */
  codes: Int32Array;
  labels: Cell[];
  /** Per label, its first row. */
  firsts: number[];
}

/** Numbers a column's distinct values, in their own order. */
export function encode(column: Column, name: string): Coded {
  const seen = new Map<Cell, number>();
  const firsts: number[] = [];
  const codes = new Int32Array(column.length);
  for (let row = 0; row < column.length; row++) {
    const cell = column[row];
    let code = cell === null || cell === '' || Number.isNaN(cell) ? -1 : seen.get(cell);
    if (code === undefined) {
      seen.set(cell, (code = firsts.push(row) - 1));
      checkUnitCount(seen.size, name);
    }
    codes[row] = code;
  }
  const labels = [...seen.keys()].sort(byLabel);
  const order = labels.map((label) => seen.get(label) ?? 0);
  const ranks = new Int32Array(order.length);
  order.forEach((code, rank) => (ranks[code] = rank));
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) codes[row] = ranks[codes[row]];
  return { codes, labels, firsts: order.map((code) => firsts[code]) };
}

/** The columns that have one value for each label, with that value. */
export function constantColumns(columns: Variable[], { codes, firsts }: Coded): Variable[] {
  return columns.flatMap((item) => {
    const column = columnOf(item.value);
    if (!codes.every((code, row) => code < 0 || Object.is(column[row], column[firsts[code]]))) return [];
    const cells = firsts.map((row) => column[row]);
    return { ...item, value: columnValue(Array.isArray(column) ? cells : Float64Array.from(cells, Number)) };
  });
}
