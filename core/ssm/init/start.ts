// From training data to the model that the final run begins with. All of it runs on a sample of the data.
import type { Series } from '../../data/dataset.ts';
import type { Model } from '../model.ts';
import { range } from '../../numerics/matrices.ts';
import { describeChannels, type Channels } from '../emissions/channels.ts';
import { runShortEm, type Problem, type EmState } from '../fit/em.ts';
import { defaultLatents, findPredictable, guessLatents } from './first-guess.ts';
import { searchMemory, withSpecifiedScalars } from './memory-search.ts';
import { startLinear } from './linear-start.ts';
import { initPrior, type Prior } from '../priors.ts';
import type { Progress } from '../fit/progress.ts';
import { prune } from '../fit/prune.ts';
import { annealBoundaries } from './anneal.ts';
import { binsOf, SAMPLE_BINS, sampleOf } from '../series.ts';
import { switches, type FitSpec, MODEL_LAWS } from '../spec.ts';
import { asEvidence } from '../fit/passes.ts';
import { ITERATIONS_WITHOUT_RECURRENCE } from './switching-start.ts';
import type { FitPool } from '../fit/tasks.ts';
import { EMISSION_FAMILIES } from '../emissions/families.ts';
import { diffusionOf, TRANSITION_LAWS } from '../transitions/transitions.ts';
import type { MatrixTransitions } from '../transitions/matrix.ts';
import { keepingNoise } from '../emissions/readouts.ts';

/** Spare states, times the size of the sample's moments. */
const SPARE_BUDGET = 400_000;
/** Iterations between two halvings of the starts. */
const ROUND = 6;
/** Typical work, in E-steps over the sample. It only feeds the estimate of the time left. */
const PASSES = { linear: 15, merge: 12, refit: 3 };

export interface StartContext {
  training: Series;
  /** The dataset's own channels in the same bins. They choose D and the first latents, also where a fit is to counts. */
  features: Series;
  channels: Channels;
  binSeconds: number | null;
  spec: FitSpec;
  pool: FitPool;
  progress: Progress;
}

interface Context extends StartContext {
  report(passes: number, stage: string): void;
}

/** Two states are hard to pull apart and easy to join, so the starts have some to spare: more where they are cheap. */
function withSpares(states: number, { posterior }: EmState): number {
  const affordable = Math.round(SPARE_BUDGET / posterior.moments.length);
  return states + Math.max(2, Math.min(affordable, 12 - states));
}

/** Runs every start for a few iterations, keeps the better half, and so on down to one. */
async function bestStart(
  problem: Problem,
  linear: EmState,
  { spec, pool, report }: Context,
): Promise<EmState> {
  report(PASSES.linear, `Trying ${spec.starts} ${spec.starts === 1 ? 'start' : 'starts'}`);
  const request = {
    problem,
    linear,
    K: withSpares(spec.states, linear),
    recurrent: spec.model !== 'slds',
    seed: spec.seed,
  };
  let runs = await pool.map(
    'startSwitching',
    range(spec.starts).map((index) => ({ ...request, index })),
  );
  let passes = runs.length * (ITERATIONS_WITHOUT_RECURRENCE + 1);
  do {
    report(passes, `Comparing ${runs.length} of ${spec.starts} starts`);
    runs = await pool.map(
      'advance',
      runs.map((run) => ({ problem, run, iterations: ROUND })),
    );
    passes = runs.length * ROUND;
    runs = runs.sort((a, b) => b.objective - a.objective).slice(0, Math.ceil(runs.length / 2));
  } while (runs.length > 1);
  report(passes, 'Refining the best start');
  return runs[0];
}

async function dropSpares(
  problem: Problem,
  run: EmState,
  { spec, pool, report, training }: Context,
): Promise<EmState> {
  const fewest = spec.model === 'irslds' && !spec.keepStates ? 1 : spec.states;
  return prune(
    run,
    problem,
    { fewest, most: spec.states, trainingBins: binsOf(training) },
    (from, merges) => {
      report(merges.length * PASSES.merge, 'Merging states that are alike');
      return pool.map(
        'mergeStates',
        merges.map((merge) => ({ problem, run: from, merge })),
      );
    },
  );
}

async function findMemory(
  problem: Problem,
  start: EmState,
  { spec, binSeconds, pool, report }: Context,
): Promise<EmState> {
  const { model } = start;
  const diffusion = diffusionOf(model.transitions);
  if (!diffusion) return start;
  const run = {
    ...start,
    model: { ...model, transitions: withSpecifiedScalars(diffusion, spec, binSeconds) },
  };
  if (model.K === 1) return run;
  return searchMemory(run, (from, candidates) => {
    report(candidates.length * PASSES.refit, 'Searching for the memory and the order of states');
    return pool.map(
      'refitTransitions',
      candidates.map((candidate) => ({ problem, run: from, candidate })),
    );
  });
}

export async function findStart(given: StartContext): Promise<{ prior: Prior; model: Model }> {
  const { training, features, channels, binSeconds, spec, pool, progress } = given;
  const sample = sampleOf(training, SAMPLE_BINS);
  const context: Context = {
    ...given,
    report: (passes, stage) => progress.report('start', passes * binsOf(sample), stage),
  };
  const switching = switches(spec);
  const forStarts = switching
    ? spec.starts * (ITERATIONS_WITHOUT_RECURRENCE + 2 * ROUND) + 7 * PASSES.merge
    : 0;
  const forDiffusion = switching && spec.model === 'irslds' ? 6 * PASSES.merge + 12 * PASSES.refit : 0;
  progress.expect({ start: (PASSES.linear + forStarts + forDiffusion) * binsOf(sample) });

  context.report(0, 'Fitting a linear system');
  const predictable = findPredictable(
    sampleOf(features, SAMPLE_BINS),
    features === training ? channels : describeChannels(features),
  );
  const guess = guessLatents(predictable, spec.latents ?? defaultLatents(predictable));

  const linear = await startLinear({
    series: sample,
    channels,
    family: spec.emissions,
    guess,
    binSeconds,
    pool,
  });
  if (!switching) return { prior: linear.problem.prior, model: linear.run.model };

  const prior = keepingNoise(linear.problem.prior, linear.run.model.readouts);
  const series = EMISSION_FAMILIES[spec.emissions].linearGaussian
    ? sample
    : asEvidence(sample, linear.run.model, linear.run.posterior);
  const problem = { series, prior };
  const { model, posterior } = await bestStart({ series, prior: initPrior(prior) }, linear.run, context);
  const transitions = TRANSITION_LAWS[MODEL_LAWS[spec.model]].initialise(
    model.transitions as MatrixTransitions,
    prior,
  );
  const pruned = await dropSpares(
    problem,
    await runShortEm(problem, { model: { ...model, transitions }, posterior }),
    context,
  );
  return {
    prior,
    model: (await findMemory(problem, await annealBoundaries(problem, pruned), context)).model,
  };
}
