// A learned K × K matrix of logits: the rSLDS of Linderman et al. (2017), as ssm's RecurrentTransitions.
// With no recurrent weights it is an SLDS, and with K = 1 an LDS.
import { Matrix } from 'ml-matrix';
import { flatten, selectBlocks } from '../../numerics/matrices.ts';
import { stickyLogOdds, type Prior } from '../priors.ts';
import type { Recurrence, TransitionLaw } from './law.ts';

export interface MatrixTransitions extends Recurrence {
  kind: 'matrix';
  /** Whether the recurrent weights and bias, here R and r themselves, are learned. */
  recurrent: boolean;
  G: Float64Array; // [K from, K to]
}

/** The transitions that the sticky prior is centred on. @param width D + M */
export function stickyTransitions(K: number, width: number, prior: Prior): MatrixTransitions {
  return {
    kind: 'matrix',
    recurrent: false,
    initial: new Float64Array(K).fill(1 / K),
    G: flatten(Matrix.eye(K, K, stickyLogOdds(K, prior))),
    recurrentWeights: new Float64Array(K * width),
    recurrentBias: new Float64Array(K),
  };
}

export const matrix: TransitionLaw<MatrixTransitions> = {
  initialise: (fitted) => ({ ...fitted, kind: 'matrix' }),
  softmax: ({ G }) => ({ G, U: { diagonal: 0, offDiagonal: 0 }, softmaxShare: 1, floor: 0, path: null }),
  isRecurrent: ({ recurrent }) => recurrent,
  basis: ({ G }) => ({
    count: G.length,
    spread: (change) => change,
    gather: (byEntry) => byEntry,
    learnsPath: false,
    spansBias: true,
  }),
  moved: (transitions, change) => ({
    ...transitions,
    G: transitions.G.map((logit, at) => logit + change[at]),
  }),
  selectStates({ G, initial }, states) {
    const pairs = states.flatMap((i) => states.map((j) => i * initial.length + j));
    return { G: selectBlocks(G, 1, pairs) };
  },
  countParameters: ({ G }) => G.length,
};
