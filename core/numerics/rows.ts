// Passes over whole tables in the workspace. A view with a row stride of 0 repeats one row, or sums into it.
import { kernels, pointerTo } from './kernels.ts';
import type { View } from './product.ts';

const start = ({ data, offset }: View): number => pointerTo(data, offset);

/** out [rows, width] += a. */
export function addRows(out: View, a: View, rows: number, width: number): void {
  kernels.addRows(start(out), 8 * out.rowStride, start(a), 8 * a.rowStride, rows, width);
}

/** The sum of the products of the entries of a and b, [rows, width]. */
export function dotRows(a: View, b: View, rows: number, width: number): number {
  return kernels.dotRows(start(a), 8 * a.rowStride, start(b), 8 * b.rowStride, rows, width);
}

/**
 * Row t of `out` += row t of `source` · matrix t [D, D]. Rows are taken in turn, so `source` may trail `out`.
 * @param repeat how many tables to do so in, and the entries from each to the next
 */
export function addMapped(
  out: View,
  source: View,
  matrices: View,
  rows: number,
  repeat: { tables: number; gap: number },
): void {
  // prettier-ignore
  kernels.addMapped(
    start(out), start(source), 8 * out.rowStride, start(matrices), 8 * matrices.rowStride,
    rows, Math.abs(out.rowStride), repeat.tables, 8 * repeat.gap,
  );
}

/**
 * Takes the largest entry of each row of `table` from that row, and from the same row of `other`.
 * @returns the sum of those entries
 */
export function shiftRows(table: View, rows: number, other?: View): number {
  return kernels.shiftRows(start(table), other ? start(other) : 0, rows, table.rowStride);
}

/** exp of the entries from `from` up to `to`, in place, each first held between `low` and `high` (at most ±700). */
export function expInPlace(values: Float64Array, from: number, to: number, low: number, high: number): void {
  kernels.exp(pointerTo(values, from), to - from, low, high);
}

/** Σ weight · log(value) over the entries from `from` up to `to`. The values are positive. */
export function weightedLog(weights: Float64Array, values: Float64Array, from: number, to: number): number {
  return kernels.weightedLog(pointerTo(weights, from), pointerTo(values, from), to - from);
}
