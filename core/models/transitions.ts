// Every law has one form:
//   P(z_t = j | z_{t-1} = i) = (softmax_j(G[i, j] + h_t[j]) + α) / (1 + K α)
//   h_t = U h_{t-1} + (I − U) (gain · x_{t-1} + bias), from its steady state at a trial's start.
// A trial's first bin has no dynamics, so it shares the state of the second, for which log π takes G's place.
import { Matrix } from 'ml-matrix';
import { flatten, invert } from '../numerics/matrices.ts';
import type { DiffusionLaw, Law } from './model.ts';

/** U, which is tridiagonal and symmetric: its diagonal and its off-diagonal entry. */
export interface Diffusion {
  own: number;
  neighbour: number;
}

export interface Transitions {
  K: number;
  G: Float64Array; // [K from, K to]
  U: Diffusion;
  /** P = softmaxShare · softmax + floor. */
  softmaxShare: number;
  floor: number;
}

function diffusionOf({ beta, lambda }: DiffusionLaw): Diffusion {
  return { own: (1 - lambda) * (1 - 2 * beta), neighbour: (1 - lambda) * beta };
}

/** (I − U)⁻¹ [K, K]: row i is the influence that a long stay in state i builds up, per unit of κ. */
export function steadyInfluence(law: DiffusionLaw): Float64Array {
  const K = law.bias.length;
  const { own, neighbour } = diffusionOf(law);
  const leak = Matrix.eye(K, K, 1 - own);
  for (let k = 1; k < K; k++) leak.set(k, k - 1, -neighbour).set(k - 1, k, -neighbour);
  return flatten(invert(leak).inverse);
}

export function transitionsOf(law: Law): Transitions {
  const K = law.bias.length;
  if (law.kind === 'matrix') return { K, G: law.G, U: { own: 0, neighbour: 0 }, softmaxShare: 1, floor: 0 };
  const softmaxShare = 1 / (1 + K * law.alpha);
  const G = steadyInfluence(law).map((influence) => law.kappa * influence);
  return { K, G, U: diffusionOf(law), softmaxShare, floor: law.alpha * softmaxShare };
}

/** out += scale · U · source, for vectors of K entries. Influence that leaves either end of the line is lost. */
export function addDiffused(
  out: Float64Array,
  outAt: number,
  scale: number,
  U: Diffusion,
  source: Float64Array,
  sourceAt: number,
  K: number,
): void {
  const own = scale * U.own;
  const neighbour = scale * U.neighbour;
  let left = 0;
  let here = source[sourceAt];
  for (let k = 0; k < K; k++) {
    const right = k + 1 < K ? source[sourceAt + k + 1] : 0;
    out[outAt + k] += own * here + neighbour * (left + right);
    left = here;
    here = right;
  }
}

/** One step of h, in place: `drive` holds gain · x_{t-1} + bias and becomes h_t. */
export function advanceField(
  drive: Float64Array,
  at: number,
  U: Diffusion,
  previous: Float64Array,
  previousAt: number,
  K: number,
): void {
  addDiffused(drive, at, -1, U, drive, at, K);
  addDiffused(drive, at, 1, U, previous, previousAt, K);
}
