// Poisson counts with a log link, whose expected log probability under a Gaussian q(x) has a closed form.
import { randomPoisson } from 'd3-random';
import { addScaled, dot, sum } from '../../numerics/dense.ts';
import { logFactorial } from '../../numerics/distributions.ts';
import { range } from '../../numerics/matrices.ts';
import { meansOf, type Layout } from '../messages/moments.ts';
import type { Exogenous } from '../series.ts';
import { calmPoint } from './calm-point.ts';
import type { EmissionFamily, Overshoot } from './emission-term.ts';
import type { Emissions } from './families.ts';
import { atMeanCounts, loadingsLogPrior, LogLinkTerm, newtonStep, sumsLength } from './log-link.ts';

/**
 * The most spikes that a first q(x) may expect in a bin, as a multiple of those seen and of a baseline. A rate is
 * exponential in the variance of x, so under a mere prediction a sparse unit with large loadings can expect 1e30.
 * A Newton step takes only a factor of e off such a rate, and its curvature rounds away every other term.
 */
const REACH = 10;

/** The constant in its `linear` also holds the offsets' terms, and − log y!. */
class PoissonTerm extends LogLinkTerm {
  private readonly emissions: Emissions<'poisson'>;
  /** Spikes that any bin may be expected to hold: one, and up to one more from each unit at x = 0. */
  private readonly baseline: number;
  private y: Float64Array = new Float64Array();

  constructor(emissions: Emissions<'poisson'>, layout: Layout, maxBins: number) {
    super(emissions, layout, maxBins);
    const { d, used } = (this.emissions = emissions);
    this.baseline = 1 + sum(d.map((logRate, n) => used[n] * Math.min(1, Math.exp(logRate))));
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
    const { N, y, rates } = this;
    const { D, momentOffset, meanOffset, stride } = this.layout;
    const { used } = this.emissions;
    const T = this.centre(moments);
    let value = 0;
    for (let t = 0; t < T; t++)
      value += dot(this.linear, t * (D + 1), moments, t * stride + momentOffset + meanOffset, D + 1);
    this.setMeans(rates, T);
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

  override expectedCounts(T: number): Float64Array {
    return this.rates.subarray(0, T * this.N);
  }
}

export const poisson: EmissionFamily<Emissions<'poisson'>> = {
  initialise: (channels, D) => ({ family: 'poisson', ...atMeanCounts(channels, D) }),
  term: (emissions, layout, maxBins) => new PoissonTerm(emissions, layout, maxBins),
  sumsLength,
  mStep: newtonStep,
  logPrior: loadingsLogPrior,
  sampler(_, { uniform }) {
    const withMean = randomPoisson.source(uniform);
    return (mean) => withMean(mean)();
  },
};
