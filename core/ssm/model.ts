// A model is a transition law, dynamics and emissions. K states, D latents, M inputs, N channels.
// Matrices are row-major.
import { dot, sum } from '../numerics/dense.ts';
import { selectBlocks } from '../numerics/matrices.ts';

/** x_1 ~ N(mu0, Sigma0); x_t ~ N(A_k x_{t-1} + V_k u_t + b_k, Q_k) in state k. */
export interface Dynamics {
  A: Float64Array; // [K, D, D]
  V: Float64Array; // [K, D, M]
  b: Float64Array; // [K, D]
  Q: Float64Array; // [K, D, D]
  mu0: Float64Array; // [D]
  Sigma0: Float64Array; // [D, D]
}

interface Readout {
  C: Float64Array; // [N, D]
  d: Float64Array; // [N]
  /** [N] 0 for a channel that is constant or repeats another. It counts neither as evidence nor in a score. */
  used: Uint8Array;
}

/** y_t ~ N(C x_t + d, diag(obsVar)). */
export interface GaussianEmissions extends Readout {
  family: 'gaussian';
  obsVar: Float64Array; // [N]
}

/** y_t ~ Poisson(exp(C x_t + d)). */
export interface PoissonEmissions extends Readout {
  family: 'poisson';
}

export type Emissions = GaussianEmissions | PoissonEmissions;

/** What every transition law has. In the steady state, v = (x, u) adds gain · v + bias to the states' logits. */
interface Drive {
  initial: Float64Array; // [K] π
  gain: Float64Array; // [K, D + M]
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
  /** Whether the influence is that of a long stay in the current state, or of the states really visited. */
  memory: 'matrix' | 'path';
  /** The floor under every transition. */
  alpha: number;
  /** Diffusion per bin, γ Δt, at most 1/4. */
  beta: number;
  /** Reinforcement of the current state. */
  kappa: number;
  /** Decay per bin. */
  lambda: number;
  /** With `path` memory, added to the logit of staying; else 0. */
  sigma: number;
  /** The scalars that the user set, and that are not learned. */
  fixed: ('alpha' | 'beta' | 'kappa' | 'lambda')[];
}

export type Law = MatrixLaw | DiffusionLaw;

export interface Model {
  K: number;
  D: number;
  M: number;
  law: Law;
  dynamics: Dynamics;
  emissions: Emissions;
}

/** The model with these states alone, in this order. */
export function selectStates(model: Model, states: readonly number[]): Model {
  const { K, law, dynamics } = model;
  const pick = (stack: Float64Array): Float64Array => selectBlocks(stack, stack.length / K, states);
  const initial = pick(law.initial);
  const total = sum(initial);
  const drive = { initial: initial.map((p) => p / total), gain: pick(law.gain), bias: pick(law.bias) };
  const pairs = states.flatMap((i) => states.map((j) => i * K + j));
  return {
    ...model,
    K: states.length,
    law:
      law.kind === 'matrix' ? { ...law, ...drive, G: selectBlocks(law.G, 1, pairs) } : { ...law, ...drive },
    dynamics: {
      ...dynamics,
      A: pick(dynamics.A),
      V: pick(dynamics.V),
      b: pick(dynamics.b),
      Q: pick(dynamics.Q),
    },
  };
}

/** out = A_k x + V_k u + b_k, for v = (x, u). */
export function predictedMean(out: Float64Array, { A, V, b }: Dynamics, k: number, v: Float64Array): void {
  const D = out.length;
  const M = v.length - D;
  for (let i = 0, row = k * D; i < D; i++, row++)
    out[i] = b[row] + dot(A, row * D, v, 0, D) + dot(V, row * M, v, D, M);
}
