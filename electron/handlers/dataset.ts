import { principalComponents } from '../../core/analysis/components.ts';
import type { DatasetReplies } from '../contract/dataset.ts';
import type { Projects } from '../projects.ts';

type DatasetHandlers = { [C in keyof DatasetReplies]: (request: { id: number }) => DatasetReplies[C] };

export function datasetHandlers(projects: Projects): DatasetHandlers {
  return {
    getComponents: ({ id }) => principalComponents(projects.current.project.read('dataset', id)),
    getInputs: ({ id }) => projects.current.project.read('dataset', id).inputs?.values ?? new Float64Array(),
  };
}
