// Ranks fits by their held-out scores: those in memory, and those in the folders that `fit` and `sweep` wrote.
import { z } from 'zod';
import { candidateName } from '../analysis/compare/candidate.ts';
import { type Comparison, compareFits } from '../analysis/compare/comparison.ts';
import { pairFits } from '../analysis/compare/fit-pair.ts';
import { firstPair } from '../analysis/compare/ranking.ts';
import { scoredFit, sideOf } from '../store/derived.ts';
import { type FolderFit, openFit, scoreFolders } from '../store/fit-folder.ts';
import { cellName } from '../store/names.ts';
import type { FitResults } from '../store/records.ts';
import { scoreResults } from '../store/store.ts';
import type { ComparisonResults } from '../views/compare/report.ts';
import { counted } from '../views/wording.ts';
import { given, operation } from './operation.ts';

export const rank = operation({
  schema: z.object({ fits: z.array(given<FitResults | string>()) }),
  run({ fits }) {
    const stored = scoreFolders(fits.filter((fit) => typeof fit === 'string'));
    const held = fits
      .filter((fit) => typeof fit !== 'string')
      .map((fit, index) =>
        scoredFit({ ...fit, scores: scoreResults(fit) }, stored.length + index, cellName(fit.fit.spec)),
      );
    return compareFits([...stored, ...held]);
  },
});

/** Of two fits, those two in the order given. */
function choosePair(fits: FolderFit[], { rankings }: Comparison): ComparisonResults['pair'] {
  const [ids] = rankings
    .map((ranking) => firstPair(ranking, ranking.folds[0]))
    .filter((pair) => pair !== null);
  if (!ids) return null;
  const chosen = fits.length === 2 ? fits : ids.map((id) => fits[id]);
  const specs = chosen.map(({ spec }) => spec);
  const stored = chosen.map(({ path }) => openFit(path));
  const [first, second] = stored.map((fit, side) =>
    sideOf(fit, `${candidateName(specs[side], specs)}, seed ${specs[side].seed}`),
  );
  return { ...pairFits(first, second, chosen[0].data?.trials ?? []), timeline: stored[0].dataset };
}

/** Each of the fits' warnings once, with the fits that it is of. */
function warningsOf(fits: FolderFit[]): string[] {
  const specs = fits.map(({ spec }) => spec);
  return [...new Set(fits.flatMap(({ warnings }) => warnings))].map((warning) => {
    const own = fits.filter(({ warnings }) => warnings.includes(warning));
    const names = [...new Set(own.map(({ spec }) => candidateName(spec, specs)))];
    if (own.length === fits.length) return warning;
    return `${warning} (${counted(own.length, 'fit')} of ${names.slice(0, 4).join('; ')}${names.length > 4 ? '; …' : ''})`;
  });
}

/** All that a comparison's report shows, and the fits that it is of. */
export const compareFolders = operation({
  /** `folders` are the fits to take, of those in `paths`. By default, all are. */
  schema: z.object({ paths: z.array(z.string()), folders: z.array(z.string()).optional() }),
  run({ paths, folders }): ComparisonResults & { fits: FolderFit[] } {
    const fits = scoreFolders(paths, folders);
    const comparison = compareFits(fits);
    const simulated = fits.some((fit) => fit.simulated);
    return { comparison, pair: choosePair(fits, comparison), simulated, warnings: warningsOf(fits), fits };
  },
});
