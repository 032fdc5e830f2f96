// Selects, bins and splits a source.
import { z } from 'zod';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { importChoices } from '../data/source/guesses.ts';
import type { Source } from '../io/source.ts';
import { given, id, job, operation, type Save } from './operation.ts';
import { fromSource } from './relink.ts';

/** A path, or a source that was read with these choices. */
export const sourceFields = { source: given<string | Source>(), choices: importChoices.default({}) };

export const dataset = operation({
  schema: z.object({ ...sourceFields, recipe: datasetRecipe.prefault({}) }),
  async run({ source, choices, recipe }, onProgress) {
    const { openFolds } = await import('./sources.ts');
    return (await openFolds(source, choices, recipe, onProgress))(recipe.fold ?? 0);
  },
  job: job({
    schema: z.object({ sourceId: id, recipe: datasetRecipe }),
    name: () => 'New dataset',
    failure: 'The dataset could not be built',
    async run({ sourceId, recipe }, project, onProgress): Promise<Save> {
      const built = await fromSource(project, { sourceId }, onProgress, ({ path, choices }) =>
        dataset.run({ source: path, choices, recipe }, onProgress),
      );
      return (into) => into.addDataset(sourceId, built);
    },
  }),
});
