// A fitted model, put to work on any trials.
import type { Series } from '../../data/dataset.ts';
import { UserError } from '../../errors.ts';
import type { Model } from '../model.ts';
import { sum } from '../../numerics/dense.ts';
import { refuseNonCounts } from '../fit/checks.ts';
import { emptyLabels, placeLabels, type LabelRequest } from './label.ts';
import { isLinear, labelLinear } from '../messages/lds-smoother.ts';
import type { FitOptions, HeldOutScore, Posterior } from '../result.ts';
import { allTrials, binsOf, gather, trialSpans, windowsOf, type Span, type Window } from '../series.ts';
import { scoreOf } from '../fit/summary.ts';
import { withPool, type FitPool } from '../fit/tasks.ts';
import { EMISSION_FAMILIES } from '../emissions/families.ts';

export interface Applied {
  posterior: Posterior;
  /** null where no bin was to be scored. */
  score: HeldOutScore | null;
}

/** One for each group of windows, which become its trials. Each copies its bins only when it is due. */
export function* requestsFor(series: Series, groups: Window[][], model: Model): Generator<LabelRequest> {
  for (const windows of groups) {
    const part = gather(series, windows, ArrayBuffer);
    yield { series: part, chunk: allTrials(part), model };
  }
}

/** Labels every bin, and scores those in `scored`. */
export async function labelSeries(
  series: Series,
  model: Model,
  scored: Span[],
  pool: FitPool,
): Promise<Applied> {
  if (isLinear(model, series)) {
    const { posterior, logLikelihoods } = labelLinear(series, model, scored);
    return { posterior, score: scoreOf(series, scored, logLikelihoods) };
  }
  const groups = windowsOf(series);
  const labels = emptyLabels(model, binsOf(series));
  await pool.each('label', requestsFor(series, groups, model), (part, i) =>
    placeLabels(labels, part, groups[i]),
  );
  const { logPredictive, ...posterior } = labels;
  const logLikelihoods = Float64Array.from(scored, ({ from, to }) => sum(logPredictive.subarray(from, to)));
  return { posterior, score: scoreOf(series, scored, logLikelihoods) };
}

export function refuseMismatch({ M, emissions }: Model, series: Series): void {
  const [channels, inputs] = [emissions.d.length, series.inputs?.names.length ?? 0];
  if (series.channels !== channels)
    throw new UserError(`The fit is of ${channels} channels, but these data have ${series.channels}.`);
  if (inputs !== M) throw new UserError(`The fit takes ${M} inputs, but these data have ${inputs}.`);
  if (EMISSION_FAMILIES[emissions.family].counts) refuseNonCounts(series, 'y');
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
