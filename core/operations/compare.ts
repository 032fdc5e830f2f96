// The comparison of a project's fits, and a comparison as a table.
import { type Comparison, compareFits, type ScoredFit } from '../analysis/compare/comparison.ts';
import { type HeldOutData, heldOutData } from '../analysis/compare/held-out.ts';
import type { RankedRow } from '../analysis/compare/ranking.ts';
import { markOf } from '../views/compare/table.ts';
import type { ResultColumn } from '../io/writers/table.ts';
import type { Project } from '../store/project.ts';
import { countParameters } from '../ssm/model.ts';

function scoredFitsOf(
  project: Project,
  datasetId: number,
  fits: { id: number; name: string }[],
): ScoredFit[] {
  const known = new Map<string, HeldOutData>();
  return fits.map(({ id, name }) => {
    const { fit, origin } = project.readLight('fit', id);
    const { spec, model, heldOut } = fit;
    if (heldOut && !origin && !known.has(spec.emissions))
      known.set(spec.emissions, heldOutData(project.read('dataset', datasetId), spec.emissions));
    return {
      id,
      name,
      spec,
      states: model.K,
      latents: model.D,
      parameters: countParameters(model),
      z: Uint8Array.from(fit.posterior.z),
      perTrial: Array.from(heldOut?.perTrial ?? []),
      data: (heldOut && !origin && known.get(spec.emissions)) || null,
      applied: origin !== undefined,
    };
  });
}

/** Ranks the fits of a dataset and of its other folds. The source's other fits are listed as not ranked. */
export function compareInProject(project: Project, datasetId: number, items = project.items()): Comparison {
  const sourceId = items.find(({ id }) => id === datasetId)?.parent;
  const [own = [], ...others] = items
    .filter(({ kind, parent }) => kind === 'dataset' && parent === sourceId)
    .sort((a, b) => +(b.id === datasetId) - +(a.id === datasetId))
    .map((dataset) => {
      const fits = items.filter(({ kind, parent }) => kind === 'fit' && parent === dataset.id);
      const prefix = dataset.id === datasetId ? '' : `${dataset.name}: `;
      return scoredFitsOf(
        project,
        dataset.id,
        fits.map(({ id, name }) => ({ id, name: prefix + name })),
      );
    });
  return compareFits([own, ...others].flat(), (id) => own.some((fit) => fit.id === id));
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
