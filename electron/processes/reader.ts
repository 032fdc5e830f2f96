// The main process's side of `work/questions.ts`. A fit with its dataset can be hundreds of megabytes, too much
// to read for each trial or to hand to the window.
import type { Project } from '../../core/store/project.ts';
import type { Question } from '../work/questions.ts';
import { JobProcess } from './job-process.ts';

type Reading = 'fit' | 'dataset';

/** After so long with no question, a process gives its memory back. */
const IDLE_MILLISECONDS = 10 * 60_000;

/** A project's readers. One holds the fit that was last asked about, and one the dataset. */
export class Readers {
  readonly #project: Project;
  readonly #open = new Map<Reading, { id: number; child: JobProcess; idle: NodeJS.Timeout }>();

  constructor(project: Project) {
    this.#project = project;
  }

  async ask<Reply>(question: Question): Promise<Reply> {
    const child =
      'fitId' in question
        ? this.#holding('fit', question.fitId)
        : this.#holding('dataset', question.datasetId);
    return child.ask(this.#project.path, { question });
  }

  close(): void {
    for (const { child } of this.#open.values()) child.end();
  }

  #holding(reading: Reading, id: number): JobProcess {
    let reader = this.#open.get(reading);
    if (reader?.id !== id || reader.child.hasEnded) {
      reader?.child.end();
      const child = new JobProcess('reader');
      reader = { id, child, idle: setTimeout(() => child.end(), IDLE_MILLISECONDS).unref() };
      this.#open.set(reading, reader);
    }
    reader.idle.refresh();
    return reader.child;
  }
}
