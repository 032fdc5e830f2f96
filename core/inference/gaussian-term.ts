// The expected log density of Gaussian observations, and its M-step.
import type { GaussianEmissions } from '../models/model.ts';
import { addScaled, dot, invertInPlace, LOG_2PI } from '../numerics/dense.ts';
import { flatten } from '../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf } from '../numerics/product.ts';
import { EmissionTerm, partsOf } from './emission-term.ts';
import { addSquare, unpack, type Layout } from './moments.ts';
import type { Prior } from './prior.ts';

/**
 * Sums over bins, for v = (x, 1) and r = y − d, which keeps them exact however far y is from 0:
 * of v vᵀ; of the part of that from the bins in which each channel is missing; of r v; and of r².
 */
function sumsOf(sums: Float64Array, N: number, { D, own }: Layout): Float64Array[] {
  return partsOf(sums, own, N * own, N * (D + 1), N);
}

export class GaussianTerm extends EmissionTerm {
  override readonly sumsLength: number;

  private readonly d: Float64Array;
  private readonly precision: Float64Array; // [N]; 0 for a channel that is not used
  private readonly projection: Float64Array; // [N, D] C / obsVar
  private readonly ofChannel: Float64Array; // [N, own] what each channel adds to the evidence, whatever its value
  private readonly ofAll: Float64Array; // [own]
  private readonly residuals: Float64Array; // [T, N]; 0 where missing
  private y: Float64Array = new Float64Array();
  private complete = true;

  constructor({ C, d, obsVar, used }: GaussianEmissions, layout: Layout, maxBins: number) {
    super(layout, maxBins);
    const { D, own } = layout;
    const N = d.length;
    this.sumsLength = own + N * (own + D + 2);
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

    this.residuals = new Float64Array(maxBins * N);
  }

  override load(y: Float64Array): void {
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

  override addStatistics(sums: Float64Array, moments: Float64Array): void {
    const { y, residuals } = this;
    const { D, own, ownAt, meanAt, stride } = this.layout;
    const N = this.d.length;
    const T = moments.length / stride;
    const [vv, missed, rv, rr] = sumsOf(sums, N, this.layout);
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
export function maximiseGaussian(
  emissions: GaussianEmissions,
  sums: Float64Array,
  { noiseFloor }: Prior,
  layout: Layout,
): GaussianEmissions {
  const { D, own } = layout;
  const [vv, missed, rv, rr] = sumsOf(sums, noiseFloor.length, layout);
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
    if (!inverse || noiseFloor[n] === 0) continue;
    for (let i = 0; i <= D; i++) weights[i] = dot(inverse, i * (D + 1), rv, n * (D + 1), D + 1);
    next.C.set(weights.subarray(0, D), n * D);
    next.d[n] += weights[D];
    const unexplained = (rr[n] - dot(weights, 0, rv, n * (D + 1), D + 1)) / (vv[own - 1] - missing);
    next.obsVar[n] = Math.max(unexplained, noiseFloor[n]);
  }
  return next;
}
