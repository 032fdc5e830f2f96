// A Gaussian-sum filter with one component per state (interacting multiple models). Its one-step
// predictive density is normalised for any law, and exact for an LDS.
import type { Model } from '../models/model.ts';
import { addDiffused, advanceField, transitionsOf, type Transitions } from '../models/transitions.ts';
import { argMax, dot, invertInPlace, softmaxInPlace } from '../numerics/dense.ts';
import { columnsOf, rowsOf, setProduct } from '../numerics/product.ts';
import { addSquare, layoutOf, type Layout } from './moments.ts';

export interface Filtered {
  /** [T] log p(y_t | y_<t). */
  logPredictive: Float64Array;
  /** [T, K] p(z_t | all bins), by a backward pass over the filter's own mixing weights. */
  stateProbability: Float64Array;
}

/** A component with less weight than this passes nothing on to the next bin. */
const NEGLIGIBLE = 1e-9;

export class CausalFilter {
  private readonly model: Model;
  private readonly layout: Layout;
  private readonly transitions: Transitions;
  /** [K, D] (I − U) gain: how x_{t-1} moves the logits of bin t. */
  private readonly R: Float64Array;

  // Each component's E[v vᵀ] as an own block, and its h. Both are linear in a mixture's weights.
  private readonly moments: Float64Array; // [K, own]
  private readonly mixedMoments: Float64Array;
  private readonly fields: Float64Array; // [K, K]
  private readonly nextFields: Float64Array;
  private readonly mixing: Float64Array; // [K from, K to]

  private readonly mean: Float64Array; // [D]
  private readonly covariance: Float64Array; // [D, D]
  private readonly square: Float64Array; // [D, D]
  private readonly vector: Float64Array; // [D]
  private readonly packed: Float64Array; // [own]
  /** [K, K, own] The coefficients of ((R_j − R_k) · x)². */
  private readonly contrasts: Float64Array;

  constructor(model: Model) {
    const { K, D, law } = model;
    this.model = model;
    this.layout = layoutOf(D);
    this.transitions = transitionsOf(law);
    const { own } = this.layout;
    this.R = law.gain.slice();
    for (let i = 0; i < D; i++) {
      const column = law.bias.map((_, k) => law.gain[k * D + i]);
      addDiffused(column, 0, -1, this.transitions.U, column, 0, K);
      column.forEach((entry, k) => (this.R[k * D + i] = entry));
    }
    this.moments = new Float64Array(K * own);
    this.mixedMoments = new Float64Array(K * own);
    this.fields = new Float64Array(K * K);
    this.nextFields = new Float64Array(K * K);
    this.mixing = new Float64Array(K * K);
    this.mean = new Float64Array(D);
    this.covariance = new Float64Array(D * D);
    this.square = new Float64Array(D * D);
    this.vector = new Float64Array(D);
    this.packed = new Float64Array(own);
    this.contrasts = new Float64Array(K * K * own);
    for (let pair = 0; pair < K * K; pair++) {
      const contrast = this.vector.map(
        (_, i) => this.R[Math.floor(pair / K) * D + i] - this.R[(pair % K) * D + i],
      );
      addSquare(this.contrasts, pair * own, 1, contrast, 0, D);
    }
  }

  /** @param evidence [T, own] the coefficients of log p(y_t | x_t) */
  run(evidence: Float64Array, T: number): Filtered {
    const { K, dynamics } = this.model;
    const { own } = this.layout;
    const { mixing, moments, mixedMoments } = this;
    const logPredictive = new Float64Array(T);
    const weights = new Float64Array(T * K);
    const history = new Float32Array(T * K * K);

    this.mean.set(dynamics.mu0);
    this.covariance.set(dynamics.Sigma0);
    logPredictive[0] = this.update(0, evidence, 0);

    weights[0] = 1;

    for (let t = 1; t < T; t++) {
      mixing.fill(0);
      for (let i = 0; i < K; i++) {
        if (weights[(t - 1) * K + i] > NEGLIGIBLE) this.forecastState(i, weights[(t - 1) * K + i], t === 1);
      }
      for (let j = 0; j < K; j++) {
        let predicted = 0;
        for (let i = 0; i < K; i++) predicted += mixing[i * K + j];
        for (let i = 0; i < K; i++) mixing[i * K + j] /= predicted;
        weights[t * K + j] = Math.log(predicted);
      }
      history.set(mixing, t * K * K);
      setProduct(mixedMoments, columnsOf(mixing, K), rowsOf(moments, own), K, own, K);
      setProduct(this.fields, columnsOf(mixing, K), rowsOf(this.nextFields, K), K, K, K);
      for (let j = 0; j < K; j++) {
        this.predict(j);
        weights[t * K + j] += this.update(j, evidence, t * own);
      }
      logPredictive[t] = softmaxInPlace(weights, t * K, K);
    }

    for (let t = T - 1; t > 1; t--) {
      for (let i = 0; i < K; i++) {
        let smoothed = 0;
        for (let j = 0; j < K; j++) smoothed += history[(t * K + i) * K + j] * weights[t * K + j];
        weights[(t - 1) * K + i] = smoothed;
      }
    }
    weights.copyWithin(0, K, 2 * K);
    return { logPredictive, stateProbability: weights };
  }

