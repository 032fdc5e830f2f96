// A whole fit: the checks, the initialisation, EM on all training data, then inference and scores for every trial.
import { countsOf } from '../../data/binning/counts.ts';
import type { Dataset, Series } from '../../data/dataset.ts';
import type { Model } from '../model.ts';
import { inferSeries, requestsFor } from '../evaluate/apply.ts';
import { describeChannels, maskFlatStretches } from '../emissions/channels.ts';
import { refuseConstant, refuseImpossible, warningsOn } from './checks.ts';
import { scoreCoSmoothing } from '../evaluate/co-smoothing.ts';
import { hasConverged, iterationsLeft, MAX_ITERATIONS, TYPICAL_ITERATIONS } from './convergence.ts';
import { Em } from './em.ts';
import { standardiseInputs } from '../inputs.ts';
import { Progress } from './progress.ts';
import type { Fit, FitOptions, HeldOutScore } from '../result.ts';
import {
  binsOf,
  gather,
  placeRows,
  trainingPart,
  trialSpans,
  windowsOf,
  mapExogenous,
  type Exogenous,
} from '../series.ts';
import type { FitSpec } from '../spec.ts';
import { findStart, type StartContext } from '../init/start.ts';
import { countActiveStates, heldOutSpans, medianDwell } from './summary.ts';
import { runnerFor, withPool } from './tasks.ts';
import { EMISSION_FAMILIES } from '../emissions/families.ts';

/** The work of the causal filter and of labelling, in E-steps. It only feeds the estimate of the time left. */
const PASSES = { initPosterior: 3, inferPosterior: 7 };

/** Finds a start, then makes the final run on all of the training data. */
async function train(
  context: StartContext,
): Promise<Pick<Fit, 'model' | 'objective' | 'converged' | 'secondsPerIteration'>> {
  const { training, spec, pool, progress } = context;
  const bins = binsOf(training);
  const forRawInputs = standardiseInputs(training);
  progress.expect({ iterations: (PASSES.initPosterior + (spec.iterations ?? TYPICAL_ITERATIONS)) * bins });
  const { prior, model } = await findStart(context);
  progress.expect({ start: 0 });
  progress.report('iterations', 0, 'Fitting all training trials');

  const em = new Em({ series: training, prior }, { runner: runnerFor(model, training, pool) });
  let run = await em.begin(model);
  progress.report('iterations', PASSES.initPosterior * bins, 'Fitting all training trials');
  const { objective } = progress;
  const began = progress.seconds;
  for (let left = 1; left > 0 && objective.length < (spec.iterations ?? MAX_ITERATIONS);) {
    run = await em.iterate(run);
    objective.push(run.objective);
    left = spec.iterations === null ? iterationsLeft(objective, bins) : spec.iterations - objective.length;
    progress.expect({ iterations: (left + 1) * bins });
    progress.report(
      'iterations',
      bins,
      left > 0 ? 'Fitting all training trials' : 'Labelling and scoring every trial',
    );
  }
  const secondsPerIteration = (progress.seconds - began) / objective.length;
  return {
    model: forRawInputs(run.model),
    objective,
    converged: hasConverged(objective, bins),
    secondsPerIteration,
  };
}

async function coSmooth(
  heldOut: Series,
  model: Model,
  { training, channels, pool }: StartContext,
): Promise<HeldOutScore['coSmoothing']> {
  const rates = new Float64Array(heldOut.y.length);
  const groups = windowsOf(heldOut);
  await pool.each('predictUnits', requestsFor(heldOut, groups, model), (part, i) =>
    placeRows(rates, part, groups[i]),
  );
  return scoreCoSmoothing(heldOut, rates, training, channels);
}

/** The same dataset and spec give the same bits, on any number of threads. */
export async function fitModel(
  dataset: Dataset & Exogenous,
  spec: FitSpec,
  options: FitOptions = {},
): Promise<Fit> {
  const progress = new Progress(options.onProgress);
  refuseImpossible(dataset, spec);
  const { trainingBins, binSeconds, test } = dataset;
  const { counts } = EMISSION_FAMILIES[spec.emissions];
  const observed =
    counts && dataset.population
      ? { ...countsOf(dataset), ...mapExogenous(dataset, (table) => table) }
      : dataset;
  const training = trainingPart(observed, trainingBins);
  const features = observed === dataset ? training : trainingPart(dataset, trainingBins);
  const flatValues = !counts && !dataset.population ? maskFlatStretches(training) : 0;
  const channels = describeChannels(training);
  refuseConstant(channels);
  progress.expect({ labels: PASSES.inferPosterior * binsOf(dataset) });

  return withPool(options.threads, async (pool) => {
    const context = { training, features, channels, binSeconds, spec, pool, progress };
    const trained = await train(context);
    const { model } = trained;
    const inferred = await inferSeries(observed, model, heldOutSpans(dataset), pool);
    const tested = test && (await inferSeries(test, model, trialSpans(test), pool));
    const heldOut = (tested ?? inferred).score;
    if (heldOut && counts) {
      const series = test ?? gather(observed, heldOutSpans(dataset));
      heldOut.coSmoothing = await coSmooth(series, model, context);
    }
    const fit = {
      ...trained,
      spec,
      posterior: inferred.posterior,
      testPosterior: tested?.posterior ?? null,
      heldOut,
      activeStates: countActiveStates(inferred.posterior.z, model.K),
      medianDwellBins: medianDwell(inferred.posterior.z, dataset),
      seconds: progress.seconds,
    };
    return { ...fit, warnings: warningsOn(fit, training, channels, flatValues) };
  });
}
