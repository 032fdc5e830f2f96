// The main process's side of the contract.
import type { BrowserWindow } from 'electron';
import type { Handlers } from './contract.ts';
import { compareHandlers } from './handlers/compare.ts';
import { datasetHandlers } from './handlers/dataset.ts';
import { exploreHandlers } from './handlers/explore.ts';
import { publishHandlers } from './handlers/publish.ts';
import { workHandlers } from './handlers/work.ts';
import type { Projects } from './projects.ts';

export function createHandlers(window: BrowserWindow, projects: Projects): Handlers {
  const { change } = projects;
  return {
    getState: () => projects.current.state(),
    setView: (view) => projects.current.setView(view),
    renameItem: ({ id, name }) => change(({ project }) => project.rename(id, name)),
    removeItem: ({ id }) => change((workspace) => workspace.remove('item', id)),
    ...workHandlers(window, projects),
    ...datasetHandlers(projects),
    ...exploreHandlers(projects),
    ...compareHandlers(projects),
    ...publishHandlers(window, projects),
  };
}
