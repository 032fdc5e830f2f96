// A fitted model, put to work on any trials.
import type { Series } from '../data/dataset.ts';
import { UserError } from '../errors.ts';
import type { Model } from '../models/model.ts';
import { refuseNonCounts } from './checks.ts';
import { joinLabels, type LabelRequest } from './label.ts';
import type { FitOptions, HeldOutScore, Posterior } from './result.ts';
import { chunksOf, gather, trialSpans, type Span } from './series.ts';
import { scoreOf } from './summary.ts';
import { withPool, type FitPool } from './tasks.ts';

export interface Applied {
  posterior: Posterior;
  /** null where no bin was to be scored. */
  score: HeldOutScore | null;
}

/** @param series on shared memory */
export function requestsFor(series: Series, model: Model): LabelRequest[] {
  return chunksOf(series).map((chunk) => ({ series, chunk, model }));
}

/** Labels every bin, and scores those in `scored`. */
export async function labelSeries(
  series: Series,
  model: Model,
  scored: Span[],
  pool: FitPool,
): Promise<Applied> {
  const parts = await pool.map('label', requestsFor(gather(series, trialSpans(series)), model));
  const { logPredictive, ...posterior } = joinLabels(parts);
  return { posterior, score: scoreOf(series, scored, logPredictive) };
}

export function refuseMismatch({ M, emissions }: Model, series: Series): void {
  const [channels, inputs] = [emissions.d.length, series.inputs?.names.length ?? 0];
  if (series.channels !== channels)
    throw new UserError(`The fit is of ${channels} channels, but these data have ${series.channels}.`);
  if (inputs !== M) throw new UserError(`The fit takes ${M} inputs, but these data have ${inputs}.`);
  if (emissions.family === 'poisson') refuseNonCounts(series, 'y');
}

/** Labels and scores new trials of the same channels, in the same units. */
export async function applyModel(
  model: Model,
  series: Series,
  { threads }: Pick<FitOptions, 'threads'> = {},
): Promise<Applied> {
  refuseMismatch(model, series);
  return withPool(threads, (pool) => labelSeries(series, model, trialSpans(series), pool));
}
