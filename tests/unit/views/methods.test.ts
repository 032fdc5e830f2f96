import { expect, onTestFinished, test } from 'vitest';
import { analyseStates } from '../../../core/analysis/analyse.ts';
import { modelFacts } from '../../../core/views/methods/fit-facts.ts';
import { methodsText } from '../../../core/views/methods/methods.ts';
import { repeatCommand } from '../../../core/views/methods/repeat.ts';
import { STRENGTH } from '../../../core/ssm/priors.ts';
import { simulateStates } from '../analysis/scenarios.ts';
import { exampleEvidence, exampleFit, LAW } from './example.ts';

const { timeline, z } = simulateStates({ trials: 5 }, 1);
const example = exampleFit(timeline, z);
example.dataset.population = { units: [{ quality: 'good' }], projection: { varianceExplained: [0.5] } };
const analyses = analyseStates(example.dataset, { z });

function fitWith(spec, model = {}, more = {}) {
  const { fit } = example;
  const name = spec.model ?? 'irslds';
  const law = name === 'irslds' ? { ...LAW, memory: spec.memory ?? 'matrix' } : { kind: 'matrix' };
  return {
    ...fit,
    spec: { ...fit.spec, ...spec },
    model: { ...fit.model, transitions: law, K: name === 'lds' ? 1 : 8, ...model },
    ...more,
  };
}
const methodsOf = (spec, model = {}, dataset = {}) =>
  methodsText({ dataset: { ...example.dataset, ...dataset }, fit: fitWith(spec, model), analyses });

const CLAIMS = {
  exact: 'exact E-step',
  variational: 'Gaussian variational expectation–maximisation',
  chain: 'Markov chain over states',
  jensen: 'transitions was bounded below by Jensen',
  countBound: 'each count was bounded below by Jensen',
  dispersion: 'gamma prior (shape 1.1, rate 0.5)',
  hmm: 'hidden Markov model',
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
  [{ model: 'lds', emissions: 'negative-binomial' }, {}, 'variational loadings countBound dispersion'],
  [{ model: 'hmm' }, {}, `${SWITCHING} hmm keptNoise`],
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

/** The methods and the facts of a fit, as one text. */
function saidOf(fit, origin?) {
  const methods = methodsText({ dataset: example.dataset, fit, analyses, origin });
  return `${methods} ${modelFacts(fit, null)
    .map((fact) => fact.join(': '))
    .join('. ')}.`;
}

test('D is described by the rule of the version that chose it', () => {
  const older = (D, spec = {}, more = {}) => fitWith({ skipVerdict: undefined, ...spec }, { D }, more);
  expect(saidOf(older(7))).toMatch(/within 1 to 8.*D: 7, chosen from the training data/s);
  expect(saidOf(older(8))).toMatch(/^(?!.*chosen from).*the cap.*D: 8, the cap/s);
  expect(saidOf(older(8, { latents: 8 }))).not.toMatch(/chosen from|the cap/);
  expect(saidOf(fitWith({}, { D: 8 }))).toMatch(/^(?!.*the cap).*noise and i\/32.*D: 8, chosen from/s);
  expect(saidOf(older(8, {}, { objective: [] }), { source: 'other' })).not.toMatch(/the cap|correlations/);

  const command = (fit) =>
    repeatCommand({ dataset: example.dataset, fit }, { path: 'a', choices: {} }).command;
  expect(command(older(7))).toMatch(/--latents=7 --emissions=gaussian .*--skip-verdict/);
  expect(command(older(7, {}, { evidence: exampleEvidence('states', 8) }))).not.toMatch(/latents|skip/);
});

test('a K that refits chose is not said to come from starts and merges', () => {
  const chosen = (verdict, K) =>
    saidOf(
      fitWith({ states: null, skipVerdict: undefined }, { K }, { evidence: exampleEvidence(verdict, K) }),
    );
  const [three, one] = [chosen('states', 3), chosen('none', 1)];
  expect(three).toMatch(/refits .* agreed on.*gained 0.250 \(0.230 to 0.270\) nats/);
  expect(three).toMatch(/was 0.70 to 0.90.*K: 3, chosen by refits/s);
  expect(one).toMatch(/^(?!.*agreed on).*So this fit has one state.*K: 1, for want of evidence/s);
  expect(three + one).not.toMatch(/k-means|BIC|undefined|null\b.?states|NaN/);
  expect(saidOf(fitWith({ states: null }))).toMatch(/Of at most 8 states.*k-means.*verdict was skipped/);
});

test('the tolerance of a fit to many units’ counts is given as it was, now and before 0.3', () => {
  const readouts = [{ family: 'poisson', used: new Uint8Array(100).fill(1) }];
  expect(methodsOf({ emissions: 'poisson' }, { readouts })).toContain('under 0.00025 nats');
  expect(methodsOf({ emissions: 'poisson', skipVerdict: undefined }, { readouts })).toContain(
    'under 0.0001 nats',
  );
});

test('a long recording is said to be learned from in pieces', () => {
  expect(methodsOf({})).not.toContain('pieces');
  expect(methodsOf({}, {}, { trainingBins: Int32Array.of(10_001) })).toContain(
    'pieces of at most 5,000 bins',
  );
});
