// The main process's side of the contract.
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { app, type BrowserWindow } from 'electron';
import { type ImportChoices, NONE } from '../core/data/guesses.ts';
import { UserError } from '../core/errors.ts';
import { EXPORTS } from '../core/jobs/export-kinds.ts';
import { fitName } from '../core/project/project.ts';
import type { Channel, Reply, Request } from './contract.ts';
import { askOpenPath, askSavePath } from './dialogs.ts';
import { runInProcess } from './job-process.ts';
import type { Projects } from './projects.ts';
import type { Workspace } from './workspace.ts';

export type Handlers = { [C in Channel]: (request: Request<C>) => Reply<C> | Promise<Reply<C>> };

/** The answers that still hold when the trials come from another file. */
function withTrials(choices: ImportChoices, trials: string | undefined): ImportChoices {
  const kept = Object.entries(choices).filter(([id]) => !/^(trial|event)/.test(id));
  return { ...Object.fromEntries(kept), ...(trials && { trials }) };
}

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
    change((workspace) => workspace.start(null, basename(path), { kind: 'import', path, choices: {} }));

  return {
    getState: () => projects.current.state(),
    setView: (view) => projects.current.setView(view),

    async chooseSource({ kind }) {
      const path = await askOpenPath(window, kind);
      if (path !== null) importSource(path);
    },
    dropSource: ({ path }) => importSource(path),
    async rereadSource({ id, choices: asked, askForTrials }) {
      const workspace = projects.current;
      const { path, summary, choices: earlier } = workspace.project.read('source', id);
      const offered = summary.guesses.flatMap((guess) => (guess.kind === 'file' ? guess.options : []));
      if (![undefined, NONE, earlier.trials, ...offered].includes(asked.trials)) {
        throw new UserError('Choose the file of trials in the dialog.');
      }
      const trials = askForTrials ? await askOpenPath(window, 'trials', dirname(path)) : asked.trials;
      if (trials === null) return;
      const choices = trials === earlier.trials ? asked : withTrials(asked, trials);
      change(() => workspace.start(id, basename(path), { kind: 'import', path, choices, revises: id }));
    },
    startExample: () =>
      change((workspace) =>
        workspace.start(null, 'Simulated example', {
          kind: 'example',
          out: join(app.getPath('userData'), 'Simulated example'),
        }),
      ),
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

    async exportFit({ id, name, format }) {
      const projectPath = projects.current.project.path;
      const { label, suffix, extension } = EXPORTS[format];
      const filter = { name: label, extensions: [extension] };
      const path = await askSavePath(window, 'Export the results', name + suffix, filter);
      if (path !== null)
        await runInProcess({ projectPath, task: { kind: 'export', fitId: id, format, path } });
      return path;
    },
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
