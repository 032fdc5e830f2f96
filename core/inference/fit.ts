import { availableParallelism } from 'node:os';
import type { Dataset, Series } from '../data/dataset.ts';
import type { Model } from '../models/model.ts';
import { describeChannels } from './channels.ts';
import { refuseConstant, refuseImpossible, warningsOn } from './checks.ts';
import { hasConverged, iterationsLeft, MAX_ITERATIONS, TYPICAL_ITERATIONS } from './convergence.ts';
import { Em } from './em.ts';
import { emptyLabels, placeLabels } from './label.ts';
import { Progress } from './progress.ts';
import type { Fit, FitOptions, Posterior } from './result.ts';
import { binsOf, chunksOf, gather, trainingSeries, trialSpans } from './series.ts';
import type { FitSpec } from './spec.ts';
import { findStart, type StartContext } from './start.ts';
import { countActiveStates, heldOutSpans, medianDwell, scoreOf } from './summary.ts';
import { createFitPool, pooledSweeper, type FitPool } from './tasks.ts';

/** The work of the causal filter and of labelling, in sweeps. It only feeds the estimate of the time left. */
const SWEEPS = { seed: 3, label: 7 };

async function labelSeries(
  source: Series,
  model: Model,
  pool: FitPool,
): Promise<{ posterior: Posterior; logPredictive: Float64Array }> {
  const series = gather(source, trialSpans(source));
  const chunks = chunksOf(series);
  const parts = await pool.map(
    'label',
    chunks.map((chunk) => ({ series, chunk, model })),
  );
  const labels = emptyLabels(binsOf(series), model);
  parts.forEach((part, i) => placeLabels(labels, series.offsets[chunks[i].from], part));
  const { logPredictive, ...posterior } = labels;
  return { posterior, logPredictive };
}

/** Finds a start, then makes the final run on all of the training data. */
async function train(
  context: StartContext,
): Promise<Pick<Fit, 'model' | 'objective' | 'converged' | 'secondsPerIteration'>> {
  const { training, spec, pool, progress } = context;
  const bins = binsOf(training);
  progress.expect({ iterations: (SWEEPS.seed + (spec.iterations ?? TYPICAL_ITERATIONS)) * bins });
  const start = await findStart(context);
  progress.expect({ start: 0 });
  progress.report('iterations', 0, 'Fitting all training trials');

  const em = new Em({ ...start.problem, series: training }, { sweeper: pooledSweeper(training, pool) });
  let run = await em.begin(start.run.model);
  progress.report('iterations', SWEEPS.seed * bins, 'Fitting all training trials');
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
  return { model: run.model, objective, converged: hasConverged(objective, bins), secondsPerIteration };
}

/** The same dataset and spec give the same bits, on any number of threads. */
export async function fitModel(dataset: Dataset, spec: FitSpec, options: FitOptions = {}): Promise<Fit> {
  const progress = new Progress(options.onProgress);
  refuseImpossible(dataset, spec);
  const training = trainingSeries(dataset);
  const channels = describeChannels(training);
  refuseConstant(channels);
  const pool = createFitPool(options.threads ?? availableParallelism());
  try {
    progress.expect({ labels: SWEEPS.label * binsOf(dataset) });
    const trained = await train({ training, channels, binSeconds: dataset.binSeconds, spec, pool, progress });
    const { model } = trained;
    const { posterior, logPredictive } = await labelSeries(dataset, model, pool);
    const test = dataset.test && { series: dataset.test, ...(await labelSeries(dataset.test, model, pool)) };
    const fit = {
      ...trained,
      spec,
      posterior,
      testPosterior: test?.posterior ?? null,
      heldOut: test
        ? scoreOf(test.series, trialSpans(test.series), test.logPredictive)
        : scoreOf(dataset, heldOutSpans(dataset), logPredictive),
      activeStates: countActiveStates(posterior.z, model.K),
      medianDwellBins: medianDwell(posterior.z, dataset),
      seconds: progress.seconds,
    };
    return { ...fit, warnings: warningsOn(fit, training, channels) };
  } finally {
    await pool.close();
  }
}
