import { describe, expect, it } from 'vitest';
import { dynamicsCoefficients, dynamicsLogPrior, maximiseDynamics } from '../../../core/ssm/dynamics.ts';
import { Em, localRunner } from '../../../core/ssm/fit/em.ts';
import { transitionsLogPrior } from '../../../core/ssm/transitions/prior.ts';
import { priorFor } from '../../../core/ssm/priors.ts';
import { dot } from '../../../core/numerics/dense.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { normals, randomModel, seriesOf } from './helpers.ts';
import { sampleTrials } from '../../../core/ssm/sampling/trials.ts';

const [K, D, N] = [3, 2, 5];

async function afterEStep(law) {
  const model = randomModel({ K, D, M: 1, N, law });
  const lengths = [40, 1, 25, 2, 60];
  const u = normals(128, seededRandom(4));
  const { y } = sampleTrials(model, lengths, seededRandom(3), u);
  for (let at = 0; at < y.length; at += 7) y[at] = NaN;
  const series = seriesOf(y, lengths, u);
  const problem = { series, prior: priorFor(D, new Float64Array(N).fill(1), null) };
  const run = await new Em(problem).begin(model);
  const boundOf = async (part) =>
    (await localRunner(series).eStep({ ...model, ...part }, run.posterior, null)).elbo[0];
  return { ...run, problem, prior: problem.prior, boundOf };
}

/** The largest slope of `objective` along a random direction in each named parameter. */
async function steepestSlope(parameters, names, objective) {
  const random = seededRandom(1);
  let steepest = 0;
  for (const name of names) {
    const value = parameters[name];
    const direction = normals(value.length ?? 1, random);
    // Covariances stay symmetric, and probabilities sum to 1.
    if (name === 'Q' || name === 'Sigma0')
      for (let at = 0; at < direction.length; at += 4) direction[at + 1] = direction[at + 2];
    if (name === 'initial') direction[2] = -direction[0] - direction[1];
    const at = (h) =>
      objective({
        ...parameters,
        [name]: value.map?.((entry, i) => entry + h * direction[i]) ?? value * (1 + h),
      });
    steepest = Math.max(steepest, Math.abs((await at(1e-6)) - (await at(-1e-6))) / 2e-6);
  }
  return steepest;
}

describe('finite differences of the objective vanish after the M-step', () => {
  it('of the dynamics', async () => {
    const { model, statistics, prior } = await afterEStep('rslds');
    const objective = (dynamics) => {
      const { steps, first } = dynamicsCoefficients(dynamics);
      return (
        dot(steps, 0, statistics.steps, 0, steps.length) +
        dot(first, 0, statistics.first, 0, first.length) +
        dynamicsLogPrior(dynamics, prior)
      );
    };
    let { dynamics } = model;
    const names = ['A', 'V', 'b', 'Q', 'mu0', 'Sigma0'];
    expect(await steepestSlope(dynamics, names, objective)).toBeGreaterThan(1);
    for (let round = 0; round < 200; round++) dynamics = maximiseDynamics(dynamics, statistics, prior);
    expect(await steepestSlope(dynamics, names, objective)).toBeLessThan(1e-4);
  });

  it.each([
    ['rslds', ['G']],
    ['irslds', ['alpha', 'kappa']],
  ])("of an %s's law", async (law, own) => {
    const { model, posterior, problem, prior, boundOf } = await afterEStep(law);
    const objective = async (moved) =>
      (await boundOf({ transitions: moved })) + transitionsLogPrior(moved, prior);
    const slopeAt = (moved) =>
      steepestSlope(moved, ['initial', 'recurrentWeights', 'recurrentBias', ...own], objective);
    const em = new Em(problem, { transitionsOnly: true });
    const run = await em.advance(await em.begin(model, posterior), 400, -1);
    expect(await slopeAt(model.transitions)).toBeGreaterThan(1);
    expect(await slopeAt(run.model.transitions)).toBeLessThan(0.01);
  });
});
