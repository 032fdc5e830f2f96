import { join } from 'node:path';
import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { sessionInFrame } from '../../../core/data/preprocessing/saved-frame.ts';
import { vector } from '../../../core/io/containers/npy.ts';
import { openNpz, writeNpz } from '../../../core/io/containers/npz.ts';
import { readSource } from '../../../core/io/source.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { fitArrays } from '../../../core/store/exports/fit-arrays.ts';
import { applySpec, forecastSpec, sampleSpec } from '../../../core/operations/specs.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { readSavedFit, savedFit } from '../../../core/store/saved-fit.ts';
import { reachOf } from '../../../core/ssm/sampling/reach.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';

const path = join(FIXTURES, 'alf');
const { session } = await readSource(path);

async function fitted(model = {}, settings = {}) {
  const recipe = datasetRecipe.parse({ window: [-0.2, 0.6], components: 4, ...settings });
  const dataset = await runOperation({ kind: 'dataset', source: path, recipe });
  const quick = {
    states: 3,
    latents: 2,
    starts: 1,
    iterations: 2,
    keepStates: true,
    emissions: 'gaussian',
    skipVerdict: true,
  };
  const spec = fitSpec.parse({ ...quick, ...model });
  const results = { dataset, ...(await runOperation({ kind: 'fit', dataset, spec, threads: 1 })) };
  return { ...results, saved: savedFit(results) };
}

function reread(results, changes = {}) {
  const file = join(folderWith(), 'fit.npz');
  writeNpz(file, { ...fitArrays(results), ...changes });
  return readSavedFit(openNpz(file));
}

const apply = (saved, source = path, spec = {}) =>
  runOperation({ kind: 'apply', saved, source, spec: applySpec.parse(spec), threads: 1 });
async function sample(saved, spec = {}) {
  const out = join(folderWith(), 's.npz');
  await runOperation({ kind: 'sample', saved, spec: sampleSpec.parse(spec), out });
  return out;
}

const inputs = [{ kind: 'event', name: 'goCue_times', seconds: 0.1 }];
const plain = await fitted();
const driven = await fitted({ emissions: 'poisson', memory: 'path', decay: 0.3, alpha: 0.01 }, { inputs });
const dispersed = await fitted({ model: 'hmm', emissions: 'negative-binomial' });

test('a fit comes back from its arrays as it was', async () => {
  for (const results of [
    plain,
    driven,
    dispersed,
    await fitted({ model: 'rslds' }),
    await fitted({ model: 'lds' }),
  ])
    expect(reread(results)).toEqual(results.saved);
});

test('arrays that do not make a model are refused by name', () => {
  expect(() => reread(plain, { b: vector(new Float64Array(5)) })).toThrow(/"b" .* needs \[3,2\]/);
  expect(() => reread(plain, { mu0: vector(Float64Array.of(0, NaN)) })).toThrow(/"mu0" .* finite/);
  expect(() => reread(plain, { recipe: vector(['{']) })).toThrow(/"recipe" .* not as Switchyard wrote/);
});

test.each([plain, driven, dispersed])(
  'applied to its own source, a fit repeats its labels and score',
  async (results) => {
    const { dataset, fit } = await apply(reread(results));
    expect(dataset.y).toEqual(results.dataset.y);
    expect(dataset.trainingBins).toEqual(results.dataset.trainingBins);
    expect(fit.posterior).toEqual(results.fit.posterior);
    expect(fit.heldOut).toEqual({ ...results.fit.heldOut, coSmoothing: null });
    expect(fit.warnings).toEqual([expect.stringContaining('not scored: 32 of 40')]);
  },
);

test('other trials go through the saved units and projection', async () => {
  const { saved } = await fitted({}, { conditions: [{ name: 'choice', values: [1] }], minRate: 2 });
  const applied = await apply(saved, path, { conditions: [{ name: 'choice', values: [-1] }] });
  const { dataset, fit } = applied;
  expect(fit.heldOut.bins).toBe(dataset.offsets.at(-1));
  expect(savedFit(applied).learned).toEqual(saved.learned);

  const { units, projection } = saved.frame;
  const start = dataset.sessionTimes[0];
  for (let bin = 0; bin < 40; bin++) {
    const terms = units.map(({ id }, n) => {
      const train = session.spikes[session.units.findIndex((unit) => unit.id === id)];
      const count = train.filter((time) => Math.floor((time + 1e-9 - start) / 0.02) === bin).length;
      return (Math.sqrt(count) - projection.means[n]) * projection.loadings[4 * n + 1];
    });
    expect(dataset.y[4 * bin + 1]).toBeCloseTo(
      terms.reduce((a, b) => a + b),
      10,
    );
  }
});

