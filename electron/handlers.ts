// The main process's side of the contract.
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { app, type BrowserWindow } from 'electron';
import { type ImportChoices, NONE } from '../core/data/guesses.ts';
import { METHOD_LABELS } from '../core/decoding/result.ts';
import { UserError } from '../core/errors.ts';
import { EXPORTS } from '../core/jobs/export-kinds.ts';
import { fitName } from '../core/project/project.ts';
import type { Channel, Reply, Request } from './contract.ts';
import { askOpenPath, askSavePath } from './dialogs.ts';
import { runInProcess } from './job-process.ts';
import type { Projects } from './projects.ts';
import type { Workspace } from './workspace.ts';

export type Handlers = { [C in Channel]: (request: Request<C>) => Reply<C> | Promise<Reply<C>> };

const NPZ = { name: EXPORTS.npz.label, extensions: [EXPORTS.npz.extension] };
const EXAMPLES = { session: 'Simulated example', reaching: 'Simulated reaching' };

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
  /** Those that the user has picked in the dialog. */
  const testFiles = new Set<string>();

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
      const { path, summary, choices: earlier, testPath } = workspace.project.read('source', id);
      const offered = summary.guesses.flatMap((guess) => (guess.kind === 'file' ? guess.options : []));
      if (![undefined, NONE, earlier.trials, ...offered].includes(asked.trials)) {
        throw new UserError('Choose the file of trials in the dialog.');
      }
      const trials = askForTrials ? await askOpenPath(window, 'trials', dirname(path)) : asked.trials;
      if (trials === null) return;
      const choices = trials === earlier.trials ? asked : withTrials(asked, trials);
      change(() =>
        workspace.start(id, basename(path), { kind: 'import', path, choices, revises: id, testPath }),
      );
    },
    startExample({ task }) {
      const out = join(app.getPath('userData'), EXAMPLES[task] + (task === 'session' ? '' : '.npz'));
      change((workspace) => workspace.start(null, EXAMPLES[task], { kind: 'example', task, out }));
    },
    startDataset: (request) =>
      change((workspace) =>
        workspace.start(request.sourceId, 'New dataset', { kind: 'dataset', ...request }),
      ),
    startFit: (request) =>
      change((workspace) =>
        workspace.start(request.datasetId, fitName(request.spec), { kind: 'fit', ...request }),
      ),
    startApplying: (request) =>
      change((workspace) =>
        workspace.start(request.sourceId, 'Applying a fit', { kind: 'apply', ...request }),
      ),
    async startSampling({ fitId, name, spec }) {
      const workspace = projects.current;
      const out = await askSavePath(window, 'Save the sample', `Sample of ${name}`, NPZ);
      if (out !== null)
        change(() => workspace.start(fitId, basename(out), { kind: 'sample', fitId, spec, out }));
    },
    async chooseTestFile({ id }) {
      const path = await askOpenPath(
        window,
        'test',
        dirname(projects.current.project.read('source', id).path),
      );
      if (path !== null) testFiles.add(path);
      return path;
    },
    startDecoding(request) {
      const { sourceId, spec, testPath } = request;
      if (
        ![undefined, projects.current.project.read('source', sourceId).testPath, ...testFiles].includes(
          testPath,
        )
      )
        throw new UserError('Choose the file to test on in the dialog.');
      change((workspace) =>
        workspace.start(sourceId, METHOD_LABELS[spec.variant], { kind: 'decode', ...request }),
      );
    },
    cancelJob: ({ id }) => change(({ queue }) => queue.cancel(id)),
    restartJob: ({ id }) => change(({ queue }) => queue.restart(id)),
    dismissJob: ({ id }) => change((workspace) => workspace.remove('job', id)),

    getSource: ({ id }) => projects.current.project.read('source', id),
    getDataset: ({ id }) => projects.current.project.readLight('dataset', id),
    getFit: ({ id }) => projects.current.project.readLight('fit', id),
    getPosterior: ({ id }) => projects.current.project.readPosterior(id),
    getForecast: (request) =>
      runInProcess({ projectPath: projects.current.project.path, task: { kind: 'forecast', ...request } }),
    getDecoding: ({ id }) => projects.current.project.read('decoding', id),
    renameItem: ({ id, name }) => change(({ project }) => project.rename(id, name)),
    removeItem: ({ id }) => change((workspace) => workspace.remove('item', id)),

    async exportFit({ id, name, format }) {
      const projectPath = projects.current.project.path;
      const { label, suffix, extension } = EXPORTS[format];
      const filter = { name: label, extensions: [extension] };
      const path = await askSavePath(window, 'Export the results', name + suffix, filter);
      if (path !== null) await runInProcess({ projectPath, task: { kind: 'exportFit', id, format, path } });
      return path;
    },
    async exportDecoding({ id, name }) {
      const projectPath = projects.current.project.path;
      const path = await askSavePath(window, 'Export the results', name, NPZ);
      if (path !== null) await runInProcess({ projectPath, task: { kind: 'exportDecoding', id, path } });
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
