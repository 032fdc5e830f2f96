// Principal components of a matrix that is mostly zeros, as binned spikes are.
import type { Projection } from './dataset.ts';
import { leadingEigenpairs } from './eigen.ts';

/** A [rows, columns] matrix, column after column, without its zeros. Rows rise within a column. */
export interface SparseColumns {
  rowCount: number;
  offsets: Int32Array; // [columns + 1]
  rows: Int32Array;
  values: Float64Array;
}

/** Rows taken at a time, so that their entries stay in the processor's cache. */
const BLOCK_ROWS = 512;
/** A component with less of the total sum of squares than this is rounding. */
const RANK_TOLERANCE = 1e-10;

/** Σ x and the lower triangle of Σ x xᵀ over the rows x that `mask` marks. The cost is in pairs of non-zeros. */
function moments(
  { rowCount, offsets, rows, values }: SparseColumns,
  mask: Uint8Array,
): { sums: Float64Array; products: Float64Array } {
  const n = offsets.length - 1;
  const sums = new Float64Array(n);
  const products = new Float64Array(n * n);
  const cursors = offsets.slice(0, n);
  // The entries met so far in each row of the block.
  const ends = new Int32Array(BLOCK_ROWS);
  const seenColumns = new Uint16Array(BLOCK_ROWS * n);
  const seenValues = new Float64Array(BLOCK_ROWS * n);
  for (let first = 0; first < rowCount; first += BLOCK_ROWS) {
    for (let row = 0; row < BLOCK_ROWS; row++) ends[row] = row * n;
    for (let column = 0; column < n; column++) {
      const own = column * n;
      let entry = cursors[column];
      for (; entry < offsets[column + 1] && rows[entry] < first + BLOCK_ROWS; entry++) {
        if (mask[rows[entry]] === 0) continue;
        const row = rows[entry] - first;
        const value = values[entry];
        const last = ends[row]++;
        seenColumns[last] = column;
        seenValues[last] = value;
        sums[column] += value;
        for (let at = row * n; at <= last; at++) products[own + seenColumns[at]] += value * seenValues[at];
      }
      cursors[column] = entry;
    }
  }
  return { sums, products };
}

/**
 * Centred, not scaled, on the rows that `mask` marks. There are fewer components than asked for where
 * the rank is lower. Each has its largest loading positive.
 */
export function fitPca(matrix: SparseColumns, mask: Uint8Array, components: number): Projection {
  const n = matrix.offsets.length - 1;
  const count = mask.reduce((sum, flag) => sum + flag, 0);
  const { sums, products: scatter } = moments(matrix, mask);
  const means = sums.map((sum) => sum / count);
  let [squares, variance] = [0, 0];
  for (let i = 0; i < n; i++) {
    squares += scatter[i * n + i];
    for (let j = 0; j <= i; j++) scatter[i * n + j] -= sums[i] * means[j];
    variance += scatter[i * n + i];
  }
  const floor = RANK_TOLERANCE * squares;
  const pairs =
    variance > floor ? leadingEigenpairs(scatter, n, components).filter(({ value }) => value > floor) : [];
  const loadings = new Float64Array(n * pairs.length);
  pairs.forEach(({ vector }, component) => {
    const sign = Math.sign(vector.reduce((most, value) => (Math.abs(value) > Math.abs(most) ? value : most)));
    vector.forEach((value, column) => (loadings[column * pairs.length + component] = sign * value));
  });
  return { means, loadings, varianceExplained: Float64Array.from(pairs, ({ value }) => value / variance) };
}

/** [rows, components] The scores of every row. */
export function project(
  { rowCount, offsets, rows, values }: SparseColumns,
  { means, loadings, varianceExplained }: Projection,
): Float64Array {
  const width = varianceExplained.length;
  const scores = new Float64Array(rowCount * width);
  const origin = new Float64Array(width);
  loadings.forEach((loading, at) => (origin[at % width] -= means[Math.floor(at / width)] * loading));
  for (let row = 0; row < rowCount; row++) scores.set(origin, row * width);
  const cursors = offsets.slice(0, -1);
  for (let end = BLOCK_ROWS; end < rowCount + BLOCK_ROWS; end += BLOCK_ROWS) {
    for (let column = 0; column < means.length; column++) {
      const own = column * width;
      let entry = cursors[column];
      for (; entry < offsets[column + 1] && rows[entry] < end; entry++) {
        const at = rows[entry] * width;
        const value = values[entry];
        for (let k = 0; k < width; k++) scores[at + k] += value * loadings[own + k];
      }
      cursors[column] = entry;
    }
  }
  return scores;
}
