// What `import … from 'switchyard'` gives. Each function gives the numbers that the command line gives.
import { type AnalysesSummary, analyseStates, summariseAnalyses } from '../analysis/analyse.ts';
import type { StateAnalyses } from '../analysis/results.ts';
import type { Dataset } from '../data/dataset.ts';
import { type ImportChoices, importChoices } from '../data/source/guesses.ts';
import { suitsArrays } from '../data/selection/recipe.ts';
import type { Decoding } from '../decoding/result.ts';
import { decodeSpec } from '../decoding/spec.ts';
import { UserError } from '../errors.ts';
import { readSource as readPath, requireUsable, type Source as Contents } from '../io/source.ts';
import { fitModel } from '../ssm/fit/fit.ts';
import type { Fit, FitOptions, FitProgress } from '../ssm/result.ts';
import { runJob, stagesTo } from '../operations/jobs.ts';
import { foldOf } from '../operations/sources.ts';
import { requireSound, vetted } from '../operations/vetted.ts';
import { type Arrays, withPath } from './arrays.ts';
import {
  type DatasetSettings,
  datasetSettings,
  type DecodeSettings,
  decodeSettings,
  type FitSettings,
  fitSettings,
  parseSettings,
  type ReadSettings,
  readSettings,
} from './settings.ts';

export { UserError };
export type { Session } from '../data/session/session.ts';
export type { Model } from '../ssm/model.ts';
export type { Arrays, Dataset, DatasetSettings, DecodeSettings, Decoding, Fit, FitSettings, ReadSettings };

export type Progress = FitProgress;
/** A session of spikes, or arrays that are ready to fit, with what the reader had to guess. */
export type Source = Contents & { choices: ImportChoices };
/** As `summary.json` has it. `details` holds the curves behind the tests. */
export type Analysis = AnalysesSummary & { details: StateAnalyses };

function reporter(stage: string, onProgress: FitOptions['onProgress'] = () => {}): (done: number) => void {
  const report = (done: number): void => stagesTo(onProgress)(stage, done);
  report(0);
  return report;
}

/** Plain JavaScript can pass anything, and often a promise that was not awaited. */
function requireResult(value: unknown, field: string, of: string): void {
  if (!(field in Object(value))) throw new UserError(`Pass the result of "await ${of}(…)".`);
}

/** Reads a file, a folder, or arrays in memory. The settings answer the reader's guesses. */
export async function readSource(source: string | Arrays, settings: ReadSettings = {}): Promise<Source> {
  const { onProgress, ...choices } = parseSettings(readSettings, settings);
  const report = reporter('Reading the source', onProgress);
  return { ...(await withPath(source, (path) => readPath(path, choices, report))), choices };
}

/** Selects, bins and splits a session. Arrays have no events to align to, and take no components or inputs. */
export async function buildDataset(source: Source, settings: DatasetSettings = {}): Promise<Dataset> {
  requireResult(source, 'guesses', 'readSource');
  const { onProgress, fold = 0, ...recipe } = parseSettings(datasetSettings, settings);
  requireUsable(source);
  const unusable = Object.entries(settings)
    .filter(([name, value]) => name in recipe && !suitsArrays(name) && value !== undefined)
    .map(([name]) => name);
  if (source.kind === 'arrays' && unusable.length > 0)
    throw new UserError(`An array source is fitted as it is. Leave out ${unusable.join(' and ')}.`);
  if (source.kind === 'session' && source.session.signals && (settings.minRate ?? 0) > 0)
    throw new UserError('Signals have no rate of spikes. Leave out minRate.');
  const dataset = foldOf(source, recipe, fold, reporter('Building the dataset', onProgress));
  return { ...dataset, choices: source.choices };
}

/** Fits a model to the training trials, labels every trial, and scores the held-out ones. */
export async function fit(dataset: Dataset, settings: FitSettings = {}): Promise<Fit> {
  requireResult(dataset, 'trainingBins', 'buildDataset');
  const { threads, onProgress, ...spec } = parseSettings(fitSettings, settings);
  return vetted('fit', fitModel(dataset, spec, { threads, onProgress }));
}

/** Tests for switches around each event, and for a trend in the number of states per trial. */
export async function analyse(dataset: Dataset, fitted: Fit): Promise<Analysis> {
  requireResult(dataset, 'trainingBins', 'buildDataset');
  requireResult(fitted, 'posterior', 'fit');
  const [labelled, bins] = [fitted.posterior.z.length, dataset.y.length / dataset.channels];
  if (labelled !== bins)
    throw new UserError(
      `The fit has ${labelled} bins, but the dataset ${bins}. Pass the one that was fitted.`,
    );
  const { posterior, spec } = requireSound('fit', fitted);
  const details = requireSound('fit', analyseStates(dataset, posterior, spec.seed));
  return { ...summariseAnalyses(details), details };
}

/** Decodes movement from the spikes in a file, a folder, or arrays in memory. */
export async function decode(source: string | Arrays, settings: DecodeSettings = {}): Promise<Decoding> {
  const { test, onProgress, ...rest } = parseSettings(decodeSettings, settings);
  const [spec, choices] = [decodeSpec.strip().parse(rest), importChoices.strip().parse(rest)];
  return withPath(source, (path) => {
    const run = (testPath?: string): Promise<Decoding> =>
      runJob({ kind: 'decode', path, testPath, spec, choices }, onProgress);
    return test === undefined ? run() : withPath(test, run);
  });
}
