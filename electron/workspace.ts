import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { parse } from 'node:path';
import { UserError } from '../core/errors.ts';
import { openProject, type Project } from '../core/project/project.ts';
import type { Item } from '../core/project/records.ts';
import { type Notices, type ProjectFile, type State, type View, view } from './contract.ts';
import { Deletions, familyOf } from './deletions.ts';
import { describeFailure } from './failure.ts';
import { preferences } from './preferences.ts';
import { JobQueue } from './queue.ts';
import type { Task } from './tasks.ts';

export type Notify = <Name extends keyof Notices>(name: Name, notice: Notices[Name]) => void;

export const projectFile = (path: string): ProjectFile => ({ name: parse(path).name, path });

/** A held key changes the view many times a second, and each write waits for the disk. */
const SAVE_VIEW_MILLISECONDS = 500;

/** An open project, with its jobs and what the window shows of it. */
export class Workspace {
  readonly project: Project;
  readonly queue: JobQueue;
  readonly #notify: Notify;
  readonly #deletions = new Deletions();
  #view: View;
  #unsavedView: NodeJS.Timeout | undefined;

  constructor(project: Project, notify: Notify) {
    this.project = project;
    this.#notify = notify;
    this.#view = view.catch(view.parse({})).parse(project.setting('view'));
    this.queue = new JobQueue(project, {
      changed: () => this.publish(),
      progressed: (jobId, progress) => notify('progress', { jobId, progress }),
      finished: (jobId, id) => {
        // The project answers a value that it already holds with that item's id.
        this.#deletions.revive(id);
        const { page } = this.#view;
        if (page?.kind === 'job' && page.id === jobId) this.#show('item', id);
      },
    });
  }

  /** The items that the user sees. `project.items()` also has those that are deleted. */
  items(): Item[] {
    return this.#deletions.visible(this.project.items());
  }

  state(): State {
    return {
      project: projectFile(this.project.path),
      recent: preferences().recent.map(projectFile),
      items: this.items(),
      jobs: this.queue.list().filter(({ parent }) => !this.#deletions.hides(parent)),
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

  setView(change: Partial<View>): void {
    this.#view = view.parse({ ...this.#view, ...change });
    // First, so that the window does not wait for the disk.
    this.publish();
    clearTimeout(this.#unsavedView);
    this.#unsavedView = setTimeout(() => this.#saveView(), SAVE_VIEW_MILLISECONDS);
    if ('page' in change) this.#saveView();
  }

  /** Queues a task, and shows its progress. */
  start(parent: number | null, name: string, task: Task): void {
    this.#show('job', this.queue.add(parent, name, task));
  }

  /** Deletes an item, or dismisses a job. If it was on show, its parent takes its place. */
  remove(kind: 'item' | 'job', id: number): void {
    const row = this.state()[`${kind}s`].find((candidate) => candidate.id === id);
    if (!row) return;
    if (kind === 'item') {
      this.#hide(id, row.name);
    } else {
      this.project.removeJob(id);
      this.queue.prune();
    }
    const { page } = this.#view;
    if (page && !this.state()[`${page.kind}s`].some((left) => left.id === page.id))
      this.#show('item', row.parent);
  }

  /** Takes back the latest deletion and shows its item. Returns the item's name; null if nothing is deleted. */
  undoDelete(): string | null {
    const deletion = this.#deletions.undo();
    if (!deletion) return null;
    for (const job of deletion.jobs) this.queue.restart(job);
    this.#show('item', deletion.id);
    return this.items().find(({ id }) => id === deletion.id)?.name ?? null;
  }

  /** Writes a copy that has no trace of what is deleted. */
  async saveCopy(path: string): Promise<void> {
    this.#saveView();
    this.project.saveCopy(path);
    if (this.#deletions.isEmpty) return;
    // Removed rows stay in a file's free pages, so it is copied once more.
    const compact = `${path}.${randomUUID()}.partial`;
    const copy = await openProject(path);
    try {
      this.#purge(copy);
      copy.saveCopy(compact);
    } finally {
      copy.close();
    }
    renameSync(compact, path);
  }

  /** Only now do deleted items leave the file, so a crash loses nothing. */
  close(): void {
    this.queue.close();
    try {
      this.#saveView();
      if (!this.#deletions.isEmpty) this.#purge(this.project);
    } finally {
      this.project.close();
    }
  }

  #hide(id: number, name: string): void {
    // This changes nothing, but a read-only project refuses now rather than when it closes.
    this.project.rename(id, name);
    const family = familyOf(this.project.items(), id);
    const jobs = this.queue
      .list()
      .filter(({ parent, status }) => family.has(parent ?? 0) && ['queued', 'running'].includes(status))
      .map((job) => job.id);
    // The last first, or each would start as the one before it stops.
    for (const job of jobs.toReversed()) this.queue.cancel(job);
    // Read anew, for what they stored before they stopped.
    this.#deletions.add(this.project.items(), id, jobs);
  }

  #purge(project: Project): void {
    project.transaction(() => {
      const items = project.items();
      const kept = new Set(this.#deletions.visible(items));
      for (const item of items) if (!kept.has(item)) project.remove(item.id);
    });
  }

  #saveView(): void {
    if (this.#unsavedView === undefined) return;
    clearTimeout(this.#unsavedView);
    this.#unsavedView = undefined;
    try {
      this.project.setSetting('view', this.#view);
    } catch (error) {
      // A read-only project can still be browsed.
      if (!(error instanceof UserError)) throw error;
    }
  }

  #show(kind: 'item' | 'job', id: number | null): void {
    this.setView({ page: id === null ? null : { kind, id } });
  }
}
