import type { Handlers } from '../contract.ts';
import type { exploreRequests } from '../contract/explore.ts';
import type { Projects } from '../project/projects.ts';
import { ask } from '../processes/reader.ts';
import { allStateNames } from '../project/stored.ts';

export function exploreHandlers(projects: Projects): Handlers<typeof exploreRequests> {
  return {
    getSource: ({ id }) => projects.current.project.read('source', id),
    getDataset: ({ id }) => projects.current.project.readLight('dataset', id),
    getFit: ({ id }) => projects.current.project.readLight('fit', id),
    getPosterior: ({ id }) => projects.current.project.readPosterior(id),
    getTrial: (request) => ask(projects, { kind: 'getTrial', ...request }),
    getBinValues: (request) => ask(projects, { kind: 'getBinValues', ...request }),
    getForecast: (request) => ask(projects, { kind: 'getForecast', ...request }),
    getDecoding: ({ id }) => projects.current.project.read('decoding', id),
    nameState: ({ fitId, state, name }) =>
      projects.change(({ project }) => {
        const all = allStateNames(project);
        const names = [...(all[fitId] ?? [])];
        names[state] = name;
        project.setSetting('stateNames', { ...all, [fitId]: Array.from(names, (own) => own ?? '') });
      }),
  };
}
