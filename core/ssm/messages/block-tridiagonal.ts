// The block-tridiagonal system of a Gaussian chain, solved in O(T D³) by the Rauch-Tung-Striebel smoother in
// information form. `rows` [T, stride] is in the workspace.
import { LOG_2PI } from '../../numerics/dense.ts';
import { kernels, pointerTo } from '../../numerics/kernels.ts';
import type { Layout } from './moments.ts';

/**
 * Turns the coefficients of a trial's log density into x_t | x_{t+1} ~ N(a + Mᵀ x_{t+1}, S), with S and a in
 * row t's moment block and M in the next row's cross block.
 * @returns the entropy; NaN if the precision is not positive definite
 */
export function informationFilter(rows: Float64Array, { D, stride }: Layout): number {
  const T = rows.length / stride;
  return 0.5 * (T * D * (1 + LOG_2PI) - kernels.informationFilter(pointerTo(rows), T, D));
}

/** After `informationFilter`: turns the rows into moments. */
export function backwardSmooth(rows: Float64Array, { D, stride }: Layout): void {
  kernels.backwardSmooth(pointerTo(rows), rows.length / stride, D);
}

/** Both passes. Returns the entropy. */
export function solveChain(rows: Float64Array, layout: Layout): number {
  const entropy = informationFilter(rows, layout);
  backwardSmooth(rows, layout);
  return entropy;
}
