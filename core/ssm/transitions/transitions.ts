// The transition laws, and the one form in which inference and sampling see them (law.ts).
import { addScaled, dot, sum } from '../../numerics/dense.ts';
import { selectBlocks } from '../../numerics/matrices.ts';
import { addTridiagonal } from '../../numerics/scan.ts';
import { diffusion, type DiffusionTransitions } from './diffusion.ts';
import type { Recurrence, Softmax, TransitionLaw } from './law.ts';
import { matrix } from './matrix.ts';

export const TRANSITION_LAWS = { matrix, diffusion };

export type LawName = keyof typeof TRANSITION_LAWS;

/** The parameters of any law. `kind` is its name in the table. */
export type Transitions<Name extends LawName = LawName> = ReturnType<(typeof TRANSITION_LAWS)[Name]['moved']>;

export const lawOf = ({ kind }: Transitions): TransitionLaw<Transitions> => TRANSITION_LAWS[kind];

/** The scalars of a law whose states lie on a line, for what only such a law can show; else null. */
export const diffusionOf = (transitions: Transitions): DiffusionTransitions | null =>
  lawOf(transitions) === diffusion ? (transitions as DiffusionTransitions) : null;

/** The transitions among these states alone, in this order. */
export function selectTransitions(transitions: Transitions, states: readonly number[]): Transitions {
  const pick = (stack: Float64Array): Float64Array =>
    selectBlocks(stack, stack.length / transitions.initial.length, states);
  const initial = pick(transitions.initial);
  const total = sum(initial);
  return {
    ...transitions,
    ...lawOf(transitions).selectStates?.(transitions, states),
    initial: initial.map((p) => p / total),
    recurrentWeights: pick(transitions.recurrentWeights),
    recurrentBias: pick(transitions.recurrentBias),
  } as Transitions;
}

/** All that inference and sampling need of the transitions. */
export interface SoftmaxForm extends Softmax, Omit<Recurrence, 'initial'> {
  K: number;
  logInitial: Float64Array; // [K]
}

export function softmaxForm(transitions: Transitions): SoftmaxForm {
  const { initial, recurrentWeights, recurrentBias } = transitions;
  const logInitial = initial.map(Math.log);
  return {
    K: initial.length,
    logInitial,
    recurrentWeights,
    recurrentBias,
    ...lawOf(transitions).softmax(transitions),
  };
}

/** h along one path of states, as the sampler and each component of the causal filter follow it. */
export class RecurrentLogits {
  /** [K] h_t. */
  readonly h: Float64Array;
  /** [K] The logits of z_t. */
  readonly logits: Float64Array;

  private readonly form: SoftmaxForm;
  private readonly previous: Float64Array;

  constructor(form: SoftmaxForm) {
    this.form = form;
    [this.h, this.logits, this.previous] = [0, 1, 2].map(() => new Float64Array(form.K));
  }

  /**
   * Moves `h` on to bin t > 0.
   * @param from the state of bin t − 1
   * @param v (x_{t-1}, u_t)
   */
  advance(t: number, from: number, v: Float64Array): void {
    const { h, logits, previous } = this;
    const { K, G, logInitial, recurrentWeights, recurrentBias, U, path } = this.form;
    for (let k = 0; k < K; k++) {
      previous[k] = h[k];
      h[k] = recurrentBias[k] + dot(recurrentWeights, k * v.length, v, 0, v.length);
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
