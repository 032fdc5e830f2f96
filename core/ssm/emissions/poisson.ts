// Poisson counts with a log link. Under a Gaussian q(x), E exp(c · x + d) = exp(c · m + d + ½ cᵀ Σ c).
import { randomPoisson } from 'd3-random';
import { addScaled, dot, invertInPlace, sum } from '../../numerics/dense.ts';
import { logFactorial } from '../../numerics/distributions.ts';
import { workspace } from '../../numerics/kernels.ts';
import { flatten, range } from '../../numerics/matrices.ts';
import { addProduct, columnsOf, rowsOf, setProduct } from '../../numerics/product.ts';
import { expInPlace } from '../../numerics/rows.ts';
import { calmPoint } from './calm-point.ts';
import { EmissionTerm, partsOf, type EmissionFamily, type Overshoot } from './emission-term.ts';
import { addSquare, multiplyPacked, unpack, type Layout, meansOf } from '../messages/moments.ts';
import type { Prior } from '../priors.ts';
import type { Emissions } from './families.ts';
import type { Exogenous } from '../series.ts';

/** exp of more than this is no count that anyone recorded. The cap keeps a wild trial step finite. */
const MAX_LOG_RATE = 200;
/**
 * The most spikes that a first q(x) may expect in a bin, as a multiple of those seen and of a baseline. A rate is
 * exponential in the variance of x, so under a mere prediction a sparse unit with large loadings can expect 1e30.
 * A Newton step takes only a factor of e off such a rate, and its curvature rounds away every other term.
 */
const REACH = 10;

/** Sums over bins, for v = (m, 1): of count · v, of rate · (Σ, v), and of rate · m mᵀ. */
function sumsOf(sums: Float64Array, N: number, { D, momentSize, meanOffset }: Layout): Float64Array[] {
  return partsOf(sums, N * (D + 1), N * momentSize, N * meanOffset);
}

class PoissonTerm extends EmissionTerm {
  override readonly quadratic = false;

  /** [T, N] After `expect`: the expected counts, and 0 where a count is missing or its unit is not used. */
  private readonly rates: Float64Array;
  private readonly emissions: Emissions<'poisson'>;
  private readonly N: number;
  /** Spikes that any bin may be expected to hold: one, and up to one more from each unit at x = 0. */
  private readonly baseline: number;
  /** [N, momentSize] log rate = this · (Σ's lower triangle, m, 1). */
  private readonly weights: Float64Array;
  private readonly central: Float64Array; // [T, momentSize] (Σ's lower triangle, m, 1)
  private readonly counts: Float64Array; // [T, N]; 0 where `rates` is
  private readonly linear: Float64Array; // [T, D + 1] the coefficients of Σ_n y (c · x + d) − log y!
  private y: Float64Array = new Float64Array();
  private offsets: Float64Array | undefined;

