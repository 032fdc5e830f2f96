// The exact E-step of a Gaussian LDS with no inputs and no missing value. Only the means are found bin by bin.
import type { GaussianEmissions, Model } from '../models/model.ts';
import { addScaled, dot } from '../numerics/dense.ts';
import { copyToWorkspace, withWorkspace, workspace } from '../numerics/kernels.ts';
import { addProduct, columnsOf, rowsOf } from '../numerics/product.ts';
import { addRows } from '../numerics/rows.ts';
import { dynamicsCoefficients, type DynamicsTable } from './dynamics-term.ts';
import { GaussianTerm } from './gaussian-term.ts';
import type { LabelRequest } from './label.ts';
import { LinearChain } from './linear-chain.ts';
import { layoutOf, type Layout } from './moments.ts';
import type { Posterior } from './result.ts';
import { allTrials, binsOf, longestTrial, trialOf, trialSpans, type Observed, type Span } from './series.ts';
import { emptyStatistics, kept, type Statistics } from './statistics.ts';

/** Observations are taken this many bins at a time, which stay in cache. */
const BLOCK = 512;
const SHORTEST_CHAIN = 32;

export function isLinear({ K, M, emissions }: Model, series: Observed): boolean {
  return K === 1 && M === 0 && emissions.family === 'gaussian' && !series.y.includes(NaN);
}

/** Smooths one trial after another, and sums their statistics. It lives in the workspace. */
class LinearSmoother {
  /** [T, D] Of the last trial. */
  readonly means: Float64Array;

  private readonly layout: Layout;
  private readonly N: number;
  private readonly dynamics: DynamicsTable;
  private readonly emissions: GaussianTerm;
  private readonly linear: Float64Array; // [T, D]
  private readonly chains = new Map<number, LinearChain>();
  /** For trials of its length or more; null where the covariances do not settle within the longest trial. */
  private readonly steady: LinearChain | null = null;

  // Sums since the last `takeStatistics`.
  private readonly trialsByLength = new Map<number, number>();
  private readonly emissionSums: Float64Array;
  private readonly pairs: Float64Array; // [D, 2 D] of m_t (m_{t-1}, m_t)ᵀ, for t > 0
  private readonly later: Float64Array; // [D] of m_t, for t > 0
  private readonly ends: Float64Array; // [2, own] of m mᵀ and m, in first bins and in last ones

  constructor(model: Model, maxBins: number) {
    const layout = (this.layout = layoutOf(model.D));
    const { D, own } = layout;
    const { steps, first } = dynamicsCoefficients(model.dynamics);
    this.N = model.emissions.d.length;
    this.dynamics = { steps: copyToWorkspace(steps), first };
    this.emissions = new GaussianTerm(model.emissions as GaussianEmissions, layout, Math.min(BLOCK, maxBins));
    [this.means, this.linear] = [0, 1].map(() => workspace((maxBins + 1) * D));
    [this.emissionSums, this.pairs, this.later, this.ends] = [
      this.emissions.sumsLength,
      2 * D * D,
      D,
      2 * own,
    ].map(workspace);
    for (let length = SHORTEST_CHAIN; length < maxBins && !this.steady; length *= 2) {
      if (this.chainFor(length).isSteady()) this.steady = this.chainFor(length);
    }
  }

  chainFor(T: number): LinearChain {
    if (this.steady && T >= this.steady.length) return this.steady;
    const chain = this.chains.get(T) ?? new LinearChain(T, this.dynamics, this.emissions.ofAll, this.layout);
    this.chains.set(T, chain);
    return chain;
  }

  /** @param y [T, N] */
  smooth(y: Float64Array): void {
    const { N, means, linear, emissions, dynamics, ends } = this;
    const { D, own, meanAt, window } = this.layout;
    const T = y.length / N;
    const centre = (from: number): void => emissions.centre(y.subarray(from * N, (from + BLOCK) * N));

    linear.fill(0, 0, (T + 1) * D);
    addScaled(linear, 0, 1, dynamics.first, meanAt, D);
    addRows(rowsOf(linear, D), rowsOf(dynamics.steps, 0, meanAt), T - 1, D);
    addRows(rowsOf(linear, D, D), rowsOf(dynamics.steps, 0, window - own + meanAt), T - 1, D);
    for (let from = 0; from < T; from += BLOCK) {
      centre(from);
      emissions.addLinear(rowsOf(linear, D, from * D));
    }
    this.chainFor(T).solve(means, linear, T);

    for (let from = 0; from < T; from += BLOCK) {
      if (T > BLOCK) centre(from);
      emissions.addResidualSums(this.emissionSums, rowsOf(means, D, from * D));
    }
    addProduct(rowsOf(this.pairs, 2 * D), columnsOf(means, D, D), rowsOf(means, D), D, 2 * D, T - 1);
    addRows(rowsOf(this.later, 0), rowsOf(means, D, D), T - 1, D);
    for (let end = 0; end < 2; end++) {
      const mean = end * (T - 1) * D;
      for (let i = 0; i < D; i++)
        addScaled(ends, end * own + (i * (i + 1)) / 2, means[mean + i], means, mean, i + 1);
      addScaled(ends, end * own + meanAt, 1, means, mean, D);
    }
    this.trialsByLength.set(T, (this.trialsByLength.get(T) ?? 0) + 1);
  }

