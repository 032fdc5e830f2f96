import { expect, it } from 'vitest';
import { dynamicsCoefficients, dynamicsLogPrior, maximiseDynamics } from '../../../core/ssm/dynamics.ts';
import { dot } from '../../../core/numerics/dense.ts';
import { afterEStep, steepestSlope } from './helpers.ts';

it('finite differences of the objective vanish after the M-step of the dynamics', async () => {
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
