// One start of a switching model: cluster the LDS's latents, then fit without recurrence before fitting with it.
import { kmeans } from 'ml-kmeans';
import { selectStates } from '../model.ts';

import { range } from '../../numerics/matrices.ts';
import { seededRandom, shuffle, type Random } from '../../numerics/random.ts';
import { maximiseDynamics } from '../dynamics.ts';
import { Em, type Problem, type EmState } from '../fit/em.ts';
import { layoutOf, meansOf } from '../messages/moments.ts';

import { binsOf, trialSpans } from '../series.ts';
import { statisticsGiven } from '../fit/passes.ts';
import { stickyTransitions } from '../transitions/matrix.ts';

export interface StartRequest {
  problem: Problem;
  linear: EmState;
  K: number;
  recurrent: boolean;
  seed: number;
  /** Which of the fit's starts this is. */
  index: number;
}

const CLUSTERED_STEPS = 1500;
export const ITERATIONS_WITHOUT_RECURRENCE = 3;

/** Clusters the steps into `bins` by position and velocity, weighted at random. */
function clusterSteps(means: Float64Array, D: number, bins: number[], K: number, random: Random): number[] {
  const step = (t: number, i: number): number => means[t * D + i] - means[(t - 1) * D + i];
  const speed = Math.sqrt(
    bins.reduce((total, t) => total + range(D).reduce((s, i) => s + step(t, i) ** 2, 0), 0) /
      (bins.length * D),
  );
  const weight = (0.2 * 10 ** random.uniform()) / (speed || 1);
  const points = bins.map((t) =>
    range(2 * D).map((i) => (i < D ? means[(t - 1) * D + i] : weight * step(t, i - D))),
  );
  const sample = shuffle(range(points.length), random)
    .slice(0, CLUSTERED_STEPS)
    .map((i) => points[i]);
  if (sample.length <= K) return range(points.length);
  const seed = Math.floor(random.uniform() * 2 ** 31);
  return kmeans(sample, K, { seed, maxIterations: 10 }).nearest(points);
}

export async function startSwitching({
  problem,
  linear,
  K,
  recurrent,
  seed,
  index,
}: StartRequest): Promise<EmState> {
  const { series, prior } = problem;
  const { D, M } = linear.model;
  const { moments, entropy } = linear.posterior;
  const bins = trialSpans(series).flatMap(({ from, to }) => range(to - from - 1).map((i) => from + 1 + i));
  const labels = clusterSteps(meansOf(moments, layoutOf(D)), D, bins, K, seededRandom(seed, index));

  const posterior = {
    moments: moments.slice(),
    softmaxBoundWeights: new Float64Array(binsOf(series) * K),
    entropy: entropy.slice(),
  };
  bins.forEach((t, i) => (posterior.softmaxBoundWeights[t * K + labels[i]] = 1));
  const transitions = stickyTransitions(K, D + M, prior);
  const copies = { ...selectStates(linear.model, new Array<number>(K).fill(0)), transitions };
  const dynamics = maximiseDynamics(copies.dynamics, statisticsGiven(series, copies, posterior), prior);

  const em = new Em(problem);
  const begun = await em.begin({ ...copies, dynamics }, posterior);
  const run = await em.advance(begun, ITERATIONS_WITHOUT_RECURRENCE);
  return {
    ...run,
    model: { ...run.model, transitions: { ...(run.model.transitions as typeof transitions), recurrent } },
  };
}
