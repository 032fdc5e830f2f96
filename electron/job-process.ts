import { join } from 'node:path';
import { utilityProcess } from 'electron';
import { UserError } from '../core/errors.ts';
import type { JobProgress, JobRequest, JobResult } from '../core/jobs/jobs.ts';
import type { JobMessage } from './job.ts';

/** Runs a job in a process of its own. It rejects at once when `signal` aborts, and the process is ended. */
export function runInProcess<Request extends JobRequest>(
  request: Request,
  signal: AbortSignal,
  onProgress: (progress: JobProgress) => void,
): Promise<JobResult<Request['kind']>> {
  signal.throwIfAborted();
  const child = utilityProcess.fork(join(import.meta.dirname, 'job.js'), [], {
    serviceName: `Switchyard ${request.kind}`,
  });

  // A job writes nothing to the project, and one deep in a loop would not hear a polite request.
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
      if (message.type === 'result') resolve(message.result as JobResult<Request['kind']>);
      else reject(new UserError(message.message));
      child.kill();
    });
    child.once('exit', (code) => {
      signal.removeEventListener('abort', abort);
      reject(
        new UserError(
          `The process that was doing this work stopped unexpectedly (code ${code}). Another program may have ended it, or the computer may have run out of memory. Nothing else in the project is affected.`,
        ),
      );
    });
    child.postMessage(request);
  });
}
