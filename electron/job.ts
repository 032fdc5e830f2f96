// The entry of a utility process. It runs one job; the main process then ends it.
import { type JobProgress, type JobRequest, type JobResult, runJob } from '../core/jobs/jobs.ts';
import { describeFailure } from './failure.ts';

export type JobMessage =
  | { type: 'progress'; progress: JobProgress }
  | { type: 'result'; result: JobResult }
  | { type: 'failure'; message: string };

/** Redrawing the window more often would take time from the fit. */
const REPORT_MILLISECONDS = 250;

const send = (message: JobMessage): void => process.parentPort.postMessage(message);

let last = { stage: '', time: -Infinity };

function report(progress: JobProgress): void {
  const time = performance.now();
  if (progress.stage === last.stage && time - last.time < REPORT_MILLISECONDS) return;
  last = { stage: progress.stage, time };
  send({ type: 'progress', progress });
}

process.parentPort.once('message', async ({ data }: { data: JobRequest }) => {
  try {
    send({ type: 'result', result: await runJob(data, report) });
  } catch (error) {
    send({ type: 'failure', message: describeFailure(error) });
  }
});
