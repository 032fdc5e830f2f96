// Fixed parameters and data, with the numbers that two other packages gave for them, in float64.
import { expect, test } from 'vitest';
import { applyModel } from '../../../core/ssm/evaluate/apply.ts';
import { layoutOf } from '../../../core/ssm/messages/moments.ts';
import { wholeReadout } from '../../../core/ssm/model.ts';
import dynamax from '../../fixtures/peers/dynamax.json' with { type: 'json' };
import ssm from '../../fixtures/peers/ssm.json' with { type: 'json' };
import { largestGap, randomModel, seriesOf, startedTrial, withMeans } from './helpers.ts';

const [T, D, N] = [8, 2, 3];

const typed = (lists) =>
  Object.fromEntries(Object.entries(lists).map(([name, list]) => [name, Float64Array.from(list)]));
const readoutOf = (family, { F, ...rest }) => ({
  ...wholeReadout({ family, used: new Uint8Array(N).fill(1), ...rest }),
  F,
});

// lindermanlab/ssm 0.0.1 at eb6c8aa, with numpy 1.26.4. An rSLDS whose latents are known is its recurrent AR-HMM:
//   hmm = ssm.HMM(K + 1, D, M=1, transitions="recurrent", observations="ar")
//   hmm.log_likelihood([x], inputs=[u]); hmm.expected_states(x, input=u)[0][1:, :K]; hmm.most_likely_states(x, input=u)[1:]
//   PoissonEmissions(N, K, D, M=1, link="log").log_likelihoods(y, u, None, None, x).sum()
// log_Ps is G + recurrentBias, and [Rs Ws] is recurrentWeights. The extra state holds the first bin alone, and its row
// of log_Ps is log(initial) + recurrentBias. It adds 1e-8 to the diagonal of each covariance that it is given.
test('a Poisson rSLDS with inputs and covariates has the joint density and the states of ssm', () => {
  const { u, x, y } = typed(ssm.data);
  const model = {
    K: 3,
    D,
    M: 1,
    transitions: { kind: 'matrix', recurrent: true, ...typed(ssm.transitions) },
    dynamics: typed(ssm.dynamics),
    readouts: [readoutOf('poisson', typed(ssm.emissions))],
  };
  const { step, posterior } = startedTrial(model, { ...seriesOf(y, [T], u), covariates: u });
  const known = { ...posterior, moments: withMeans(posterior.moments, x, layoutOf(D), 0), entropy: [0] };
  const { logLatents, logCounts, stateProbability, path } = ssm.expected;
  expect(step.emissions.expect(known.moments)).toBeCloseTo(logCounts, 9);
  expect(step.updateStates(known)).toBeCloseTo(logLatents + logCounts, 6);
  expect(largestGap(step.states.probability.subarray(3), stateProbability)).toBeLessThan(1e-7);
  expect([...step.states.viterbi(step.transitions.edges, T).subarray(1)]).toEqual(path);
});

// probml/dynamax at cfb005fa, with jax 0.4.27:
//   params = make_lgssm_params(mu0, Sigma0, A, Q, C, diag(obsVar), dynamics_bias=b, emissions_bias=d,
//                              dynamics_input_weights=[V 0], emissions_input_weights=[0 F])
//   lgssm_smoother(params, y, inputs=[roll(u, -1) w]): marginal_loglik, smoothed_means, smoothed_covariances
// Its input of bin t drives bin t + 1. V and F are 0 in the plain case. It adds 1e-9 to each matrix that it solves with.
test.each(['plain', 'driven'])(
  'a %s LDS has the likelihood and the smoothed latents of dynamax',
  async (name) => {
    const [{ u, w, y }, dynamics, emissions] = [dynamax.data, dynamax.dynamics, dynamax.emissions].map(typed);
    const driven = name === 'driven';
    if (!driven) dynamics.V = emissions.F = new Float64Array();
    const model = {
      ...randomModel({ K: 1, D, M: Number(driven), N }),
      dynamics,
      readouts: [readoutOf('gaussian', emissions)],
    };
    const series = driven ? { ...seriesOf(y, [T], u), covariates: w } : seriesOf(y, [T]);
    const { posterior, score } = await applyModel(model, series, { threads: 1 });
    const { logLikelihood, x, xSd } = dynamax.expected[name];
    expect(score.logLikelihood).toBeCloseTo(logLikelihood, 6);
    expect(largestGap(posterior.x, x)).toBeLessThan(1e-7);
    expect(largestGap(posterior.xSd, xSd)).toBeLessThan(1e-7);
  },
);
