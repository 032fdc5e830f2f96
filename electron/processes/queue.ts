import { isDeepStrictEqual } from 'node:util';
import { itemsOf, jobOf, type Task } from '../../core/operations/jobs.ts';
import type { JobProgress } from '../../core/operations/operation.ts';
import { RENEW_MILLISECONDS } from '../../core/store/claims.ts';
import type { Project } from '../../core/store/project.ts';
import type { JobView } from '../contract.ts';
import { describeFailure, ProcessLost } from '../failure.ts';
import type { JobProcess } from './job-process.ts';

interface QueueListener {
  changed(): void;
  progressed(jobId: number, progress: JobProgress): void;
  finished(jobId: number, itemId: number, task: Task): void;
}

interface LiveJob {
  task: Task;
  status: 'queued' | 'running';
  abort: AbortController;
  child?: JobProcess;
  /** The latest. */
  progress?: JobProgress;
}

/** A fit takes every core, so fits run one at a time. The rest has a lane of its own, and never waits for them. */
const lane = (task: Task): 'fits' | 'rest' => (jobOf(task).takesAllCores ? 'fits' : 'rest');

/** Runs the jobs of one project. Each is claimed in the file, as another app may have that open too. */
export class JobQueue {
  readonly #project: Project;
  readonly #listener: QueueListener;
  readonly #Process: typeof JobProcess;
  /** In the order of asking. */
  readonly #live = new Map<number, LiveJob>();
  /** Failures that the project could not record, as on a full disk. */
  readonly #unrecorded = new Map<number, string>();
  #renewed = Date.now();

  constructor(project: Project, Process: typeof JobProcess, listener: QueueListener) {
    this.#Process = Process;
    this.#project = project;
    this.#listener = listener;
    // A sweep loses only the fit that was under way, so it goes on by itself.
    for (const { id, status, task } of project.jobs.list<Task>())
      if (status === 'pending' && task.kind === 'sweep' && project.ifPossible(() => project.jobs.claim(id)))
        this.#enqueue(id, task);
  }

  get busy(): boolean {
    return this.#live.size > 0;
  }

  /** A job that is running and has a message is another app's. */
  list(): JobView[] {
    const rivals = this.#project.jobs.rivals();
    return this.#project.jobs.list<Task>().map(({ task, status, ...record }) => {
      const job = { ...record, kind: task.kind, failure: jobOf(task).failure, form: itemsOf(task).form };
      const host = rivals.get(job.id);
      if (host !== undefined) {
        const message = `Another Switchyard, on ${host}, is doing this. Its result will be listed here too.`;
        return { ...job, message, status: 'running' };
      }
      const message = this.#unrecorded.get(job.id) ?? job.message;
      const ended = status !== 'pending' ? status : message === null ? 'interrupted' : 'failed';
      return { ...job, message, status: this.#live.get(job.id)?.status ?? ended };
    });
  }

  /** Gives the job's id. A task that is under way already, as after a double click, is not added again. */
  add(task: Task): number {
    for (const [id, job] of this.#live) if (isDeepStrictEqual(job.task, task)) return id;
    const id = this.#project.transaction(() => {
      const id = this.#project.jobs.add(itemsOf(task).parent, jobOf(task).name(task), task);
      this.#project.jobs.claim(id);
      return id;
    });
    this.#enqueue(id, task);
    return id;
  }

  restart(id: number): void {
    const job = this.#project.jobs.list<Task>().find((candidate) => candidate.id === id);
    if (!job || this.#live.has(id) || !this.#project.jobs.claim(id)) return;
    this.#unrecorded.delete(id);
    this.#enqueue(id, job.task);
  }

  cancel(id: number): void {
    if (!this.#stop(id)) return;
    this.#advance();
    this.#project.jobs.setStatus(id, 'cancelled');
  }

  /** The jobs under way that add to any of these items, in the order of asking. */
  filling(items: Set<number>): { id: number; kind: Task['kind'] }[] {
    return [...this.#live]
      .filter(([, { task, progress }]) =>
        [itemsOf(task).parent ?? 0, ...(progress?.fills ?? [])].some((id) => items.has(id)),
      )
      .map(([id, { task }]) => ({ id, kind: task.kind }));
  }

  /** Stores each result that is waiting for the project in this copy of it. */
  async storeHeldIn(path: string): Promise<void> {
    for (const [jobId, { task, child, progress }] of this.#live)
      if (progress?.obstacle) await child?.ask(path, { jobId, task });
  }

  /** Stops the jobs that are no longer in the project. */
  prune(): void {
    const kept = new Set(this.#project.jobs.list().map((job) => job.id));
    for (const id of this.#live.keys()) if (!kept.has(id)) this.#stop(id);
    this.#advance();
  }

  /** Renews the claims that are due. A job that another app took over, as while this one slept, stops here. */
  keepClaims(): void {
    if (!this.busy) return;
    for (const id of this.#project.jobs.rivals().keys()) this.#stop(id);
    this.#advance();
    if (Math.abs(Date.now() - this.#renewed) < RENEW_MILLISECONDS) return;
    this.#project.jobs.renewClaims();
    this.#renewed = Date.now();
  }

  /** Ends every job. They stay pending in the project, and so show as interrupted, or go on if they are sweeps. */
  close(): void {
    if (!this.busy) return;
    for (const id of this.#live.keys()) this.#stop(id);
    this.#project.ifPossible(() => this.#project.jobs.releaseClaims());
  }

  #enqueue(id: number, task: Task): void {
    this.#live.set(id, { task, status: 'queued', abort: new AbortController() });
    this.#advance();
  }

  #stop(id: number): boolean {
    this.#live.get(id)?.abort.abort();
    return this.#live.delete(id);
  }

  /** Starts the first job of each lane. */
  #advance(): void {
    const taken = new Set<string>();
    for (const [id, job] of this.#live) {
      if (job.status === 'queued' && !taken.has(lane(job.task))) void this.#run(id, job);
      taken.add(lane(job.task));
    }
  }

  async #run(id: number, job: LiveJob): Promise<void> {
    const { signal } = job.abort;
    job.status = 'running';
    job.progress = undefined;
    const onProgress = (progress: JobProgress): void => {
      if (signal.aborted) return;
      this.#listener.progressed(id, progress);
      if (progress.sweep?.stored !== job.progress?.sweep?.stored) this.#listener.changed();
      job.progress = progress;
    };
    try {
      const child = (job.child = new this.#Process(job.task.kind, signal, onProgress));
      const done = child.ask<number>(this.#project.path, { jobId: id, task: job.task });
      this.#listener.finished(id, await done.finally(() => child.end()), job.task);
    } catch (error) {
      if (signal.aborted) return;
      const { sweep } = job.progress ?? ({} as Partial<JobProgress>);
      if (error instanceof ProcessLost && job.task.kind === 'sweep' && sweep) {
        // One fit may have run out of memory. A new process goes on without it.
        job.task = { ...job.task, fatal: [...(job.task.fatal ?? []), sweep.cell] };
        return this.#run(id, job);
      }
      this.#fail(id, describeFailure(error));
    }
    this.#live.delete(id);
    this.#advance();
    this.#listener.changed();
  }

  #fail(id: number, message: string): void {
    try {
      this.#project.jobs.setStatus(id, 'failed', message);
    } catch {
      this.#unrecorded.set(id, message);
    }
  }
}
