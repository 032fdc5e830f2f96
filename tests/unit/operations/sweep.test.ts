import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { candidateName } from '../../../core/analysis/compare/candidate.ts';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { writeNpz } from '../../../core/io/containers/npz.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { compareInProject } from '../../../core/operations/compare.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { runTask } from '../../../core/operations/jobs.ts';
import { open } from '../../../core/operations/sources.ts';
import { cellsOf, sweepProblem, sweepSpec } from '../../../core/operations/sweep-spec.ts';
import { cellName } from '../../../core/store/names.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { openProject } from '../../../core/store/project.ts';
import { array, FIXTURES, folderWith, npzWith } from '../io/files.ts';
import { countParameters } from '../../../core/ssm/model.ts';

const shared = { starts: 1, iterations: 2, emissions: 'gaussian', skipVerdict: true };
const LDS = { models: ['lds'], latents: [2], shared };

function noise(seed) {
  const { normal } = seededRandom(seed);
  return {
    y: Array.from({ length: 200 }, () => [normal(), normal(), normal()]),
    lengths: Array(10).fill(20),
  };
}

async function projectOf(path) {
  const project = await openProject(join(folderWith(), 'study.switchyard'));
  onTestFinished(() => project.close());
  const dataset = await runOperation({ kind: 'dataset', source: path, recipe: datasetRecipe.parse({}) });
  const datasetId = project.addDataset(project.addSource(await open({ path })), dataset);
  const sweep = (spec, more = {}) =>
    runTask({ kind: 'sweep', datasetId, sweep: spec, costs: [1, 1], ...more }, project, () => {});
  const count = (kind) => project.items().filter((item) => item.kind === kind).length;
  return { project, datasetId, sweep, count };
}

test('no cell is there twice, and the settings of an irSLDS go to no other model', () => {
  const sweep = sweepSpec.parse({
    models: ['irslds', 'lds', 'slds', 'slds'],
    states: [4, 1, 4],
    seeds: 2,
    shared: { decay: 0, seed: 5 },
  });
  const names = ['LDS', 'SLDS, K = 4', 'irSLDS, K = 4, λ = 0'];
  expect(cellsOf(sweep).map(({ spec }) => cellName(spec))).toEqual([
    ...names.map((name) => `${name}, seed 5`),
    ...names.slice(1).map((name) => `${name}, seed 6`),
  ]);
  expect(sweepProblem(sweepSpec.parse({ seeds: 12, folds: 5 }))).toMatch(/545 fits.*at most 500/);
});

test('an automatic K is a candidate of its own, unless the settings fix it', () => {
  const namesOf = (sweep) => cellsOf(sweepSpec.parse(sweep)).map(({ spec }) => candidateName(spec));
  const sweep = { models: ['irslds', 'hmm', 'lds'], states: [null, 8] };
  expect(namesOf(sweep)).toEqual([
    'LDS',
    'HMM, K = 8',
    'irSLDS, K = 8',
    'HMM, automatic K',
    'irSLDS, automatic K',
  ]);
  expect(namesOf({ ...sweep, shared: { skipVerdict: true } })).toEqual([
    'LDS',
    'HMM, K = 8',
    'irSLDS, K = 8',
  ]);
  expect(namesOf({ ...sweep, shared: { keepStates: true } })).toEqual([
    'LDS',
    'irSLDS, K = 8, all kept',
    'HMM, K = 8',
    'HMM, automatic K',
  ]);
  expect(namesOf({}).join()).not.toContain('HMM');
});

test('a project is searched for the family that the dataset gets, and a fit with no verdict is made again for one', async () => {
  const y = noise(1).y.map((row) => row.map((value) => Math.round(value ** 2)));
  const { project, datasetId, sweep, count } = await projectOf(npzWith({ ...noise(1), y }));
  const skipping = { ...LDS, shared: { iterations: 2, skipVerdict: true } };
  await sweep(skipping);
  await sweep(skipping);
  await sweep({ ...LDS, shared: { ...skipping.shared, emissions: 'negative-binomial' } });
  expect(count('fit')).toBe(1);
  const tested = sweepSpec.parse({ ...LDS, shared: { iterations: 2 } });
  const { costs, missing, seconds } = await runOperation({
    kind: 'estimate',
    project,
    datasetId,
    sweep: tested,
  });
  expect([missing, seconds, costs[1] > 0]).toEqual([1, costs[0] + costs[1], true]);
});

