// Principal components of a dense matrix [rows, columns], in which NaN is a missing value.
import { sum } from '../../numerics/dense.ts';
import { addProduct, columnsOf, rowsOf } from '../../numerics/product.ts';
import type { Projection } from '../dataset.ts';
import { runsWhere } from '../segments.ts';
import { columnMoments } from '../values.ts';
import { principalAxes, RANK_TOLERANCE } from './pca.ts';

const BLOCK_ROWS = 1024;

/** What to take for a value of column n. */
type Transform = (value: number, n: number) => number;

/** Some rows, a block at a time, so that a large matrix is never copied whole. Each block overwrites the last. */
function* blocksOf(
  values: Float64Array,
  width: number,
  spans: { from: number; to: number }[],
  transform: Transform,
): Generator<{ block: Float64Array; first: number; rows: number }> {
  const block = new Float64Array(Math.min(BLOCK_ROWS * width, values.length));
  for (const { from, to } of spans) {
    for (let first = from; first < to; first += BLOCK_ROWS) {
      const rows = Math.min(BLOCK_ROWS, to - first);
      for (let at = 0; at < rows * width; at += width)
        for (let n = 0; n < width; n++) block[at + n] = transform(values[first * width + at + n], n);
      yield { block: block.subarray(0, rows * width), first, rows };
    }
  }
}

/**
 * Centred, not scaled, on the rows that `mask` marks. Each covariance is from the rows that have both of its columns.
 * @returns with `total`, the variance that the shares are of
 */
export function fitDensePca(
  values: Float64Array,
  width: number,
  mask: Uint8Array,
  components: number,
): Projection & { total: number } {
  const spans = runsWhere([0, mask.length], (row) => mask[row]);
  const { mean: means, count: counts } = columnMoments(values, width, mask);
  const product = (transform: Transform): Float64Array => {
    const sums = new Float64Array(width * width);
    for (const { block, rows } of blocksOf(values, width, spans, transform))
      addProduct(rowsOf(sums, width), columnsOf(block, width), rowsOf(block, width), width, width, rows);
    return sums;
  };
  const rows = spans.reduce((sum, { from, to }) => sum + to - from, 0);
  const pairs = counts.every((count) => count === rows) ? null : product((value) => +!Number.isNaN(value));
  const covariance = product((value, n) => value - means[n] || 0).map(
    (sum, at) => sum / Math.max(pairs?.[at] ?? rows, 1),
  );
  const trace = means.reduce((sum, _, n) => sum + covariance[n * (width + 1)], 0);
  const { loadings, variances } = principalAxes(covariance, width, components, RANK_TOLERANCE * trace);
  // Covariances from different rows need not agree, and their eigenvalues can then pass the trace.
  const total = Math.max(trace, sum(variances));
  return { means, loadings, varianceExplained: variances.map((value) => value / total), total };
}

/** [rows, components] The scores of every row, in which a missing value counts as its column's mean. */
export function projectDense(
  values: Float64Array,
  { means, loadings }: Pick<Projection, 'means' | 'loadings'>,
): Float64Array {
  const [width, components] = [means.length, loadings.length / means.length];
  const scores = new Float64Array((values.length / width) * components);
  const all = [{ from: 0, to: values.length / width }];
  for (const { block, first, rows } of blocksOf(values, width, all, (value, n) => value - means[n] || 0)) {
    const out = rowsOf(scores, components, first * components);
    addProduct(out, rowsOf(block, width), rowsOf(loadings, components), rows, components, width);
  }
  return scores;
}
