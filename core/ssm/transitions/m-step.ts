// The transition law's M-step.
import { lawOf, type Transitions } from './transitions.ts';
import { conjugateGradient } from '../../numerics/conjugate-gradient.ts';
import { addScaled, sum } from '../../numerics/dense.ts';
import { pseudoCounts, baseTransitionMatrix } from './prior.ts';
import { layoutOf, multiplyPacked } from '../messages/moments.ts';
import type { Prior } from '../priors.ts';
import type { Statistics } from '../fit/statistics.ts';

/** The gradient of the objective in (the recurrent weights and bias [K, D + 1], the law's own parameters). */
export function transitionsGradient(
  transitions: Transitions,
  statistics: Statistics,
  prior: Prior,
): Float64Array {
  const K = transitions.recurrentBias.length;
  const D = transitions.recurrentWeights.length / K;
  const { strength } = prior;
  const drive = statistics.recurrentGradient.map((slope, at) => {
    const [k, i] = [Math.floor(at / (D + 1)), at % (D + 1)];
    return (
      slope -
      (i < D
        ? transitions.recurrentWeights[k * D + i] / strength.recurrentWeights ** 2
        : transitions.recurrentBias[k] / strength.recurrentBias ** 2)
    );
  });
  const P = baseTransitionMatrix(transitions);
  const basis = lawOf(transitions).basis(transitions);
  const ofPrior = basis.gather(pseudoCounts(P, K, prior).map((steps, at) => steps - strength.sticky * P[at]));
  const ofData = basis.gather(statistics.counts.map((count, at) => count - statistics.expected[at]));
  if (basis.learnsPath) ofData[0] = statistics.pathGradient[0];
  return Float64Array.from([...drive, ...ofData.map((slope, at) => slope + ofPrior[at])]);
}

/** The curvature given to a change that all rows of the recurrent weights share, as a share of one row's. */
const SHARED = 0.3;

/**
 * A Newton direction. The curvature is that of each step's log odds against staying, which is exact
 * where two states compete. It is raised for a step that is taken more often than expected, where
 * Newton's method would overshoot.
 */
function newtonDirection(transitions: Transitions, statistics: Statistics, prior: Prior): Float64Array {
  const K = transitions.recurrentBias.length;
  const { D, momentSize } = layoutOf(transitions.recurrentWeights.length / K);
  const F = D + 1;
  const { counts, expected, curvature, pathSums, pathSquares } = statistics;
  const { strength } = prior;
  // With `path` memory ∂G/∂κ varies: its mean stands in for it, and its variance is curvature of κ's own.
  const meanSlopes = pathSums.map((total, pair) => total / curvature[(pair + 1) * momentSize - 1]);
  const basis = lawOf(transitions).basis(transitions, meanSlopes);
  const kappaAlone = basis.learnsPath
    ? sum(pathSquares.map((squares, pair) => squares - (pathSums[pair] * meanSlopes[pair] || 0))) + 1
    : 0;
  const driven = lawOf(transitions).isRecurrent(transitions);
  const P = baseTransitionMatrix(transitions);
  const sticky = pseudoCounts(P, K, prior).map((steps, at) => Math.max(steps, strength.sticky * P[at]));
  const excess = counts.map((count, at) => Math.max(1, (count + 0.1) / (expected[at] + 0.1)));
  // Elsewhere a change in G can cancel one in the bias, but a trial's first step has no G.
  const firstSteps = (k: number): number => (basis.spansBias ? statistics.firstExpected[k] : 0);
  const ridge = (at: number): number =>
    at % F < D
      ? strength.recurrentWeights ** -2
      : strength.recurrentBias ** -2 + firstSteps(Math.floor(at / F));
  const odds = new Float64Array(F);
  const image = new Float64Array(F);

  const multiply = (change: Float64Array): Float64Array => {
    const out = change.map((entry, at) => (at < K * F ? ridge(at) * entry : 0));
    const G = basis.spread(change.subarray(K * F));
    const inG = new Float64Array(K * K);
    for (let i = 0; i < K; i++) {
      for (let j = 0; j < K; j++) {
        if (j === i) continue;
        const pair = i * K + j;
        for (let f = 0; f < F; f++) odds[f] = change[j * F + f] - change[i * F + f];
        const inOdds = G[pair] - G[i * K + i];
        odds[D] += inOdds;
        multiplyPacked(image, 0, curvature, pair * momentSize, odds, 0, F);
        addScaled(out, j * F, excess[pair], image, 0, F);
        addScaled(out, i * F, -excess[pair], image, 0, F);
        inG[pair] = excess[pair] * image[D] + sticky[pair] * inOdds;
        inG[i * K + i] -= inG[pair];
      }
    }
    out.set(basis.gather(inG), K * F);
    out[K * F] += kappaAlone * change[K * F];
    // A change that all rows of the recurrent weights share moves no odds here. But it does once the ends of the line leak.
    for (let f = 0; f < D; f++) {
      const shared = sum(transitions.recurrentBias.map((_, k) => change[k * F + f])) / K;
      const stiffness = sum(transitions.recurrentBias.map((_, k) => diagonal[k * F + f])) / K;
      for (let k = 0; k < K; k++) out[k * F + f] += SHARED * stiffness * shared;
    }
    return driven ? out : out.fill(0, 0, K * F);
  };

  const diagonal = Float64Array.from({ length: K * F + basis.count }, (_, at) => ridge(at));
  const inG = new Float64Array(K * K);
  for (let pair = 0; pair < K * K; pair++) {
    const [i, j] = [Math.floor(pair / K), pair % K];
    if (j === i) continue;
    for (let f = 0; f < F; f++) {
      const entry = excess[pair] * curvature[pair * momentSize + (f * (f + 3)) / 2];
      diagonal[i * F + f] += entry;
      diagonal[j * F + f] += entry;
    }
    inG[pair] = excess[pair] * curvature[(pair + 1) * momentSize - 1] + sticky[pair];
    inG[i * K + i] += inG[pair];
  }
  diagonal.set(
    Array.from(basis.gather(inG, 2), (entry) => entry || 1),
    K * F,
  );
  diagonal[K * F] += kappaAlone;

  const gradient = transitionsGradient(transitions, statistics, prior);
  return conjugateGradient(multiply, diagonal, driven ? gradient : gradient.fill(0, 0, K * F), 60);
}

