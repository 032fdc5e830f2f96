// Principal components of a matrix that is mostly zeros, as binned spikes are.
import { sum } from '../../numerics/dense.ts';
import { leadingEigenpairs } from '../../numerics/eigen.ts';
import type { Projection } from '../dataset.ts';

/** A [rows, columns] matrix, column after column, without its zeros. Rows rise within a column. */
export interface SparseColumns {
  rowCount: number;
  offsets: Int32Array; // [columns + 1]
  rows: Int32Array;
  values: Float64Array;
}

/** Rows taken at a time, so that their entries stay in the processor's cache. */
const BLOCK_ROWS = 1024;
/** A component with less of the total sum of squares than this is rounding. */
export const RANK_TOLERANCE = 1e-10;

/** target[columns[i]] += scale · values[i], for i from `from` up to `to`. A dataset spends most of its time here. */
function addSparse(
  target: Float64Array,
  scale: number,
  columns: Uint16Array,
  values: Float64Array,
  from: number,
  to: number,
): void {
  let i = from | 0;
  for (const last = (to - 3) | 0; i < last; i = (i + 4) | 0) {
    target[columns[i]] += scale * values[i];
    target[columns[(i + 1) | 0]] += scale * values[(i + 1) | 0];
    target[columns[(i + 2) | 0]] += scale * values[(i + 2) | 0];
    target[columns[(i + 3) | 0]] += scale * values[(i + 3) | 0];
  }
  for (; i < to; i++) target[columns[i]] += scale * values[i];
}

/** Σ x and the lower triangle of Σ x xᵀ over the rows x that `mask` marks. The cost is in pairs of non-zeros. */
function moments(
  { rowCount, offsets, rows, values }: SparseColumns,
  mask: Uint8Array,
  progress: (done: number) => void,
): { sums: Float64Array; products: Float64Array } {
  const n = offsets.length - 1;
  const sums = new Float64Array(n);
  const products = new Float64Array(n * n);
  const productRows = Array.from(sums, (_, column) => products.subarray(column * n, (column + 1) * n));
  const cursors = offsets.slice(0, n);
  const sizes = new Int32Array(rowCount + BLOCK_ROWS);
  for (let entry = 0; entry < rows.length; entry++) sizes[rows[entry]] += mask[rows[entry]];
  // The entries met so far in each row of the block, packed row after row.
  const [starts, ends] = [new Int32Array(BLOCK_ROWS), new Int32Array(BLOCK_ROWS)];
  const seenColumns = new Uint16Array(BLOCK_ROWS * sizes.reduce((most, size) => Math.max(most, size)));
  const seenValues = new Float64Array(seenColumns.length);
  for (let first = 0; first < rowCount; first += BLOCK_ROWS) {
    progress(first / rowCount);
    for (let row = 1; row < BLOCK_ROWS; row++) starts[row] = starts[row - 1] + sizes[first + row - 1];
    ends.set(starts);
    for (let column = 0; column < n; column++) {
      let entry = cursors[column];
      for (; entry < offsets[column + 1] && rows[entry] < first + BLOCK_ROWS; entry++) {
        if (mask[rows[entry]] === 0) continue;
        const row = rows[entry] - first;
        const value = values[entry];
        seenColumns[ends[row]] = column;
        seenValues[ends[row]++] = value;
        sums[column] += value;
        addSparse(productRows[column], value, seenColumns, seenValues, starts[row], ends[row]);
      }
      cursors[column] = entry;
    }
  }
  return { sums, products };
}

/**
 * The leading eigenvectors of a covariance, as `loadings` [n, components], each with its largest entry positive.
 * @param floor the variance that a component must pass
 */
export function principalAxes(
  covariance: Float64Array,
  n: number,
  components: number,
  floor: number,
): { loadings: Float64Array; variances: Float64Array } {
  const varies =
    covariance.reduce((trace, value, at) => (at % (n + 1) === 0 ? trace + value : trace), 0) > floor;
  const pairs = varies
    ? leadingEigenpairs(covariance, n, components).filter(({ value }) => value > floor)
    : [];
  const loadings = new Float64Array(n * pairs.length);
  pairs.forEach(({ vector }, component) => {
    const sign = Math.sign(vector.reduce((most, value) => (Math.abs(value) > Math.abs(most) ? value : most)));
    vector.forEach((value, column) => (loadings[column * pairs.length + component] = sign * value));
  });
  return { loadings, variances: Float64Array.from(pairs, ({ value }) => value) };
}

/**
 * Centred, not scaled, on the rows that `mask` marks. There are fewer components than asked for where the rank is lower.
 */
export function fitPca(
  matrix: SparseColumns,
  mask: Uint8Array,
  components: number,
  progress: (done: number) => void = () => {},
): Projection {
  const n = matrix.offsets.length - 1;
  const count = sum(mask);
  const { sums, products: scatter } = moments(matrix, mask, progress);
  const means = sums.map((sum) => sum / count);
  let [squares, variance] = [0, 0];
  for (let i = 0; i < n; i++) {
    squares += scatter[i * n + i];
    for (let j = 0; j <= i; j++) scatter[i * n + j] -= sums[i] * means[j];
    variance += scatter[i * n + i];
  }
  const { loadings, variances } = principalAxes(scatter, n, components, RANK_TOLERANCE * squares);
  return { means, loadings, varianceExplained: variances.map((value) => value / variance) };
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
