// The transition law's prior and M-step.
import type { Law } from '../models/model.ts';
import { steadyInfluence, transitionsOf } from '../models/transitions.ts';
import { conjugateGradient } from '../numerics/conjugate-gradient.ts';
import { addScaled, dot, softmaxInPlace, sum } from '../numerics/dense.ts';
import { multiplyPacked, type Layout } from './moments.ts';
import type { Prior } from './prior.ts';
import type { Statistics } from './statistics.ts';

/** [K, K] The transitions that G gives alone. */
function undriven(law: Law): Float64Array {
  const { K, G } = transitionsOf(law);
  const P = G.slice();
  for (let i = 0; i < K; i++) softmaxInPlace(P, i * K, K);
  return P;
}

/**
 * The sticky prior, as imagined steps [K, K]. It is firm on how often a state is left, and all but silent on
 * where to: most of its switches go where the law's own do.
 */
function imaginedSteps(P: Float64Array, K: number, { strength, stay }: Prior): Float64Array {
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

export function lawLogPrior(law: Law, prior: Prior): number {
  const { K, softmaxShare } = transitionsOf(law);
  if (K === 1) return 0;
  const { strength } = prior;
  const squared = (values: Float64Array): number => dot(values, 0, values, 0, values.length);
  const floor =
    law.kind === 'diffusion'
      ? strength.floorSteps * Math.log(1 - softmaxShare) + strength.softmaxSteps * Math.log(softmaxShare)
      : 0;
  return (
    floor +
    stickyLogPrior(undriven(law), K, prior) +
    (strength.first / K) * sum(law.initial.map((p) => Math.log(K * p))) -
    0.5 * (squared(law.gain) / strength.gain ** 2 + squared(law.bias) / strength.bias ** 2)
  );
}

/** G is linear in a law's own parameters: all of its entries, or κ. */
interface Weights {
  count: number;
  /** The change in G [K, K] from a change in the parameters. */
  spread(change: Float64Array): Float64Array;
  /** The transpose of `spread`, with its coefficients raised to `power`. */
  gather(byEntry: Float64Array, power: number): ArrayLike<number>;
}

function weightsOf(law: Law): Weights {
  if (law.kind === 'matrix')
    return { count: law.G.length, spread: (change) => change, gather: (byEntry) => byEntry };
  const influence = steadyInfluence(law);
  return {
    count: 1,
    spread: ([kappa]) => influence.map((entry) => kappa * entry),
    gather: (byEntry, power) => [sum(influence.map((entry, at) => entry ** power * byEntry[at]))],
  };
}

/** The gradient of the objective in (gain and bias [K, D + 1], the law's own parameters). */
export function lawGradient(law: Law, statistics: Statistics, prior: Prior): Float64Array {
  const K = law.bias.length;
  const D = law.gain.length / K;
  const { strength } = prior;
  const drive = statistics.driveGradient.map((slope, at) => {
    const [k, i] = [Math.floor(at / (D + 1)), at % (D + 1)];
    return slope - (i < D ? law.gain[k * D + i] / strength.gain ** 2 : law.bias[k] / strength.bias ** 2);
  });
  const P = undriven(law);
  const inG = imaginedSteps(P, K, prior).map(
    (steps, at) => statistics.counts[at] - statistics.expected[at] + steps - strength.sticky * P[at],
  );
  return Float64Array.from([...drive, ...Array.from(weightsOf(law).gather(inG, 1))]);
}

/** The curvature given to a change that all rows of the gain share, as a share of one row's. */
const SHARED = 0.3;

/**
 * A Newton direction. The curvature is that of each step's log odds against staying, which is exact
 * where two states compete. It is raised for a step that is taken more often than expected, where
 * Newton's method would overshoot.
 */
function newtonDirection(law: Law, statistics: Statistics, prior: Prior, { D, own }: Layout): Float64Array {
  const K = law.bias.length;
  const F = D + 1;
  const { counts, expected, curvature } = statistics;
  const { strength } = prior;
  const weights = weightsOf(law);
  const driven = law.kind === 'diffusion' || law.recurrent;
  const P = undriven(law);
  const sticky = imaginedSteps(P, K, prior).map((steps, at) => Math.max(steps, strength.sticky * P[at]));
  const excess = counts.map((count, at) => Math.max(1, (count + 0.1) / (expected[at] + 0.1)));
  const ridge = (at: number): number => (at % F < D ? strength.gain : strength.bias) ** -2;
  const odds = new Float64Array(F);
  const image = new Float64Array(F);

  const multiply = (change: Float64Array): Float64Array => {
    const out = change.map((entry, at) => (at < K * F ? ridge(at) * entry : 0));
    const G = weights.spread(change.subarray(K * F));
    const inG = new Float64Array(K * K);
    for (let i = 0; i < K; i++) {
      for (let j = 0; j < K; j++) {
        if (j === i) continue;
        const pair = i * K + j;
        for (let f = 0; f < F; f++) odds[f] = change[j * F + f] - change[i * F + f];
        const inOdds = G[pair] - G[i * K + i];
        odds[D] += inOdds;
        multiplyPacked(image, 0, curvature, pair * own, odds, 0, F);
        addScaled(out, j * F, excess[pair], image, 0, F);
        addScaled(out, i * F, -excess[pair], image, 0, F);
        inG[pair] = excess[pair] * image[D] + sticky[pair] * inOdds;
        inG[i * K + i] -= inG[pair];
      }
    }
    out.set(weights.gather(inG, 1), K * F);
    // A change that all rows of the gain share moves no odds here. But it does once the ends of the line leak.
    for (let f = 0; f < D; f++) {
      const shared = sum(law.bias.map((_, k) => change[k * F + f])) / K;
      const stiffness = sum(law.bias.map((_, k) => diagonal[k * F + f])) / K;
      for (let k = 0; k < K; k++) out[k * F + f] += SHARED * stiffness * shared;
    }
    return driven ? out : out.fill(0, 0, K * F);
  };

  const diagonal = Float64Array.from({ length: K * F + weights.count }, (_, at) => ridge(at));
  const inG = new Float64Array(K * K);
  for (let pair = 0; pair < K * K; pair++) {
    const [i, j] = [Math.floor(pair / K), pair % K];
    if (j === i) continue;
    for (let f = 0; f < F; f++) {
      const entry = excess[pair] * curvature[pair * own + (f * (f + 3)) / 2];
      diagonal[i * F + f] += entry;
      diagonal[j * F + f] += entry;
    }
    inG[pair] = excess[pair] * curvature[(pair + 1) * own - 1] + sticky[pair];
    inG[i * K + i] += inG[pair];
  }
  diagonal.set(weights.gather(inG, 2), K * F);

  const gradient = lawGradient(law, statistics, prior);
  return conjugateGradient(multiply, diagonal, driven ? gradient : gradient.fill(0, 0, K * F), 60);
}

/** The law after a change laid out like `lawGradient`. */
export function movedLaw(law: Law, change: Float64Array): Law {
  const K = law.bias.length;
  const D = law.gain.length / K;
  const own = change.subarray(K * (D + 1));
  const drive = {
    gain: law.gain.map((gain, at) => gain + change[at + Math.floor(at / D)]),
    bias: law.bias.map((bias, k) => bias + change[k * (D + 1) + D]),
  };
  return law.kind === 'matrix'
    ? { ...law, ...drive, G: law.G.map((logit, at) => logit + own[at]) }
    : { ...law, ...drive, kappa: law.kappa + own[0] };
}

/**
 * π and α in closed form, and `length` times a Newton step in the rest, which the caller must check.
 * β and λ are searched for apart.
 */
export function improveLaw(
  law: Law,
  statistics: Statistics,
  prior: Prior,

  layout: Layout,
  length: number,
): Law {
  const K = law.bias.length;
  if (K === 1) return law;
  const { strength } = prior;
  // One step of minorise-maximise, as for a Bradley-Terry model.
  const weights = law.initial.map(
    (p, k) =>
      (statistics.firstCounts[k] + strength.first / K) / (statistics.firstExpected[k] / p + strength.first),
  );
  const initial = weights.map((weight) => weight / sum(weights));
  const change = newtonDirection(law, statistics, prior, layout).map((entry) => length * entry);
  const moved = { ...movedLaw(law, change), initial };
  if (moved.kind === 'matrix') return moved;
  const bySoftmax = sum(statistics.counts) + sum(statistics.firstCounts);
  const byFloor = Math.max(0, sum(statistics.occupancy) - bySoftmax);
  return { ...moved, alpha: (byFloor + strength.floorSteps) / (bySoftmax + strength.softmaxSteps) / K };
}
