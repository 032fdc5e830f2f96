import { orElse } from '../../core/errors.ts';
import type { Project } from '../../core/store/project.ts';
import type { View } from '../contract.ts';

/** A held key changes the view many times a second, and each write waits for the disk. */
const SAVE_MILLISECONDS = 500;

/** Keeps the view in its project. It does not wait for another writer, such as a job that is storing a fit. */
export class ViewSaver {
  readonly #project: Project;
  #unsaved: View | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /** A moment later, unless it is `urgent`. It tries again for as long as the project cannot take it. */
  save(view: View, urgent: boolean): void {
    this.#unsaved = view;
    clearTimeout(this.#timer);
    if (urgent) this.#project.ifPossible(() => this.flush());
    if (this.#unsaved) this.#timer = setTimeout(() => this.save(view, true), SAVE_MILLISECONDS);
  }

  /** This does wait. A failure is no error, as a read-only project can still be browsed. */
  flush(): void {
    clearTimeout(this.#timer);
    const write = (): void => {
      this.#project.setSetting('view', this.#unsaved);
      this.#unsaved = undefined;
    };
    if (this.#unsaved) orElse(write, () => {});
  }
}
