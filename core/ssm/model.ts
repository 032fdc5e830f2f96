// A model is a transition law, dynamics and emissions. K states, D latents, M inputs, N channels.
// Matrices are row-major.
import { dot, sum } from '../numerics/dense.ts';
import { selectBlocks } from '../numerics/matrices.ts';
import { EMISSION_FAMILIES, type Emissions } from './emissions/families.ts';
import { lawOf, selectTransitions, type Transitions } from './transitions/transitions.ts';

/** x_1 ~ N(mu0, Sigma0); x_t ~ N(A_k x_{t-1} + V_k u_t + b_k, Q_k) in state k. */
export interface Dynamics {
  A: Float64Array; // [K, D, D]
  V: Float64Array; // [K, D, M]
  b: Float64Array; // [K, D]
  Q: Float64Array; // [K, D, D]
  mu0: Float64Array; // [D]
  Sigma0: Float64Array; // [D, D]
}

export interface Model {
  K: number;
  D: number;
  M: number;
  law: Transitions;
  dynamics: Dynamics;
  emissions: Emissions;
}

/** The model with these states alone, in this order. */
export function selectStates(model: Model, states: readonly number[]): Model {
  const { K, law, dynamics } = model;
  const pick = (stack: Float64Array): Float64Array => selectBlocks(stack, stack.length / K, states);
  return {
    ...model,
    K: states.length,
    law: selectTransitions(law, states),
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

/** The numbers that a fit learned. A shift of all logits, or of the latents' frame, is not discounted. */
export function countParameters({ K, D, M, law, emissions }: Model): number {
  const covariance = (D * (D + 1)) / 2;
  const dynamics = K * (D * (D + M + 1) + covariance) + D + covariance;
  const readout =
    sum(emissions.used) * (D + 1 + Object.keys(EMISSION_FAMILIES[emissions.family].parameters).length);
  if (K === 1) return dynamics + readout;
  const recurrence = lawOf(law).isRecurrent(law) ? K * (D + M + 1) : 0;
  return dynamics + readout + K + recurrence + lawOf(law).countParameters(law);
}
