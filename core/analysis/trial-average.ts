// Means over trials, along the time in a trial.
import { range } from '../numerics/matrices.ts';

/** A time step is kept if this share of the trials have it. */
const LEAST_COVERAGE = 0.25;

/** Adds a bin's values to `sums` [columns]. False for a bin with no data, which adds nothing. */
export type AddBin = (bin: number, sums: Float64Array) => boolean;

export interface AverageStep {
  /** The middle of the bins that it pools, in bins from the trial's start. */
  centre: number;
  trials: number;
  /** [columns] null where too few trials have data. */
  mean: number[] | null;
  /** [columns] The standard error over trials; null with fewer than two. */
  sem: number[] | null;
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
): AverageStep[] {
  const longest = trials.reduce((most, trial) => Math.max(most, offsets[trial + 1] - offsets[trial]), 0);
  const steps = Math.ceil(longest / stride);
  const counts = new Int32Array(steps);
  const [means, squares, own] = [steps * columns, steps * columns, columns].map((n) => new Float64Array(n));
  for (const trial of trials) {
    const end = offsets[trial + 1];
    for (let step = 0, bin = offsets[trial]; bin < end; step++) {
      let seen = 0;
      for (const stop = Math.min(bin + stride, end); bin < stop; bin++) if (add(bin, own)) seen++;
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
  const least = Math.max(1, LEAST_COVERAGE * trials.length);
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
