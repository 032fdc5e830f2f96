// Gaussian emissions with a diagonal covariance, as ssm's GaussianEmissions.
import { addScaled, dot, invertInPlace, LOG_2PI } from '../../numerics/dense.ts';
import { copyToWorkspace, kernels, pointerTo, workspace } from '../../numerics/kernels.ts';
import { flatten } from '../../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf, type View } from '../../numerics/product.ts';
import { addRows } from '../../numerics/rows.ts';
import { EmissionTerm, partsOf, type EmissionFamily } from './emission-term.ts';
import { addSquare, unpack, type Layout } from '../messages/moments.ts';
import { VARIANCE_FLOOR, type Prior } from '../priors.ts';
import type { Emissions } from './families.ts';
import type { Exogenous } from '../series.ts';

/**
 * Sums over bins, for v = (x, 1) and r = y − d, which keeps them exact however far y is from 0:
 * of v vᵀ; of the part of that from the bins in which each channel is missing; of r v; and of r².
 */
function sumsOf(sums: Float64Array, N: number, { D, momentSize }: Layout): Float64Array[] {
  return partsOf(sums, momentSize, N * momentSize, N * (D + 1), N);
}

/** The Gaussian term of the ELBO. The Kalman smoother takes it a block of bins at a time, by `centre`. */
export class GaussianTerm extends EmissionTerm {
  /** [momentSize] What a bin with no missing value adds to the evidence, whatever its values. */
  readonly ofAll: Float64Array;

  private readonly d: Float64Array;
  private readonly weights: Float64Array; // [N] −½ / obsVar; 0 for a channel that is not used
  private readonly projection: Float64Array; // [N, D] C / obsVar
  private readonly ofChannel: Float64Array; // [N, momentSize] each channel's part of `ofAll`

  // Of the bins last given to `centre`.
  private readonly residuals: Float64Array; // [T, N]; 0 where missing
  private readonly misfits: Float64Array; // [T] −½ Σ_n r² / obsVar
  private readonly residualSums: Float64Array; // [2, N] Σ_t r and Σ_t r²
  private y: Float64Array = new Float64Array();
  private complete = true;

  constructor({ C, d, obsVar, used }: Emissions<'gaussian'>, layout: Layout, maxBins: number) {
    super(layout, maxBins);
    const { D, momentSize } = layout;
    const N = d.length;
    this.d = copyToWorkspace(d);
    this.weights = workspace(N);
    this.projection = workspace(N * D);
    this.ofChannel = workspace(N * momentSize);
    this.ofAll = workspace(momentSize);
    for (let n = 0; n < N; n++) {
      if (!used[n]) continue;
      this.weights[n] = -0.5 / obsVar[n];
      addScaled(this.projection, n * D, 1 / obsVar[n], C, n * D, D);
      addSquare(this.ofChannel, n * momentSize, this.weights[n], C, n * D, D);
      this.ofChannel[(n + 1) * momentSize - 1] = -0.5 * (LOG_2PI + Math.log(obsVar[n]));
      addScaled(this.ofAll, 0, 1, this.ofChannel, n * momentSize, momentSize);
    }
    this.residuals = workspace(maxBins * N);
    this.misfits = workspace(maxBins);
    this.residualSums = workspace(2 * N);
  }

  /** Takes the residuals of some bins, for the two methods that follow. */
  centre(y: Float64Array, withMisfits = false, offsets?: Float64Array): void {
    const { d, weights, residuals, misfits, residualSums } = this;
    residuals.set((this.y = y));
    if (offsets) addScaled(residuals, 0, -1, offsets, 0, y.length);
    // prettier-ignore
    this.complete = !kernels.centre(
      pointerTo(residuals), y.length / d.length, d.length,
      pointerTo(d), pointerTo(weights), withMisfits ? pointerTo(misfits) : 0, pointerTo(residualSums),
    );
  }

  /** Adds the evidence's coefficients of x to `out` [T, D]. */
  addLinear(out: View): void {
    const [N, D] = [this.d.length, this.layout.D];
    addProduct(out, rowsOf(this.residuals, N), rowsOf(this.projection, D), this.y.length / N, D, N);
  }

  /** Adds to the sums of r v and of r², given the means of x [T, D]. */
  addResidualSums(sums: Float64Array, means: View): void {
    const [N, D] = [this.d.length, this.layout.D];
    const [, , rv, rr] = sumsOf(sums, N, this.layout);
    addProduct(rowsOf(rv, D + 1), columnsOf(this.residuals, N), means, N, D, this.y.length / N);
    for (let n = 0; n < N; n++) {
      rv[n * (D + 1) + D] += this.residualSums[n];
      rr[n] += this.residualSums[N + n];
    }
  }