/** The law after a change laid out like `transitionsGradient`. */
export function movedTransitions(transitions: Transitions, change: Float64Array): Transitions {
  const K = transitions.recurrentBias.length;
  const D = transitions.recurrentWeights.length / K;
  const drive = {
    recurrentWeights: transitions.recurrentWeights.map(
      (weight, at) => weight + change[at + Math.floor(at / D)],
    ),
    recurrentBias: transitions.recurrentBias.map((bias, k) => bias + change[k * (D + 1) + D]),
  };
  return lawOf(transitions).moved({ ...transitions, ...drive }, change.subarray(K * (D + 1)));
}

/** In logits: the most that a step changes a parameter of a law with no recurrent weights yet. */
const TRUSTED_CHANGE = 3;

function largest(values: Float64Array): number {
  return values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
}

/**
 * π and α in closed form, and `length` times a Newton step in the rest, which the caller must check.
 * β and λ are searched for apart.
 */
export function improveTransitions(
  transitions: Transitions,
  statistics: Statistics,
  prior: Prior,
  length: number,
): Transitions {
  const K = transitions.recurrentBias.length;
  if (K === 1) return transitions;
  const { strength } = prior;
  // One step of minorise-maximise, as for a Bradley-Terry model.
  const weights = transitions.initial.map(
    (p, k) =>
      (statistics.firstCounts[k] + strength.first / K) / (statistics.firstExpected[k] / p + strength.first),
  );
  const initial = weights.map((weight) => weight / sum(weights));
  const direction = newtonDirection(transitions, statistics, prior);
  // Where steps are all but certain there is next to no curvature, and Newton's method would leap.
  const trusted = TRUSTED_CHANGE + largest(transitions.recurrentWeights) / 2;
  const scale = length * Math.min(1, trusted / largest(direction));
  const change = direction.map((entry) => scale * entry);
  const moved = { ...movedTransitions(transitions, change), initial };
  const bySoftmax = sum(statistics.counts) + sum(statistics.firstCounts);
  const byFloor = Math.max(0, sum(statistics.occupancy) - bySoftmax);
  return lawOf(transitions).maximiseFloor?.(moved, { bySoftmax, byFloor }, prior) ?? moved;
}
