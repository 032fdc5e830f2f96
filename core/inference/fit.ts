import { availableParallelism } from 'node:os';
import type { Dataset, Series } from '../data/dataset.ts';
import type { Model } from '../models/model.ts';
import { sum } from '../numerics/dense.ts';
import { describeChannels } from './channels.ts';
import { Em, occupancyOf } from './em.ts';
import { emptyLabels, placeLabels, type Labels } from './label.ts';
import type { Fit, FitOptions } from './result.ts';
import { binsOf, chunksOf, gather, trainingSeries, trialSpans } from './series.ts';
import type { FitSpec } from './spec.ts';
import { findStart } from './start.ts';
import { createFitPool, pooledSweeper, type FitPool } from './tasks.ts';

export const STOP = { tolerance: 1e-4, max: 300 };

async function labelAll(source: Series, model: Model, pool: FitPool): Promise<Labels> {
  const series = gather(source, trialSpans(source));
  const chunks = chunksOf(series);
  const parts = await pool.map(
    'label',
    chunks.map((chunk) => ({ series, chunk, model })),
  );
  const labels = emptyLabels(binsOf(series), model);
  parts.forEach((part, i) => placeLabels(labels, series.offsets[chunks[i].from], part));
  return labels;
}

export async function fitModel(dataset: Dataset, spec: FitSpec, options: FitOptions = {}): Promise<Fit> {
  const t0 = performance.now();
  const pool = createFitPool(options.threads ?? availableParallelism());
  try {
    const training = trainingSeries(dataset);
    const channels = describeChannels(training);
    const start = await findStart(training, channels, dataset.binSeconds, spec, pool);
    const em = new Em({ ...start.problem, series: training }, { sweeper: pooledSweeper(training, pool) });
    let run = await em.begin(start.run.model, occupancyOf(start.run.statistics));
    const objective: number[] = [];
    const t1 = performance.now();
    let converged = false;
    while (objective.length < (spec.iterations ?? STOP.max) && !(converged && spec.iterations === null)) {
      run = await em.iterate(run);
      objective.push(run.objective);
      converged =
        objective.length > 3 &&
        run.objective - objective[objective.length - 4] < 3 * STOP.tolerance * binsOf(training);
    }
    const t2 = performance.now();
    const { model } = run;
    const posterior = await labelAll(dataset, model, pool);
    const testPosterior = dataset.test && (await labelAll(dataset.test, model, pool));
    const spans = dataset.test
      ? trialSpans(dataset.test)
      : trialSpans(dataset)
          .map(({ from, to }, i) => ({ from: from + dataset.trainingBins[i], to }))
          .filter(({ from, to }) => to > from);
    const perTrial = Float64Array.from(spans, ({ from, to }) =>
      sum((testPosterior ?? posterior).logPredictive.subarray(from, to)),
    );
    const heldOut = spans.length
      ? { logLikelihood: sum(perTrial), perTrial, bins: sum(spans.map(({ from, to }) => to - from)) }
      : null;
    return {
      spec,
      model,
      posterior,
      testPosterior,
      heldOut,
      objective,
      converged,
      activeStates: model.K,
      medianDwellBins: 0,
      secondsPerIteration: (t2 - t1) / 1000 / objective.length,
      seconds: (performance.now() - t0) / 1000,
      warnings: [],
    };
  } finally {
    await pool.close();
  }
}
