// Builds the folds of a sweep. The source is read once, and let go when they are built.
import { z } from 'zod';
import { range } from '../numerics/matrices.ts';
import { datasetFields, openFolds } from './dataset.ts';
import { operation } from './operation.ts';
import { sweepSpec } from './sweep-spec.ts';
import { checkSweep } from './sweep.ts';

export const folds = operation({
  schema: datasetFields.extend({ sweep: sweepSpec, compared: z.boolean().optional() }),
  async run({ sweep, compared, ...request }, onProgress) {
    const build = await openFolds(request, onProgress);
    const first = build(request.recipe.fold);
    checkSweep(sweep, first, compared);
    return range(sweep.folds).map((fold) => (fold === 0 ? first : build(fold)));
  },
});
