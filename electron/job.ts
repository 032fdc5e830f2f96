// The entry of a utility process. It does one task; the main process then ends it. It reads and writes the
// project itself, because hundreds of megabytes passing through the main process would freeze the window.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../core/errors.ts';
import { type JobProgress, type Run, runJob } from '../core/jobs/jobs.ts';
import type { ProjectSweep } from '../core/jobs/project-sweep.ts';
import { checkSource, type Move, relinkSource } from '../core/jobs/relink.ts';
import { StorageError } from '../core/project/file.ts';
import { openProject } from '../core/project/project.ts';
import type { Item } from '../core/project/records.ts';
import { type Errand, runErrand } from './work/errands.ts';
import { describeFailure } from './failure.ts';
import { perform, type Task } from './work/tasks.ts';

export interface Order {
  projectPath: string;
  task:
    | (Task & { jobId: number })
    | Errand
    | ({ kind: 'estimate' } & ProjectSweep)
    | { kind: 'check'; sourceId: number }
    | { kind: 'relink'; sourceId: number; move: Move }
    | { kind: 'compare'; datasetId: number; items: Item[] };
}

export type JobMessage =
  | { type: 'progress'; progress: JobProgress }
  /** The id of the item that a task stored, or what an errand gives. */
  | { type: 'done'; result: unknown }
  | { type: 'failure'; message: string };

/** Redrawing the window more often would take time from the fit. */
const REPORT_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 3000;
const WAITING: JobProgress = { stage: 'Waiting to save', fraction: 1, secondsLeft: null, objective: [] };

const send = (message: JobMessage): void => process.parentPort.postMessage(message);

let last = { stage: '', time: -Infinity };

function report(progress: JobProgress): void {
  const time = performance.now();
  if (progress.stage === last.stage && time - last.time < REPORT_MILLISECONDS) return;
  last = { stage: progress.stage, time };
  send({ type: 'progress', progress });
}

/** A result may have taken hours, so it is held until the project can take it, or the user cancels. */
async function persist<T>(write: () => T): Promise<T> {
  for (;;) {
    try {
      return write();
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      send({ type: 'progress', progress: { ...WAITING, obstacle: error.message } });
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

async function carryOut({ projectPath, task }: Order): Promise<unknown> {
  if (!existsSync(projectPath)) {
    throw new UserError(
      `The project ${projectPath} is no longer there. If it has moved, choose File → Open Project.`,
    );
  }
  const project = await openProject(projectPath);
  try {
    const run: Run = (request) => runJob(request, report);
    if (task.kind === 'estimate')
      return await (await import('../core/jobs/project-sweep.ts')).estimateInProject(project, task);
    if (task.kind === 'compare')
      return (await import('../core/jobs/compare.ts')).compareInProject(project, task.datasetId, task.items);
    if (task.kind === 'check') return await checkSource(project, task.sourceId, run);
    if (task.kind === 'relink') return await relinkSource(project, task.sourceId, task.move, run);
    if (!('jobId' in task)) return await runErrand(task, project, run);
    const store = await perform(task, project, run, report);
    return await persist(() =>
      project.transaction(() => {
        project.removeJob(task.jobId);
        return store();
      }),
    );
  } finally {
    project.close();
  }
}

process.parentPort.once('message', async ({ data }: { data: Order }) => {
  try {
    send({ type: 'done', result: await carryOut(data) });
  } catch (error) {
    send({ type: 'failure', message: describeFailure(error) });
  }
});
