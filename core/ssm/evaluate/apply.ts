// A fitted model, put to work on any trials.
import type { Series } from '../../data/dataset.ts';
import { UserError } from '../../errors.ts';
import { type Model, channelCount, covariateCount } from '../model.ts';
import { sum } from '../../numerics/dense.ts';
import { refuseNonCounts } from '../fit/checks.ts';
import { emptyInference, placeInference, type InferRequest } from './infer.ts';
import { isLinear, inferLinear } from '../messages/lds-smoother.ts';
import type { FitOptions, HeldOutScore, Posterior } from '../result.ts';
import {
  allTrials,
  binsOf,
  gather,
  trialSpans,
  windowsOf,
  type Span,
  type Window,
  type Observed,
} from '../series.ts';
import { scoreOf } from './held-out.ts';
import { withPool, type FitPool } from '../fit/tasks.ts';

export interface Applied {
  posterior: Posterior;
  /** null where no bin was to be scored. */
  score: HeldOutScore | null;
}

/** One for each group of windows, which become its trials. Each copies its bins only when it is due. */
export function* requestsFor(series: Series, groups: Window[][], model: Model): Generator<InferRequest> {
  for (const windows of groups) {
    const part = gather(series, windows, ArrayBuffer);
    yield { series: part, chunk: allTrials(part), model };
  }
}

/** Labels every bin, and scores those in `scored`: spans in order, which in a lone trial lie end to end. */
export async function inferSeries(
  series: Series,
  model: Model,
  scored: Span[],
  pool: FitPool,
): Promise<Applied> {
  // A lone trial's blocks are also scored as one, so that not even the total's rounding depends on where they are cut.
  const inBlocks = series.offsets.length === 2 && scored.length > 1;
  const spans = inBlocks ? [...scored, { from: scored[0].from, to: scored[scored.length - 1].to }] : scored;
  const scoreFrom = (ofSpans: Float64Array): HeldOutScore | null => {
    const score = scoreOf(series, scored, ofSpans.slice(0, scored.length));
    return score && inBlocks ? { ...score, logLikelihood: ofSpans[scored.length] } : score;
  };
  if (isLinear(model, series)) {
    const { posterior, logLikelihoods } = inferLinear(series, model, spans);
    return { posterior, score: scoreFrom(logLikelihoods) };
  }
  const groups = windowsOf(series);
  const inference = emptyInference(model, binsOf(series));
  await pool.each('inferPosterior', requestsFor(series, groups, model), (part, i) =>
    placeInference(inference, part, groups[i]),
  );
  const { logPredictive, ...posterior } = inference;
  const logLikelihoods = Float64Array.from(spans, ({ from, to }) => sum(logPredictive.subarray(from, to)));
  return { posterior, score: scoreFrom(logLikelihoods) };
}

export function refuseMismatch(model: Model, series: Observed): void {
  const refuse = (needs: string, expected: number, noun: string, found: number): void => {
    if (found !== expected)
      throw new UserError(`The fit ${needs} ${expected} ${noun}, but these data have ${found}.`);
  };
  const [N, bins] = [channelCount(model), binsOf(series)];
  refuse('is of', N, 'channels', series.channels);
  refuse('takes', model.M, 'inputs', series.inputs?.names.length ?? 0);
  refuse(
    'takes',
    Math.max(...model.readouts.map(covariateCount)),
    'covariates',
    (series.covariates?.length ?? 0) / bins || 0,
  );
  if (series.emissionOffsets) refuse('takes', N, 'offsets a bin', series.emissionOffsets.length / bins);
  for (const { family, channels } of model.readouts) refuseNonCounts(family, series, 'y', channels);
}

/** Labels and scores new trials of the same channels, in the same units. */
export async function applyModel(
  model: Model,
  series: Observed,
  { threads }: Pick<FitOptions, 'threads'> = {},
): Promise<Applied> {
  refuseMismatch(model, series);
  return withPool(threads, (pool) => inferSeries(series, model, trialSpans(series), pool));
}
