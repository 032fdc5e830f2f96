// What each task consists of: jobs to run, then results to store.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { datasetRecipe } from '../../core/data/selection/recipe.ts';
import { decodeSpec } from '../../core/decoding/spec.ts';
import { UserError } from '../../core/errors.ts';
import { counted } from '../../core/views/wording.ts';
import { fitSpec } from '../../core/ssm/spec.ts';
import type { JobProgress } from '../../core/operations/jobs.ts';
import { openSource } from '../../core/operations/open-source.ts';
import { fromSource } from '../../core/operations/relink.ts';
import type { SavedFit } from '../../core/store/saved-fit.ts';
import { StorageError } from '../../core/store/file.ts';
import type { Project } from '../../core/store/project.ts';
import { resultsOf } from '../project/stored.ts';
import { report, run } from './port.ts';
import type { Task } from './tasks.ts';

/** Stores a task's results, and returns the id of the last. */
type Store = () => number;

const RETRY_MILLISECONDS = 3000;
const WAITING: JobProgress = { stage: 'Waiting to save', fraction: 1, secondsLeft: null, objective: [] };

const savedOf = async (project: Project, fitId: number): Promise<SavedFit> =>
  (await import('../../core/store/saved-fit.ts')).savedFit(resultsOf(project, fitId));

async function perform(task: Task, project: Project): Promise<Store> {
  switch (task.kind) {
    case 'import': {
      const testPath = task.testPath && existsSync(task.testPath) ? task.testPath : undefined;
      const source = await openSource(task.path, task.choices, run, testPath);
      return () => project.addSource(source, { revises: task.revises });
    }
    case 'dataset': {
      const dataset = await fromSource(project, task, run, ({ path, choices }) =>
        run({ kind: 'dataset', path, choices, recipe: task.recipe }),
      );
      return () => project.addDataset(task.sourceId, dataset);
    }
    case 'fit': {
      const dataset = project.read('dataset', task.datasetId);
      const result = await run({ kind: 'fit', dataset, spec: task.spec });
      return () => project.addFit(task.datasetId, result);
    }
    case 'sweep': {
      // It stores each fit as it ends.
      const failures = await (
        await import('../../core/operations/project-sweep.ts')
      ).sweepInProject(project, task, report);
      if (failures.length > 0)
        throw new UserError(
          `${counted(failures.length, 'fit')} failed. Any others are saved.\n${failures.join('\n')}`,
        );
      return () => task.datasetId;
    }
    case 'apply': {
      const saved = await savedOf(project, task.fitId);
      const result = await fromSource(project, task, run, ({ path, choices }) =>
        run({ kind: 'apply', saved, path, choices, spec: task.spec }),
      );
      return () => project.addFit(project.addDataset(task.sourceId, result.dataset), result);
    }
    case 'sample': {
      const { fitId, spec, out } = task;
      const { path, warnings } = await run({
        kind: 'sample',
        saved: await savedOf(project, fitId),
        spec,
        out,
      });
      const source = await openSource(path, {}, run);
      source.summary.notes.push(...warnings);
      return () => project.addSource(source);
    }
    case 'decode': {
      const { sourceId, spec, spikes, testPath } = task;
      const decoding = await fromSource(project, task, run, ({ path, choices }) =>
        run({ kind: 'decode', path, testPath, spec, choices: { ...choices, ...(spikes && { spikes }) } }),
      );
      return () => project.addDecoding(sourceId, decoding);
    }
    case 'example': {
      const { path } = await run({ kind: 'simulate', task: task.task, seed: 0, out: task.out });
      const source = await openSource(path, {}, run);
      if (task.task === 'reaching') {
        const decoding = await run({ kind: 'decode', path, spec: decodeSpec.parse({}) });
        return () => project.addDecoding(project.addSource(source), decoding);
      }
      const dataset = await run({ kind: 'dataset', path, recipe: datasetRecipe.parse({}) });
      const result = await run({ kind: 'fit', dataset, spec: fitSpec.parse({}) });
      return () => project.addFit(project.addDataset(project.addSource(source), dataset), result);
    }
  }
}

/** Does a job's task, and puts its results in the job's place in one transaction. Gives the id of the last. */
export async function runTask(
  project: Project,
  { jobId, task }: { jobId: number; task: Task },
): Promise<number> {
  const store = await perform(task, project);
  // A result may have taken hours, so it is held until the project can take it, or the user cancels.
  for (;;) {
    try {
      return project.transaction(() => {
        project.removeJob(jobId);
        return store();
      });
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      report({ ...WAITING, obstacle: error.message });
      await sleep(RETRY_MILLISECONDS);
    }
  }
}
