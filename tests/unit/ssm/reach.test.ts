import { expect, test } from 'vitest';
import { forecast } from '../../../core/ssm/evaluate/forecast.ts';
import { reachOf } from '../../../core/ssm/sampling/reach.ts';
import { WithinReach } from '../../../core/ssm/sampling/within-reach.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { drawTrial, randomModel, seriesOf } from './helpers.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

const LENGTHS = new Array(40).fill(50);
const largest = (values) => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0);

/** One latent that is stable in state 0, and doubles in each bin of state 1, which is entered at these log odds and never left. */
function withTrap(logOdds) {
  const model = randomModel({ K: 2, D: 1, N: 2, law: 'slds' });
  model.dynamics.A.set([0.5, 2]);
  model.transitions.initial.set([1, 0]);
  model.transitions.G.set([0, logOdds, -50, 0]);
  return model;
}

function sample(model, fitted) {
  const sieve = new WithinReach(model, reachOf(model, fitted), LENGTHS.length);
  return { ...sampleTrials(model, LENGTHS, seededRandom(0), undefined, sieve), warnings: sieve.warnings() };
}

test.each(['gaussian', 'poisson'])('a %s model that stays near its data is sampled as it is', (family) => {
  const model = randomModel({ K: 2, D: 2, N: 3, family });
  expect(sample(model, drawTrial(model, 2000).x)).toEqual({
    ...sampleTrials(model, LENGTHS, seededRandom(0)),
    warnings: [],
  });
});

test('paths that run away are drawn again and counted, and refused where most do', () => {
  const fitted = Float64Array.of(-5, 5);
  expect(largest(sampleTrials(withTrap(-5), LENGTHS, seededRandom(0)).x)).toBeGreaterThan(1e6);
  const { x, warnings } = sample(withTrap(-5), fitted);
  expect(largest(x)).toBeLessThanOrEqual(15);
  const [, away, all] = /(\d+) of (\d+) sampled paths/.exec(warnings[0]);
  expect(all - away).toBe(LENGTHS.length);
  expect(() => sample(withTrap(0), fitted)).toThrow(/^The model runs away: 51 of 51 sampled paths/);
});

test('a forecast holds each rate to four times its highest in the fit, and says so', () => {
  const model = randomModel({ K: 1, D: 1, N: 2, family: 'poisson' });
  model.dynamics.A.set([0]);
  model.dynamics.b.set([2]);
  model.dynamics.Q.set([1e-6]);
  model.readouts[0].C.set([10, 1]);
  model.readouts[0].d.set([Math.log(25) - 10, 0]);
  const sieve = new WithinReach(model, reachOf(model, Float64Array.of(-1, 1)), 2000);
  const { y } = forecast(model, seriesOf(Float64Array.of(0, 1), [1]), 0, {
    steps: 1,
    draws: 2000,
    seed: 0,
    sieve,
  });
  expect(y.mean[0] / 100).toBeCloseTo(1, 1);
  expect(y.mean[1] / Math.exp(2)).toBeCloseTo(1, 1);
  expect(sieve.warnings()).toEqual([expect.stringContaining('2000 of 4000 were held')]);
});
