// A comparison's scores.csv and summary.json.
import { summariseAnalyses } from '../../analysis/analyse.ts';
import type { Comparison } from '../../analysis/compare/comparison.ts';
import type { RankedRow } from '../../analysis/compare/ranking.ts';
import type { ResultColumn } from '../../io/writers/table.ts';
import type { ComparisonResults } from '../../views/compare/report.ts';
import { markOf } from '../../views/compare/table.ts';
import type { FolderFit } from '../fit-folder.ts';

type Ranking = Comparison['rankings'][number];

/** A row for each model and baseline, then one for each that is not ranked. Scores compare within one `table`. */
export function comparisonColumns({ rankings, unranked }: Comparison): ResultColumn[] {
  const rows = rankings.flatMap((ranking) => ranking.rows.map((row) => [row, ranking] as const));
  const left = [...rankings.flatMap((ranking) => ranking.unranked), ...unranked];
  const cells: Record<string, (row: RankedRow, ranking: Ranking) => string | number | null | undefined> = {
    name: ({ name }) => name,
    mark: markOf,
    table: (_, ranking) => rankings.indexOf(ranking) + 1,
    source: (_, { source }) => source,
    emissions: (_, { emissions }) => emissions,
    model: ({ candidate }) => candidate?.spec.model,
    states_asked: ({ candidate }) => candidate?.spec.states,
    states: ({ candidate }) => candidate?.states,
    latents: ({ candidate }) => candidate?.latents,
    parameters: ({ candidate }) => candidate?.parameters,
    score: ({ score }) => score,
    from_best: ({ difference }) => difference.value,
    from_best_low: ({ difference }) => difference.interval?.[0],
    from_best_high: ({ difference }) => difference.interval?.[1],
    seeds: ({ candidate }) => candidate?.seeds.length,
    seed_agreement: ({ candidate }) => candidate?.agreement,
    folds: (_, { folds }) => folds.length,
    trials: (_, { trials }) => trials,
    bins: (_, { bins }) => bins,
    reason: (_, { differs }) => differs,
  };
  const listed = left.map(({ name, reason }): Record<string, string> => ({
    name,
    mark: 'not ranked',
    reason,
  }));
  return Object.entries(cells).map(([name, cellOf]) => ({
    name,
    description: '',
    cells: [...rows.map((row) => cellOf(...row) ?? null), ...listed.map((row) => row[name] ?? null)],
  }));
}

export function comparisonSummary(
  { comparison, pair, simulated, warnings }: ComparisonResults,
  fits: FolderFit[],
): object {
  return {
    simulated,
    ...comparison,
    pair: pair && {
      fits: pair.sides.map(({ name, analyses }) => ({ name, ...summariseAnalyses(analyses) })),
      matches: pair.match.pairs,
      agreement: pair.match.agreement,
      adjustedRand: pair.match.adjustedRand,
      difference: pair.difference,
    },
    fits: fits.map(({ id, folder, version, spec, verdict, data, seconds }) => ({
      id,
      folder,
      version,
      spec,
      verdict,
      fold: data?.fold ?? null,
      seconds,
    })),
    warnings,
  };
}
