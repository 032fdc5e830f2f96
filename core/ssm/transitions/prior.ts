// The transition law's prior.
import { softmaxForm, lawOf, type Transitions } from './transitions.ts';
import { dot, softmaxInPlace, sum } from '../../numerics/dense.ts';
import type { Prior } from '../priors.ts';
import { PARTWAY } from './law.ts';

/** [K, K] The transitions that G gives alone. */
export function baseTransitionMatrix(transitions: Transitions): Float64Array {
  const { K, G, path } = softmaxForm(transitions);
  const P = G.map((logit, at) => logit + (path ? PARTWAY * path.kappa * path.steady[at] : 0));
  for (let i = 0; i < K; i++) softmaxInPlace(P, i * K, K);
  return P;
}

/**
 * The sticky prior, as imagined steps [K, K]. It is firm on how often a state is left, and all but silent on
 * where to: most of its switches go where the law's own do.
 */
export function pseudoCounts(P: Float64Array, K: number, { strength, stay }: Prior): Float64Array {
  const switches = strength.sticky * (1 - stay);
  return P.map((p, at) => {
    const i = Math.floor(at / K);
    return at === i * (K + 1)
      ? strength.sticky * stay
      : switches * (strength.anywhere / (K - 1) + ((1 - strength.anywhere) * p) / leaving(P, K, i));
  });
}

function leaving(P: Float64Array, K: number, i: number): number {
  return sum(P.subarray(i * K, (i + 1) * K).with(i, 0));
}

/** 0 at the centre of the sticky prior. */
function stickyLogPrior(P: Float64Array, K: number, { strength, stay }: Prior): number {
  return sum(
    P.map((p, at) => {
      const i = Math.floor(at / K);
      const leaves = leaving(P, K, i);
      return at === i * (K + 1)
        ? strength.sticky * (stay * Math.log(p / stay) + (1 - stay) * Math.log(leaves / (1 - stay)))
        : ((strength.sticky * (1 - stay) * strength.anywhere) / (K - 1)) * Math.log(((K - 1) * p) / leaves);
    }),
  );
}

export function transitionsLogPrior(transitions: Transitions, prior: Prior): number {
  const K = transitions.initial.length;
  if (K === 1) return 0;
  const { strength } = prior;
  const squared = (values: Float64Array): number => dot(values, 0, values, 0, values.length);
  return (
    (lawOf(transitions).logPrior?.(transitions, prior) ?? 0) +
    stickyLogPrior(baseTransitionMatrix(transitions), K, prior) +
    (strength.first / K) * sum(transitions.initial.map((p) => Math.log(K * p))) -
    0.5 *
      (squared(transitions.recurrentWeights) / strength.recurrentWeights ** 2 +
        squared(transitions.recurrentBias) / strength.recurrentBias ** 2)
  );
}
