// Ranks fits by their held-out scores.
import { z } from 'zod';
import type { FitResults } from '../store/records.ts';
import { given, operation } from './operation.ts';

export const rank = operation({
  /** Each is in memory, or is the path of a folder that `fit` or `sweep` wrote. */
  schema: z.object({ fits: z.array(given<FitResults | string>()) }),
  async run({ fits }) {
    const [{ compareFits }, { scoredFit }, { findFits, scoreFolders }, { cellName }, { scoreDataset }] =
      await Promise.all([
        import('../analysis/compare/comparison.ts'),
        import('../store/derived.ts'),
        import('../store/fit-folder.ts'),
        import('../store/names.ts'),
        import('../store/store.ts'),
      ]);
    const paths = fits.filter((fit) => typeof fit === 'string');
    const stored = paths.length > 0 ? scoreFolders(findFits(paths), paths) : [];
    const held = fits
      .filter((fit) => typeof fit !== 'string')
      .map((results, index) => {
        const scores = results.origin ? null : scoreDataset(results.dataset, results.fit);
        return scoredFit({ ...results, scores }, stored.length + index, cellName(results.fit.spec));
      });
    return compareFits([...stored, ...held]);
  },
});
