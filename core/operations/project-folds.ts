// The folds of a sweep of one of a project's datasets. They are datasets of the same source.
import { dataDigest, lineageOf } from '../analysis/compare/held-out.ts';
import type { Dataset } from '../data/dataset.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { range } from '../numerics/matrices.ts';
import type { Project } from '../store/project.ts';
import type { OnProgress } from './operation.ts';
import { estimateSweep } from './sweep-estimate.ts';
import { cellsOf, type SweepEstimate, type SweepFold, type SweepSpec } from './sweep-spec.ts';
import { checkSweep } from './folds.ts';
import { projectStore } from '../store/project-store.ts';
import { fromSource } from './relink.ts';

/** The dataset, if it can be swept so, with the id of each fold that the project has already. */
function open(
  project: Project,
  datasetId: number,
  sweep: SweepSpec,
): { dataset: Dataset; sourceId: number; ids: (number | undefined)[] } {
  const dataset = project.read('dataset', datasetId);
  checkSweep(sweep, dataset);
  const items = project.items();
  const sourceId = items.find(({ id }) => id === datasetId)?.parent ?? 0;
  if (sweep.folds === 1) return { dataset, sourceId, ids: [datasetId] };
  const lineage = lineageOf(dataset);
  const ids = range(sweep.folds).map((fold) =>
    fold === splitOf(dataset).fold
      ? datasetId
      : items.find(
          ({ id, kind, parent }) =>
            kind === 'dataset' &&
            parent === sourceId &&
            splitOf(project.readLight('dataset', id)).fold === fold &&
            lineageOf(project.read('dataset', id)) === lineage,
        )?.id,
  );
  return { dataset, sourceId, ids };
}

export function estimateInProject(
  project: Project,
  datasetId: number,
  sweep: SweepSpec,
): Promise<SweepEstimate> {
  const { dataset, ids } = open(project, datasetId, sweep);
  const stores = ids.map((id) => (id === undefined ? null : projectStore(project, id)));
  return estimateSweep(
    sweep,
    dataset,
    cellsOf(sweep).filter(({ fold, spec }) => !stores[fold]?.has(spec)),
  );
}

async function addFolds(
  project: Project,
  { dataset, sourceId, ids }: ReturnType<typeof open>,
  onProgress: OnProgress,
): Promise<number[]> {
  if (ids.every((id) => id !== undefined)) return ids;
  const { holdout, fold: own } = splitOf(dataset);
  const recipe = dataset.recipe ?? datasetRecipe.parse({ ...dataset.selection, holdout });
  const { openFolds } = await import('./sources.ts');
  const { path } = project.read('source', sourceId);
  const build = await fromSource(project, { sourceId }, onProgress, ({ choices }) =>
    openFolds(path, { ...dataset.choices, ...choices }, recipe, onProgress),
  );
  const again = build(own);
  if (dataDigest(again, again) !== dataDigest(dataset, dataset)) {
    throw new UserError(
      `${path} no longer gives this dataset, so its other folds would be of other data. Build the dataset anew, or sweep one fold.`,
    );
  }
  return ids.map((id, fold) => id ?? project.addDataset(sourceId, build(fold)));
}

/** Adds the folds that the project lacks. A fit of the sweep that was deleted comes back. */
export async function completeFolds(
  project: Project,
  { datasetId, sweep }: { datasetId: number; sweep: SweepSpec },
  onProgress: OnProgress,
): Promise<{ dataset: Dataset; ids: number[]; folds: SweepFold[] }> {
  const opened = open(project, datasetId, sweep);
  const fills = opened.ids.filter((id) => id !== undefined);
  const ids = await addFolds(project, opened, (progress) => onProgress({ ...progress, fills }));
  const folds = ids.map((id, fold) => {
    const specs = cellsOf(sweep).flatMap((cell) => (cell.fold === fold ? cell.spec : []));
    return { load: () => project.read('dataset', id), stores: [projectStore(project, id, specs)] };
  });
  return { dataset: opened.dataset, ids, folds };
}
