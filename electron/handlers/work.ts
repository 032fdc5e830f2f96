import { dirname } from 'node:path';
import type { BrowserWindow } from 'electron';
import { NONE } from '../../core/data/source/guesses.ts';
import { UserError } from '../../core/errors.ts';
import { choicesWithTrials, withoutStaleRate } from '../../core/operations/answers.ts';
import { type AskedTask, EXAMPLES, type Task } from '../../core/operations/jobs.ts';
import { followMove, type Move } from '../../core/operations/relink.ts';
import { parentOf } from '../../core/operations/stored.ts';
import type { Handlers } from '../contract.ts';
import type { workRequests } from '../contract/work.ts';
import { LatestOnly, runInProcess } from '../processes/job-process.ts';
import { isProjectPath, type Projects } from '../project/projects.ts';
import { askExportPath, askOpenPath, NPZ } from '../shell/dialogs.ts';
import { inUserData } from '../shell/preferences.ts';
import { withEstimate } from './compare.ts';

export function workHandlers(window: BrowserWindow, projects: Projects): Handlers<typeof workRequests> {
  const { change } = projects;
  const importSource = (path: string): void =>
    change((workspace) => workspace.start({ kind: 'import', path, choices: {} }));
  /** Those that the user has picked in the dialog. */
  const testFiles = new Set<string>();
  const checking = new LatestOnly();

  /** The task with what only this process may choose: where it writes. null if the user cancels. */
  async function completed(task: AskedTask): Promise<Task | null> {
    const { project } = projects.current;
    if (task.kind === 'example')
      return { ...task, out: inUserData(EXAMPLES[task.task] + (task.task === 'session' ? '' : '.npz')) };
    if (task.kind === 'sample') {
      const items = project.items();
      const [source, fit] = [parentOf(project, parentOf(project, task.fitId)), task.fitId].map(
        (id) => items.find((item) => item.id === id)?.name,
      );
      const out = await askExportPath(window, project, 'Save the sample', `Sample of ${source}, ${fit}`, NPZ);
      return out === null ? null : { ...task, out };
    }
    if (
      task.kind === 'decode' &&
      ![undefined, project.read('source', task.sourceId).testPath, ...testFiles].includes(task.testPath)
    )
      throw new UserError('Choose the file to test on in the dialog.');
    return task.kind === 'sweep' ? withEstimate(projects, task) : task;
  }

  /** False if the user cancels. */
  async function start(asked: AskedTask): Promise<boolean> {
    const workspace = projects.current;
    const task = await completed(asked);
    if (task) change(() => workspace.start(task));
    return task !== null;
  }

  return {
    async chooseSource({ kind }) {
      const path = await askOpenPath(window, kind);
      if (path !== null) importSource(path);
    },
    dropSource: ({ path }) => (isProjectPath(path) ? projects.open(path) : importSource(path)),
    async rereadSource({ id, choices: asked, askForTrials }) {
      const workspace = projects.current;
      const { path, summary, choices: earlier, testPath } = workspace.project.read('source', id);
      const offered = summary.guesses.flatMap((guess) => (guess.kind === 'file' ? guess.options : []));
      if (![undefined, NONE, earlier.trials, ...offered].includes(asked.trials)) {
        throw new UserError('Choose the file of trials in the dialog.');
      }
      const trials = askForTrials ? await askOpenPath(window, 'trials', dirname(path)) : asked.trials;
      if (trials === null) return;
      const choices = choicesWithTrials(withoutStaleRate(asked, earlier), trials, earlier);
      change(() => workspace.start({ kind: 'import', path, choices, revises: id, testPath }));
    },
    checkSource: ({ id }) => checking.run(projects.current.project, { kind: 'check', sourceId: id }),
    async relinkSource({ id, kind }) {
      const { project } = projects.current;
      const source = project.read('source', id);
      const chosen = await askOpenPath(window, kind);
      if (chosen === null) return false;
      const move = followMove(source, kind === 'folder' || kind === 'file' ? chosen : source.path);
      if (kind === 'test') move.testPath = chosen;
      if (kind === 'trials') move.trials = chosen;
      const relink = (move: Move): Promise<boolean> =>
        runInProcess(project, { kind: 'relink', sourceId: id, move });
      if (await relink(move)) return true;
      const trials = await askOpenPath(window, 'trials', dirname(move.path));
      return trials !== null && relink({ ...move, trials });
    },
    start,
    async chooseTestFile({ id }) {
      const source = projects.current.project.read('source', id);
      const path = await askOpenPath(window, 'test', dirname(source.path));
      if (path !== null) testFiles.add(path);
      return path;
    },
    cancelJob: ({ id }) => change(({ queue }) => queue.cancel(id)),
    async restartJob({ id }) {
      const workspace = projects.current;
      const task = workspace.project.jobs.list<Task>().find((job) => job.id === id)?.task;
      if (!task || !('out' in task)) return change(() => workspace.queue.restart(id));
      // A stored path is never written to: the project may be someone else's, or another file may be there now.
      if (await start(task)) change(() => workspace.remove('job', id));
    },
    dismissJob: ({ id }) => change((workspace) => workspace.remove('job', id)),
  };
}
