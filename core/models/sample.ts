import { addScaled, dot, softmaxInPlace } from '../numerics/dense.ts';
import { cholesky, flatten, matrixAt, range } from '../numerics/matrices.ts';
import type { Random } from '../numerics/random.ts';
import type { Dynamics, Model } from './model.ts';
import { advanceField, transitionsOf } from './transitions.ts';

export interface LatentPath {
  z: Int32Array; // [bins]
  x: Float64Array; // [bins, D]
}

/** Picks the state of bin t > 0, given the path so far. */
export type StateRule = (t: number, path: LatentPath) => number;

export function drawIndex(probabilities: ArrayLike<number>, random: Random): number {
  let left = random.uniform();
  let index = 0;
  while (index < probabilities.length - 1 && (left -= probabilities[index]) >= 0) index++;
  return index;
}

/** The model's own transition law, as a rule. It is to be asked for each bin in turn. */
export function lawRule({ K, D, law }: Pick<Model, 'K' | 'D' | 'law'>, random: Random): StateRule {
  const { G, U, softmaxShare, floor } = transitionsOf(law);
  let h = new Float64Array(K);
  return (t, { z, x }) => {
    const previous = h;
    h = law.bias.map((bias, k) => bias + dot(law.gain, k * D, x, (t - 1) * D, D));
    if (t > 1) advanceField(h, 0, U, previous, 0, K);
    const next = h.map((field, j) => field + (t > 1 ? G[z[t - 1] * K + j] : Math.log(law.initial[j])));
    softmaxInPlace(next, 0, K);
    return drawIndex(
      next.map((p) => softmaxShare * p + floor),
      random,
    );
  };
}

/** One trial's states and latents. */
export function sampleLatents(dynamics: Dynamics, rule: StateRule, bins: number, random: Random): LatentPath {
  const { A, b, Q, mu0, Sigma0 } = dynamics;
  const D = mu0.length;
  const noise = flatten(...range(b.length / D).map((k) => cholesky(matrixAt(Q, D, D, k))));
  const firstNoise = flatten(cholesky(matrixAt(Sigma0, D, D)));
  const path = { z: new Int32Array(bins), x: new Float64Array(bins * D) };
  const draw = new Float64Array(D);
  for (let t = 0; t < bins; t++) {
    const k = (path.z[t] = t > 0 ? rule(t, path) : 0);
    if (t === 1) path.z[0] = k;
    for (let i = 0; i < D; i++) draw[i] = random.normal();
    for (let i = 0; i < D; i++) {
      const row = (k * D + i) * D;
      path.x[t * D + i] =
        t === 0
          ? mu0[i] + dot(firstNoise, i * D, draw, 0, D)
          : b[k * D + i] + dot(A, row, path.x, (t - 1) * D, D) + dot(noise, row, draw, 0, D);
    }
  }
  return path;
}

/** y [bins, N] for latents x [bins, D]. */
export function sampleObservations({ D, emissions }: Model, x: Float64Array, random: Random): Float64Array {
  const { C, d, obsVar } = emissions;
  const N = d.length;
  const y = new Float64Array((x.length / D) * N);
  for (let t = 0; t < x.length / D; t++) {
    for (let n = 0; n < N; n++)
      y[t * N + n] = dot(C, n * D, x, t * D, D) + Math.sqrt(obsVar[n]) * random.normal();
    addScaled(y, t * N, 1, d, 0, N);
  }
  return y;
}

/** Independent trials of the given lengths, laid end to end. */
export function sampleTrials(
  model: Model,
  lengths: readonly number[],
  random: Random,
): LatentPath & { y: Float64Array } {
  const bins = lengths.reduce((total, length) => total + length, 0);
  const z = new Int32Array(bins);
  const x = new Float64Array(bins * model.D);
  let at = 0;
  for (const length of lengths) {
    const path = sampleLatents(model.dynamics, lawRule(model, random), length, random);
    z.set(path.z, at);
    x.set(path.x, at * model.D);
    at += length;
  }
  return { z, x, y: sampleObservations(model, x, random) };
}
