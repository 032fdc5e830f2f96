import type { Handlers } from '../contract.ts';
import type { datasetRequests } from '../contract/dataset.ts';
import type { Projects } from '../project/projects.ts';
import { ask } from '../processes/reader.ts';

export const datasetHandlers = (projects: Projects): Handlers<typeof datasetRequests> => ({
  getComponents: (request) => ask(projects, { kind: 'getComponents', ...request }),
  getStateDynamics: (request) => ask(projects, { kind: 'getStateDynamics', ...request }),
  getFlowFields: (request) => ask(projects, { kind: 'getFlowFields', ...request }),
  getSamples: (request) => ask(projects, { kind: 'getSamples', ...request }),
});
