import { seededRandom } from '../numerics/random.ts';

/** Fixed, so that every model and every seed sees the same split. */
const SPLIT_SEED = 1;

/**
 * How many leading bins of each trial a fit may learn from. The session is cut into as many equal
 * stretches as there are trials to hold out, and each gives one at random: every n-th trial could fall
 * in step with the task. A lone trial holds out its end.
 * @param observed [bins] 1 where a bin has data
 */
export function splitTrials(
  offsets: Int32Array,
  { holdout }: { holdout: number },
  observed: Uint8Array,
): Int32Array {
  const training = offsets.slice(1).map((end, trial) => end - offsets[trial]);
  const share = (count: number): number =>
    holdout === 0 ? 0 : Math.min(count - 1, Math.max(1, Math.round(count * holdout)));
  const trials = training.length;
  if (trials === 1) {
    let left = share(observed.reduce((sum, flag) => sum + flag, 0));
    while (left > 0) left -= observed[--training[0]];
    return training;
  }
  const { uniform } = seededRandom(SPLIT_SEED);
  const stretches = share(trials);
  for (let stretch = 0; stretch < stretches; stretch++) {
    const [first, end] = [stretch, stretch + 1].map((edge) => Math.floor((edge * trials) / stretches));
    training[first + Math.floor(uniform() * (end - first))] = 0;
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
