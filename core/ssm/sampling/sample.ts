// Sampling states and latents. trials.ts adds the observations.
import { dot, softmaxInPlace } from '../../numerics/dense.ts';
import { cholesky, flatten, matrixAt, range } from '../../numerics/matrices.ts';
import type { Random } from '../../numerics/random.ts';
import { predictedMean, type Dynamics } from '../model.ts';
import { RecurrentLogits, type SoftmaxForm } from '../transitions/transitions.ts';

export interface LatentPath {
  z: Int32Array; // [bins]
  x: Float64Array; // [bins, D]
}

/** Picks the state of bin t > 0, given the state before it and v = (x_{t-1}, u_t). It is asked for each bin in turn. */
export type StateRule = (t: number, from: number, v: Float64Array) => number;

export function drawIndex(probabilities: ArrayLike<number>, random: Random): number {
  let left = random.uniform();
  let index = 0;
  while (index < probabilities.length - 1 && (left -= probabilities[index]) >= 0) index++;
  return index;
}

/** A transition law as a rule. */
export function transitionRule(
  form: SoftmaxForm,
  random: Random,
  field = new RecurrentLogits(form),
): StateRule {
  const { K, softmaxShare, floor } = form;
  return (t, from, v) => {
    field.advance(t, from, v);
    softmaxInPlace(field.logits, 0, K);
    return drawIndex(
      field.logits.map((p) => softmaxShare * p + floor),
      random,
    );
  };
}

/** Draws from N(0, covariance) and adds that to a point, for each covariance of a stack [·, D, D]. */
export function noiseSource(
  covariances: Float64Array,
  D: number,
  random: Random,
): (index: number, point: Float64Array) => void {
  const roots = flatten(
    ...range(covariances.length / D ** 2).map((k) => cholesky(matrixAt(covariances, D, D, k))),
  );
  const draw = new Float64Array(D);
  return (index, point) => {
    for (let i = 0; i < D; i++) draw[i] = random.normal();
    for (let i = 0; i < D; i++) point[i] += dot(roots, (index * D + i) * D, draw, 0, D);
  };
}

export interface PathOptions {
  /** [bins, M] Default: zeros. */
  u?: Float64Array;
  /** The path's first bin, where that is not a trial's start. */
  first?: { z: number; x: Float64Array };
}

/** One trial's states and latents. */
export function sampleLatents(
  dynamics: Dynamics,
  rule: StateRule,
  bins: number,
  random: Random,
  { u, first }: PathOptions = {},
): LatentPath {
  const D = dynamics.mu0.length;
  const M = dynamics.V.length / dynamics.b.length;
  const addNoise = noiseSource(dynamics.Q, D, random);
  const z = new Int32Array(bins).fill(first?.z ?? 0);
  const x = new Float64Array(bins * D);
  const v = new Float64Array(D + M);
  x.set(first?.x ?? dynamics.mu0);
  if (!first) noiseSource(dynamics.Sigma0, D, random)(0, x);
  for (let t = 1; t < bins; t++) {
    v.set(x.subarray((t - 1) * D, t * D));
    if (u) v.set(u.subarray(t * M, (t + 1) * M), D);
    z[t] = rule(t, z[t - 1], v);
    const point = x.subarray(t * D, (t + 1) * D);
    predictedMean(point, dynamics, z[t], v);
    addNoise(z[t], point);
  }
  if (!first && bins > 1) z[0] = z[1];
  return { z, x };
}