test('an LDS is the same with any seed', async () => {
  const dataset = await runOperation({
    kind: 'dataset',
    source: npzWith(noise(1)),
    recipe: datasetRecipe.parse({}),
  });
  const modelOf = async (seed) =>
    (
      await runOperation({
        kind: 'fit',
        dataset,
        spec: fitSpec.parse({ model: 'lds', latents: 2, iterations: 2, seed, skipVerdict: true }),
        threads: 1,
      })
    ).fit.model;
  expect(await modelOf(1)).toEqual(await modelOf(0));
});

test('a sweep goes on past a lost cell, and a second one makes only what is missing, without the source', async () => {
  const path = join(folderWith(), 'alf');
  cpSync(join(FIXTURES, 'alf'), path, { recursive: true });
  const { project, datasetId, sweep, count } = await projectOf(path);
  const spec = { ...LDS, models: ['lds', 'slds'], states: [2], folds: 2 };
  await expect(sweep(spec, { fatal: [1] })).rejects.toThrow(
    /^1 fit failed.*\nSLDS, K = 2, D = 2, seed 0, fold 0: /,
  );
  expect([count('dataset'), count('fit')]).toEqual([2, 3]);

  rmSync(path, { recursive: true });
  const estimate = await runOperation({ kind: 'estimate', project, datasetId, sweep: sweepSpec.parse(spec) });
  expect(estimate).toMatchObject({ missing: 1, seconds: estimate.costs[1] });
  await sweep(spec);
  expect([count('dataset'), count('fit')]).toEqual([2, 4]);

  const [ranking] = compareInProject(project, datasetId).rankings;
  expect(ranking).toMatchObject({ folds: [0, 1], trials: 16 });
  const { score, candidate } = ranking.rows.find(({ name }) => name === 'LDS, D = 2');
  const [a, b] = candidate.fits.map(({ id }) => project.read('fit', id).fit);
  expect(score).toBeCloseTo(
    (a.heldOut.logLikelihood + b.heldOut.logLikelihood) / (a.heldOut.bins + b.heldOut.bins),
    10,
  );
  // A, b, Q, mu0 and Sigma0; then C, d and the variance of each channel.
  expect(countParameters(a.model)).toBe(4 + 2 + 3 + 2 + 3 + 20 * (2 + 1 + 1));

  // An app that has deleted a fit keeps it once it is asked for again, so Undo cannot list it twice.
  project.forgetRepeats(project.items().map(({ id }) => id));
  await sweep(spec);
  expect([count('fit'), project.repeats().length]).toEqual([4, 4]);
}, 60_000);

test('on white noise an LDS scores as the static Gaussian does, and each fold of an array source is scored', async () => {
  const { project, datasetId, sweep } = await projectOf(npzWith(noise(1)));
  await sweep({ ...LDS, latents: [1], folds: 5 });
  const [{ rows, trials, notes }] = compareInProject(project, datasetId).rankings;
  expect(trials).toBe(10);
  expect(Math.abs(rows.find(({ name }) => name === 'Static Gaussian').difference.value)).toBeLessThan(0.1);
  expect(notes[0]).toMatch(/No model predicts clearly better/);
}, 60_000);

test('refuses to build folds from a source that has changed', async () => {
  const path = npzWith(noise(1));
  const { sweep, count } = await projectOf(path);
  writeNpz(path, Object.fromEntries(Object.entries(noise(2)).map(([name, values]) => [name, array(values)])));
  await expect(sweep({ ...LDS, folds: 2 })).rejects.toThrow(/has changed since it was added/);
  expect([count('dataset'), count('fit')]).toEqual([1, 0]);
});

test('refuses them too where the change leaves the dataset’s own bins as they were', async () => {
  const path = join(folderWith(), 'csv');
  cpSync(join(FIXTURES, 'csv'), path, { recursive: true });
  const { sweep, count } = await projectOf(path);
  const trials = join(path, 'trials.csv');
  writeFileSync(trials, readFileSync(trials, 'utf8').replace('targetAngle', 'angle'));
  await expect(sweep({ ...LDS, folds: 2 })).rejects.toThrow(/has changed since it was added: its trials/);
  expect(count('dataset')).toBe(1);
});

test('reports a fit that fails, and makes the others', async () => {
  // The one channel varies in the first trial alone, which one fold holds out.
  const y = noise(1).y.map(([value], bin) => [bin < 20 ? value : 0]);
  const { sweep, count } = await projectOf(npzWith({ ...noise(1), y }));
  await expect(sweep({ ...LDS, latents: [1], folds: 5 })).rejects.toThrow(
    /^1 fit failed.*\n.*Every channel is constant/,
  );
  expect(count('fit')).toBe(4);
}, 60_000);
