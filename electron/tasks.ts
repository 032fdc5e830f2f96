// What each thing that a user can ask for consists of: jobs to run, then results to store.
import type { ImportChoices } from '../core/data/guesses.ts';
import { type DatasetRecipe, datasetRecipe } from '../core/data/recipe.ts';
import { type FitSpec, fitSpec } from '../core/inference/spec.ts';
import type { ExportKind } from '../core/jobs/export-kinds.ts';
import type { JobRequest, JobResult } from '../core/jobs/jobs.ts';
import type { Project } from '../core/project/project.ts';

/** Stored in the project, so that it can be run again. */
export type Task =
  /** `revises` is the source that this reads again, with other choices. */
  | { kind: 'import'; path: string; choices: ImportChoices; revises?: number }
  | { kind: 'dataset'; sourceId: number; recipe: DatasetRecipe }
  | { kind: 'fit'; datasetId: number; spec: FitSpec }
  | { kind: 'example'; out: string };

/** Never stored: run again, it would replace a file unasked. */
export interface ExportTask {
  kind: 'export';
  fitId: number;
  format: ExportKind;
  path: string;
}

export type Run = <Request extends JobRequest>(request: Request) => Promise<JobResult<Request['kind']>>;

/** Stores a task's results, and returns the id of the last. The caller makes it one transaction. */
export type Store = () => number;

/** Removes a source that nothing was made from, and gives its name to the one that takes its place. */
function retire(project: Project, sourceId: number | undefined): string | undefined {
  const items = project.items();
  const source = items.find(({ id }) => id === sourceId);
  const pending = project.jobs().filter(({ status }) => status === 'pending');
  if (!source || [...items, ...pending].some(({ parent }) => parent === source.id)) return undefined;
  project.remove(source.id);
  return source.name;
}

export async function perform(task: Task, project: Project, run: Run): Promise<Store> {
  switch (task.kind) {
    case 'import': {
      const summary = await run(task);
      return () => project.addSource(task.path, summary, task.choices, retire(project, task.revises));
    }
    case 'dataset': {
      const { path, choices } = project.read('source', task.sourceId);
      const dataset = await run({ kind: 'dataset', path, choices, recipe: task.recipe });
      return () => project.addDataset(task.sourceId, dataset);
    }
    case 'fit': {
      const dataset = project.read('dataset', task.datasetId);
      const result = await run({ kind: 'fit', dataset, spec: task.spec });
      return () => project.addFit(task.datasetId, result);
    }
    case 'example': {
      const { path } = await run({ kind: 'simulate', task: 'session', seed: 0, out: task.out });
      const summary = await run({ kind: 'import', path });
      const dataset = await run({ kind: 'dataset', path, recipe: datasetRecipe.parse({}) });
      const result = await run({ kind: 'fit', dataset, spec: fitSpec.parse({}) });
      return () => project.addFit(project.addDataset(project.addSource(path, summary), dataset), result);
    }
  }
}

export async function performExport({ fitId, format, path }: ExportTask, project: Project): Promise<void> {
  const { exportResults, refuseWritingInto } = await import('../core/jobs/export.ts');
  const items = project.items();
  const parentOf = (child: number): number => items.find(({ id }) => id === child)?.parent ?? 0;
  const results = { ...project.read('fit', fitId), dataset: project.read('dataset', parentOf(fitId)) };
  const source = project.read('source', parentOf(parentOf(fitId)));
  refuseWritingInto([source.path, source.choices.trials], [path]);
  await exportResults(format, results, path);
}
