// The work that the app and the command line both run. Requests, results and progress are plain data,
// so they cross a process boundary as they are.
import type { Dataset } from '../data/dataset.ts';
import type { ImportChoices } from '../data/source/guesses.ts';
import type { DatasetRecipe } from '../data/selection/recipe.ts';
import type { SourceSummary } from '../data/source/summary.ts';
import type { Decoding } from '../decoding/result.ts';
import type { TrialForecast } from '../views/dynamics/forecast.ts';
import type { FitProgress } from '../ssm/result.ts';
import type { FitSpec } from '../ssm/spec.ts';
import type { Model } from '../ssm/model.ts';
import type { Reach } from '../ssm/sampling/reach.ts';
import type { Fingerprint, Values, FitResults } from '../store/records.ts';
import type { DecodeRequest } from './decode.ts';
import type { ApplySpec, ForecastSpec, SampleSpec, SimulatedTask } from './specs.ts';
import type { SavedFit } from '../store/saved-fit.ts';
import { vetted } from './vetted.ts';

export type JobRequest =
  | { kind: 'import'; path: string; choices?: ImportChoices }
  /** An import that also tells the source from any other, for a project. */
  | { kind: 'fingerprint'; path: string; choices: ImportChoices; testPath?: string }
  /** An array source takes `holdout` and `fold` alone from the recipe. */
  | { kind: 'dataset'; path: string; recipe: DatasetRecipe; choices?: ImportChoices }
  /** Without `threads`, all cores. */
  | { kind: 'fit'; dataset: Dataset; spec: FitSpec; threads?: number }
  | {
      kind: 'apply';
      saved: SavedFit;
      path: string;
      spec: ApplySpec;
      choices?: ImportChoices;
      threads?: number;
    }
  | { kind: 'forecast'; dataset: Dataset; model: Model; reach: Reach; spec: ForecastSpec }
  | ({ kind: 'decode' } & DecodeRequest)
  /** Here and in a simulation, only an earlier simulation at `out` is replaced. */
  | { kind: 'sample'; saved: SavedFit; spec: SampleSpec; out: string }
  /** `out` is a folder for a session, and else an .npz file. `blocks` is for the extended NASCAR task. */
  | { kind: 'simulate'; task: SimulatedTask; seed: number; blocks?: number; out: string };

export interface JobResults {
  import: SourceSummary;
  fingerprint: { summary: SourceSummary; fingerprint: Fingerprint };
  dataset: Dataset;
  fit: Values['fit'];
  apply: FitResults;
  forecast: TrialForecast;
  decode: Decoding;
  /** The source that was written. */
  sample: { path: string; warnings: string[] };
  simulate: { path: string };
}

export type JobKind = JobRequest['kind'];
export type JobResult<Kind extends JobKind = JobKind> = JobResults[Kind];

export type Run = <Request extends JobRequest>(request: Request) => Promise<JobResult<Request['kind']>>;

/** Outside a fit, `secondsLeft` is null and `objective` is empty. */
export interface JobProgress extends FitProgress {
  /** Why a finished result cannot be saved yet. */
  obstacle?: string;
  /** `cell` is the place of the fit under way in the sweep's list. Each failure is a sentence. */
  sweep?: { cell: number; stored: number; total: number; failures: string[] };
}

/** Reports work that knows only its stages. */
export const stagesTo =
  (onProgress: (progress: JobProgress) => void) =>
  (stage: string, fraction = 0): void =>
    onProgress({ stage, fraction, secondsLeft: null, objective: [] });

// Each job loads its own modules, so that an import does not wait for the engine, nor a fit for the readers.
async function dispatch(
  request: JobRequest,
  onProgress: (progress: JobProgress) => void,
): Promise<JobResult> {
  const begin = stagesTo(onProgress);
  switch (request.kind) {
    case 'import':
      return (await import('./sources.ts')).importSource(request.path, begin, request.choices);
    case 'fingerprint':
      return (await import('./sources.ts')).fingerprintSource(request, begin);
    case 'dataset':
      return (await import('./sources.ts')).makeDataset(request.path, request.recipe, begin, request.choices);
    case 'fit':
      return (await import('./fit.ts')).fitAndAnalyse(request, onProgress);
    case 'apply':
      return (await import('./apply.ts')).applyFit(request, begin);
    case 'forecast':
      return (await import('./forecast.ts')).forecastTrial(request);
    case 'decode':
      return (await import('./decode.ts')).decodeSource(request, onProgress);
    case 'sample':
      begin('Sampling');
      return (await import('./sample.ts')).sampleFit(request);
    case 'simulate':
      begin('Simulating');
      return (await import('./simulate.ts')).simulate(request);
  }
}

/** Rejects with a `UserError` where the input or the settings are at fault, memory runs out, or the result is not finite. */
export function runJob<Request extends JobRequest>(
  request: Request,
  onProgress: (progress: JobProgress) => void = () => {},
): Promise<JobResult<Request['kind']>> {
  return vetted(request.kind, dispatch(request, onProgress)) as Promise<JobResult<Request['kind']>>;
}
