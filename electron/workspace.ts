import { parse } from 'node:path';
import { UserError } from '../core/errors.ts';
import type { Project } from '../core/project/project.ts';
import { type Notices, type State, type View, view } from './contract.ts';
import { describeFailure } from './failure.ts';
import { JobQueue } from './queue.ts';
import type { Task } from './tasks.ts';

export type Notify = <Name extends keyof Notices>(name: Name, notice: Notices[Name]) => void;

/** An open project, with its jobs and what the window shows of it. */
export class Workspace {
  readonly project: Project;
  readonly queue: JobQueue;
  readonly #notify: Notify;
  #view: View;

  constructor(project: Project, notify: Notify) {
    this.project = project;
    this.#notify = notify;
    this.#view = view.catch(view.parse({})).parse(project.setting('view'));
    this.queue = new JobQueue(project, {
      changed: () => this.publish(),
      progressed: (jobId, progress) => notify('progress', { jobId, progress }),
      finished: (jobId, id) => {
        const { page } = this.#view;
        if (page?.kind === 'job' && page.id === jobId) this.#show({ kind: 'item', id });
      },
    });
  }

  state(): State {
    const { path } = this.project;
    return {
      project: { name: parse(path).name, path },
      items: this.project.items(),
      jobs: this.queue.list(),
      view: this.#view,
      stateNames: (this.project.setting('stateNames') ?? {}) as State['stateNames'],
    };
  }

  /** Tells the window how things stand, or why the project cannot be read. */
  publish(): void {
    try {
      this.#notify('state', { ok: true, value: this.state() });
    } catch (error) {
      this.#notify('state', { ok: false, message: describeFailure(error) });
    }
  }

  setView(next: View): void {
    this.#view = next;
    // First, so that the window does not wait for the disk.
    this.publish();
    try {
      this.project.setSetting('view', next);
    } catch (error) {
      // A read-only project can still be browsed.
      if (!(error instanceof UserError)) throw error;
    }
  }

  /** Queues a task, and shows its progress. */
  start(parent: number | null, name: string, task: Task): void {
    this.#show({ kind: 'job', id: this.queue.add(parent, name, task) });
  }

  /** Removes an item or a job. If it was on show, its parent takes its place. */
  remove(kind: 'item' | 'job', id: number): void {
    const rows = kind === 'item' ? this.project.items() : this.project.jobs();
    const parent = rows.find((row) => row.id === id)?.parent ?? null;
    if (kind === 'item') this.project.remove(id);
    else this.project.removeJob(id);
    this.queue.prune();
    const { page } = this.#view;
    if (page?.kind === kind && page.id === id)
      this.#show(parent === null ? null : { kind: 'item', id: parent });
  }

  close(): void {
    this.queue.close();
    this.project.close();
  }

  #show(page: View['page']): void {
    this.setView({ ...this.#view, page });
  }
}
