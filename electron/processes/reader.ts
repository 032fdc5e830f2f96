// The main process's side of `questions.ts`. A fit with its dataset can be hundreds of megabytes, too much to
// read for each trial or to hand to the window.
import { join } from 'node:path';
import { utilityProcess } from 'electron';
import { UserError } from '../../core/errors.ts';
import type { Project } from '../../core/project/project.ts';
import type { JobMessage, Order } from '../job.ts';
import type { Projects } from '../project/projects.ts';
import type { Answer, Question } from '../work/questions.ts';

type ReaderKind = 'readFit' | 'readDataset';

/** After so long with no question, the process gives its memory back. */
const IDLE_MILLISECONDS = 10 * 60_000;

class Reader {
  readonly project: Project;
  readonly #id: number;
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

  constructor(project: Project, kind: ReaderKind, id: number) {
    this.project = project;
    this.#id = id;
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
    this.#child.postMessage({ projectPath: project.path, task: { kind, id } } satisfies Order);
  }

  holds(id: number): boolean {
    return !this.#closed && id === this.#id;
  }

  async ask<Reply>(question: Question): Promise<Reply> {
    const number = ++this.#asked;
    this.#idle.refresh();
    const sent = this.#ready.then(() => this.#child.postMessage({ ...question, number }));
    return (await Promise.all([this.#replyTo(number), sent]))[0] as Reply;
  }

  close(
    why = 'The process that was reading this stopped. The computer may be out of memory. Open the page again.',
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

/** One holds the fit that was last asked about, and one the dataset. */
const readers: Partial<Record<ReaderKind, Reader>> = {};

export function ask<Reply>({ current: { project } }: Projects, question: Question): Promise<Reply> {
  const [kind, id] =
    'fitId' in question
      ? (['readFit', question.fitId] as const)
      : (['readDataset', question.datasetId] as const);
  let reader = readers[kind];
  if (reader?.project !== project || !reader.holds(id)) {
    reader?.close();
    reader = readers[kind] = new Reader(project, kind, id);
  }
  return reader.ask(question);
}
