// What the families of counts share: a mean of exp(c · x + d), Newton steps on c and d, and a Gaussian prior on c.
import { addScaled, dot, invertInPlace } from '../../numerics/dense.ts';
import { workspace } from '../../numerics/kernels.ts';
import { flatten } from '../../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf, setProduct } from '../../numerics/product.ts';
import { expInPlace } from '../../numerics/rows.ts';
import { addSquare, multiplyPacked, unpack, type Layout } from '../messages/moments.ts';
import type { Prior } from '../priors.ts';
import type { Channels } from './channels.ts';
import { EmissionTerm, partsOf } from './emission-term.ts';
import type { Emissions } from './families.ts';

/** exp of more than this is no count that anyone recorded. The cap keeps a wild trial step finite. */
const MAX_LOG_RATE = 200;

export const sumsLength = (N: number, { D, momentSize, meanOffset }: Layout): number =>
  N * (D + 1 + momentSize + meanOffset);

/** Sums over bins, for v = (m, 1): of count · v, of rate · (Σ, v), and of rate · m mᵀ. */
function sumsOf(sums: Float64Array, N: number, { D, momentSize, meanOffset }: Layout): Float64Array[] {
  return partsOf(sums, N * (D + 1), N * momentSize, N * meanOffset);
}

/**
 * A term whose slope in each unit's linear predictor is `counts` − `rates`, and whose curvature is `rates`. For Poisson
 * counts those are the counts and their expectations. Another family's are working values, as in a GLM's Newton steps.
 */
export class LogLinkTerm extends EmissionTerm {
  override readonly quadratic = false;

  protected readonly N: number;
  /** [T, N] After `expect`. Both are 0 where a count is missing or its unit is not used. */
  protected readonly rates: Float64Array;
  protected readonly counts: Float64Array;
  /** [N, momentSize] The log of a unit's expected count is its row of this, dotted with the bin's row of `central`. */
  protected readonly weights: Float64Array;
  protected readonly central: Float64Array; // [T, momentSize] (Σ's lower triangle, m, 1)
  protected readonly linear: Float64Array; // [T, D + 1] Σ_n count · (c, d)
  protected offsets: Float64Array | undefined;

  constructor({ C, d }: Emissions, layout: Layout, maxBins: number) {
    super(layout, maxBins);
    const { D, momentSize, meanOffset } = layout;
    const N = (this.N = d.length);
    this.weights = workspace(N * momentSize);
    for (let n = 0; n < N; n++) {
      addSquare(this.weights, n * momentSize, 0.5, C, n * D, D);
      addScaled(this.weights, n * momentSize + meanOffset, 1, C, n * D, D);
      this.weights[n * momentSize + meanOffset + D] = d[n];
    }
    this.rates = workspace(maxBins * N);
    this.counts = workspace(maxBins * N);
    this.central = workspace(maxBins * momentSize);
    this.linear = workspace(maxBins * (D + 1));
  }

  /** Sets `central` from q(x)'s moments, and returns how many bins they have. */
  protected centre(moments: Float64Array): number {
    const { central } = this;
    const { D, momentSize, momentOffset, meanOffset, stride } = this.layout;
    const T = moments.length / stride;
    for (let t = 0; t < T; t++) {
      const from = t * stride + momentOffset;
      const mean = from + meanOffset;
      for (let i = 0, at = 0; i < D; i++) {
        for (let j = 0; j <= i; j++, at++)
          central[t * momentSize + at] = moments[from + at] - moments[mean + i] * moments[mean + j];
      }
      for (let i = meanOffset; i < momentSize; i++) central[t * momentSize + i] = moments[from + i];
    }
    return T;
  }

  /** After `centre`: writes E exp(c · x + d) = exp(c · m + d + ½ cᵀ Σ c) to `out` [T, N]. */
  protected setMeans(out: Float64Array, T: number): void {
    const { N, central, weights, offsets } = this;
    const { momentSize } = this.layout;
    setProduct(out, rowsOf(central, momentSize), columnsOf(weights, momentSize), T, N, momentSize);
    if (offsets) addScaled(out, 0, 1, offsets, 0, T * N);
    expInPlace(out, 0, T * N, -MAX_LOG_RATE, MAX_LOG_RATE);
  }

