// Message passing over the discrete states: forward-backward and Viterbi (Rabiner, 1989), with scaled messages.
import { argMax, dot } from '../../numerics/dense.ts';
import { kernels, pointerTo, workspace } from '../../numerics/kernels.ts';
import { rowsOf } from '../../numerics/product.ts';
import { expInPlace, shiftRows } from '../../numerics/rows.ts';
import { PathOdds, type Odds } from '../transitions/odds.ts';

const LOG_FLOOR = -250;

/** exp of rows 1 to T − 1, in place, held above underflow: a path that is all but impossible then never leaves a bin with no weight. */
export function flooredExp(table: Float64Array, K: number, T: number): void {
  expInPlace(table, K, T * K, LOG_FLOOR, 0);
}

/** What that floor adds to the expectation of the log weights in rows 1 to T − 1. A bound has to give it back. */
export function flooredExcess(
  probability: Float64Array,
  logWeights: Float64Array,
  K: number,
  T: number,
): number {
  let excess = 0;
  for (let at = K; at < T * K; at++)
    if (logWeights[at] < LOG_FLOOR) excess += probability[at] * (LOG_FLOOR - logWeights[at]);
  return excess;
}

/**
 * The weight of the step from state i into state j at bin t:
 *   softmaxShare · E[i, j] · expLogits[t, j] / normaliser[t, i] + floor
 * Bin 1 is entered from no state, with E as 1. Bin 0 shares bin 1's state.
 */
export interface Edges {
  odds: Odds; // holds E
  expLogits: Float64Array; // [T, K]; row 0 is not read
  /** [T, K] Σ_j E[i, j] · expLogitsUpper[t, j]. With `path` memory, the forward pass fills it in. */
  normaliser: Float64Array;
  expLogitsUpper: Float64Array; // [T, K]
  softmaxShare: number;
  floor: number;
}

/** Forward-backward and Viterbi, one trial at a time, in O(T K²). */
export class ForwardBackward {
  /** [T, K] p(z_t | all bins). */
  readonly probability: Float64Array;
  /** [T, K] The probability that bin t's step leaves, or enters, each state by the softmax and not by the floor. */
  readonly leaving: Float64Array;
  readonly entering: Float64Array;

  private readonly K: number;
  private readonly logLikelihood: Float64Array; // [T, K], shifted to a largest entry of 0 in each row
  private readonly likelihood: Float64Array; // [T, K]
  private readonly sources: Float64Array; // [T, K] filtered probability of bin t - 1, times share / normaliser
  private readonly targets: Float64Array; // [T, K] predicted probability, then expLogits · smoothed / predicted
  private readonly pairs: Float64Array; // [K, K]
  private readonly ones: Float64Array; // [K, K] E for the step into bin 1

  constructor(K: number, maxBins: number) {
    const table = (): Float64Array => workspace(maxBins * K);
    this.K = K;
    this.probability = table();
    this.leaving = table();
    this.entering = table();
    this.logLikelihood = table();
    this.likelihood = table();
    this.sources = table();
    this.targets = table();

    this.pairs = workspace(K * K);
    this.ones = workspace(K * K).fill(1);
  }

  /**
   * @param logLikelihood [T, K]; row 0 is not read, as the first bin has no dynamics
   * @returns the log of the summed weight of all paths
   */
  smooth(edges: Edges, logLikelihood: Float64Array, T: number): number {
    const logWeight = this.forward(edges, logLikelihood, T);
    this.backward(edges, T);
    return logWeight - flooredExcess(this.probability, this.logLikelihood, this.K, T);
  }

  private forward(edges: Edges, logLikelihood: Float64Array, T: number): number {
    const { K, probability, entering, logLikelihood: shifted, likelihood, sources, targets } = this;
    const { odds, expLogits, normaliser, softmaxShare, floor } = edges;
    probability.fill(1 / K, 0, K);
    if (T === 1) return 0;
    shifted.set(logLikelihood.subarray(0, T * K));
    let logWeight = shiftRows(rowsOf(shifted, K, K), T - 1);
    likelihood.set(shifted.subarray(0, T * K));
    flooredExp(likelihood, K, T);
    const steps = (t: number, bins: number): number => {
      const row = (table: Float64Array): number => pointerTo(table, t * K);
      // prettier-ignore
      return kernels.forward(
        row(probability), row(entering), row(sources), row(targets),
        row(likelihood), row(expLogits), row(normaliser), this.oddsInto(t, odds), 8 * odds.stride,
        softmaxShare, floor, bins, K,
      );
    };
    logWeight += steps(1, 1);
    if (!(odds instanceof PathOdds)) return logWeight + steps(2, T - 2);
    for (let t = 2; t < T; t++) {
      this.followPath(odds, edges, t);
      logWeight += steps(t, 1);
    }
    return logWeight;
  }