  /** Of the trials since the last call. Their bound is the log-likelihood itself. */
  takeStatistics(): Statistics {
    const { layout, emissions, dynamics, pairs, ends } = this;
    const { D, own, ownAt, meanAt, stride, window } = layout;
    const statistics = kept(withWorkspace(() => emptyStatistics(1, layout, layout, emissions.sumsLength)));
    const { steps, first, bound } = statistics;
    // A row of moments, summed over all bins but the first of each trial, and an own block summed over the last ones.
    const [rest, last] = [steps.subarray(own), ends.slice(own)];
    first.set(ends.subarray(0, own));
    for (let i = 0; i < D; i++) {
      addScaled(rest, i * D, 1, pairs, 2 * i * D, D);
      addScaled(rest, ownAt + (i * (i + 1)) / 2, 1, pairs, (2 * i + 1) * D, i + 1);
    }
    rest.set(this.later, ownAt + meanAt);
    for (const [T, trials] of this.trialsByLength) {
      const chain = this.chainFor(T);
      const { covariances, length } = chain;
      for (let t = 1; t < length; t++) addScaled(rest, 0, trials, covariances, t * stride, stride);
      addScaled(rest, 0, trials * (T - length), covariances, (length >> 1) * stride, stride);
      addScaled(first, 0, trials, covariances, ownAt, own);
      addScaled(last, 0, trials, covariances, (length - 1) * stride + ownAt, own);
      bound[0] += trials * chain.entropyOf(T);
    }
    const all = first.map((entry, i) => entry + rest[ownAt + i]);
    steps.set(all.map((entry, i) => entry - last[i]));
    statistics.emissions.set(this.emissionSums);
    statistics.emissions.set(all);
    statistics.occupancy[0] = steps[window - 1];
    bound[0] +=
      dot(steps, 0, dynamics.steps, 0, window) +
      dot(first, 0, dynamics.first, 0, own) +
      emissions.expectFrom(statistics.emissions);

    for (const sums of [this.emissionSums, pairs, this.later, ends]) sums.fill(0);
    this.trialsByLength.clear();
    return statistics;
  }
}

export function sweepLinear({ series, chunk, model }: LabelRequest): Statistics {
  return withWorkspace(() => {
    const smoother = new LinearSmoother(model, longestTrial(series, chunk));
    for (let trial = chunk.from; trial < chunk.to; trial++) smoother.smooth(trialOf(series, trial).y);
    return smoother.takeStatistics();
  });
}

/** @param scored spans that each end with their trial, whose log-likelihoods are found given the bins before them */
export function labelLinear(
  series: Observed,
  model: Model,
  scored: Span[],
): { posterior: Posterior; logLikelihoods: Float64Array } {
  const { D, ownAt, stride } = layoutOf(model.D);
  const bins = binsOf(series);
  const [x, xSd] = [new Float64Array(bins * D), new Float64Array(bins * D)];
  const logLikelihoods = new Float64Array(scored.length);
  withWorkspace(() => {
    const smoother = new LinearSmoother(model, longestTrial(series, allTrials(series)));
    const logLikelihood = (from: number, to: number): number => {
      if (to === from) return 0;
      smoother.smooth(series.y.subarray(from * series.channels, to * series.channels));
      return smoother.takeStatistics().bound[0];
    };
    let next = 0;
    for (const { from, to } of trialSpans(series)) {
      const whole = logLikelihood(from, to);
      x.set(smoother.means.subarray(0, (to - from) * D), from * D);
      const chain = smoother.chainFor(to - from);
      for (const stretch of chain.stretches(to - from)) {
        for (let t = 0, at = (from + stretch.from) * D; t < stretch.bins; t++) {
          const block = (stretch.steady ? stretch.row : stretch.row + t) * stride + ownAt;
          for (let i = 0; i < D; i++) xSd[at++] = Math.sqrt(chain.covariances[block + (i * (i + 3)) / 2]);
        }
      }
      if (scored[next]?.to !== to) continue;
      logLikelihoods[next] = whole - logLikelihood(from, scored[next].from);
      next++;
    }
  });
  const certain = { z: new Int32Array(bins), stateProbability: new Float64Array(bins).fill(1) };
  return {
    posterior: { x, xSd, ...certain, switchProbability: new Float64Array(bins), line: null },
    logLikelihoods,
  };
}
