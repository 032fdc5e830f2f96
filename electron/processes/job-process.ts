import { join } from 'node:path';
import { type UtilityProcess, utilityProcess } from 'electron';
import { UserError } from '../../core/errors.ts';
import type { Kind, RequestOf, ResultOf } from '../../core/operations/index.ts';
import type { Task } from '../../core/operations/jobs.ts';
import type { JobProgress, OnProgress } from '../../core/operations/operation.ts';
import type { Project } from '../../core/store/project.ts';
import type { Outcome } from '../contract.ts';
import { ProcessLost } from '../failure.ts';
import type { Question } from '../work/questions.ts';

/** An operation's request. The process adds the open project. */
type Request<K extends Kind> = { kind: K } & Omit<RequestOf<K>, 'project'>;
export type JobOrder = { jobId: number; task: Task };
export type Order = { kind: Kind } | JobOrder | { question: Question };

/** What goes to the process, and what comes back. A reply has the `number` of its order. */
export type OrderMessage = { number: number; projectPath: string; order: Order };
export type JobMessage = { progress: JobProgress } | { number: number; outcome: Outcome<unknown> };

/** A utility process. It lives until `end` is called, or `signal` aborts. */
export class JobProcess {
  readonly #child: UtilityProcess;
  /** By the number of the request. */
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #asked = 0;
  #ending: Error | undefined;

  /** @param name in the system's list of processes */
  constructor(name: string, signal?: AbortSignal, onProgress?: OnProgress) {
    signal?.throwIfAborted();
    this.#child = utilityProcess.fork(join(import.meta.dirname, 'job.js'), [], {
      serviceName: `Switchyard ${name}`,
    });
    this.#child.on('message', (message: JobMessage) => {
      if ('progress' in message) return onProgress?.(message.progress);
      const { number, outcome } = message;
      if (outcome.ok) this.#waiting.get(number)?.resolve(outcome.value);
      else this.#waiting.get(number)?.reject(new UserError(outcome.message));
      this.#waiting.delete(number);
    });
    this.#child.once('exit', (code) =>
      this.#refuse(
        new ProcessLost(
          `The process that was doing this work stopped unexpectedly (code ${code}). Another program may have ended it, or the computer may have run out of memory. Nothing else in the project is affected.`,
        ),
      ),
    );
    signal?.addEventListener('abort', () => this.end());
  }

  get hasEnded(): boolean {
    return this.#ending !== undefined;
  }

  ask<Reply>(projectPath: string, order: Order): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#ending) throw this.#ending;
      this.#waiting.set(++this.#asked, { resolve, reject });
      this.#child.postMessage({ number: this.#asked, projectPath, order } satisfies OrderMessage);
    });
  }

  /** All that still wait for a reply are refused at once. */
  end(): void {
    if (this.#ending) return;
    this.#refuse(new UserError('This work was stopped before it had finished. Open the page again.'));
    this.#kill();
  }

  #refuse(why: Error): void {
    this.#ending ??= why;
    for (const { reject } of this.#waiting.values()) reject(this.#ending);
    this.#waiting.clear();
  }

  /** A job deep in a loop would not hear a polite request. SQLite undoes a write that is cut short. */
  #kill(): void {
    const { pid } = this.#child;
    if (pid === undefined) return void this.#child.once('spawn', () => this.#kill());
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }
}

/** Runs an operation in a process of its own, and gives its result. */
export async function runInProcess<K extends Kind>(
  project: Project,
  request: Request<K>,
  signal?: AbortSignal,
): Promise<ResultOf<K>> {
  const child = new JobProcess(request.kind, signal);
  return child.ask<ResultOf<K>>(project.path, request).finally(() => child.end());
}

/** For an operation of which only the latest run matters. */
export class LatestOnly {
  #abort = new AbortController();

  /** null if it is stopped, or a later run takes its place. */
  async run<K extends Kind>(project: Project, request: Request<K>): Promise<ResultOf<K> | null> {
    this.stop();
    const { signal } = (this.#abort = new AbortController());
    try {
      return await runInProcess(project, request, signal);
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    }
  }

  stop(): void {
    this.#abort.abort();
  }
}
