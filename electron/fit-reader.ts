// The main process's side of `fit-questions.ts`. A fit with its dataset can be hundreds of megabytes, too much to
// read for each trial or to hand to the window.
import { join } from 'node:path';
import { utilityProcess } from 'electron';
import { UserError } from '../core/errors.ts';
import type { Project } from '../core/project/project.ts';
import type { Answer, Question } from './fit-questions.ts';
import type { JobMessage, Order } from './job.ts';

/** After so long with no question, the process gives its memory back. */
const IDLE_MILLISECONDS = 10 * 60_000;

export class FitReader {
  readonly project: Project;
  readonly #fitId: number;
  readonly #child = utilityProcess.fork(join(import.meta.dirname, 'job.js'), [], {
    serviceName: 'Switchyard reader',
  });
  /** Those who wait, by the number of their question. Number 0 is the reading itself. */
  readonly #waiting = new Map<
    number,
    { resolve: (value: unknown) => void; reject: (error: Error) => void }
  >();
  readonly #ready = this.#replyTo(0);
  readonly #idle = setTimeout(() => this.close(), IDLE_MILLISECONDS).unref();
  #asked = 0;
  #closed = false;

  constructor(project: Project, fitId: number) {
    this.project = project;
    this.#fitId = fitId;
    this.#child.on('message', (message: JobMessage | Answer) => {
      if (message.type === 'done') this.#waiting.get(0)?.resolve(null);
      if (message.type === 'failure') this.close(message.message);
      if (message.type !== 'answer') return;
      const { number, outcome } = message;
      if (outcome.ok) this.#waiting.get(number)?.resolve(outcome.value);
      else this.#waiting.get(number)?.reject(new UserError(outcome.message));
      this.#waiting.delete(number);
    });
    this.#child.once('exit', () => this.close());
    this.#child.postMessage({ projectPath: project.path, task: { kind: 'readFit', fitId } } satisfies Order);
  }

  holds(fitId: number): boolean {
    return !this.#closed && fitId === this.#fitId;
  }

  async ask<Reply>(question: Question): Promise<Reply> {
    const number = ++this.#asked;
    this.#idle.refresh();
    const sent = this.#ready.then(() => this.#child.postMessage({ ...question, number }));
    return (await Promise.all([this.#replyTo(number), sent]))[0] as Reply;
  }

  close(
    why = 'The process that was reading this fit stopped. The computer may be out of memory. Open the fit again.',
  ): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#idle);
    for (const { reject } of this.#waiting.values()) reject(new UserError(why));
    if (!this.#child.kill()) this.#child.once('spawn', () => this.#child.kill());
  }

  #replyTo(number: number): Promise<unknown> {
    return new Promise((resolve, reject) => this.#waiting.set(number, { resolve, reject }));
  }
}