  override linearise(moments: Float64Array): void {
    const { N, evidence, central, linear, rates } = this;
    const { D, momentSize, momentOffset, meanOffset, stride } = this.layout;
    const T = moments.length / stride;
    setProduct(evidence, rowsOf(rates, N), rowsOf(this.weights, momentSize), T, momentSize, N);
    for (let t = 0; t < T; t++) {
      const row = t * momentSize;
      const mean = row + meanOffset;
      for (let i = 0; i < D; i++) evidence[mean + i] = linear[t * (D + 1) + i] - evidence[mean + i];
      // The curvature Σ_n rate c cᵀ, about the mean.
      for (let i = 0, at = row; i < D; i++) {
        for (let j = 0; j <= i; j++, at++) {
          evidence[mean + i] += evidence[at] * central[mean + j];
          evidence[mean + j] += evidence[at] * central[mean + i];
          evidence[at] = -evidence[at];
        }
      }
      // The constant makes the tangent's expectation the term's own.
      evidence[mean + D] =
        this.expectBin(t, moments) - dot(evidence, row, moments, t * stride + momentOffset, momentSize - 1);
    }
  }

  override addStatistics(sums: Float64Array, moments: Float64Array): void {
    const { N, rates, central, evidence: outer } = this;
    const { D, momentSize, meanOffset, stride } = this.layout;
    const T = moments.length / stride;
    const [byCount, byRate, outerByRate] = sumsOf(sums, N, this.layout);
    for (let t = 0; t < T; t++) {
      const mean = t * momentSize + meanOffset;
      for (let i = 0, at = t * momentSize; i < D; i++)
        for (let j = 0; j <= i; j++) outer[at++] = central[mean + i] * central[mean + j];
    }
    addProduct(
      rowsOf(byCount, D + 1),
      columnsOf(this.counts, N),
      rowsOf(central, momentSize, meanOffset),
      N,
      D + 1,
      T,
    );
    addProduct(
      rowsOf(byRate, momentSize),
      columnsOf(rates, N),
      rowsOf(central, momentSize),
      N,
      momentSize,
      T,
    );
    addProduct(
      rowsOf(outerByRate, meanOffset),
      columnsOf(rates, N),
      rowsOf(outer, momentSize),
      N,
      meanOffset,
      T,
    );
  }
}

/** `length` times a Newton step for each unit, which the caller must check. No entry moves by more than 1. */
export function newtonStep<E extends Emissions>(
  emissions: E,
  sums: Float64Array,
  { strength }: Prior,
  layout: Layout,
  length: number,
): E {
  const { D, momentSize, meanOffset } = layout;
  const N = emissions.d.length;
  const [byCount, byRate, outerByRate] = sumsOf(sums, N, layout);
  const [C, d] = [emissions.C.slice(), emissions.d.slice()];
  const ridge = strength.loading ** -2;
  const spread = new Float64Array(D + 1);
  for (let n = 0; n < N; n++) {
    if (!emissions.used[n]) continue;
    multiplyPacked(spread, 0, byRate, n * momentSize, C, n * D, D);
    const gradient = spread.map(
      (entry, i) =>
        byCount[n * (D + 1) + i] -
        byRate[n * momentSize + meanOffset + i] -
        (i < D ? entry + ridge * C[n * D + i] : 0),
    );
    const packed = byRate.slice(n * momentSize, (n + 1) * momentSize);
    addScaled(packed, 0, 1, outerByRate, n * meanOffset, meanOffset);
    const inverse = flatten(unpack(packed, 0, D + 1));
    for (let i = 0; i <= D; i++) inverse[i * (D + 2)] += ridge;
    invertInPlace(inverse, D + 1);
    const step = gradient.map((_, i) => dot(inverse, i * (D + 1), gradient, 0, D + 1));
    const scale = length / Math.max(1, ...step.map(Math.abs));
    addScaled(C, n * D, scale, step, 0, D);
    d[n] += scale * step[D];
  }
  return { ...emissions, C, d };
}

/** Each unit at its mean count, whatever x is. */
export const atMeanCounts = ({ mean, used }: Channels, D: number): Omit<Emissions<'poisson'>, 'family'> => ({
  C: new Float64Array(mean.length * D),
  d: mean.map((count) => Math.log(Math.max(count, 1e-12))),
  used,
});

export const loadingsLogPrior = ({ C }: Emissions, { strength }: Prior): number =>
  (-0.5 * dot(C, 0, C, 0, C.length)) / strength.loading ** 2;
