import { join } from 'node:path';
import { utilityProcess } from 'electron';
import { UserError } from '../../core/errors.ts';
import type { JobProgress } from '../../core/jobs/jobs.ts';
import type { JobMessage, Order } from '../job.ts';

/** The process ended with neither a result nor a failure. */
export class ProcessLost extends UserError {}

/**
 * Does a task in a process of its own, and gives its result. It rejects at once when `signal` aborts, and
 * the process is ended.
 */
export function runInProcess<Result>(
  order: Order,
  signal = new AbortController().signal,
  onProgress: (progress: JobProgress) => void = () => {},
): Promise<Result> {
  signal.throwIfAborted();
  const child = utilityProcess.fork(join(import.meta.dirname, 'job.js'), [], {
    serviceName: `Switchyard ${order.task.kind}`,
  });

  // A job deep in a loop would not hear a polite request. SQLite undoes a write that is cut short.
  const kill = (): void => {
    if (child.pid === undefined) return void child.once('spawn', kill);
    try {
      process.kill(child.pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  };
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      kill();
      reject(signal.reason);
    };
    signal.addEventListener('abort', abort);

    child.on('message', (message: JobMessage) => {
      if (message.type === 'progress') return onProgress(message.progress);
      if (message.type === 'done') resolve(message.result as Result);
      else reject(new UserError(message.message));
      child.kill();
    });
    child.once('exit', (code) => {
      signal.removeEventListener('abort', abort);
      reject(
        new ProcessLost(
          `The process that was doing this work stopped unexpectedly (code ${code}). Another program may have ended it, or the computer may have run out of memory. Nothing else in the project is affected.`,
        ),
      );
    });
    child.postMessage(order);
  });
}
