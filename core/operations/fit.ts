import manifest from '../../package.json' with { type: 'json' };
import { analyseStates } from '../analysis/analyse.ts';
import { fitModel } from '../ssm/fit/fit.ts';
import type { JobProgress, JobRequest, JobResult } from './jobs.ts';

export async function fitAndAnalyse(
  { dataset, spec, threads }: Extract<JobRequest, { kind: 'fit' }>,
  onProgress: (progress: JobProgress) => void,
): Promise<JobResult<'fit'>> {
  const fit = await fitModel(dataset, spec, { threads, onProgress });
  onProgress({ stage: 'Analysing the states', fraction: 1, secondsLeft: null, objective: fit.objective });
  return { fit, analyses: analyseStates(dataset, fit.posterior, spec.seed), version: manifest.version };
}
