// Sweeps one of a project's datasets. Its folds are datasets of the same source.
import type { z } from 'zod';
import { dataDigest, lineageOf } from '../analysis/compare/held-out.ts';
import type { Dataset } from '../data/dataset.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { range } from '../numerics/matrices.ts';
import { projectStore } from '../store/project-store.ts';
import type { Project } from '../store/project.ts';
import { counted } from '../views/wording.ts';
import { given, id, type OnProgress, operation } from './operation.ts';
import { fromSource } from './relink.ts';
import { parentOf } from './stored.ts';
import { timeSweep } from './sweep-estimate.ts';
import { specsOf, sweepOn, sweepRun } from './sweep-spec.ts';
import { checkSweep, sweep as runSweep } from './sweep.ts';

const schema = sweepRun.extend({ project: given<Project>(), datasetId: id });

/** The dataset, if it can be swept so, with the id of each fold that the project has already. */
function open({ project, datasetId, sweep }: z.output<typeof schema>): {
  dataset: Dataset;
  sourceId: number;
  ids: (number | undefined)[];
} {
  const dataset = project.read('dataset', datasetId);
  checkSweep(sweep, dataset);
  const sourceId = parentOf(project, datasetId);
  if (sweep.folds === 1) return { dataset, sourceId, ids: [datasetId] };
  const lineage = lineageOf(dataset);
  const siblings = project.items().filter(({ kind, parent }) => kind === 'dataset' && parent === sourceId);
  const isFold = (id: number, fold: number): boolean =>
    splitOf(project.readLight('dataset', id)).fold === fold &&
    lineageOf(project.read('dataset', id)) === lineage;
  const ids = range(sweep.folds).map((fold) =>
    fold === splitOf(dataset).fold ? datasetId : siblings.find(({ id }) => isFold(id, fold))?.id,
  );
  return { dataset, sourceId, ids };
}

async function addFolds(
  project: Project,
  { dataset, sourceId, ids }: ReturnType<typeof open>,
  onProgress: OnProgress,
): Promise<number[]> {
  if (ids.every((id) => id !== undefined)) return ids;
  const { holdout, fold: own } = splitOf(dataset);
  const recipe = dataset.recipe ?? datasetRecipe.parse({ ...dataset.selection, holdout });
  const { openFolds } = await import('./dataset.ts');
  const { path } = project.read('source', sourceId);
  const build = await fromSource(project, { sourceId }, onProgress, ({ choices }) =>
    openFolds({ source: path, choices: { ...dataset.choices, ...choices }, recipe }, onProgress),
  );
  const again = build(own);
  if (dataDigest(again, again) !== dataDigest(dataset, dataset)) {
    throw new UserError(
      `${path} no longer gives this dataset, so its other folds would be of other data. Build the dataset anew, or sweep one fold.`,
    );
  }
  return ids.map((id, fold) => id ?? project.addDataset(sourceId, build(fold)));
}

export const estimate = operation({
  schema,
  run(request) {
    const { dataset, ids } = open(request);
    const folds = ids.map((id) => ({ stores: id === undefined ? [] : [projectStore(request.project, id)] }));
    return timeSweep({ ...request, dataset, folds });
  },
});

/** Adds the folds that the project lacks, and stores each fit as it ends. A fit of the sweep that was deleted comes back. */
export const sweepProject = operation({
  schema,
  async run(request, onProgress) {
    const [{ project }, opened] = [request, open(request)];
    const sweep = sweepOn(request.sweep, opened.dataset);
    let fills = opened.ids.filter((id) => id !== undefined);
    const report: OnProgress = (progress) => onProgress({ ...progress, fills });
    fills = await addFolds(project, opened, report);
    const folds = fills.map((id) => ({
      load: () => project.read('dataset', id),
      stores: [projectStore(project, id, specsOf(sweep))],
    }));
    const { costs } = request.costs
      ? request
      : await timeSweep({ sweep, dataset: opened.dataset, folds }, report);
    const failures = await runSweep({ ...request, sweep, folds, costs }, report);
    if (failures.length === 0) return;
    throw new UserError(
      `${counted(failures.length, 'fit')} failed. Any others are saved.\n${failures.join('\n')}`,
    );
  },
});
