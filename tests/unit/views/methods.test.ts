import { expect, onTestFinished, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import { modelFacts } from '../../../core/views/methods/fit-facts.ts';
import { methodsText } from '../../../core/views/methods/methods.ts';
import { STRENGTH } from '../../../core/ssm/priors.ts';
import { simulateStates } from '../analysis/scenarios.ts';
import { exampleFit, LAW } from './example.ts';

const { timeline, z } = simulateStates({ trials: 5 }, 1);
const example = exampleFit(timeline, z);
example.dataset.population = { units: [{ quality: 'good' }], projection: { varianceExplained: [0.5] } };
const analyses = analyseStates(example.dataset, { z });

function fitWith(spec, model = {}) {
  const { fit } = example;
  const name = spec.model ?? 'irslds';
  const law = name === 'irslds' ? { ...LAW, memory: spec.memory ?? 'matrix' } : { kind: 'matrix' };
  return {
    ...fit,
    spec: { ...fit.spec, ...spec },
    model: { ...fit.model, transitions: law, K: name === 'lds' ? 1 : 8, ...model },
  };
}
const methodsOf = (spec, model = {}, dataset = {}) =>
  methodsText({ dataset: { ...example.dataset, ...dataset }, fit: fitWith(spec, model), analyses });

const CLAIMS = {
  exact: 'exact E-step',
  variational: 'Gaussian variational expectation–maximisation',
  chain: 'Markov chain over states',
  jensen: 'Jensen',
  path: 'influence of past states',
  pooled: 'Student’s t, worth at most 50 bins',
  sticky: 'stays of 0.3 s (worth 50 steps',
  recurrent: 'weights and biases towards 0 (Gaussian, SD 10 and 30)',
  alpha: 'the floor α towards 0',
  loadings: 'loadings towards 0 (Gaussian, SD 2)',
  keptNoise: 'at or above 95% of that in the initial LDS',
  leastNoise: 'at or above 1e-6 of the channel’s variance',
  starts: '4 starts with seed 0',
  rslds: 'Linderman et al., 2017',
  rsldsPaper: 'Bayesian learning and inference in recurrent switching linear dynamical systems',
  laplace: 'Laplace',
};
const SWITCHING = 'variational chain pooled sticky starts';
const RECURRENT = `${SWITCHING} jensen recurrent rslds rsldsPaper`;

test.each([
  [{ model: 'lds' }, {}, 'exact leastNoise'],
  [{ model: 'lds', emissions: 'poisson' }, {}, 'variational loadings'],
  [{ model: 'slds' }, {}, `${SWITCHING} keptNoise`],
  [{ model: 'rslds' }, {}, `${RECURRENT} keptNoise`],
  [{ model: 'rslds', emissions: 'poisson' }, {}, `${RECURRENT} loadings`],
  [{}, {}, `${RECURRENT} alpha keptNoise`],
  [{ memory: 'path', alpha: 0.01 }, {}, `${RECURRENT} path keptNoise`],
  [{}, { K: 1 }, 'exact starts keptNoise rslds rsldsPaper'],
])('the methods of %o, %o say what is run, and nothing else', (spec, model, claims) => {
  const methods = methodsOf(spec, model);
  const made = Object.keys(CLAIMS).filter((claim) => methods.includes(CLAIMS[claim]));
  expect(made.toSorted()).toEqual(claims.split(' ').toSorted());
  expect(methods).not.toMatch(/undefined|NaN|false|\n$/);
});

test('the priors are given as the engine has them', () => {
  const before = { ...STRENGTH };
  onTestFinished(() => void Object.assign(STRENGTH, before));
  Object.assign(STRENGTH, { flow: 77, loading: 1.5 });
  expect(methodsOf({ emissions: 'poisson' })).toMatch(/at most 77 bins.*SD 1\.5/);
  expect(methodsOf({}, {}, { binSeconds: 60 })).toContain('stays of 180 s');
  expect(methodsOf({}, {}, { binSeconds: null })).toContain('stays of 15 bins');
});

test('a D at the cap is not said to be chosen from the data', () => {
  const said = (spec, D) => [
    methodsOf(spec, { D }),
    new Map(modelFacts(fitWith(spec, { D }), null)).get('Latents D'),
  ];
  for (const text of said({}, 7)) expect(text).toContain('chosen from the training data');
  for (const text of said({}, 8)) expect(text).toMatch(/^(?!.*chosen from).*the cap/);
  for (const text of said({ latents: 8 }, 8)) expect(text).not.toMatch(/chosen from|the cap/);
});

test('a long recording is said to be learned from in pieces', () => {
  expect(methodsOf({})).not.toContain('pieces');
  expect(methodsOf({}, {}, { trainingBins: Int32Array.of(10_001) })).toContain(
    'pieces of at most 5,000 bins',
  );
});
