// The expected log density of Gaussian observations, and its M-step. A missing value adds no evidence.
import type { Emissions } from '../models/model.ts';
import { addScaled, dot, invertInPlace, LOG_2PI } from '../numerics/dense.ts';
import { flatten } from '../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf } from '../numerics/product.ts';
import { addSquare, unpack, type Layout } from './moments.ts';
import { VARIANCE_FLOOR, type Prior } from './prior.ts';

/** Sums over bins, of v = (x, 1) and of r = y − d, which keeps them exact however far y is from 0. */
export interface EmissionStatistics {
  vv: Float64Array; // [own]
  /** [N, own] The part of `vv` from the bins in which each channel is missing. */
  missed: Float64Array;
  rv: Float64Array; // [N, D + 1]
  rr: Float64Array; // [N]
}

export class GaussianTerm {
  /** [T, own] The coefficients of log p(y_t | x_t) in the loaded trial. */
  readonly evidence: Float64Array;

  private readonly layout: Layout;
  private readonly d: Float64Array;
  private readonly precision: Float64Array; // [N]; 0 for a channel that is not used
  private readonly projection: Float64Array; // [N, D] C / obsVar
  private readonly ofChannel: Float64Array; // [N, own] what each channel adds to the evidence, whatever its value
  private readonly ofAll: Float64Array; // [own]
  private readonly residuals: Float64Array; // [T, N]; 0 where missing
  private y: Float64Array = new Float64Array();
  private complete = true;

  constructor({ C, d, obsVar, used }: Emissions, layout: Layout, maxBins: number) {
    const { D, own } = layout;
    const N = d.length;
    this.layout = layout;
    this.d = d;
    this.precision = obsVar.map((variance, n) => (used[n] ? 1 / variance : 0));
    this.projection = C.map((loading, at) => loading * this.precision[Math.floor(at / D)]);
    this.ofChannel = new Float64Array(N * own);
    this.ofAll = new Float64Array(own);
    for (let n = 0; n < N; n++) {
      if (!used[n]) continue;
      addSquare(this.ofChannel, n * own, -0.5 * this.precision[n], C, n * D, D);
      this.ofChannel[(n + 1) * own - 1] = -0.5 * (LOG_2PI + Math.log(obsVar[n]));
      addScaled(this.ofAll, 0, 1, this.ofChannel, n * own, own);
    }
    this.evidence = new Float64Array(maxBins * own);
    this.residuals = new Float64Array(maxBins * N);
  }

  /** @param y [T, N] one trial */
  load(y: Float64Array): void {
    const { d, precision, evidence, residuals, ofAll } = this;
    const { D, own, meanAt } = this.layout;
    const N = d.length;
    const T = y.length / N;
    this.y = y;
    this.complete = true;
    for (let t = 0; t < T; t++) {
      for (let i = 0; i < own; i++) evidence[t * own + i] = ofAll[i];
      let misfit = 0;
      for (let n = 0; n < N; n++) {
        let residual = y[t * N + n] - d[n];
        if (Number.isNaN(residual)) {
          residual = 0;
          this.complete = false;
          addScaled(evidence, t * own, -1, this.ofChannel, n * own, own);
        }
        residuals[t * N + n] = residual;
        misfit += precision[n] * residual * residual;
      }
      evidence[(t + 1) * own - 1] -= misfit / 2;
    }
    addProduct(rowsOf(evidence, own, meanAt), rowsOf(residuals, N), rowsOf(this.projection, D), T, D, N);
  }

  expect(moments: Float64Array, T: number): number {
    const { own, ownAt, stride } = this.layout;
    let value = 0;
    for (let t = 0; t < T; t++) value += dot(this.evidence, t * own, moments, t * stride + ownAt, own);
    return value;
  }

  /** Adds this term's coefficients to `rows` [T, stride]. */
  addQuadratic(rows: Float64Array, T: number): void {
    const { own, ownAt, stride } = this.layout;
    for (let t = 0; t < T; t++) addScaled(rows, t * stride + ownAt, 1, this.evidence, t * own, own);
  }

  addStatistics({ vv, missed, rv, rr }: EmissionStatistics, moments: Float64Array, T: number): void {
    const { y, residuals } = this;
    const { D, own, ownAt, meanAt, stride } = this.layout;
    const N = rr.length;
    addProduct(
      rowsOf(rv, D + 1),
      columnsOf(residuals, N),
      rowsOf(moments, stride, ownAt + meanAt),
      N,
      D + 1,
      T,
    );
    for (let t = 0; t < T; t++) {
      addScaled(vv, 0, 1, moments, t * stride + ownAt, own);
      for (let n = 0; n < N; n++) rr[n] += residuals[t * N + n] * residuals[t * N + n];
      if (this.complete) continue;
      for (let n = 0; n < N; n++) {
        if (Number.isNaN(y[t * N + n])) addScaled(missed, n * own, 1, moments, t * stride + ownAt, own);
      }
    }
  }
}

/** Least squares for each channel. A channel that is not used is fitted too, unless it is constant. */
export function maximiseEmissions(
  emissions: Emissions,
  { vv, missed, rv, rr }: EmissionStatistics,
  { variance }: Prior,
  { D, own }: Layout,
): Emissions {
  const next = {
    ...emissions,
    C: emissions.C.slice(),
    d: emissions.d.slice(),
    obsVar: emissions.obsVar.slice(),
  };
  const inverseOf = (packed: Float64Array): Float64Array | null => {
    const matrix = flatten(unpack(packed, 0, D + 1));
    return packed[own - 1] > 0.5 && !Number.isNaN(invertInPlace(matrix, D + 1)) ? matrix : null;
  };
  const whenComplete = inverseOf(vv);
  const weights = new Float64Array(D + 1);
  for (let n = 0; n < rr.length; n++) {
    const missing = missed[(n + 1) * own - 1];
    const inverse = missing === 0 ? whenComplete : inverseOf(vv.map((all, i) => all - missed[n * own + i]));
    if (!inverse || variance[n] === 0) continue;
    for (let i = 0; i <= D; i++) weights[i] = dot(inverse, i * (D + 1), rv, n * (D + 1), D + 1);
    next.C.set(weights.subarray(0, D), n * D);
    next.d[n] += weights[D];
    const unexplained = (rr[n] - dot(weights, 0, rv, n * (D + 1), D + 1)) / (vv[own - 1] - missing);
    next.obsVar[n] = Math.max(unexplained, VARIANCE_FLOOR * variance[n]);
  }
  return next;
}
