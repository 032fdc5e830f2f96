// The irSLDS of Geadah et al. (2024): states lie on a line, along which their influence diffuses.
import { Matrix } from 'ml-matrix';
import { sum } from '../../numerics/dense.ts';
import { flatten, invert } from '../../numerics/matrices.ts';
import { tridiagonalMatrix, type Tridiagonal } from '../../numerics/scan.ts';
import { stickyLogOdds } from '../priors.ts';
import { PARTWAY, type Recurrence, type TransitionLaw } from './law.ts';

/** The paper's R x + r is (I − U) (W x + w₀). */
export interface DiffusionTransitions extends Recurrence {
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

/** U, one bin's diffusion and decay. Influence that leaves either end of the line is lost. */
function propagator({ beta, lambda }: DiffusionTransitions): Tridiagonal {
  return { diagonal: (1 - lambda) * (1 - 2 * beta), offDiagonal: (1 - lambda) * beta };
}

/** (I − U)⁻¹ [K, K]: row i is the influence that a long stay in state i builds up, per unit of κ. */
export function steadyInfluence(transitions: DiffusionTransitions): Float64Array {
  const K = transitions.initial.length;
  return flatten(invert(Matrix.eye(K).sub(tridiagonalMatrix(propagator(transitions), K))).inverse);
}

const softmaxShareOf = ({ initial, alpha }: DiffusionTransitions): number => 1 / (1 + initial.length * alpha);

export const diffusion: TransitionLaw<DiffusionTransitions> = {
  /** λ = 1, which is a sticky rSLDS, at the stickiness of the prior. */
  initialise({ initial, recurrentWeights, recurrentBias }, prior) {
    const K = initial.length;
    const scalars = { alpha: 1e-3 / K, beta: 0, kappa: stickyLogOdds(K, prior), lambda: 1, sigma: 0 };
    return {
      kind: 'diffusion',
      memory: 'matrix',
      initial,
      recurrentWeights,
      recurrentBias,
      ...scalars,
      fixed: [],
    };
  },

  softmax(transitions) {
    const { initial, memory, alpha, kappa, sigma } = transitions;
    const K = initial.length;
    const softmaxShare = softmaxShareOf(transitions);
    const steady = steadyInfluence(transitions);
    const common = { U: propagator(transitions), softmaxShare, floor: alpha * softmaxShare };
    return memory === 'matrix'
      ? { ...common, G: steady.map((influence) => kappa * influence), path: null }
      : { ...common, G: flatten(Matrix.eye(K, K, sigma)), path: { kappa, steady } };
  },

  isRecurrent: () => true,

  /** Of κ and σ. β and λ are searched for apart. */
  basis(transitions, pathSlopes) {
    const K = transitions.initial.length;
    const steady = steadyInfluence(transitions);
    const [path, learnsKappa] = [transitions.memory === 'path', !transitions.fixed.includes('kappa')];
    const byKappa = steady.map((entry, pair) => {
      if (!learnsKappa) return 0;
      // Against staying, as the softmax is blind to a shift of a row.
      const odds = entry - steady[Math.floor(pair / K) * (K + 1)];
      return path ? pathSlopes?.[pair] || PARTWAY * odds : odds;
    });
    const bySigma = steady.map((_, pair) => Number(path && pair % (K + 1) === 0));
    return {
      count: 2,
      spread: ([kappa, sigma]) => byKappa.map((entry, pair) => kappa * entry + sigma * bySigma[pair]),
      gather: (byEntry, power = 1) =>
        Float64Array.from([byKappa, bySigma], (own) =>
          sum(own.map((entry, at) => entry ** power * byEntry[at])),
        ),
      learnsPath: path && learnsKappa,
      spansBias: false,
    };
  },

  moved: (transitions, [kappa, sigma]) => ({
    ...transitions,
    kappa: transitions.kappa + kappa,
    sigma: transitions.sigma + sigma,
  }),

  maximiseFloor(transitions, { bySoftmax, byFloor }, { strength }) {
    if (transitions.fixed.includes('alpha')) return transitions;
    const odds = (byFloor + strength.floorSteps) / (bySoftmax + strength.softmaxSteps);
    return { ...transitions, alpha: odds / transitions.initial.length };
  },

  logPrior(transitions, { strength }) {
    if (transitions.fixed.includes('alpha')) return 0;
    const share = softmaxShareOf(transitions);
    return strength.floorSteps * Math.log(1 - share) + strength.softmaxSteps * Math.log(share);
  },

  countParameters: ({ memory, fixed }) => (memory === 'path' ? 5 : 4) - fixed.length,
};
