import { expect, test } from 'vitest';
import { priorSpec } from '../../../core/analysis/dynamics/prior-spec.ts';
import { samplePrior } from '../../../core/analysis/dynamics/prior.ts';

/** How far each step moves along the line, from a trial's third bin on. */
function steps(settings) {
  const { z } = samplePrior(priorSpec.parse({ trials: 400, bins: 100, ...settings }));
  return [...z.keys()].filter((t) => t % 100 > 1).map((t) => Math.abs(z[t] - z[t - 1]));
}
const share = (list, value) => list.filter((entry) => entry === value).length / list.length;

test('with no memory, the chance of staying is that of a sticky softmax with a floor', () => {
  const softmax = Math.exp(1 + 0.5) / (Math.exp(1 + 0.5) + 3);
  const moves = steps({ states: 4, decay: 1, kappa: 1, sigma: 0.5, alpha: 0.05 });
  expect(Math.abs(share(moves, 0) - (softmax + 0.05) / 1.2)).toBeLessThan(0.01);
});

test('diffusion sends switches to the neighbours', () => {
  const settings = { states: 16, kappa: 0.4, sigma: 0, alpha: 0, decay: 0.02 };
  const toNeighbours = (more) => share(steps({ ...settings, ...more }).filter(Boolean), 1);
  expect(toNeighbours({ gamma: 0.1 })).toBeGreaterThan(1.5 * toNeighbours({ gamma: 0, decay: 1 }));
});

test('γ is per second where there is a bin width', () => {
  expect(samplePrior(priorSpec.parse({ gamma: 5, binSeconds: 0.02 })).law.beta).toBe(0.1);
});
