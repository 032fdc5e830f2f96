import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { datasetFor } from '../../../core/operations/apply.ts';
import { applySpec } from '../../../core/operations/specs.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { savedFit } from '../../../core/store/saved-fit.ts';
import { range } from '../../../core/numerics/matrices.ts';
import { seededRandom } from '../../../core/numerics/random.ts';
import { FIXTURES, folderWith, npzWith } from '../io/files.ts';

const [A, B] = ['A', 'B'].map((mouse) => join(FIXTURES, `cases/apply-other-mouse/mouse${mouse}/session.npz`));

async function fitOf(path, recipe = {}) {
  const dataset = await runOperation({ kind: 'dataset', source: path, recipe: datasetRecipe.parse(recipe) });
  const spec = fitSpec.parse({
    model: 'lds',
    latents: 1,
    starts: 1,
    iterations: 1,
    emissions: 'gaussian',
    skipVerdict: true,
  });
  const { fit } = await runOperation({ kind: 'fit', dataset, spec, threads: 1 });
  return { saved: savedFit({ dataset, fit }), learned: dataset.trainingBins.filter(Boolean).length };
}

/** How many trials count as seen, and whether the source is said to be perhaps another. */
async function applied({ saved }, path, spec = {}) {
  const { trainingBins, warnings } = await datasetFor({
    saved,
    source: path,
    choices: {},
    spec: applySpec.parse(spec),
  });
  return [trainingBins.filter(Boolean).length, /another recording/.test(warnings.join())];
}

test('a recording is known by its content, and not by its name', async () => {
  const fit = await fitOf(A, { window: [0, 0.5] });
  const renamed = join(folderWith(), 'other.npz');
  copyFileSync(A, renamed);
  expect(await applied(fit, B)).toEqual([0, true]);
  expect(await applied(fit, renamed)).toEqual([fit.learned, false]);
  expect(await applied(fit, renamed, { window: [0.2, 0.7] })).toEqual([fit.learned, false]);
  expect(await applied(fit, renamed, { window: [0.5, 0.8] })).toEqual([0, false]);
  expect(await applied(fit, B, { window: [0.2, 0.7] })).toEqual([0, true]);
});

test("a continuous recording's held-out end is new, and the rest is not", async () => {
  const path = join(FIXTURES, 'cases/heading/a.nwb');
  const fit = await fitOf(path, { window: [0, 20] });
  expect(await applied(fit, path, { window: [16, 30] })).toEqual([0, false]);
  expect(await applied(fit, path, { window: [15, 30] })).toEqual([1, false]);
});

test('silent trials of another recording do not count as seen', async () => {
  const recording = (seed) => {
    const { uniform } = seededRandom(seed);
    const y = range(200).map((bin) => range(3).map(() => (bin < 60 ? 0 : Math.floor(4 * uniform()))));
    return npzWith({ y, lengths: Array(10).fill(20) });
  };
  const fit = await fitOf(recording(1), { holdout: 0 });
  expect(await applied(fit, recording(2))).toEqual([0, true]);
  expect(await applied(fit, recording(1))).toEqual([10, false]);
});
