// From training data to the model that the final run begins with. All of it runs on a sample of the data.
import type { Series } from '../data/dataset.ts';
import { range } from '../numerics/matrices.ts';
import type { Channels } from './channels.ts';
import { Em, occupancyOf, type Problem, type Run } from './em.ts';
import { defaultLatents, findPredictable } from './first-guess.ts';
import { memorylessLaw, searchLaw } from './law-search.ts';
import { startLinear } from './linear-start.ts';
import { tentative } from './prior.ts';
import type { Progress } from './progress.ts';
import { prune, SETTLE } from './prune.ts';
import { binsOf, sampleOf } from './series.ts';
import type { FitSpec } from './spec.ts';
import { ITERATIONS_WITHOUT_RECURRENCE } from './switching-start.ts';
import type { FitPool } from './tasks.ts';

const SAMPLE_BINS = 8000;
/** Iterations between two halvings of the starts. */
const ROUND = 6;
/** Typical work, in sweeps over the sample. It only feeds the estimate of the time left. */
const SWEEPS = { linear: 15, merge: 12, refit: 3 };

export interface StartContext {
  training: Series;
  channels: Channels;
  binSeconds: number | null;
  spec: FitSpec;
  pool: FitPool;
  progress: Progress;
}

interface Context extends StartContext {
  report(sweeps: number, stage: string): void;
}

/** Runs every start for a few iterations, keeps the better half, and so on down to one. */
async function bestStart(problem: Problem, linear: Run, { spec, pool, report }: Context): Promise<Run> {
  report(SWEEPS.linear, `Trying ${spec.starts} ${spec.starts === 1 ? 'start' : 'starts'}`);
  const request = { problem, linear, K: spec.states, recurrent: spec.model !== 'slds', seed: spec.seed };
  let runs = await pool.map(
    'startSwitching',
    range(spec.starts).map((index) => ({ ...request, index })),
  );
  let sweeps = runs.length * (ITERATIONS_WITHOUT_RECURRENCE + 1);
  do {
    report(sweeps, `Comparing ${runs.length} of ${spec.starts} starts`);
    runs = await pool.map(
      'advance',
      runs.map((run) => ({ problem, run, iterations: ROUND })),
    );
    sweeps = runs.length * ROUND;
    runs = runs.sort((a, b) => b.objective - a.objective).slice(0, Math.ceil(runs.length / 2));
  } while (runs.length > 1);
  report(sweeps, 'Refining the best start');
  return runs[0];
}

/** Lets a run settle under this problem's prior. */
async function settle(problem: Problem, { model, latents, statistics }: Run): Promise<Run> {
  const em = new Em(problem);
  return em.advance(
    await em.begin(model, occupancyOf(statistics), latents),
    SETTLE.iterations,
    SETTLE.tolerance,
  );
}

async function startDiffusion(problem: Problem, best: Run, context: Context): Promise<Run> {
  const { spec, pool, report, training } = context;
  let run = await settle(problem, {
    ...best,
    model: { ...best.model, law: memorylessLaw(best.model.law, problem.prior) },
  });
  if (!spec.keepStates) {
    run = await prune(run, problem, binsOf(training), (from, merges) => {
      report(merges.length * SWEEPS.merge, `Testing whether ${from.model.K} states are needed`);
      return pool.map(
        'mergeStates',
        merges.map((merge) => ({ problem, run: from, merge })),
      );
    });
  }
  if (run.model.K === 1) return run;
  return searchLaw(run, (from, candidates) => {
    report(candidates.length * SWEEPS.refit, 'Searching for the memory and the order of states');
    return pool.map(
      'refitLaw',
      candidates.map((candidate) => ({ problem, run: from, candidate })),
    );
  });
}

export async function findStart(given: StartContext): Promise<{ problem: Problem; run: Run }> {
  const { training, channels, binSeconds, spec, progress } = given;
  const sample = sampleOf(training, SAMPLE_BINS);
  const context: Context = {
    ...given,
    report: (sweeps, stage) => progress.report('start', sweeps * binsOf(sample), stage),
  };
  const switching = spec.model !== 'lds' && spec.states > 1;
  const forStarts = switching ? spec.starts * (ITERATIONS_WITHOUT_RECURRENCE + 2 * ROUND) : 0;
  const forDiffusion = switching && spec.model === 'irslds' ? 6 * SWEEPS.merge + 12 * SWEEPS.refit : 0;
  progress.expect({ start: (SWEEPS.linear + forStarts + forDiffusion) * binsOf(sample) });

  context.report(0, 'Fitting a linear system');
  const predictable = findPredictable(sample, channels);
  const D = spec.latents ?? defaultLatents(predictable);
  const { problem, run: linear } = await startLinear(sample, channels, predictable, D, binSeconds);
  if (!switching) return { problem, run: linear };

  const rough = { ...problem, prior: tentative(problem.prior) };
  const best = await bestStart(rough, linear, context);
  const run = spec.model === 'irslds' ? await startDiffusion(problem, best, context) : best;
  return { problem, run };
}
