// What each thing that a user can ask for consists of: jobs to run, then results to store.
import { existsSync } from 'node:fs';
import type { ImportChoices } from '../../core/data/guesses.ts';
import { type DatasetRecipe, datasetRecipe } from '../../core/data/recipe.ts';
import { type DecodeSpec, decodeSpec } from '../../core/decoding/spec.ts';
import { UserError } from '../../core/errors.ts';
import { counted } from '../../core/figures/wording.ts';
import { type FitSpec, fitSpec } from '../../core/inference/spec.ts';
import type { ApplySpec, SampleSpec } from '../../core/jobs/fit-uses.ts';
import type { JobProgress, Run } from '../../core/jobs/jobs.ts';
import { openSource } from '../../core/jobs/open-source.ts';
import type { ProjectSweep } from '../../core/jobs/project-sweep.ts';
import { fromSource } from '../../core/jobs/relink.ts';
import type { Project } from '../../core/project/project.ts';
import { parentOf, protectSource, savedOf } from '../project/stored.ts';

/** Stored in the project, so that it can be run again. */
export type Task =
  /** `revises` is the source that this reads again, with other choices, and whose test file it keeps. */
  | { kind: 'import'; path: string; choices: ImportChoices; revises?: number; testPath?: string }
  | { kind: 'dataset'; sourceId: number; recipe: DatasetRecipe }
  | { kind: 'fit'; datasetId: number; spec: FitSpec }
  | ({ kind: 'sweep' } & ProjectSweep)
  | { kind: 'apply'; fitId: number; sourceId: number; spec: ApplySpec }
  | { kind: 'sample'; fitId: number; spec: SampleSpec; out: string }
  /** `spikes` names the array of spikes, in an array source. */
  | { kind: 'decode'; sourceId: number; spec: DecodeSpec; spikes?: string; testPath?: string }
  | { kind: 'example'; task: 'session' | 'reaching'; out: string };

/** Stores a task's results, and returns the id of the last. The caller makes it one transaction. */
export type Store = () => number;

/**
 * Removes a source that nothing was made from, and gives its name to the one that takes its place. Items that
 * are deleted count, as Undo can bring them back.
 */
function retire(project: Project, sourceId: number | undefined): string | undefined {
  const items = project.items();
  const source = items.find(({ id }) => id === sourceId);
  const pending = project.jobs().filter(({ status }) => status === 'pending');
  if (!source || [...items, ...pending].some(({ parent }) => parent === source.id)) return undefined;
  project.remove(source.id);
  return source.name;
}

export async function perform(
  task: Task,
  project: Project,
  run: Run,
  report: (progress: JobProgress) => void,
): Promise<Store> {
  switch (task.kind) {
    case 'import': {
      const testPath = task.testPath && existsSync(task.testPath) ? task.testPath : undefined;
      const source = await openSource(task.path, task.choices, run, testPath);
      return () => project.addSource(source, retire(project, task.revises));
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
        await import('../../core/jobs/project-sweep.ts')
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
      await protectSource(project, parentOf(project, parentOf(project, fitId)), out);
      const { path } = await run({ kind: 'sample', saved: await savedOf(project, fitId), spec, out });
      const source = await openSource(path, {}, run);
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
