import type { JobProgress } from '../../core/operations/jobs.ts';
import { RENEW_MILLISECONDS } from '../../core/store/claims.ts';
import type { Project } from '../../core/store/project.ts';
import type { JobView } from '../contract.ts';
import { describeFailure } from '../failure.ts';
import type { Task } from '../work/tasks.ts';
import { ProcessLost, runInProcess } from './job-process.ts';

export interface QueueListener {
  changed(): void;
  progressed(jobId: number, progress: JobProgress): void;
  finished(jobId: number, itemId: number, task: Task): void;
}

interface LiveJob {
  task: Task;
  status: 'queued' | 'running';
  abort: AbortController;
}

/** A fit takes every core, so fits run one at a time. The rest has a lane of its own, and never waits for them. */
const lane = (task: Task): 'fits' | 'rest' => (['fit', 'sweep'].includes(task.kind) ? 'fits' : 'rest');

/** Runs the jobs of one project. Each is claimed in the file, as another app may have that open too. */
export class JobQueue {
  readonly #project: Project;
  readonly #listener: QueueListener;
  /** In the order of asking. */
  readonly #live = new Map<number, LiveJob>();
  /** Failures that the project could not record, as on a full disk. */
  readonly #unrecorded = new Map<number, string>();
  #renewed = Date.now();

  constructor(project: Project, listener: QueueListener) {
    this.#project = project;
    this.#listener = listener;
    // A sweep loses only the fit that was under way, so it goes on by itself.
    for (const { id, status, task } of project.jobs<Task>())
      if (status === 'pending' && task.kind === 'sweep' && project.ifPossible(() => project.claimJob(id)))
        this.#enqueue(id, task);
  }

  get busy(): boolean {
    return this.#live.size > 0;
  }

  /** A job that is running and has a message is another app's. */
  list(): JobView[] {
    const rivals = this.#project.rivalJobs();
    return this.#project.jobs<Task>().map(({ task, status, ...job }) => {
      const host = rivals.get(job.id);
      if (host !== undefined) {
        const message = `Another Switchyard, on ${host}, is doing this. Its result will be listed here too.`;
        return { ...job, kind: task.kind, message, status: 'running' };
      }
      const message = this.#unrecorded.get(job.id) ?? job.message;
      const ended = status !== 'pending' ? status : message === null ? 'interrupted' : 'failed';
      return { ...job, kind: task.kind, message, status: this.#live.get(job.id)?.status ?? ended };
    });
  }

  add(parent: number | null, name: string, task: Task): number {
    const id = this.#project.transaction(() => {
      const id = this.#project.addJob(parent, name, task);
      this.#project.claimJob(id);
      return id;
    });
    this.#enqueue(id, task);
    return id;
  }

  restart(id: number): void {
    const job = this.#project.jobs<Task>().find((candidate) => candidate.id === id);
    if (!job || this.#live.has(id) || !this.#project.claimJob(id)) return;
    this.#unrecorded.delete(id);
    this.#enqueue(id, job.task);
  }

  cancel(id: number): void {
    if (!this.#stop(id)) return;
    this.#advance();
    this.#project.setJobStatus(id, 'cancelled');
  }

  /** Stops the jobs that are no longer in the project. */
  prune(): void {
    const kept = new Set(this.#project.jobs().map((job) => job.id));
    for (const id of this.#live.keys()) if (!kept.has(id)) this.#stop(id);
    this.#advance();
  }

  /** Renews the claims that are due. A job that another app took over, as while this one slept, stops here. */
  keepClaims(): void {
    if (!this.busy) return;
    for (const id of this.#project.rivalJobs().keys()) this.#stop(id);
    this.#advance();
    if (Math.abs(Date.now() - this.#renewed) < RENEW_MILLISECONDS) return;
    this.#project.renewClaims();
    this.#renewed = Date.now();
  }

  /** Ends every job. They stay pending in the project, and so show as interrupted, or go on if they are sweeps. */
  close(): void {
    if (!this.busy) return;
    for (const id of this.#live.keys()) this.#stop(id);
    this.#project.ifPossible(() => this.#project.releaseClaims());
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
    let sweep: JobProgress['sweep'];
    const onProgress = (progress: JobProgress): void => {
      if (signal.aborted) return;
      this.#listener.progressed(id, progress);
      if (progress.sweep?.stored !== sweep?.stored) this.#listener.changed();
      sweep = progress.sweep;
    };
    try {
      const options = { name: job.task.kind, signal, onProgress };
      const itemId = await runInProcess(this.#project, 'task', { jobId: id, task: job.task }, options);
      this.#listener.finished(id, itemId, job.task);
    } catch (error) {
      if (signal.aborted) return;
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
      this.#project.setJobStatus(id, 'failed', message);
    } catch {
      this.#unrecorded.set(id, message);
    }
  }
}
