import { expect, it } from 'vitest';
import { sampleTrials } from '../../../core/models/sample.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { plainTransitions, randomModel } from '../inference/helpers.ts';

it.each(['rslds', 'irslds'])(
  "samples an %s's states with the probabilities of the plain recurrence",
  (law) => {
    const [K, T] = [3, 20_000];
    const model = randomModel({ K, D: 2, N: 1, law });
    const { z, x } = sampleTrials(model, [T], seededRandom(1));
    const P = plainTransitions(model, x);
    for (const [i, j] of range(K * K).map((pair) => [Math.floor(pair / K), pair % K])) {
      const steps = range(T).filter((t) => t > 1 && z[t - 1] === i);
      const excess = steps.reduce((total, t) => total + Number(z[t] === j) - P[t].get(i, j), 0);
      const variance = steps.reduce((total, t) => total + P[t].get(i, j) * (1 - P[t].get(i, j)), 0);
      expect(Math.abs(excess) / Math.sqrt(variance)).toBeLessThan(3.5);
    }
  },
);
