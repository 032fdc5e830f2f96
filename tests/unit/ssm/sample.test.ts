import { expect, it } from 'vitest';

import { range } from '../../../core/numerics/matrices.ts';

import { drawTrial, plainTransitions, randomModel } from './helpers.ts';

it.each(['rslds', 'irslds', 'path'])(
  'samples the states of %s with the probabilities of the plain recurrence',
  (law) => {
    const [K, T] = [3, 20_000];
    const model = randomModel({ K, D: 2, M: 1, N: 1, law });
    const { z, x, u } = drawTrial(model, T);
    const P = plainTransitions(model, x, u, z);
    for (const [i, j] of range(K * K).map((pair) => [Math.floor(pair / K), pair % K])) {
      const steps = range(T).filter((t) => t > 1 && z[t - 1] === i);
      const excess = steps.reduce((total, t) => total + Number(z[t] === j) - P[t].get(i, j), 0);
      const variance = steps.reduce((total, t) => total + P[t].get(i, j) * (1 - P[t].get(i, j)), 0);
      expect(Math.abs(excess) / Math.sqrt(variance)).toBeLessThan(3.5);
    }
  },
);
