// A model is a transition law, dynamics and emissions. K states, D latents, N channels.
// Matrices are row-major.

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
}

/** A learned K × K matrix of logits. With R = 0 it is an SLDS, and with K = 1 an LDS. */
export interface MatrixLaw {
  kind: 'matrix';
  /** Whether R is learned. */
  recurrent: boolean;
  initial: Float64Array; // [K] π
  G: Float64Array; // [K from, K to]
  R: Float64Array; // [K, D]
}

/** The irSLDS: states lie on a line, along which their influence diffuses. */
export interface DiffusionLaw {
  kind: 'diffusion';
  initial: Float64Array; // [K] π
  /** The floor under every transition. */
  alpha: number;
  /** Diffusion per bin, γ Δt, at most 1/4. */
  beta: number;
  /** Reinforcement of the current state. */
  kappa: number;
  /** Decay per bin. */
  lambda: number;
  /** The drive R x + r, stored as its steady state (I − U)⁻¹ (R x + r) = gain x + bias. */
  gain: Float64Array; // [K, D]
  bias: Float64Array; // [K]
}

export type Law = MatrixLaw | DiffusionLaw;

export interface Model {
  K: number;
  D: number;
  law: Law;
  dynamics: Dynamics;
  emissions: Emissions;
}