test('units are found in any order, may fall silent, and must be there', () => {
  const { frame } = plain.saved;
  const reversed = { ...session, units: session.units.toReversed(), spikes: session.spikes.toReversed() };
  expect(sessionInFrame(reversed, frame).y).toEqual(plain.dataset.y);

  const index = session.units.findIndex(({ id }) => id === frame.units[0].id);
  const early = Float64Array.of(plain.dataset.sessionTimes[0] - 0.01);
  const silent = sessionInFrame({ ...session, spikes: session.spikes.with(index, early) }, frame);
  expect([silent.population.spikes.offsets[1], silent.channels]).toEqual([0, 4]);

  const units = session.units.with(index, { ...session.units[index], id: 'other' });
  expect(() => sessionInFrame({ ...session, units }, frame)).toThrow(/1 of the fit's \d+ units are not in/);
});

test('a source that is not like the fitted one is refused', async () => {
  await expect(apply(plain.saved, npzWith({ y: [1, 2, 3] }))).rejects.toThrow(
    /of 4 channels, but these data have 1/,
  );
  await expect(apply(plain.saved, npzWith({ y: [1, 2, 3], bin_seconds: [0.05] }))).rejects.toThrow(
    /0.02 s wide/,
  );
  await expect(apply({ ...plain.saved, frame: null })).rejects.toThrow(/session of spikes/);
});

test('a sample is a simulated source with the inputs of the fitted trials', async () => {
  const file = await sample(driven.saved, { trials: 41, bins: 30 });
  const npz = openNpz(file);
  expect([npz.read('z').shape, npz.read('x').shape]).toEqual([[1230], [1230, 2]]);
  expect(npz.read('u').data.slice(30, 60)).toEqual(driven.dataset.inputs.values.slice(40, 70));
  const { dataset, fit } = await apply(driven.saved, file);
  expect([dataset.simulated, dataset.binSeconds, fit.heldOut.bins]).toEqual([true, 0.02, 1230]);
  await expect(sample(driven.saved, { bins: 41 })).rejects.toThrow(/only 40 bins/);

  const dynamics = { ...plain.saved.model.dynamics, A: plain.saved.model.dynamics.A.map((a) => 100 * a) };
  const unstable = { ...plain.saved, model: { ...plain.saved.model, dynamics } };
  await expect(sample(unstable, { trials: 1, bins: 1000 })).rejects.toThrow(/model runs away/);
});

test('a forecast sees nothing after its known bins', async () => {
  const { dataset, fit } = plain;
  const run = (y, spec) =>
    runOperation({
      kind: 'forecast',
      dataset: { ...dataset, y },
      model: fit.model,
      reach: reachOf(fit.model, fit.posterior.x),
      spec: forecastSpec.parse(spec),
    });
  const first = await run(dataset.y, { after: 25 });
  const trial = dataset.trainingBins.indexOf(0);
  expect(first).toMatchObject({ trial: trial + 1, steps: 15, warnings: [] });

  const changedFrom = (bin) => run(dataset.y.slice().fill(3, 4 * (40 * trial + bin)), { after: 25 });
  expect((await changedFrom(25)).forecast).toEqual(first.forecast);
  expect((await changedFrom(24)).forecast).not.toEqual(first.forecast);
  const learned = dataset.trainingBins.indexOf(40) + 1;
  expect((await run(dataset.y, { trial: learned, after: 5 })).warnings).toHaveLength(1);
  await expect(run(dataset.y, { after: 41 })).rejects.toThrow(/has 40 bins/);
  await expect(run(dataset.y, { trial: 99 })).rejects.toThrow(/no trial 99/);
});
