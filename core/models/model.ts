// A model is a transition law, dynamics and emissions. K states, D latents, N channels.
// Matrices are row-major.
import { sum } from '../numerics/dense.ts';
import { selectBlocks } from '../numerics/matrices.ts';

/** x_1 ~ N(mu0, Sigma0); x_t ~ N(A_k x_{t-1} + b_k, Q_k) in state k. */
export interface Dynamics {
  A: Float64Array; // [K, D, D]
  b: Float64Array; // [K, D]
  Q: Float64Array; // [K, D, D]
  mu0: Float64Array; // [D]
  Sigma0: Float64Array; // [D, D]
}

/** y_t ~ N(C x_t + d, diag(obsVar)). */
export interface Emissions {
  C: Float64Array; // [N, D]
  d: Float64Array; // [N]
  obsVar: Float64Array; // [N]
  /** [N] 0 for a channel that is constant or repeats another. It counts neither as evidence nor in a score. */
  used: Uint8Array;
}

/** What every transition law has. In the steady state, x adds gain · x + bias to the states' logits. */
interface Drive {
  initial: Float64Array; // [K] π
  gain: Float64Array; // [K, D]
  bias: Float64Array; // [K]
}

/** A learned K × K matrix of logits. With no gain it is an SLDS, and with K = 1 an LDS. */
export interface MatrixLaw extends Drive {
  kind: 'matrix';
  /** Whether gain and bias, here R and r themselves, are learned. */
  recurrent: boolean;
  G: Float64Array; // [K from, K to]
}

/** The irSLDS: states lie on a line, along which their influence diffuses. R x + r = (I − U) (gain · x + bias). */
export interface DiffusionLaw extends Drive {
  kind: 'diffusion';
  /** The floor under every transition. */
  alpha: number;
  /** Diffusion per bin, γ Δt, at most 1/4. */
  beta: number;
  /** Reinforcement of the current state. */
  kappa: number;
  /** Decay per bin. */
  lambda: number;
}

export type Law = MatrixLaw | DiffusionLaw;

export interface Model {
  K: number;
  D: number;
  law: Law;
  dynamics: Dynamics;
  emissions: Emissions;
}

/** The model with these states alone, in this order. */
export function selectStates(model: Model, states: readonly number[]): Model {
  const { K, D, law, dynamics } = model;
  const pick = (stack: Float64Array): Float64Array => selectBlocks(stack, stack.length / K, states);
  const initial = pick(law.initial);
  const total = sum(initial);
  const drive = { initial: initial.map((p) => p / total), gain: pick(law.gain), bias: pick(law.bias) };
  const pairs = states.flatMap((i) => states.map((j) => i * K + j));
  return {
    K: states.length,
    D,
    law:
      law.kind === 'matrix' ? { ...law, ...drive, G: selectBlocks(law.G, 1, pairs) } : { ...law, ...drive },
    dynamics: { ...dynamics, A: pick(dynamics.A), b: pick(dynamics.b), Q: pick(dynamics.Q) },
    emissions: model.emissions,
  };
}
