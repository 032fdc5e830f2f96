// From training data to the model that the final run begins with.
import type { Series } from '../data/dataset.ts';
import { range } from '../numerics/matrices.ts';
import type { Channels } from './channels.ts';
import { Em, occupancyOf, type Problem, type Run } from './em.ts';
import { defaultLatents, findPredictable } from './first-guess.ts';
import { memorylessLaw, searchLaw } from './law-search.ts';
import { startLinear } from './linear-start.ts';
import { sampleOf } from './series.ts';
import type { FitSpec } from './spec.ts';
import type { FitPool } from './tasks.ts';

/** Starts are compared on a sample of this many bins. */
export const START = { bins: 8000, round: 6 };

/** Runs every start for a few iterations, keeps the better half, and so on down to one. */
async function bestStart(problem: Problem, linear: Run, spec: FitSpec, pool: FitPool): Promise<Run> {
  const request = { problem, linear, K: spec.states, recurrent: spec.model !== 'slds', seed: spec.seed };
  let runs = await pool.map(
    'startSwitching',
    range(spec.starts).map((index) => ({ ...request, index })),
  );
  do {
    runs = await pool.map(
      'advance',
      runs.map((run) => ({ problem, run, iterations: START.round })),
    );
    runs = runs.sort((a, b) => b.objective - a.objective).slice(0, Math.ceil(runs.length / 2));
  } while (runs.length > 1);
  return runs[0];
}

async function toDiffusion(
  problem: Problem,
  { model, latents, statistics }: Run,
  pool: FitPool,
): Promise<Run> {
  const em = new Em(problem);
  const law = memorylessLaw(model.law, problem.prior);
  const run = await em.advance(
    await em.begin({ ...model, law }, occupancyOf(statistics), latents),
    START.round,
  );
  return searchLaw(run, (from, candidates) =>
    pool.map(
      'refitLaw',
      candidates.map((candidate) => ({ problem, run: from, candidate })),
    ),
  );
}

export async function findStart(
  training: Series,
  channels: Channels,
  binSeconds: number | null,
  spec: FitSpec,
  pool: FitPool,
): Promise<{ problem: Problem; run: Run }> {
  const sample = sampleOf(training, START.bins);
  const predictable = findPredictable(sample, channels);
  const D = spec.latents ?? defaultLatents(predictable);
  const { problem, run: linear } = await startLinear(sample, channels, predictable, D, binSeconds);
  if (spec.model === 'lds' || spec.states === 1) return { problem, run: linear };
  const run = await bestStart(problem, linear, spec, pool);
  return { problem, run: spec.model === 'irslds' ? await toDiffusion(problem, run, pool) : run };
}