  /** The expected log density of bins with no missing value, from their sums. */
  expectFrom(sums: Float64Array): number {
    const [N, { D, momentSize }] = [this.d.length, this.layout];
    const [vv, , rv, rr] = sumsOf(sums, N, this.layout);
    let value = dot(this.ofAll, 0, vv, 0, momentSize) + dot(this.weights, 0, rr, 0, N);
    for (let n = 0; n < N; n++) value += dot(this.projection, n * D, rv, n * (D + 1), D);
    return value;
  }

  override load(y: Float64Array, exogenous?: Exogenous): void {
    const { evidence } = this;
    const { momentSize, meanOffset } = this.layout;
    const T = y.length / this.d.length;
    this.centre(y, true, exogenous?.emissionOffsets);
    addRows(rowsOf(evidence.fill(0, 0, T * momentSize), momentSize), rowsOf(this.ofAll, 0), T, momentSize);
    addRows(rowsOf(evidence, momentSize, momentSize - 1), rowsOf(this.misfits, 1), T, 1);
    this.addLinear(rowsOf(evidence, momentSize, meanOffset));
    this.eachMissing((t, n) =>
      addScaled(evidence, t * momentSize, -1, this.ofChannel, n * momentSize, momentSize),
    );
  }

  override addStatistics(sums: Float64Array, moments: Float64Array): void {
    const { momentSize, momentOffset, meanOffset, stride } = this.layout;
    const [vv, missed] = sumsOf(sums, this.d.length, this.layout);
    this.addResidualSums(sums, rowsOf(moments, stride, momentOffset + meanOffset));
    addRows(rowsOf(vv, 0), rowsOf(moments, stride, momentOffset), moments.length / stride, momentSize);
    this.eachMissing((t, n) =>
      addScaled(missed, n * momentSize, 1, moments, t * stride + momentOffset, momentSize),
    );
  }

  private eachMissing(visit: (bin: number, channel: number) => void): void {
    if (this.complete) return;
    const [{ y }, N] = [this, this.d.length];
    for (let at = 0; at < y.length; at++) if (Number.isNaN(y[at])) visit(Math.floor(at / N), at % N);
  }
}

/**
 * The most precision that one channel may lend a latent of unit variance. The noise floor keeps it far lower, unless
 * x hardly varies in the bins where the channel is present. Least squares then gives loadings without bound.
 */
const SHARPEST = 1e3 / VARIANCE_FLOOR;

/**
 * Least squares for each channel. A channel that is not used is fitted too, unless it is constant. One whose bins
 * do not settle its loadings stays as it was.
 */
function leastSquares(
  emissions: Emissions<'gaussian'>,
  sums: Float64Array,
  { noiseFloor }: Prior,
  layout: Layout,
): Emissions<'gaussian'> {
  const { D, momentSize } = layout;
  const [vv, missed, rv, rr] = sumsOf(sums, noiseFloor.length, layout);
  const next = {
    ...emissions,
    C: emissions.C.slice(),
    d: emissions.d.slice(),
    obsVar: emissions.obsVar.slice(),
  };
  const inverseOf = (packed: Float64Array): Float64Array | null => {
    const matrix = flatten(unpack(packed, 0, D + 1));
    return packed[momentSize - 1] > 0.5 && !Number.isNaN(invertInPlace(matrix, D + 1)) ? matrix : null;
  };
  const whenComplete = inverseOf(vv);
  const weights = new Float64Array(D + 1);
  for (let n = 0; n < rr.length; n++) {
    const missing = missed[(n + 1) * momentSize - 1];
    const inverse =
      missing === 0 ? whenComplete : inverseOf(vv.map((all, i) => all - missed[n * momentSize + i]));
    if (!inverse || noiseFloor[n] === 0) continue;
    for (let i = 0; i <= D; i++) weights[i] = dot(inverse, i * (D + 1), rv, n * (D + 1), D + 1);
    const unexplained = (rr[n] - dot(weights, 0, rv, n * (D + 1), D + 1)) / (vv[momentSize - 1] - missing);
    const noise = Math.max(unexplained, noiseFloor[n]);
    if (dot(weights, 0, weights, 0, D) > SHARPEST * noise) continue;
    next.C.set(weights.subarray(0, D), n * D);
    next.d[n] += weights[D];
    next.obsVar[n] = noise;
  }
  return next;
}

export const gaussian: EmissionFamily<Emissions<'gaussian'>> = {
  initialise: ({ mean, variance, used }, D) => ({
    family: 'gaussian',
    C: new Float64Array(mean.length * D),
    d: mean,
    used,
    obsVar: variance,
  }),
  term: (emissions, layout, maxBins) => new GaussianTerm(emissions, layout, maxBins),
  sumsLength: (N, { D, momentSize }) => momentSize + N * (momentSize + D + 2),
  mStep: leastSquares,
  noiseVariance: ({ obsVar }) => obsVar,
  sampler:
    ({ obsVar }, { normal }) =>
    (mean, n) =>
      mean + Math.sqrt(obsVar[n]) * normal(),
};
