// How many states the refits agree on, and the best fit with so many.
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { adjustedRand, matchStates } from '../../numerics/state-match.ts';
import { prune } from '../fit/prune.ts';
import type { Linear } from '../fit/em.ts';
import { Progress } from '../fit/progress.ts';
import { findStart, type StartContext } from '../init/start.ts';
import { fitSpec, MAX_DEFAULT_STATES } from '../spec.ts';
import type { Labelling } from '../init/switching-start.ts';
import { filterSeries, type Refitted } from './refit.ts';
import { refitLinear, type System } from './subspace.ts';

/** The `agreementAt` which refits have found the same states. */
const SAME = 0.85;
/** The share of the best cross-validated gain that the chosen states keep, however well they repeat. */
const KEPT_GAIN = 0.4;

/** How many whole fits are tried, and the adjusted Rand index that one needs with its closest refit, and with another of them. */
const WHOLE_FITS = { tries: 3, alike: 0.65, same: 0.9 };
/** With fewer bins in all, a refit has too few to speak against a whole fit. */
const FEW_BINS = 1500;

/** For each of a's states, the share of bins that it and its partner in b both have, of their mean number (Dice's index). */
export function sharedByState(a: ArrayLike<number>, b: ArrayLike<number>, K: number): number[] {
  const { pairs } = matchStates(a, b);
  const overlaps = range(K).map((state) => pairs.find(({ first }) => first === state)?.overlap ?? 0);
  return overlaps.map((overlap) => (2 * overlap) / (1 + overlap));
}

/** How well the least repeatable of K states repeats. It is the mean over the better half of the pairs of refits, so that one in four may miss the optimum. */
export function agreementAt(refits: Refitted[][], K: number): number {
  const labels = refits.map((path) => path[K - 1].labels);
  const pairs = labels.flatMap((a, i) => labels.slice(0, i).map((b) => Math.min(...sharedByState(a, b, K))));
  const better = pairs.sort((a, b) => b - a).slice(0, Math.ceil(pairs.length / 2));
  return sum(better) / better.length;
}

/** For K = 2, 3 and so on: the refits' summed gain over an LDS, in the blocks that each left out. */
const gainsOf = (refits: Refitted[][]): number[] =>
  range(refits[0].length - 1).map((i) => sum(refits.map((path) => path[i + 1].heldOut - path[0].heldOut)));

/** The largest K that repeats and pays for its parameters, or else the smallest that keeps enough of the gain. At least 2. */
function chooseCount(refits: Refitted[][]): number {
  const counts = range(refits[0].length - 1).map((i) => i + 2);
  const paying = refits.map((path) => {
    const scores = path.map(({ penalisedObjective }) => penalisedObjective);
    return scores.indexOf(Math.max(...scores)) + 1;
  });
  const gains = gainsOf(refits);
  const repeating = counts.findLast((K) => K <= Math.max(...paying) && agreementAt(refits, K) >= SAME);
  const needed = counts.find((_, i) => gains[i] >= KEPT_GAIN * Math.max(...gains));
  return Math.max(repeating ?? 2, needed ?? 2);
}

/** Takes each refit's K states to the whole sample, keeps the best, and merges its near-copies. */
async function bestOfRefits(
  { problem, run: linear }: Linear,
  refits: Refitted[][],
  { pool, trainingBins }: StartContext,
): Promise<Labelling> {
  const K = chooseCount(refits);
  const runs = await pool.map(
    'startFromLabels',
    refits.map((path) => ({ problem, linear, labels: path[K - 1].labels, K, recurrent: true })),
  );
  const best = runs.reduce((a, b) => (b.objective > a.objective ? b : a));
  const { model } = await prune(best, problem, { fewest: 2, most: K, trainingBins }, (run, merges) =>
    pool.map(
      'mergeStates',
      merges.map((merge) => ({ problem, run, merge })),
    ),
  );
  return { labels: filterSeries(model, problem.series).labels, K: model.K };
}

/**
 * The states that an irSLDS keeps from its starts on the whole sample, if a refit is like them and other starts find them
 * again. A refit has one start and three quarters of the data, so it often misses one of many clear states.
 */
async function foundTwice(
  linear: Linear,
  refits: Refitted[][],
  context: StartContext,
): Promise<Labelling | null> {
  const { starts, emissions, seed } = context.spec;
  const found: Labelling[] = [];
  for (let attempt = 0; attempt < WHOLE_FITS.tries; attempt++) {
    const spec = {
      ...fitSpec.parse({ states: MAX_DEFAULT_STATES, starts }),
      seed: seed ^ (attempt << 29),
      emissions,
    };
    const { model } = await findStart({ ...context, spec, progress: new Progress(undefined) }, linear, null);
    const own = { labels: filterSeries(model, linear.problem.series).labels, K: model.K };
    const likeness = ({ labels }: Pick<Labelling, 'labels'>): number => adjustedRand(own.labels, labels) ?? 0;
    const isUnlike = refits.every((path) => likeness(path[own.K - 1]) < WHOLE_FITS.alike);
    if (isUnlike && own.labels.length >= FEW_BINS) return null;
    const same = found.find((earlier) => likeness(earlier) >= WHOLE_FITS.same);
    if (same) return own.K > same.K ? own : same;
    found.push(own);
  }
  return null;
}

/** Two states or more, for the sample's bins. */
export async function chooseStates(
  system: System,
  refits: Refitted[][],
  context: StartContext,
): Promise<Labelling> {
  const linear = await refitLinear(system, system.problem.series);
  const isPromising = Math.max(...gainsOf(refits)) > 0;
  return (
    (isPromising && (await foundTwice(linear, refits, context))) || bestOfRefits(linear, refits, context)
  );
}
