// A sweep of one of a project's datasets. Its other folds are datasets of the same source.
import { dataDigest, lineageOf } from '../analysis/compare/held-out.ts';
import type { Dataset } from '../data/dataset.ts';
import { datasetRecipe } from '../data/selection/recipe.ts';
import { requireFolds, splitOf } from '../data/splits/split.ts';
import { UserError } from '../errors.ts';
import { range } from '../numerics/matrices.ts';
import type { Project } from '../store/project.ts';
import { type JobProgress, stagesTo, runJob } from './jobs.ts';
import { estimateSweep } from './sweep-estimate.ts';
import { cellsOf, type SweepEstimate, type SweepSpec } from './sweep-spec.ts';
import { checkSweep, missingCells, runSweep } from './sweep.ts';
import { projectStore } from '../store/project-store.ts';
import { fromSource } from './relink.ts';

export interface ProjectSweep {
  datasetId: number;
  sweep: SweepSpec;
  /** From an earlier estimate, and as in `SweepRun`. */
  costs?: number[];
  fatal?: number[];
}

/** The dataset, if it can be swept so, with the id of each fold that the project has already. */
function open(
  project: Project,
  { datasetId, sweep }: ProjectSweep,
): { dataset: Dataset; sourceId: number; ids: (number | undefined)[] } {
  const dataset = project.read('dataset', datasetId);
  checkSweep(sweep, dataset);
  requireFolds(dataset, sweep.folds);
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

export function estimateInProject(project: Project, request: ProjectSweep): Promise<SweepEstimate> {
  const { dataset, ids } = open(project, request);
  const shelves = ids.map((id) => (id === undefined ? null : projectStore(project, id)));
  const missing = cellsOf(request.sweep).filter(({ fold, spec }) => !shelves[fold]?.has(spec));
  return estimateSweep(request.sweep, dataset, missing);
}

async function completeFolds(
  project: Project,
  { dataset, sourceId, ids }: ReturnType<typeof open>,
  onProgress: (progress: JobProgress) => void,
): Promise<number[]> {
  if (ids.every((id) => id !== undefined)) return ids;
  const { holdout, fold: own } = splitOf(dataset);
  const recipe = dataset.recipe ?? datasetRecipe.parse({ ...dataset.selection, holdout });
  const begin = stagesTo(onProgress);
  const { openFolds } = await import('./sources.ts');
  const { path } = project.read('source', sourceId);
  const build = await fromSource(project, { sourceId }, runJob, ({ choices }) =>
    openFolds(path, recipe, (stage) => begin(stage), { ...dataset.choices, ...choices }),
  );
  const again = build(own);
  if (dataDigest(again, again) !== dataDigest(dataset, dataset)) {
    throw new UserError(
      `${path} no longer gives this dataset, so its other folds would be of other data. Build the dataset anew, or sweep one fold.`,
    );
  }
  return ids.map((id, fold) => id ?? project.addDataset(sourceId, build(fold)));
}

/** Adds the folds and fits that the project lacks. Gives a sentence for each fit that failed. */
export async function sweepInProject(
  project: Project,
  request: ProjectSweep,
  onProgress: (progress: JobProgress) => void,
): Promise<string[]> {
  const { sweep, fatal } = request;
  const opened = open(project, request);
  const folds = (await completeFolds(project, opened, onProgress)).map((id, fold) => ({
    load: () => project.read('dataset', id),
    shelves: [
      projectStore(
        project,
        id,
        cellsOf(sweep).flatMap((cell) => (cell.fold === fold ? cell.spec : [])),
      ),
    ],
  }));
  stagesTo(onProgress)('Estimating the time');
  const costs =
    request.costs ?? (await estimateSweep(sweep, opened.dataset, missingCells(sweep, folds))).costs;
  return runSweep({ sweep, folds, costs, fatal }, onProgress);
}
