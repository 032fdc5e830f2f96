import type { Handlers } from '../contract.ts';
import type { exploreRequests } from '../contract/explore.ts';
import { runInProcess } from '../job-process.ts';
import type { Projects } from '../projects.ts';

export function exploreHandlers(projects: Projects): Handlers<typeof exploreRequests> {
  return {
    getSource: ({ id }) => projects.current.project.read('source', id),
    getDataset: ({ id }) => projects.current.project.readLight('dataset', id),
    getFit: ({ id }) => projects.current.project.readLight('fit', id),
    getPosterior: ({ id }) => projects.current.project.readPosterior(id),
    getForecast: (request) =>
      runInProcess({ projectPath: projects.current.project.path, task: { kind: 'forecast', ...request } }),
    getDecoding: ({ id }) => projects.current.project.read('decoding', id),
  };
}
