import { expect, it } from 'vitest';
import { inferPosterior } from '../../../core/ssm/evaluate/infer.ts';
import { inferLinear, eStepLinear } from '../../../core/ssm/messages/lds-smoother.ts';
import { allocatePosterior } from '../../../core/ssm/messages/moments.ts';
import { allTrials } from '../../../core/ssm/series.ts';
import { initPosterior, eStep } from '../../../core/ssm/fit/passes.ts';
import { sum } from '../../../core/numerics/dense.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { denseLogLikelihood, largestGap, ONE_TRIAL, randomModel, seriesOf } from './helpers.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

const LENGTHS = [
  1,
  2,
  40,
  1300,
  3,
  40,
  31,
  32,
  33,
  129,
  1000,
  1001,
  1,
  1,
  7,
  7,
  7,
  ...new Array(12).fill(150),
];

function example({ D, N, slow = false }, lengths = LENGTHS) {
  const model = randomModel({ K: 1, D, N });
  if (slow) {
    // A faint random walk, whose covariances take thousands of bins to settle.
    model.dynamics.A.forEach((_, at) => (model.dynamics.A[at] = Number(at % (D + 1) === 0)));
    model.dynamics.Q.forEach((entry, at) => (model.dynamics.Q[at] = 1e-4 * entry));
    model.dynamics.b.fill(0);
  }
  const series = seriesOf(sampleTrials(model, lengths, seededRandom(1)).y, lengths);
  return { model, series, chunk: allTrials(series) };
}

const SHAPES = [
  { D: 1, N: 1 },
  { D: 3, N: 5 },
  { D: 4, N: 20 },
  { D: 2, N: 3, slow: true },
];

it('has the likelihood of one dense Gaussian, where it takes covariances for steady', () => {
  const { model, series } = example({ D: 2, N: 3 }, [70]);
  const exact = denseLogLikelihood(model, series.y, new Array(70).fill(0));
  expect(eStepLinear({ model, series, chunk: ONE_TRIAL }).elbo[0]).toBeCloseTo(exact, 8);
});

it.each(SHAPES)('has the statistics of the general E-step for %o', (shape) => {
  const pass = example(shape);
  const posterior = allocatePosterior(pass.series.offsets, 1, shape.D);
  initPosterior({ ...pass, posterior });
  const general = eStep({ ...pass, posterior, next: posterior });
  const linear = eStepLinear(pass);
  for (const name of ['steps', 'first', 'emissions', 'occupancy'])
    expect(largestGap(linear[name], general[name]), name).toBeLessThan(1e-6);
  expect(linear.elbo[0]).toBeCloseTo(general.elbo[0], 5);
});

it.each(SHAPES)("has the general smoother's latents, and the causal filter's scores, for %o", (shape) => {
  const pass = example(shape);
  const { offsets } = pass.series;
  const scored = [0, 3, 4, 11].map((trial) => ({
    from: offsets[trial] + (trial === 3 ? 1000 : 0),
    to: offsets[trial + 1],
  }));
  const general = inferPosterior(pass);
  const { posterior, logLikelihoods } = inferLinear(pass.series, pass.model, scored);
  for (const name of ['x', 'xSd', 'z', 'stateProbability', 'switchProbability'])
    expect(largestGap(posterior[name], general[name]), name).toBeLessThan(1e-8);
  const expected = scored.map(({ from, to }) => sum(general.logPredictive.subarray(from, to)));
  expect(largestGap(logLikelihoods, expected)).toBeLessThan(1e-5);
});