  /** Row i of `mixing` becomes p(z_{t-1} = i, z_t = j), and row i of `nextFields` that component's h_t. */
  private forecastState(i: number, weight: number, atStart: boolean): void {
    const { K, D, law } = this.model;
    const { own, meanAt } = this.layout;
    const { G, U, softmaxShare, floor } = this.transitions;
    const { moments, mixing, nextFields, packed: covariance } = this;
    const mean = i * own + meanAt;
    const row = i * K;
    for (let j = 0; j < K; j++) nextFields[row + j] = law.bias[j] + dot(law.gain, j * D, moments, mean, D);
    if (!atStart) advanceField(nextFields, row, U, this.fields, row, K);
    for (let j = 0; j < K; j++)
      mixing[row + j] = (atStart ? Math.log(law.initial[j]) : G[row + j]) + nextFields[row + j];

    // x_{t-1} is uncertain, which tempers the odds against the likeliest state (the probit approximation).
    for (let a = 0, at = 0; a < D; a++) {
      for (let b = 0; b <= a; b++, at++)
        covariance[at] = moments[i * own + at] - moments[mean + a] * moments[mean + b];
    }
    const best = argMax(mixing, row, K);
    const top = mixing[row + best];
    for (let j = 0; j < K; j++) {
      const variance = dot(this.contrasts, (best * K + j) * own, covariance, 0, meanAt);
      mixing[row + j] = Math.max(-500, (mixing[row + j] - top) / Math.sqrt(1 + (Math.PI / 8) * variance));
    }
    softmaxInPlace(mixing, row, K);
    for (let j = 0; j < K; j++) mixing[row + j] = weight * (softmaxShare * mixing[row + j] + floor);
  }

  /** `mean` and `covariance` become those of x_t in state k, before bin t is seen. */
  private predict(k: number): void {
    const { D, dynamics } = this.model;
    const { own, meanAt } = this.layout;
    const { A, b, Q } = dynamics;
    const { mixedMoments: mixed, mean, covariance, square } = this;
    const before = k * own + meanAt;
    const flow = k * D * D;
    for (let i = 0, at = k * own; i < D; i++) {
      mean[i] = b[k * D + i] + dot(A, flow + i * D, mixed, before, D);
      for (let j = 0; j <= i; j++) {
        covariance[i * D + j] = covariance[j * D + i] = mixed[at++] - mixed[before + i] * mixed[before + j];
      }
    }
    for (let i = 0; i < D; i++) {
      for (let j = 0; j < D; j++) square[i * D + j] = dot(A, flow + i * D, covariance, j * D, D);
    }
    for (let i = 0; i < D; i++) {
      for (let j = 0; j <= i; j++)
        covariance[i * D + j] = Q[flow + i * D + j] + dot(square, i * D, A, flow + j * D, D);
    }
  }

  /** Conditions `mean` and `covariance` on a bin, into component k, and returns the bin's log density. */
  private update(k: number, evidence: Float64Array, from: number): number {
    const { D, own, meanAt } = this.layout;
    const { moments, mean, covariance, vector: slope } = this;
    let logDeterminant = invertInPlace(covariance, D);
    // The evidence's value and slope at the mean, and its precision.
    let value = evidence[from + own - 1];
    for (let i = 0, at = from; i < D; i++) {
      slope[i] = evidence[from + meanAt + i];
      value += slope[i] * mean[i];
      for (let j = 0; j <= i; j++) {
        const coefficient = evidence[at++];
        value += coefficient * mean[i] * mean[j];
        slope[i] += coefficient * mean[j];
        slope[j] += coefficient * mean[i];
        covariance[i * D + j] -= j === i ? 2 * coefficient : coefficient;
      }
    }
    logDeterminant += invertInPlace(covariance, D);
    const updated = k * own + meanAt;
    for (let i = 0, at = k * own; i < D; i++) {
      const shift = dot(covariance, i * D, slope, 0, D);
      value += 0.5 * shift * slope[i];
      moments[updated + i] = mean[i] + shift;
      for (let j = 0; j <= i; j++)
        moments[at++] = covariance[i * D + j] + moments[updated + i] * moments[updated + j];
    }
    moments[updated + D] = 1;
    return value - 0.5 * logDeterminant;
  }
}
