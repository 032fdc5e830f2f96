// The comparison of a project's fits, and a comparison as a table.
import { type Comparison, compareFits, type ScoredFit } from '../analysis/compare/comparison.ts';
import type { RankedRow, Unranked } from '../analysis/compare/ranking.ts';
import type { ResultColumn } from '../io/writers/table.ts';
import { scoredFit } from '../store/derived.ts';
import { fitReader } from '../store/project-store.ts';
import type { Project } from '../store/project.ts';
import { DamagedError, orDamage } from '../store/record.ts';
import { markOf } from '../views/compare/table.ts';

/** Ranks the fits of a dataset and of its other folds. The source's other fits are listed as not ranked. */
export function compareInProject(project: Project, datasetId: number, items = project.items()): Comparison {
  const under = (id: number | null | undefined): typeof items => items.filter(({ parent }) => parent === id);
  const datasets = under(items.find(({ id }) => id === datasetId)?.parent)
    .filter(({ kind }) => kind === 'dataset')
    .sort((a, b) => +(b.id === datasetId) - +(a.id === datasetId));
  const [fits, damaged]: [ScoredFit[], Unranked[]] = [[], []];
  for (const dataset of datasets) {
    const read = fitReader(project, dataset.id);
    for (const item of under(dataset.id)) {
      const name = dataset.id === datasetId ? item.name : `${dataset.name}: ${item.name}`;
      const stored = orDamage(() => read(item.id));
      if (stored instanceof DamagedError) damaged.push({ name, reason: stored.message, fits: [item.id] });
      else fits.push(scoredFit(stored, item.id, name));
    }
  }
  const wanted = new Set(under(datasetId).map(({ id }) => id));
  const { rankings, unranked } = compareFits(fits, (id) => wanted.has(id));
  return { rankings, unranked: [...unranked, ...damaged] };
}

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
