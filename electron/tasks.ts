// What each thing that a user can ask for consists of: jobs to run, then results to store.
import { join } from 'node:path';
import { app } from 'electron';
import { type DatasetRecipe, datasetRecipe } from '../core/data/recipe.ts';
import { type FitSpec, fitSpec } from '../core/inference/spec.ts';
import type { JobRequest, JobResult } from '../core/jobs/jobs.ts';
import type { Project } from '../core/project/project.ts';

/** Stored in the project, so that it can be run again. */
export type Task =
  | { kind: 'import'; path: string }
  | { kind: 'dataset'; sourceId: number; recipe: DatasetRecipe }
  | { kind: 'fit'; datasetId: number; spec: FitSpec }
  | { kind: 'example' };

export type Run = <Request extends JobRequest>(request: Request) => Promise<JobResult<Request['kind']>>;

/** Stores a task's results, and returns the id of the last. The caller makes it one transaction. */
export type Store = () => number;

export async function perform(task: Task, project: Project, run: Run): Promise<Store> {
  switch (task.kind) {
    case 'import': {
      const summary = await run(task);
      return () => project.addSource(task.path, summary);
    }
    case 'dataset': {
      const { path } = project.read('source', task.sourceId);
      const dataset = await run({ kind: 'dataset', path, recipe: task.recipe });
      return () => project.addDataset(task.sourceId, dataset);
    }
    case 'fit': {
      const dataset = project.read('dataset', task.datasetId);
      const result = await run({ kind: 'fit', dataset, spec: task.spec });
      return () => project.addFit(task.datasetId, result);
    }
    case 'example': {
      const out = join(app.getPath('userData'), 'Simulated example');
      const { path } = await run({ kind: 'simulate', task: 'session', seed: 0, out });
      const summary = await run({ kind: 'import', path });
      const dataset = await run({ kind: 'dataset', path, recipe: datasetRecipe.parse({}) });
      const result = await run({ kind: 'fit', dataset, spec: fitSpec.parse({}) });
      return () => project.addFit(project.addDataset(project.addSource(path, summary), dataset), result);
    }
  }
}
