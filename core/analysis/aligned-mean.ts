import type { Timeline } from '../data/dataset.ts';

export interface AlignedMean {
  /** Where the first step begins, in bins from time 0. */
  start: number;
  /** [steps] The trials that reach each step. */
  counts: Int32Array;
  /** [steps, width] NaN where none does. */
  means: Float64Array;
}

/**
 * The mean over trials of values [bins, width], at each bin from time 0. Trials move by whole bins, to the nearest.
 * @param origins [trials] the place of time 0 in each
 * @param span the bins from time 0 to cover
 */
export function alignedMean(
  { offsets }: Pick<Timeline, 'offsets'>,
  values: Float64Array,
  trials: number[],
  origins: Float64Array,
  [from, to]: [number, number],
): AlignedMean {
  const width = values.length / offsets[offsets.length - 1];
  // Where all trials have one origin, the steps are their own bins. Otherwise an edge lies at time 0.
  const shared = trials.every((trial) => origins[trial] === origins[trials[0]]) ? origins[trials[0]] : 0;
  const start = Math.floor(from + shared + 1e-6) - shared;
  const counts = new Int32Array(Math.ceil(to - start - 1e-6));
  const sums = new Float64Array(counts.length * width);
  for (const trial of trials) {
    const first = offsets[trial] + Math.round(start + origins[trial]);
    const end = Math.min(counts.length, offsets[trial + 1] - first);
    for (let step = Math.max(0, offsets[trial] - first); step < end; step++) {
      counts[step]++;
      for (let i = 0; i < width; i++) sums[step * width + i] += values[(first + step) * width + i];
    }
  }
  return { start, counts, means: sums.map((total, at) => total / counts[Math.floor(at / width)]) };
}
