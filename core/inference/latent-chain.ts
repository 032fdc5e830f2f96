import { invertInPlace, LOG_2PI } from '../numerics/dense.ts';
import type { Layout } from './moments.ts';

/** Solves the block-tridiagonal system of a Gaussian chain, in O(T D³). */
export class LatentChain {
  private readonly layout: Layout;
  private readonly square: Float64Array; // [D, D]
  private readonly covariance: Float64Array; // [D, D]
  private readonly vector: Float64Array; // [D]

  constructor(layout: Layout) {
    const { D } = layout;
    this.layout = layout;
    this.square = new Float64Array(D * D);
    this.covariance = new Float64Array(D * D);
    this.vector = new Float64Array(D);
  }

  /**
   * Turns the coefficients of a trial's log density into its moments, in place.
   * @param rows [T, stride]
   * @returns the entropy; NaN if the precision is not positive definite
   */
  solve(rows: Float64Array): number {
    const { D, stride } = this.layout;
    const logDeterminant = this.eliminate(rows);
    this.substitute(rows);
    return 0.5 * ((rows.length / stride) * D * (1 + LOG_2PI) - logDeterminant);
  }

  /**
   * Integrates x_1, x_2, … out in turn. That leaves x_t | x_{t+1} ~ N(a + Mᵀ x_{t+1}, S), with S and a
   * in bin t's own block and M in the cross block of bin t + 1.
   */
  private eliminate(rows: Float64Array): number {
    const { D, ownAt, meanAt, stride } = this.layout;
    const { square: S, covariance: M, vector: a } = this;
    let logDeterminant = 0;
    for (let row = 0; row < rows.length; row += stride) {
      const own = row + ownAt;
      for (let i = 0, at = own; i < D; i++) {
        for (let j = 0; j < i; j++) S[i * D + j] = -rows[at++];
        S[i * D + i] = -2 * rows[at++];
      }
      logDeterminant += invertInPlace(S, D);
      for (let i = 0, at = own; i < D; i++) {
        let total = 0;
        for (let k = 0; k < D; k++) total += S[i * D + k] * rows[own + meanAt + k];
        a[i] = total;
        for (let j = 0; j <= i; j++) rows[at++] = S[i * D + j];
      }
      for (let i = 0; i < D; i++) rows[own + meanAt + i] = a[i];

      const next = row + stride;
      if (next === rows.length) break;
      for (let i = 0, at = next + ownAt; i < D; i++) {
        const coupling = next + i * D;
        let pull = 0;
        for (let j = 0; j < D; j++) {
          let total = 0;
          for (let k = 0; k < D; k++) total += rows[coupling + k] * S[j * D + k];
          M[i * D + j] = total;
          pull += rows[coupling + j] * a[j];
        }
        rows[next + ownAt + meanAt + i] += pull;
        for (let j = 0; j <= i; j++) {
          let total = 0;
          for (let k = 0; k < D; k++) total += rows[coupling + k] * M[j * D + k];
          rows[at++] += j === i ? total / 2 : total;
        }
        for (let j = 0; j < D; j++) rows[coupling + j] = M[i * D + j];
      }
    }
    return logDeterminant;
  }

  private substitute(rows: Float64Array): void {
    const { D, ownAt, meanAt, stride } = this.layout;
    const { square: cross, covariance } = this;
    for (let row = rows.length - stride; row >= 0; row -= stride) {
      const own = row + ownAt;
      const mean = own + meanAt;
      const next = row + stride;
      if (next < rows.length) {
        const nextMean = mean + stride;
        // `covariance` is still that of x_{t+1}, and `cross` becomes Cov(x_t, x_{t+1}).
        for (let j = 0, at = own; j < D; j++) {
          let pull = 0;
          for (let i = 0; i < D; i++) {
            let total = 0;
            for (let k = 0; k < D; k++) total += covariance[i * D + k] * rows[next + k * D + j];
            cross[j * D + i] = total;
            pull += rows[next + i * D + j] * rows[nextMean + i];
          }
          rows[mean + j] += pull;
          for (let i = 0; i <= j; i++) {
            let total = 0;
            for (let k = 0; k < D; k++) total += cross[j * D + k] * rows[next + k * D + i];
            rows[at++] += total;
          }
        }
        for (let i = 0; i < D; i++) {
          const later = rows[nextMean + i];
          for (let j = 0; j < D; j++) rows[next + i * D + j] = cross[j * D + i] + later * rows[mean + j];
        }
      }
      for (let i = 0, at = own; i < D; i++) {
        for (let j = 0; j <= i; j++) {
          covariance[i * D + j] = covariance[j * D + i] = rows[at];
          rows[at++] += rows[mean + i] * rows[mean + j];
        }
      }
      rows[mean + D] = 1;
    }
  }
}
