// The main process's side of the contract.
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { BrowserWindow } from 'electron';
import { UserError } from '../core/errors.ts';
import { fitName } from '../core/project/project.ts';
import type { Channel, Reply, Request } from './contract.ts';
import { askSavePath, askSourcePath } from './dialogs.ts';
import type { Projects } from './projects.ts';
import type { Workspace } from './workspace.ts';

export type Handlers = { [C in Channel]: (request: Request<C>) => Reply<C> | Promise<Reply<C>> };

export function createHandlers(window: BrowserWindow, projects: Projects): Handlers {
  /** Makes a change, then tells the window, also of the part that was done before a failure. */
  const change = (make: (workspace: Workspace) => void): void => {
    try {
      make(projects.current);
    } finally {
      projects.refresh();
    }
  };
  const importSource = (path: string): void =>
    change((workspace) => workspace.start(null, basename(path), { kind: 'import', path }));

  return {
    getState: () => projects.current.state(),
    setView: (view) => projects.current.setView(view),

    async chooseSource({ kind }) {
      const path = await askSourcePath(window, kind);
      if (path !== null) importSource(path);
    },
    dropSource: ({ path }) => importSource(path),
    startExample: () =>
      change((workspace) => workspace.start(null, 'Simulated example', { kind: 'example' })),
    startDataset: (request) =>
      change((workspace) =>
        workspace.start(request.sourceId, 'New dataset', { kind: 'dataset', ...request }),
      ),
    startFit: (request) =>
      change((workspace) =>
        workspace.start(request.datasetId, fitName(request.spec), { kind: 'fit', ...request }),
      ),
    cancelJob: ({ id }) => change(({ queue }) => queue.cancel(id)),
    restartJob: ({ id }) => change(({ queue }) => queue.restart(id)),
    dismissJob: ({ id }) => change((workspace) => workspace.remove('job', id)),

    getSource: ({ id }) => projects.current.project.read('source', id),
    getDataset: ({ id }) => projects.current.project.readLight('dataset', id),
    getFit: ({ id }) => projects.current.project.readLight('fit', id),
    renameItem: ({ id, name }) => change(({ project }) => project.rename(id, name)),
    removeItem: ({ id }) => change((workspace) => workspace.remove('item', id)),

    async saveFigure({ name, format, bytes }) {
      const filter = { name: `${format.toUpperCase()} image`, extensions: [format] };
      const path = await askSavePath(window, 'Export the figure', name, filter);
      if (path === null) return null;
      await writeFile(path, bytes).catch(({ code }: NodeJS.ErrnoException) => {
        throw new UserError(
          `${path} could not be written (${code}). Choose a folder of your own on a disk with room.`,
        );
      });
      return path;
    },
  };
}
