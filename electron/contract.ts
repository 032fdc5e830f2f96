// All that the window may ask of the main process, and all that it is told. No request brings a new path,
// but for `dropSource`, whose path the preload script takes from a file that was really dropped.
import { z } from 'zod';
import { importChoices } from '../core/data/guesses.ts';
import { datasetRecipe } from '../core/data/recipe.ts';
import { decodeSpec } from '../core/decoding/spec.ts';
import type { TrialForecast } from '../core/figures/forecast.ts';
import type { Posterior } from '../core/inference/result.ts';
import { fitSpec } from '../core/inference/spec.ts';
import { EXPORT_KINDS } from '../core/jobs/export-kinds.ts';
import { applySpec, forecastSpec, sampleSpec } from '../core/jobs/fit-uses.ts';
import type { JobProgress } from '../core/jobs/jobs.ts';
import type { Item, JobRecord, LightValues, Values } from '../core/project/records.ts';
import type { Task } from './tasks.ts';

const id = z.int().positive();
const byId = z.strictObject({ id });
const name = z.string().trim().min(1).max(200);

/** What the window shows. It is stored in the project. */
export const view = z.object({
  /** null is the first screen. */
  page: z
    .strictObject({ kind: z.enum(['item', 'job']), id })
    .nullable()
    .default(null),
  fitTab: z
    .enum(['raster', 'switches', 'counts', 'latents', 'line', 'forecast', 'details'])
    .default('raster'),
  decodingTab: z.enum(['traces', 'path', 'tuning', 'accuracy', 'details']).default('traces'),
  /** The event whose switches are shown; null, or one that the fit lacks, leaves the choice to the page. */
  event: z.string().max(1000).nullable().default(null),
});
export type View = z.infer<typeof view>;

export const requests = {
  getState: z.undefined(),
  setView: view,
  chooseSource: z.strictObject({ kind: z.enum(['folder', 'file']) }),
  dropSource: z.strictObject({ path: z.string().min(1, 'Drop a folder or a file from the disk.') }),
  /** A trials file must be one that the source already names. With `askForTrials`, a dialog asks for another. */
  rereadSource: z.strictObject({ id, choices: importChoices, askForTrials: z.boolean() }),
  startExample: z.strictObject({ task: z.enum(['session', 'reaching']) }),
  startDataset: z.strictObject({ sourceId: id, recipe: datasetRecipe }),
  startFit: z.strictObject({ datasetId: id, spec: fitSpec }),
  startApplying: z.strictObject({ fitId: id, sourceId: id, spec: applySpec }),
  /** A dialog asks where the sample goes. */
  startSampling: z.strictObject({ fitId: id, name: z.string().max(1000), spec: sampleSpec }),
  chooseTestFile: byId,
  /** A test file must be one that the source names, or that `chooseTestFile` gave. */
  startDecoding: z.strictObject({
    sourceId: id,
    spec: decodeSpec,
    spikes: importChoices.shape.spikes,
    testPath: z.string().optional(),
  }),
  cancelJob: byId,
  restartJob: byId,
  dismissJob: byId,
  getSource: byId,
  getDataset: byId,
  getFit: byId,
  getPosterior: byId,
  getForecast: z.strictObject({ fitId: id, spec: forecastSpec }),
  getDecoding: byId,
  renameItem: z.strictObject({ id, name }),
  removeItem: byId,
  exportFit: z.strictObject({ id, name: z.string().max(1000), format: z.enum(EXPORT_KINDS) }),
  exportDecoding: z.strictObject({ id, name: z.string().max(1000) }),
  saveFigure: z.strictObject({
    name: z.string().max(1000),
    format: z.enum(['svg', 'png']),
    bytes: z.instanceof(Uint8Array),
  }),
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
}

interface Replies {
  getState: State;
  getSource: Values['source'];
  getDataset: LightValues['dataset'];
  getFit: LightValues['fit'];
  getPosterior: Omit<Posterior, 'stateProbability'>;
  getForecast: TrialForecast;
  getDecoding: Values['decoding'];
  chooseTestFile: string | null;
  /** The file written; null if the user cancelled. */
  saveFigure: string | null;
  exportFit: string | null;
  exportDecoding: string | null;
}
export type Reply<C extends Channel> = C extends keyof Replies ? Replies[C] : unknown;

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
