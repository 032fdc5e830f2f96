// Builds the folds of a sweep. The source is read once, and let go when they are built.
import { z } from 'zod';
import type { Dataset } from '../data/dataset.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { requireFolds, splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { range } from '../numerics/matrices.ts';
import { refuseImpossible } from '../ssm/fit/checks.ts';
import { sourceFields } from './dataset.ts';
import { operation } from './operation.ts';
import { candidatesOf, sweepProblem, type SweepSpec, sweepSpec } from './sweep-spec.ts';

/**
 * Refuses, before any work, what would fail or could not be compared.
 * @param compared false where the fits need no scores
 */
export function checkSweep(sweep: SweepSpec, dataset: Dataset, compared = true): void {
  const problem = sweepProblem(sweep);
  if (problem) throw new UserError(problem);
  if (compared && !dataset.test && splitOf(dataset).holdout === 0)
    throw new UserError(
      'Nothing is held out, so the fits could not be compared. Hold out a share of the trials.',
    );
  for (const candidate of candidatesOf(sweep)) refuseImpossible(dataset, candidate);
  requireFolds(dataset, sweep.folds);
}

export const folds = operation({
  schema: z.object({
    ...sourceFields,
    recipe: datasetRecipe,
    sweep: sweepSpec,
    compared: z.boolean().optional(),
  }),
  async run({ source, choices, recipe, sweep, compared }, onProgress) {
    const build = await (await import('./sources.ts')).openFolds(source, choices, recipe, onProgress);
    const first = build(recipe.fold ?? 0);
    checkSweep(sweep, first, compared);
    return range(sweep.folds).map((fold) => (fold === 0 ? first : build(fold)));
  },
});