  private oddsInto(t: number, { E, stride }: Odds): number {
    return t > 1 ? pointerTo(E, t * stride) : pointerTo(this.ones);
  }

  /** Hands `path` memory the filtered step into bin t − 1, and takes from it the odds of the next. */
  private followPath(
    odds: PathOdds,
    { expLogits, expLogitsUpper, normaliser, floor }: Edges,
    t: number,
  ): void {
    const { K, pairs, probability, sources, targets } = this;
    const { E, stride } = odds;
    const last = (t - 1) * K;
    for (let i = 0; i < K && t > 2; i++) {
      for (let k = 0; k < K; k++) {
        const weight =
          sources[last + k] * E[(t - 1) * stride + k * K + i] * expLogits[last + i] +
          floor * probability[last - K + k];
        pairs[i * K + k] = weight / targets[last + i];
      }
    }
    odds.advance(t, pairs);
    for (let i = 0; i < K; i++) normaliser[t * K + i] = dot(E, t * stride + i * K, expLogitsUpper, t * K, K);
  }

  private backward({ odds, expLogits, floor }: Edges, T: number): void {
    const { K, probability, leaving, entering, sources, targets } = this;
    if (T === 1) return;
    const steps = (t: number, bins: number): void => {
      const row = (table: Float64Array): number => pointerTo(table, t * K);
      // prettier-ignore
      kernels.backward(
        row(probability), row(entering), row(sources), row(targets),
        row(leaving), row(expLogits), this.oddsInto(t, odds), 8 * odds.stride,
        floor, bins, K,
      );
    };
    steps(T - 1, T - 2);
    steps(1, 1);
    leaving.set(entering.subarray(K, 2 * K), K);
    probability.copyWithin(0, K, 2 * K);
  }

  /** After `smooth`: adds the expected number of softmax steps from i to j to `counts` [K, K], as `Odds.addPairs` does. */
  addCounts(counts: Float64Array, { odds }: Edges, T: number): number {
    return odds.addPairs(counts, this.sources, this.targets, T);
  }

  /** After `smooth`: writes log q(z_t | z_{t-1} = i) to `out` [K], up to a constant, for t > 0. */
  logConditional(
    out: Float64Array,
    { odds, expLogits, normaliser, softmaxShare, floor }: Edges,
    t: number,
    i: number,
  ): void {
    const { K, targets } = this;
    for (let j = 0, at = t * K; j < K; j++, at++) {
      const bySoftmax =
        (softmaxShare * (t > 1 ? odds.E[t * odds.stride + i * K + j] : 1)) / normaliser[t * K + i];
      out[j] = Math.log(targets[at] * (bySoftmax + floor / expLogits[at]) + Number.MIN_VALUE);
    }
  }

  /** After `smooth`: the path of greatest weight. */
  viterbi(edges: Edges, T: number): Int32Array {
    const { K, likelihood } = this;
    const { odds, expLogits, normaliser, softmaxShare, floor } = edges;
    const cameFrom = new Uint8Array(T * K);
    const best = new Float64Array(K).fill(1);
    const next = new Float64Array(K);
    for (let t = 1, at = K; t < T; t++, at += K) {
      next.fill(0);
      for (let i = 0; i < K; i++) {
        const share = softmaxShare / normaliser[at + i];
        for (let j = 0; j < K; j++) {
          const weight =
            best[i] * (share * (t > 1 ? odds.E[t * odds.stride + i * K + j] : 1) * expLogits[at + j] + floor);
          if (weight <= next[j]) continue;
          next[j] = weight;
          cameFrom[at + j] = i;
        }
      }
      for (let j = 0; j < K; j++) next[j] *= likelihood[at + j];
      const top = next[argMax(next, 0, K)];
      for (let j = 0; j < K; j++) best[j] = next[j] / top;
    }
    const path = new Int32Array(T);
    path[T - 1] = argMax(best, 0, K);
    for (let t = T - 1; t > 0; t--) path[t - 1] = t > 1 ? cameFrom[t * K + path[t]] : path[t];
    return path;
  }
}
