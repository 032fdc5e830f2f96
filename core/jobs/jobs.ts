// The work that the app and the command line both run. Requests, results and progress are plain data,
// so they cross a process boundary as they are.
import type { StateAnalyses } from '../analysis/analyse.ts';
import type { Dataset } from '../data/dataset.ts';
import type { ImportChoices } from '../data/guesses.ts';
import type { DatasetRecipe } from '../data/recipe.ts';
import type { SourceSummary } from '../data/summary.ts';
import type { Fit, FitProgress } from '../inference/result.ts';
import type { FitSpec } from '../inference/spec.ts';

export const SIMULATED_TASKS = ['nascar', 'session'] as const;
export type SimulatedTask = (typeof SIMULATED_TASKS)[number];

export type JobRequest =
  | { kind: 'import'; path: string; choices?: ImportChoices }
  /** An array source takes `holdout` alone from the recipe. */
  | { kind: 'dataset'; path: string; recipe: DatasetRecipe; choices?: ImportChoices }
  /** Without `threads`, all cores. */
  | { kind: 'fit'; dataset: Dataset; spec: FitSpec; threads?: number }
  /** `out` is an .npz file for nascar and a folder for a session. Only an earlier simulation is replaced. */
  | { kind: 'simulate'; task: SimulatedTask; seed: number; out: string };

export interface JobResults {
  import: SourceSummary;
  dataset: Dataset;
  fit: { fit: Fit; analyses: StateAnalyses };
  /** The source that was written. */
  simulate: { path: string };
}

export type JobKind = JobRequest['kind'];
export type JobResult<Kind extends JobKind = JobKind> = JobResults[Kind];

/** Outside a fit, `secondsLeft` is null and `objective` is empty. */
export type JobProgress = FitProgress;

// Each job loads its own modules, so that an import does not wait for the engine, nor a fit for the readers.
async function dispatch(
  request: JobRequest,
  onProgress: (progress: JobProgress) => void,
): Promise<JobResult> {
  const begin = (stage: string, fraction = 0): void =>
    onProgress({ stage, fraction, secondsLeft: null, objective: [] });
  switch (request.kind) {
    case 'import':
      return (await import('./sources.ts')).importSource(request.path, begin, request.choices);
    case 'dataset': {
      const { path, recipe, choices = {} } = request;
      return { ...(await (await import('./sources.ts')).makeDataset(path, recipe, begin, choices)), choices };
    }
    case 'fit':
      return (await import('./fit.ts')).fitAndAnalyse(request, onProgress);
    case 'simulate':
      begin('Simulating');
      return (await import('./simulate.ts')).simulate(request);
  }
}

/** Rejects with a `UserError` where the input or the settings are at fault. */
export function runJob<Request extends JobRequest>(
  request: Request,
  onProgress: (progress: JobProgress) => void = () => {},
): Promise<JobResult<Request['kind']>> {
  return dispatch(request, onProgress) as Promise<JobResult<Request['kind']>>;
}
