// What a job reads from the project.
import type { FitResults } from '../../core/jobs/fit-tables.ts';
import type { SavedFit } from '../../core/jobs/saved-fit.ts';
import type { Project } from '../../core/project/project.ts';
import type { State } from '../contract.ts';

export const allStateNames = (project: Project): State['stateNames'] =>
  (project.setting('stateNames') ?? {}) as State['stateNames'];

export const parentOf = (project: Project, child: number): number =>
  project.items().find(({ id }) => id === child)?.parent ?? 0;

export const resultsOf = (project: Project, fitId: number): FitResults => ({
  ...project.read('fit', fitId),
  dataset: project.read('dataset', parentOf(project, fitId)),
  names: allStateNames(project)[fitId],
});

export const savedOf = async (project: Project, fitId: number): Promise<SavedFit> =>
  (await import('../../core/jobs/saved-fit.ts')).savedFit(resultsOf(project, fitId));

export async function protectSource(project: Project, sourceId: number, path: string): Promise<void> {
  const source = project.read('source', sourceId);
  const { refuseWritingInto } = await import('../../core/jobs/export.ts');
  refuseWritingInto([source.path, source.choices.trials, source.testPath], [path]);
}
