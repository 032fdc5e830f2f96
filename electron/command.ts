import type { Repeat } from '../core/figures/methods.ts';
import type { Project } from '../core/project/project.ts';
import { parentOf } from './stored.ts';

/** The command that repeats a stored fit. */
export async function commandOf(project: Project, fitId: number): Promise<Repeat> {
  const { repeatCommand } = await import('../core/cli/repeat.ts');
  const datasetId = parentOf(project, fitId);
  const dataset = project.readLight('dataset', datasetId);
  const { path, choices } = project.read('source', parentOf(project, datasetId));
  return repeatCommand(
    { ...project.readLight('fit', fitId), dataset },
    { path, choices: dataset.choices ?? choices },
  );
}
