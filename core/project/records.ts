// What a project holds. These shapes are project format 1: add to them, but never change them.
import type { StateAnalyses } from '../analysis/results.ts';
import type { Dataset, Inputs, Population, Series } from '../data/dataset.ts';
import type { ImportChoices } from '../data/guesses.ts';
import type { SourceSummary } from '../data/summary.ts';
import type { Fit, Posterior } from '../inference/result.ts';
import type { ModelName } from '../inference/spec.ts';

export interface Values {
  source: { path: string; summary: SourceSummary; choices: ImportChoices };
  dataset: Dataset;
  fit: { fit: Fit; analyses: StateAnalyses };
}
export type Kind = keyof Values;

/** A dataset without its bins and spikes. */
export interface LightDataset extends Omit<Dataset, 'y' | 'inputs' | 'test' | 'population'> {
  inputs: Omit<Inputs, 'values'> | null;
  test: Omit<Series, 'y' | 'inputs'> | null;
  population: Omit<Population, 'spikes'> | null;
}

/** A fit without its latents and state probabilities. */
export interface LightFit extends Omit<Fit, 'posterior' | 'testPosterior'> {
  posterior: Omit<Posterior, 'x' | 'stateProbability'>;
}

export interface LightValues {
  dataset: LightDataset;
  fit: { fit: LightFit; analyses: StateAnalyses };
}

export interface Outlines {
  source: { simulated: boolean };
  dataset: { simulated: boolean; trials: number };
  fit: {
    model: ModelName;
    activeStates: number;
    latents: number;
    /** Nats a bin; null where nothing was held out. */
    heldOutPerBin: number | null;
    seconds: number;
  };
}

/** A source, a dataset of a source, or a fit of a dataset, as a list shows it. */
export type Item<K extends Kind = Kind> = {
  [P in K]: { id: number; kind: P; parent: number | null; name: string; outline: Outlines[P] };
}[K];

/** A job is `pending` from the moment it is asked for, so a crash needs no last write to leave it on record. */
export type JobStatus = 'pending' | 'failed' | 'cancelled';

/** Work that has given no result, or none yet. */
export interface JobRecord<Task = unknown> {
  id: number;
  /** The item that its result will belong to. */
  parent: number | null;
  name: string;
  status: JobStatus;
  /** Why it failed. */
  message: string | null;
  task: Task;
}
