import { sum } from '../numerics/dense.ts';
import { range } from '../numerics/matrices.ts';
import type { Scores } from './result.ts';

/** Column `i` of an estimate against column `j` of the truth, both [bins, D], over the rows where both are known. */
export function compare(
  estimate: Float64Array,
  i: number,
  truth: Float64Array,
  j: number,
  D: number,
): { r2: number; correlation: number } {
  let count = 0, meanE = 0, meanT = 0, ee = 0, et = 0, tt = 0, error = 0; // prettier-ignore
  for (let at = 0; at < truth.length; at += D) {
    const e = estimate[at + i];
    const t = truth[at + j];
    if (Number.isNaN(e + t)) continue;
    const de = e - meanE;
    const dt = t - meanT;
    meanE += de / ++count;
    meanT += dt / count;
    ee += de * (e - meanE);
    et += de * (t - meanT);
    tt += dt * (t - meanT);
    error += (e - t) * (e - t);
  }
  return { r2: tt > 0 ? 1 - error / tt : NaN, correlation: et / Math.sqrt(ee * tt) };
}

export function score(estimate: Float64Array, truth: Float64Array, D: number): Scores {
  const columns = range(D).map((column) => compare(estimate, column, truth, column, D));
  const r2 = columns.map((column) => column.r2);
  const defined = r2.filter((value) => !Number.isNaN(value));
  return {
    r2,
    correlation: columns.map((column) => column.correlation),
    meanR2: sum(defined) / defined.length,
  };
}

/** The squared error wherever the truth is known. @param weights [D] what each column is multiplied by first */
export function weightedError(estimate: Float64Array, truth: Float64Array, weights: Float64Array): number {
  const D = weights.length;
  let total = 0;
  for (let at = 0; at < truth.length; at++) {
    if (!Number.isNaN(truth[at])) total += (weights[at % D] * (estimate[at] - truth[at])) ** 2;
  }
  return total;
}
