// Every law has one form, with v_t = (x_{t-1}, u_t):
//   P(z_t = j | z_{t-1} = i) = (softmax_j(G[i, j] + h_t[j]) + α) / (1 + K α)
//   h_t = U h_{t-1} + (I − U) (gain · v_t + bias), from its steady state at a trial's start.
// With `path` memory, h_t also gains κ at z_{t-1}, and G is σ I.
// A trial's first bin has no dynamics, so it shares the state of the second, for which log π takes G's place.
import { Matrix } from 'ml-matrix';
import { addScaled, dot } from '../../numerics/dense.ts';
import { flatten, invert } from '../../numerics/matrices.ts';
import { addTridiagonal, tridiagonalMatrix, type Tridiagonal } from '../../numerics/scan.ts';
import type { DiffusionLaw, Law } from '../model.ts';

export interface Transitions {
  law: Law;
  K: number;
  G: Float64Array; // [K from, K to]
  logInitial: Float64Array; // [K]
  U: Tridiagonal;
  /** P = softmaxShare · softmax + floor. */
  softmaxShare: number;
  floor: number;
  /** null unless h follows the states visited. */
  path: { kappa: number; steady: Float64Array } | null;
}

/** U. Influence that leaves either end of the line is lost. */
function diffusionOf({ beta, lambda }: DiffusionLaw): Tridiagonal {
  return { own: (1 - lambda) * (1 - 2 * beta), neighbour: (1 - lambda) * beta };
}

/** (I − U)⁻¹ [K, K]: row i is the influence that a long stay in state i builds up, per unit of κ. */
export function steadyInfluence(law: DiffusionLaw): Float64Array {
  const K = law.bias.length;
  return flatten(invert(Matrix.eye(K).sub(tridiagonalMatrix(diffusionOf(law), K))).inverse);
}

export function transitionsOf(law: Law): Transitions {
  const K = law.bias.length;
  const common = { law, K, logInitial: law.initial.map(Math.log), path: null };
  if (law.kind === 'matrix')
    return { ...common, G: law.G, U: { own: 0, neighbour: 0 }, softmaxShare: 1, floor: 0 };
  const softmaxShare = 1 / (1 + K * law.alpha);
  const steady = steadyInfluence(law);
  const diffusing = { ...common, U: diffusionOf(law), softmaxShare, floor: law.alpha * softmaxShare };
  return law.memory === 'matrix'
    ? { ...diffusing, G: steady.map((influence) => law.kappa * influence) }
    : { ...diffusing, G: flatten(Matrix.eye(K, K, law.sigma)), path: { kappa: law.kappa, steady } };
}

/** h along one path of states, as the sampler and each component of the causal filter follow it. */
export class Field {
  /** [K] h_t. */
  readonly h: Float64Array;
  /** [K] The logits of z_t. */
  readonly logits: Float64Array;

  private readonly transitions: Transitions;
  private readonly previous: Float64Array;

  constructor(transitions: Transitions) {
    this.transitions = transitions;
    [this.h, this.logits, this.previous] = [0, 1, 2].map(() => new Float64Array(transitions.K));
  }

  /**
   * Moves `h` on to bin t > 0.
   * @param from the state of bin t − 1
   * @param v (x_{t-1}, u_t)
   */
  advance(t: number, from: number, v: Float64Array): void {
    const { h, logits, previous } = this;
    const { law, K, G, logInitial, U, path } = this.transitions;
    for (let k = 0; k < K; k++) {
      previous[k] = h[k];
      h[k] = law.bias[k] + dot(law.gain, k * v.length, v, 0, v.length);
    }
    if (t > 1) {
      addTridiagonal(h, 0, -1, U, h, 0, K);
      addTridiagonal(h, 0, 1, U, previous, 0, K);
    }
    if (path && t === 2) addScaled(h, 0, path.kappa, path.steady, from * K, K);
    if (path && t > 2) h[from] += path.kappa;
    for (let k = 0; k < K; k++) logits[k] = h[k] + (t > 1 ? G[from * K + k] : logInitial[k]);
  }
}
