import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { seededRandom } from '../../numerics/random.ts';
import { lengthsOf } from '../binning/bins.ts';
import type { DatasetRecipe } from '../selection/recipe.ts';

export type Split = Pick<DatasetRecipe, 'holdout' | 'fold'>;

/** What a dataset tells of its split. An array source has no recipe, and keeps it as `split`. */
interface Divided {
  recipe: Split | null;
  split?: Split;
  offsets: Int32Array;
  trainingBins: Int32Array;
  test: object | null;
}

/** Fixed, so that every model and every seed sees the same split. */
const SPLIT_SEED = 1;

const heldOutOf = (count: number, holdout: number): number =>
  holdout === 0 ? 0 : Math.min(count - 1, Math.max(1, Math.round(count * holdout)));

/** The `--holdout` and `--fold` that give this dataset's split. */
export function splitOf({ recipe, split, offsets, trainingBins }: Divided): Required<Split> {
  const stated = recipe ?? split;
  if (stated) return { holdout: stated.holdout, fold: stated.fold ?? 0 };
  const trials = trainingBins.length;
  const heldOut = trainingBins.filter((bins) => bins === 0).length;
  return { holdout: trials === 1 ? 1 - trainingBins[0] / offsets[1] : heldOut / trials, fold: 0 };
}

/** Why the dataset cannot have so many folds; null if it can. */
export function foldProblem(dataset: Divided, folds: number): string | null {
  const trials = dataset.trainingBins.length;
  const { holdout } = splitOf(dataset);
  if (folds === 1) return null;
  if (dataset.test) return 'The source has "y_test", which is its one held-out set, so it has no folds.';
  if (trials === 1) return 'A lone trial holds out its end, so it has no folds.';
  if (holdout === 0) return 'Nothing is held out, so there are no folds. Hold out a share of the trials.';
  const heldOut = heldOutOf(trials, holdout);
  const most = Math.round(trials / heldOut);
  if (folds <= most) return null;
  const room = most === 1 ? 'only fold 0' : `${most} folds, numbered 0 to ${most - 1}`;
  return `With ${heldOut} of ${trials} trials held out, there is room for ${room}. Ask for fewer${heldOut > 1 ? ', or hold out a smaller share' : ''}.`;
}

export function requireFolds(dataset: Divided, folds: number): void {
  const problem = foldProblem(dataset, folds);
  if (problem) throw new UserError(problem);
}

/**
 * How many leading bins of each trial a fit may learn from. The session is cut into as many equal
 * stretches as there are trials to hold out, and each gives one at random: every n-th trial could fall
 * in step with the task. Each further fold takes the next trial of each stretch, going round, and none
 * from a stretch that is used up. A lone trial holds out its end.
 * @param observed [bins] 1 where a bin has data
 * @param run where windows overlap, each stretch gives about so many trials that follow each other
 * @param order the trials, as they follow each other
 */
export function splitTrials(
  offsets: Int32Array,
  { holdout, fold = 0 }: Split,
  observed: Uint8Array,
  { run = 1, order = range(offsets.length - 1) } = {},
): Int32Array {
  const training = lengthsOf(offsets);
  const trials = training.length;
  if (trials === 1) {
    for (let left = heldOutOf(sum(observed), holdout); left > 0;) left -= observed[--training[0]];
    return training;
  }
  const heldOut = heldOutOf(trials, holdout);
  const stretches = Math.min(heldOut, Math.max(1, Math.floor(heldOut / run)));
  const { uniform } = seededRandom(SPLIT_SEED);
  for (let stretch = 0; stretch < stretches; stretch++) {
    const share = (count: number): number[] =>
      [stretch, stretch + 1].map((edge) => Math.floor((edge * count) / stretches));
    const [[first, end], [before, after]] = [share(trials), share(heldOut)];
    const size = after - before;
    const runs = Math.ceil((end - first) / size);
    const drawn = Math.floor(uniform() * Math.floor((end - first) / size));
    if (fold >= runs) continue;
    const from = first + size * ((drawn + fold) % runs);
    for (const trial of order.slice(from, Math.min(end, from + size))) training[trial] = 0;
  }
  return training;
}

/** [bins] 1 where a bin has data and a fit may learn from it. */
export function trainingMask(
  offsets: Int32Array,
  trainingBins: Int32Array,
  observed: Uint8Array,
): Uint8Array {
  const mask = observed.slice();
  trainingBins.forEach((bins, trial) => mask.fill(0, offsets[trial] + bins, offsets[trial + 1]));
  return mask;
}
