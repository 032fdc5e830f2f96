// All that the window may ask of the main process, and all that it is told. No request brings a new path,
// but for `dropSource`, whose path the preload script takes from a file that was really dropped.
import { z } from 'zod';
import type { JobProgress } from '../core/jobs/jobs.ts';
import type { Item, JobRecord } from '../core/project/records.ts';
import { type CompareReplies, compareRequests, compareView } from './contract/compare.ts';
import { type DatasetReplies, datasetRequests } from './contract/dataset.ts';
import { type ExploreReplies, exploreRequests, exploreView } from './contract/explore.ts';
import { byId, id, name } from './contract/fields.ts';
import { type PublishReplies, publishRequests } from './contract/publish.ts';
import { type WorkReplies, workRequests } from './contract/work.ts';
import type { Task } from './tasks.ts';

/** What the window shows. It is stored in the project. */
export const view = z.object({
  /** null is the first screen. */
  page: z
    .strictObject({ kind: z.enum(['item', 'job']), id })
    .nullable()
    .default(null),
  ...exploreView,
  ...compareView,
});
export type View = z.infer<typeof view>;

export const requests = {
  getState: z.undefined(),
  setView: view,
  renameItem: z.strictObject({ id, name }),
  removeItem: byId,
  ...workRequests,
  ...datasetRequests,
  ...exploreRequests,
  ...compareRequests,
  ...publishRequests,
};
export type Channel = keyof typeof requests;
export type Request<C extends Channel> = z.infer<(typeof requests)[C]>;

export interface JobView extends Omit<JobRecord, 'status' | 'task'> {
  kind: Task['kind'];
  status: 'queued' | 'running' | 'failed' | 'cancelled' | 'interrupted';
}

export interface State {
  project: { name: string; path: string };
  items: Item[];
  jobs: JobView[];
  view: View;
  /** By the id of a fit: what the user calls each state. An empty name leaves the default. */
  stateNames: Record<number, string[]>;
}

interface Replies extends WorkReplies, DatasetReplies, ExploreReplies, CompareReplies, PublishReplies {
  getState: State;
}
export type Reply<C extends Channel> = C extends keyof Replies ? Replies[C] : unknown;

/** The main process's side of these requests. */
export type Handlers<Requests = typeof requests> = {
  [C in keyof Requests & Channel]: (request: Request<C>) => Reply<C> | Promise<Reply<C>>;
};

/** Failures travel as values, because a thrown error is reworded on its way between processes. */
export type Outcome<T> = { ok: true; value: T } | { ok: false; message: string };

export interface Notices {
  state: Outcome<State>;
  progress: { jobId: number; progress: JobProgress };
}

/** What the preload script puts at `window.switchyard`. A dropped `File` stands in for its path. */
export type Api<File> = {
  [C in Channel]: (request: C extends 'dropSource' ? File : Request<C>) => Promise<Outcome<Reply<C>>>;
} & {
  onState(listener: (state: Notices['state']) => void): void;
  onProgress(listener: (notice: Notices['progress']) => void): void;
};
