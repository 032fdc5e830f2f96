import type { Handlers } from '../contract.ts';
import type { exploreRequests } from '../contract/explore.ts';
import type { Projects } from '../project/projects.ts';
import { soundFit } from '../../core/operations/stored.ts';
import type { Question } from '../work/questions.ts';

export function exploreHandlers(projects: Projects): Handlers<typeof exploreRequests> {
  const ask = <Reply>(question: Question): Promise<Reply> => projects.current.readers.ask(question);
  return {
    getSource: ({ id }) => projects.current.project.read('source', id),
    getDataset: ({ id }) => projects.current.project.readLight('dataset', id),
    getFit: ({ id }) => soundFit(projects.current.project.readLight('fit', id)),
    getFigure: (request) => ask({ kind: 'getFigure', ...request }),
    getTrial: (request) => ask({ kind: 'getTrial', ...request }),
    getBinValues: (request) => ask({ kind: 'getBinValues', ...request }),
    getDecoding: ({ id }) => projects.current.project.read('decoding', id),
    nameState: ({ fitId, state, name }) =>
      projects.change(({ project }) => {
        const names = project.stateNames()[fitId] ?? [];
        names[state] = name;
        project.nameStates(
          fitId,
          Array.from(names, (own) => own ?? ''),
        );
      }),
  };
}
