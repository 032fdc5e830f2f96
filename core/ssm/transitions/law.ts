// What a transition law is. Every law has one form, with v_t = (x_{t-1}, u_t):
//   P(z_t = j | z_{t-1} = i) = (softmax_j(G[i, j] + h_t[j]) + α) / (1 + K α)
//   h_t = U h_{t-1} + (I − U) (W v_t + w₀), from its steady state at a trial's start.
// With `path` memory, h_t also gains κ at z_{t-1}, and G is σ I.
// A trial's first bin has no dynamics, so it shares the state of the second, for which log π takes G's place.
import type { Tridiagonal } from '../../numerics/scan.ts';
import type { Prior } from '../priors.ts';

/** The parameters that every law has. In the steady state, v = (x, u) adds W v + w₀ to the states' logits. */
export interface Recurrence {
  initial: Float64Array; // [K] π
  recurrentWeights: Float64Array; // [K, D + M] W: ssm's Rs and Ws, side by side
  recurrentBias: Float64Array; // [K] w₀
}

/** A law's part of the form above. Inference and sampling see no more of it. */
export interface Softmax {
  G: Float64Array; // [K from, K to]
  U: Tridiagonal;
  /** P = softmaxShare · softmax + floor. */
  softmaxShare: number;
  floor: number;
  /** null unless h follows the states visited, which makes q(z) approximate. */
  path: { kappa: number; steady: Float64Array } | null;
}

/** With `path` memory, the prior judges G partway through a stay: at this share of the steady influence. */
export const PARTWAY = 0.5;

/** The linear map to G from the law's parameters that a Newton step moves. */
interface LogitBasis {
  count: number;
  /** The change in G [K, K] from a change in the parameters. */
  spread(change: Float64Array): Float64Array;
  /** The transpose of `spread`, with its coefficients raised to `power`, by default 1. */
  gather(byEntry: Float64Array, power?: number): Float64Array;
  /** Whether the first parameter is the κ of `path` memory, whose ∂G/∂κ changes from bin to bin. */
  learnsPath: boolean;
  /** Whether a change in G can cancel one in the bias. */
  spansBias: boolean;
}

/** The behaviour of a law whose parameters are the plain data `T`. */
export interface TransitionLaw<T extends Recurrence> {
  /** Its first parameters, given those of a fit with a matrix of logits. */
  initialise(fitted: Recurrence & { recurrent: boolean; G: Float64Array }, prior: Prior): T;
  softmax(transitions: T): Softmax;
  /** Whether the recurrent weights and bias are learned. */
  isRecurrent(transitions: T): boolean;
  /** @param pathSlopes [K, K] with `path` memory, the mean ∂(log odds)/∂κ in the data; NaN where there is none */
  basis(transitions: T, pathSlopes?: Float64Array): LogitBasis;
  /** The parameters after a change in those of `basis`. */
  moved(transitions: T, change: Float64Array): T;
  /** The M-step of the floor α, given the expected steps taken by the softmax and by the floor. */
  maximiseFloor?(transitions: T, steps: { bySoftmax: number; byFloor: number }, prior: Prior): T;
  /** The log prior of its parameters, but for those on the `Recurrence` and G, which all laws share. */
  logPrior?(transitions: T, prior: Prior): number;
  /** Its parameters other than the `Recurrence` that have a state's index, for these states in this order. */
  selectStates?(transitions: T, states: readonly number[]): Partial<T>;
  /** How many numbers it learns beside the `Recurrence`. */
  countParameters(transitions: T): number;
}