  constructor(emissions: Emissions<'poisson'>, layout: Layout, maxBins: number) {
    super(layout, maxBins);
    const { D, momentSize, meanOffset } = layout;
    const { C, d, used } = emissions;
    const N = (this.N = d.length);
    this.emissions = emissions;
    this.baseline = 1 + sum(d.map((logRate, n) => used[n] * Math.min(1, Math.exp(logRate))));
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

  override load(y: Float64Array, exogenous?: Exogenous): void {
    const { N, counts, linear, weights } = this;
    const { D, momentSize, meanOffset } = this.layout;
    const { used } = this.emissions;
    this.y = y;
    const offsets = (this.offsets = exogenous?.emissionOffsets);
    linear.fill(0, 0, (y.length / N) * (D + 1));
    for (let t = 0; t < y.length / N; t++) {
      for (let n = 0; n < N; n++) {
        const count = (counts[t * N + n] = used[n] * y[t * N + n] || 0);
        if (count === 0) continue;
        addScaled(linear, t * (D + 1), count, weights, n * momentSize + meanOffset, D + 1);
        linear[t * (D + 1) + D] -= logFactorial(count);
      }
      if (offsets) linear[t * (D + 1) + D] += dot(counts, t * N, offsets, t * N, N);
    }
  }

  override expect(moments: Float64Array): number {
    const { N, y, rates, central } = this;
    const { D, momentSize, momentOffset, meanOffset, stride } = this.layout;
    const { used } = this.emissions;
    const T = moments.length / stride;
    let value = 0;
    for (let t = 0; t < T; t++) {
      const from = t * stride + momentOffset;
      const mean = from + meanOffset;
      for (let i = 0, at = 0; i < D; i++) {
        for (let j = 0; j <= i; j++, at++)
          central[t * momentSize + at] = moments[from + at] - moments[mean + i] * moments[mean + j];
      }
      for (let i = meanOffset; i < momentSize; i++) central[t * momentSize + i] = moments[from + i];
      value += dot(this.linear, t * (D + 1), moments, mean, D + 1);
    }
    setProduct(rates, rowsOf(central, momentSize), columnsOf(this.weights, momentSize), T, N, momentSize);
    if (this.offsets) addScaled(rates, 0, 1, this.offsets, 0, T * N);
    expInPlace(rates, 0, T * N, -MAX_LOG_RATE, MAX_LOG_RATE);
    for (let at = 0; at < T * N; at += N) {
      for (let n = 0; n < N; n++) {
        if (used[n] && y[at + n] >= 0) value -= rates[at + n];
        else rates[at + n] = 0;
      }
    }
    return value;
  }

  override expectBin(t: number): number {
    const { N, rates } = this;
    const { D, momentSize, meanOffset } = this.layout;
    let value = dot(this.linear, t * (D + 1), this.central, t * momentSize + meanOffset, D + 1);
    for (let n = 0; n < N; n++) value -= rates[t * N + n];
    return value;
  }

  override findOvershoot(moments: Float64Array, free: number): Overshoot | null {
    const { N, rates, counts, layout } = this;
    const T = moments.length / layout.stride;
    const total = (table: Float64Array, t: number): number => sum(table.subarray(t * N, (t + 1) * N));
    const limits = range(T).map((t) => REACH * (total(counts, t) + this.baseline));
    const isTooHigh = (limit: number, t: number): boolean => total(rates, t) > limit;
    if (!limits.some(isTooHigh)) return null;

    const targets = meansOf(moments, layout);
    for (let t = 0; t < T; t++) {
      const y = this.y.subarray(t * N, (t + 1) * N);
      const offsets = this.offsets?.subarray(t * N, (t + 1) * N);
      const start = targets.slice(t * layout.D, (t + 1) * layout.D).fill(0, 0, free);
      const { x, spikes } = calmPoint(this.emissions, { y, offsets, start, free }, limits[t] / 2);
      targets.set(x, t * layout.D);
      limits[t] = Math.max(limits[t], 2 * spikes);
    }
    return { targets, persists: () => limits.some(isTooHigh) };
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
        this.expectBin(t) - dot(evidence, row, moments, t * stride + momentOffset, momentSize - 1);
    }
  }

  override expectedCounts(T: number): Float64Array {
    return this.rates.subarray(0, T * this.N);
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
function newtonStep(
  emissions: Emissions<'poisson'>,
  sums: Float64Array,
  { strength }: Prior,
  layout: Layout,
  length: number,
): Emissions<'poisson'> {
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

export const poisson: EmissionFamily<Emissions<'poisson'>> = {
  initialise: ({ mean, used }, D) => ({
    family: 'poisson',
    C: new Float64Array(mean.length * D),
    d: mean.map((count) => Math.log(Math.max(count, 1e-12))),
    used,
  }),
  term: (emissions, layout, maxBins) => new PoissonTerm(emissions, layout, maxBins),
  sumsLength: (N, { D, momentSize, meanOffset }) => N * (D + 1 + momentSize + meanOffset),
  mStep: newtonStep,
  logPrior: ({ C }, { strength }) => (-0.5 * dot(C, 0, C, 0, C.length)) / strength.loading ** 2,
  sampler(_, { uniform }) {
    const withMean = randomPoisson.source(uniform);
    return (mean) => withMean(mean)();
  },
};
