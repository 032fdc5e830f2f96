// A utility process's line to the main process, whose end is `JobProcess`.
import { type JobProgress, type Run, runJob } from '../../core/operations/jobs.ts';
import type { Outcome } from '../contract.ts';
import { outcomeOf } from '../failure.ts';

/** A reply has the `number` of its request. */
export type JobMessage = { progress: JobProgress } | { number: number; outcome: Outcome<unknown> };

/** Redrawing the window more often would take time from the fit. */
const REPORT_MILLISECONDS = 250;

const send = (message: JobMessage): void => process.parentPort.postMessage(message);

let last = { stage: '', time: -Infinity };

export function report(progress: JobProgress): void {
  const time = performance.now();
  if (progress.stage === last.stage && time - last.time < REPORT_MILLISECONDS) return;
  last = { stage: progress.stage, time };
  send({ progress });
}

export const run: Run = (request) => runJob(request, report);

let answer: (request: never) => unknown;

/** Answers every request from now on. */
export function answerRequests(own: typeof answer): void {
  answer = own;
}

process.parentPort.on('message', async ({ data }: { data: { number: number; request: never } }) =>
  send({ number: data.number, outcome: await outcomeOf(() => answer(data.request)) }),
);
