import { principalComponents } from '../../core/analysis/components.ts';
import type { Handlers } from '../contract.ts';
import type { datasetRequests } from '../contract/dataset.ts';
import type { Projects } from '../projects.ts';
import { parentOf } from '../stored.ts';

export function datasetHandlers(projects: Projects): Handlers<typeof datasetRequests> {
  return {
    getComponents: ({ id }) => principalComponents(projects.current.project.read('dataset', id)),
    getLatents({ id }) {
      const { project } = projects.current;
      const datasetId = parentOf(project, id);
      const inputs =
        project.readLight('dataset', datasetId).inputs && project.read('dataset', datasetId).inputs;
      return { x: project.readPosterior(id).x, u: inputs?.values ?? new Float64Array() };
    },
  };
}
