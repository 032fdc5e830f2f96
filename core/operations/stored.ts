// What the operations and the app both read from a project.
import { z } from 'zod';
import type { FitResults, Item, Values } from '../store/records.ts';
import { requireFinite } from '../numerics/finite.ts';
import type { Project } from '../store/project.ts';
import { refuseWritingInto } from '../store/paths.ts';
import { unlessDamaged } from '../store/record.ts';
import { given } from './operation.ts';

/** `items` are those that the user sees: the file also holds the deleted ones. */
export const shownProject = z.object({ project: given<Project>(), items: given<Item[]>() });

export const parentOf = (project: Project, child: number): number =>
  project.items().find(({ id }) => id === child)?.parent ?? 0;

/** Its paths are those of today. The dataset's `choices` keep the file of trials from before a relinking. */
export const sourceOf = (project: Project, fitId: number): Values['source'] =>
  project.read('source', parentOf(project, parentOf(project, fitId)));

/** A project may hold a fit that broke down, from before fits were checked. It is neither drawn nor exported. */
export const soundFit = <Stored>(stored: Stored): Stored => requireFinite(stored, 'fit');

export const resultsOf = (project: Project, fitId: number): FitResults => ({
  ...soundFit(project.read('fit', fitId)),
  dataset: project.read('dataset', parentOf(project, fitId)),
  names: project.stateNames()[fitId],
});

/** A file that lands in any source's folder could change how that source is read. */
export function protectSources(project: Project, paths: string[]): void {
  for (const { id } of project.items().filter(({ kind }) => kind === 'source')) {
    const source = unlessDamaged(
      () => project.read('source', id),
      () => null,
    );
    if (source) refuseWritingInto([source.path, source.choices.trials, source.testPath], paths);
  }
}
