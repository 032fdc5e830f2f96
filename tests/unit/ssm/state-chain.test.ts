import { describe, expect, it } from 'vitest';
import { FixedOdds } from '../../../core/ssm/transitions/odds.ts';
import { ForwardBackward } from '../../../core/ssm/messages/forward-backward.ts';
import { softmaxInPlace } from '../../../core/numerics/dense.ts';
import { copyToWorkspace } from '../../../core/numerics/kernels.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { allPaths, largestGap, normals } from './helpers.ts';

function randomChain(K, T, floor, seed, spread = 1) {
  const random = seededRandom(seed);
  const positive = (length) => copyToWorkspace(normals(length, random).map(Math.exp));
  const edges = {
    odds: new FixedOdds({ K, G: normals(K * K, random) }),
    expLogits: positive(T * K),
    normaliser: positive(T * K),
    softmaxShare: 1 - K * floor,
    floor,
  };
  edges.normaliser.fill(2, K, 2 * K);
  return { edges, logLikelihood: normals(T * K, random, spread) };
}

describe('the state chain', () => {
  it.each([
    { K: 3, T: 6, floor: 0 },
    { K: 4, T: 5, floor: 0.05 },
    { K: 2, T: 2, floor: 0.1 },
  ])('matches enumeration of all paths for %o', ({ K, T, floor }) => {
    const { edges, logLikelihood } = randomChain(K, T, floor, K + T);
    const bySoftmax = (t, i, j) =>
      (edges.softmaxShare * (t > 1 ? edges.odds.E[i * K + j] : 1) * edges.expLogits[t * K + j]) /
      edges.normaliser[t * K + i];
    const paths = allPaths(K, T);
    const weights = paths.map((z) =>
      z.reduce(
        (weight, k, t) =>
          weight * (t ? (bySoftmax(t, z[t - 1], k) + floor) * Math.exp(logLikelihood[t * K + k]) : 1),
        1,
      ),
    );
    const total = weights.reduce((a, b) => a + b);
    const [probability, leaving, entering] = range(3).map(() => new Float64Array(T * K));

    const counts = new Float64Array(K * K);
    paths.forEach((z, p) =>
      z.forEach((k, t) => {
        const share = weights[p] / total;
        probability[t * K + k] += share;
        if (t === 0) return;
        const soft = (share * bySoftmax(t, z[t - 1], k)) / (bySoftmax(t, z[t - 1], k) + floor);

        if (t > 1) counts[z[t - 1] * K + k] += soft;
        leaving[t * K + z[t - 1]] += soft;
        entering[t * K + k] += soft;
      }),
    );

    const chain = new ForwardBackward(K, T);
    expect(chain.smooth(edges, logLikelihood, T)).toBeCloseTo(Math.log(total), 10);
    const found = new Float64Array(K * K);
    chain.addCounts(found, edges, T);
    expect(largestGap(found, counts)).toBeLessThan(1e-12);
    for (const [name, expected] of Object.entries({ probability, leaving, entering })) {
      expect(largestGap(chain[name], expected), name).toBeLessThan(1e-12);
    }
    const conditional = new Float64Array(K);
    chain.logConditional(conditional, edges, T - 1, 1);
    softmaxInPlace(conditional, 0, K);
    const joint = range(K).map((j) =>
      weights.reduce(
        (sum, weight, p) => sum + (paths[p][T - 1] === j && (T === 2 || paths[p][T - 2] === 1) ? weight : 0),
        0,
      ),
    );
    expect(
      largestGap(
        conditional,
        joint.map((weight) => weight / joint.reduce((a, b) => a + b)),
      ),
    ).toBeLessThan(1e-12);
    expect([...chain.viterbi(edges, T)]).toEqual(paths[weights.indexOf(Math.max(...weights))]);
  });

  it('stays finite over a long recording with overwhelming evidence', () => {
    const [K, T] = [5, 50_000];
    const { edges, logLikelihood } = randomChain(K, T, 0, 1, 1e4);
    const chain = new ForwardBackward(K, T);
    expect(chain.smooth(edges, logLikelihood, T)).toSatisfy(Number.isFinite);
    expect(chain.probability.reduce((a, b) => a + b)).toBeCloseTo(T, 5);
  });
});
