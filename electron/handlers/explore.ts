import type { Handlers } from '../contract.ts';
import type { exploreRequests } from '../contract/explore.ts';
import type { Question } from '../fit-questions.ts';
import { FitReader } from '../fit-reader.ts';
import type { Projects } from '../projects.ts';
import { allStateNames } from '../stored.ts';

export function exploreHandlers(projects: Projects): Handlers<typeof exploreRequests> {
  let reader: FitReader | null = null;
  function ask<Reply>(question: Question): Promise<Reply> {
    const { project } = projects.current;
    if (reader?.project !== project || !reader.holds(question.fitId)) {
      reader?.close();
      reader = new FitReader(project, question.fitId);
    }
    return reader.ask(question);
  }

  return {
    getSource: ({ id }) => projects.current.project.read('source', id),
    getDataset: ({ id }) => projects.current.project.readLight('dataset', id),
    getFit: ({ id }) => projects.current.project.readLight('fit', id),
    getPosterior: ({ id }) => projects.current.project.readPosterior(id),
    getTrial: (request) => ask({ kind: 'getTrial', ...request }),
    getBinValues: (request) => ask({ kind: 'getBinValues', ...request }),
    getForecast: (request) => ask({ kind: 'getForecast', ...request }),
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
