// One start of a switching model: cluster the LDS's latents, then fit without recurrence before fitting with it.
import { kmeans } from 'ml-kmeans';
import { selectStates } from '../models/model.ts';
import { addScaled } from '../numerics/dense.ts';
import { range } from '../numerics/matrices.ts';
import { seededRandom, shuffle, type Random } from '../numerics/random.ts';
import { maximiseDynamics } from './dynamics-term.ts';
import { Em, type Problem, type Run } from './em.ts';
import { stickyLaw } from './linear-start.ts';
import { layoutOf, meansOf } from './moments.ts';

import { trialSpans } from './series.ts';

export interface StartRequest {
  problem: Problem;
  linear: Run;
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
}: StartRequest): Promise<Run> {
  const { series, prior } = problem;
  const { D } = linear.model;
  const layout = layoutOf(D);
  const { ownAt, stride, window } = layout;
  const { moments, entropy } = linear.latents;
  const bins = trialSpans(series).flatMap(({ from, to }) => range(to - from - 1).map((i) => from + 1 + i));
  const labels = clusterSteps(meansOf(moments, layout), D, bins, K, seededRandom(seed, index));

  const steps = new Float64Array(K * window);

  const centres = new Float64Array((moments.length / stride) * K);
  bins.forEach((t, i) => {
    addScaled(steps, labels[i] * window, 1, moments, (t - 1) * stride + ownAt, window);

    centres[t * K + labels[i]] = 1;
  });
  const copies = selectStates(linear.model, new Array<number>(K).fill(0));
  const dynamics = maximiseDynamics(
    copies.dynamics,
    { steps, first: linear.statistics.first },
    prior,
    layout,
  );
  const law = stickyLaw(K, D, prior);

  const em = new Em(problem);
  const latents = { moments: moments.slice(), centres, entropy: entropy.slice() };
  const begun = await em.begin({ ...copies, dynamics, law }, latents);
  const run = await em.advance(begun, ITERATIONS_WITHOUT_RECURRENCE);
  return { ...run, model: { ...run.model, law: { ...(run.model.law as typeof law), recurrent } } };
}
