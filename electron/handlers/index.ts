// The main process's side of the contract.
import type { BrowserWindow } from 'electron';
import { UserError } from '../../core/errors.ts';
import type { Handlers, View } from '../contract.ts';
import type { Projects } from '../project/projects.ts';
import { preferences } from '../shell/preferences.ts';
import { compareHandlers } from './compare.ts';
import { exploreHandlers } from './explore.ts';
import { publishHandlers } from './publish.ts';
import { workHandlers } from './work.ts';

export function createHandlers(window: BrowserWindow, projects: Projects): Handlers {
  const { change } = projects;
  return {
    getState: () => projects.current.state(),
    setView: (view) => projects.current.setView(view as Partial<View>),
    renameItem: ({ id, name }) => change(({ project }) => project.rename(id, name)),
    removeItem: ({ id }) => change((workspace) => workspace.remove('item', id)),
    undoDelete: () => projects.current.undoDelete(),
    chooseProject: () => projects.choose(),
    openRecent({ path }) {
      if (!preferences().recent.includes(path)) throw new UserError('Choose the project in the dialog.');
      return projects.open(path);
    },
    ...workHandlers(window, projects),
    ...exploreHandlers(projects),
    ...compareHandlers(projects),
    ...publishHandlers(window, projects),
  };
}
