// Means over trials, along the time in a trial.
import { range } from '../../numerics/matrices.ts';

/** A time step is kept if it has this share of the trials that the fullest step has. */
const LEAST_COVERAGE = 0.25;

/** Adds a bin's values to `sums` [columns]. False for a bin with no data, which adds nothing. */
export type AddBin = (bin: number, sums: Float64Array) => boolean;

export interface AverageStep {
  /** The middle of the bins that it pools, in bins from the start of the frame. */
  centre: number;
  trials: number;
  /** [columns] null where too few trials have data. */
  mean: number[] | null;
  /** [columns] The standard error over trials; null with fewer than two. */
  sem: number[] | null;
}

/** A common time axis. */
export interface Frame {
  bins: number;
  /** Where a trial's first bin lies on it. Bins outside it are left out. */
  startOf: (trial: number) => number;
}

/**
 * @param trials indices into `offsets`
 * @param stride bins to a step. A trial counts once in a step, with its mean over those bins.
 */
export function trialAverage(
  offsets: Int32Array,
  trials: number[],
  stride: number,
  columns: number,
  add: AddBin,
  { bins, startOf }: Frame,
): AverageStep[] {
  const endOf = (trial: number): number =>
    Math.min(bins, startOf(trial) + offsets[trial + 1] - offsets[trial]);
  const longest = trials.reduce((most, trial) => Math.max(most, endOf(trial)), 0);
  const steps = Math.ceil(longest / stride);
  const counts = new Int32Array(steps);
  const [means, squares, own] = [steps * columns, steps * columns, columns].map((n) => new Float64Array(n));
  for (const trial of trials) {
    const [shift, end] = [offsets[trial] - startOf(trial), endOf(trial)];
    for (let place = Math.max(0, startOf(trial)); place < end;) {
      const step = Math.floor(place / stride);
      let seen = 0;
      for (const stop = Math.min((step + 1) * stride, end); place < stop; place++)
        if (add(place + shift, own)) seen++;
      if (seen === 0) continue;
      const weight = 1 / ++counts[step];
      for (let c = 0, at = step * columns; c < columns; c++, at++) {
        const gap = own[c] / seen - means[at];
        means[at] += weight * gap;
        squares[at] += (1 - weight) * gap * gap;
        own[c] = 0;
      }
    }
  }
  const least = Math.max(1, LEAST_COVERAGE * Math.max(...counts));
  return range(counts.findLastIndex((count) => count >= least) + 1).map((step) => {
    const n = counts[step];
    const row = (values: Float64Array): number[] => [
      ...values.subarray(step * columns, (step + 1) * columns),
    ];
    return {
      centre: (step * stride + Math.min((step + 1) * stride, longest)) / 2,
      trials: n,
      mean: n >= least ? row(means) : null,
      sem: n >= Math.max(least, 2) ? row(squares).map((total) => Math.sqrt(total / (n - 1) / n)) : null,
    };
  });
}
