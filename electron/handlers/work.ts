import { basename, dirname, parse } from 'node:path';
import type { BrowserWindow } from 'electron';
import { fitName } from '../../core/analysis/compare/candidate.ts';
import { type ImportChoices, NONE } from '../../core/data/source/guesses.ts';
import { METHOD_LABELS } from '../../core/decoding/result.ts';
import { UserError } from '../../core/errors.ts';
import { followMove, type Move } from '../../core/operations/relink.ts';
import type { Handlers, Request } from '../contract.ts';
import type { workRequests } from '../contract/work.ts';
import { LatestOnly, runInProcess } from '../processes/job-process.ts';
import type { Projects } from '../project/projects.ts';
import { askExportPath, askOpenPath, NPZ } from '../shell/dialogs.ts';
import { inUserData } from '../shell/preferences.ts';
import type { Task } from '../work/tasks.ts';

const EXAMPLES = { session: 'Simulated example', reaching: 'Simulated reaching' };

/** The answers that still hold when the trials come from another file. */
function withTrials(choices: ImportChoices, trials: string | undefined): ImportChoices {
  const kept = Object.entries(choices).filter(([id]) => !/^(trial|event)/.test(id));
  return { ...Object.fromEntries(kept), ...(trials && { trials }) };
}

export function workHandlers(window: BrowserWindow, projects: Projects): Handlers<typeof workRequests> {
  const { change } = projects;
  const importSource = (path: string): void =>
    change((workspace) => workspace.start(null, basename(path), { kind: 'import', path, choices: {} }));
  /** Those that the user has picked in the dialog. */
  const testFiles = new Set<string>();
  const checking = new LatestOnly('check');

  function startExample({ task }: Request<'startExample'>): void {
    const out = inUserData(EXAMPLES[task] + (task === 'session' ? '' : '.npz'));
    change((workspace) => workspace.start(null, EXAMPLES[task], { kind: 'example', task, out }));
  }

  /** False if the user cancels. `name` is offered for the file. */
  async function startSampling({ fitId, name, spec }: Request<'startSampling'>): Promise<boolean> {
    const workspace = projects.current;
    const out = await askExportPath(window, workspace.project, 'Save the sample', name, NPZ);
    if (out !== null)
      change(() => workspace.start(fitId, basename(out), { kind: 'sample', fitId, spec, out }));
    return out !== null;
  }

  return {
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
    checkSource: ({ id }) => checking.run(projects.current.project, id),
    async relinkSource({ id, kind }) {
      const { project } = projects.current;
      const source = project.read('source', id);
      const chosen = await askOpenPath(window, kind);
      if (chosen === null) return false;
      const move = followMove(source, kind === 'folder' || kind === 'file' ? chosen : source.path);
      if (kind === 'test') move.testPath = chosen;
      if (kind === 'trials') move.trials = chosen;
      const relink = (move: Move): Promise<boolean> =>
        runInProcess(project, 'relink', { sourceId: id, move });
      if (await relink(move)) return true;
      const trials = await askOpenPath(window, 'trials', dirname(move.path));
      return trials !== null && relink({ ...move, trials });
    },
    startExample,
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
    startSampling: (request) => startSampling({ ...request, name: `Sample of ${request.name}` }),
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
    async restartJob({ id }) {
      const workspace = projects.current;
      const task = workspace.project.jobs<Task>().find((job) => job.id === id)?.task;
      // A stored path is never written to: the project may be someone else's, or another file may be there now.
      if (task?.kind === 'example') startExample(task);
      else if (task?.kind !== 'sample') return change(() => workspace.queue.restart(id));
      else if (!(await startSampling({ ...task, name: parse(task.out).name }))) return;
      change(() => workspace.remove('job', id));
    },
    dismissJob: ({ id }) => change((workspace) => workspace.remove('job', id)),
  };
}
