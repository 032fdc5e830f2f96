// Count fits of real recordings, cut short. The benchmark `every-recording` has them in full.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { datasetRecipe } from '../../../core/data/selection/recipe.ts';
import { fitSpec } from '../../../core/ssm/spec.ts';
import { forecastSpec } from '../../../core/operations/specs.ts';
import { runOperation } from '../../../core/operations/index.ts';
import { reachOf } from '../../../core/ssm/sampling/reach.ts';
import { isFiniteThroughout } from './helpers.ts';

const DATA = join(import.meta.dirname, '../../../../shared/data');

async function fitCounts(name, recipe, spec) {
  const dataset = await runOperation({
    kind: 'dataset',
    source: join(DATA, name),
    recipe: datasetRecipe.parse(recipe),
  });
  const { fit } = await runOperation({
    kind: 'fit',
    dataset,
    spec: fitSpec.parse({ emissions: 'poisson', skipVerdict: true, ...spec }),
    threads: 1,
  });
  expect(isFiniteThroughout(fit)).toBe(true);
  return { dataset, fit };
}

describe.skipIf(!existsSync(DATA))('real recordings', () => {
  test.each([
    [1, { holdout: 0.2 }, { states: 2, starts: 1 }],
    [14, { holdout: 0.8 }, { model: 'lds' }],
  ])('sparse units of session %d predict each other', async (number, recipe, spec) => {
    const { fit } = await fitCounts(`steinmetz-sessions/session${number}.npz`, recipe, {
      ...spec,
      iterations: 2,
    });
    expect(fit.heldOut.coSmoothing.bitsPerSpike).toBeGreaterThan(0.1);
  });

  test('a day of counts in the thousands has three states', async () => {
    const { fit } = await fitCounts('sleep-unlabelled.npz', { holdout: 0 }, { states: 3, iterations: 3 });
    expect(fit.activeStates).toBe(3);
  });

  test('a poor fit of motor cortex forecasts plausible counts', async () => {
    const recipe = { window: [-3, 1], binSeconds: 0.05 };
    const { dataset, fit } = await fitCounts('economo-alm.nwb', recipe, {
      states: 3,
      latents: 3,
      starts: 1,
      iterations: 8,
    });
    const request = {
      kind: 'forecast',
      dataset,
      model: fit.model,
      reach: reachOf(fit.model, fit.posterior.x),
    };
    for (const row of dataset.trialNumbers.subarray(0, 8)) {
      const { forecast } = await runOperation({
        ...request,
        spec: forecastSpec.parse({ trial: row + 1, steps: 100, draws: 50 }),
      });
      // No unit has more than 8 spikes in a bin.
      expect(Math.max(...forecast.y.mean, ...forecast.y.sd)).toBeLessThan(8);
    }
  });
});
