// The comparison of a project's fits.
import { type Comparison, compareFits, type ScoredFit } from '../analysis/compare/comparison.ts';
import type { Unranked } from '../analysis/compare/ranking.ts';
import { scoredFit } from '../store/derived.ts';
import { fitReader } from '../store/project-store.ts';
import type { Project } from '../store/project.ts';
import { unlessDamaged } from '../store/record.ts';
import { id, operation } from './operation.ts';
import { shownProject } from './stored.ts';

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
      unlessDamaged(
        () => fits.push(scoredFit(read(item.id), item.id, name)),
        ({ message }) => damaged.push({ name, reason: message, fits: [item.id] }),
      );
    }
  }
  const wanted = new Set(under(datasetId).map(({ id }) => id));
  const { rankings, unranked } = compareFits(fits, (id) => wanted.has(id));
  return { rankings, unranked: [...unranked, ...damaged] };
}

export const compare = operation({
  schema: shownProject.extend({ datasetId: id }),
  run: ({ project, datasetId, items }) => compareInProject(project, datasetId, items),
});
