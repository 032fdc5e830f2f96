import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { describe, expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { UserError } from '../../../core/errors.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { applySpec, forecastSpec, sampleSpec } from '../../../core/operations/specs.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { savedFit } from '../../../core/store/saved-fit.ts';
import { sweepSpec } from '../../../core/operations/sweep-spec.ts';
import { operation } from '../../../core/operations/operation.ts';
import { MISSING_IN_DECODING } from '../../../core/operations/decode.ts';
import { requireFinite } from '../../../core/numerics/finite.ts';
import * as library from '../../../core/library/index.ts';
import { reachOf } from '../../../core/ssm/sampling/reach.ts';
import { resultsOf } from '../../../core/operations/stored.ts';
import { FIXTURES, folderWith } from '../io/files.ts';

const path = join(FIXTURES, 'alf');
const QUICK = { model: 'lds', latents: 2, iterations: 2, emissions: 'gaussian', skipVerdict: true };
const dataset = await runOperation({
  kind: 'dataset',
  source: path,
  recipe: datasetRecipe.parse({ window: [-0.2, 0.6], components: 4 }),
});
const { fit } = await runOperation({ kind: 'fit', dataset, spec: fitSpec.parse(QUICK), threads: 1 });
const saved = savedFit({ dataset, fit });

const brokeDown = expect.objectContaining({
  name: 'UserError',
  message: expect.stringMatching(/broke down numerically: its \S+ holds (NaN|-?Infinity)/),
});

describe('a held-out value whose square overflows', () => {
  const y = dataset.y.slice();
  y[4 * dataset.offsets[dataset.trainingBins.indexOf(0)]] = 1e200;
  const extreme = { ...dataset, y };

  test('fails the job, and the library’s fit', async () => {
    await expect(
      runOperation({ kind: 'fit', dataset: extreme, spec: fitSpec.parse(QUICK), threads: 1 }),
    ).rejects.toEqual(brokeDown);
    await expect(library.fit(extreme, { ...QUICK, threads: 1 })).rejects.toEqual(brokeDown);
  });

  test('fails a sweep’s fit, which is not stored', async () => {
    const stored = [];
    const folds = [{ load: () => extreme, stores: [{ has: () => false, put: (one) => stored.push(one) }] }];
    const sweep = sweepSpec.parse({ models: ['lds'], latents: [2], shared: QUICK });
    const failures = await runOperation({ kind: 'sweep', sweep, folds, threads: 1 });
    expect([failures, stored]).toEqual([[expect.stringContaining('broke down')], []]);
  });
});

test('a model that overflows gives no labels, forecast or sample', async () => {
  const [emissions] = fit.model.readouts;
  const model = { ...fit.model, readouts: [{ ...emissions, obsVar: emissions.obsVar.map(() => Infinity) }] };
  const out = join(folderWith(), 'sample.npz');
  for (const request of [
    { kind: 'apply', saved: { ...saved, model }, source: path, spec: applySpec.parse({}), threads: 1 },
    { kind: 'forecast', dataset, model, reach: reachOf(model, saved.x), spec: forecastSpec.parse({}) },
    { kind: 'sample', saved: { ...saved, model }, spec: sampleSpec.parse({}), out },
  ])
    await expect(runOperation(request)).rejects.toEqual(brokeDown);
  expect(existsSync(out)).toBe(false);
});

test('a stored fit that broke down is not analysed, drawn or exported', async () => {
  const broken = { ...fit, posterior: { ...fit.posterior, x: fit.posterior.x.with(7, NaN) } };
  await expect(library.analyse(dataset, broken)).rejects.toEqual(brokeDown);
  expect(() => resultsOf({ read: () => ({ fit: broken }) }, 1)).toThrow('its fit.posterior.x holds NaN');
});

test('a decoding may lack a truth or an R², but no estimate', () => {
  const decoding = {
    truth: Float64Array.of(NaN),
    methods: [{ r2: [NaN, 0.5] }],
    estimate: Float64Array.of(1),
  };
  const vet = (result) => requireFinite(result, 'decoding', MISSING_IN_DECODING);
  expect(vet(decoding)).toBe(decoding);
  expect(() => vet({ ...decoding, estimate: Float64Array.of(1, NaN) })).toThrow('estimate holds NaN');
  expect(() => vet({ ...decoding, methods: [{ r2: [-Infinity] }] })).toThrow('methods.r2 holds -Infinity');
});

test('a lack of memory is told plainly, and a bug is left as it is', async () => {
  const failure = (run) => operation({ schema: z.object({}), run })({}).catch((error) => error);
  const lack = await failure(() => new ArrayBuffer(2 ** 52));
  expect([lack instanceof UserError, lack.message]).toEqual([
    true,
    expect.stringContaining('not enough memory'),
  ]);
  expect(await failure(() => null.length)).toBeInstanceOf(TypeError);
});
