import { join } from 'node:path';
import { type UtilityProcess, utilityProcess } from 'electron';
import { UserError } from '../../core/errors.ts';
import type { JobProgress } from '../../core/operations/jobs.ts';
import type { Project } from '../../core/store/project.ts';
import type { Details, Errand, Order, Result } from '../work/errands.ts';
import type { JobMessage } from '../work/port.ts';

/** The process ended with neither a result nor a failure. */
export class ProcessLost extends UserError {}

interface Options {
  /** In the system's list of processes. */
  name?: string;
  signal?: AbortSignal;
  onProgress?: (progress: JobProgress) => void;
}

/** A utility process, which starts on an errand. It lives until `end` is called, or `signal` aborts. */
export class JobProcess<E extends Errand> {
  readonly result: Promise<Result<E>>;
  readonly #child: UtilityProcess;
  /** By the number of the request. */
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #asked = 0;
  #ending: Error | undefined;

  constructor(
    project: Project,
    errand: E,
    details: Details<E>,
    { name = errand, signal, onProgress }: Options = {},
  ) {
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
    this.result = this.ask({ projectPath: project.path, errand, details } satisfies Order<E>);
  }

  get hasEnded(): boolean {
    return this.#ending !== undefined;
  }

  ask<Reply>(request: unknown): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#ending) throw this.#ending;
      this.#waiting.set(++this.#asked, { resolve, reject });
      this.#child.postMessage({ number: this.#asked, request });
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

/** Runs an errand in a process of its own, and gives its result. */
export async function runInProcess<E extends Errand>(
  project: Project,
  errand: E,
  details: Details<E>,
  options?: Options,
): Promise<Result<E>> {
  const child = new JobProcess(project, errand, details, options);
  try {
    return await child.result;
  } finally {
    child.end();
  }
}

/** An errand of which only the latest run matters. */
export class LatestOnly<E extends Errand> {
  readonly #errand: E;
  #abort = new AbortController();

  constructor(errand: E) {
    this.#errand = errand;
  }

  /** null if it is stopped, or a later run takes its place. */
  async run(project: Project, details: Details<E>): Promise<Result<E> | null> {
    this.stop();
    const { signal } = (this.#abort = new AbortController());
    try {
      return await runInProcess(project, this.#errand, details, { signal });
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    }
  }

  stop(): void {
    this.#abort.abort();
  }
}
