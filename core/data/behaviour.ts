// Brings a behaviour series onto a dataset's bins, by its timestamps.
import { firstFrom } from './bins.ts';
import type { BinRun } from './counts.ts';
import type { BehaviourSeries } from './session.ts';

/** In an evenly sampled series, a step this many times the usual one is a gap. */
const GAP_STEPS = 5;
const STEPS_LOOKED_AT = 10_000;

/** The longest step that may be bridged. An uneven series, like a wheel's, is sampled when it changes: it has no gaps. */
function longestStep(timestamps: Float64Array): number {
  const length = Math.min(timestamps.length - 1, STEPS_LOOKED_AT);
  const steps = Float64Array.from({ length }, (_, i) => {
    const sample = Math.floor((i * (timestamps.length - 1)) / length);
    return timestamps[sample + 1] - timestamps[sample];
  }).sort();
  const even = steps[Math.floor(0.85 * length)] < 2 * steps[Math.floor(0.15 * length)];
  return even ? GAP_STEPS * steps[length >> 1] : Infinity;
}

/**
 * Each bin's mean of the straight lines between samples, so fast series are averaged and slow ones interpolated.
 * @returns [rows, columns]; NaN where the series covers less than half of a bin, and in rows of no run
 */
export function resampleBehaviour(
  { timestamps, values, columns }: BehaviourSeries,
  runs: BinRun[],
  binSeconds: number,
  rows: number,
): Float64Array {
  const width = columns.length;
  const binned = new Float64Array(rows * width).fill(NaN);
  const longest = longestStep(timestamps);
  for (const run of runs) {
    for (let bin = 0; bin < run.bins; bin++) {
      const start = run.start + bin * binSeconds;
      const stop = start + binSeconds;
      const first = Math.max(1, firstFrom(timestamps, start));
      for (let column = 0; column < width; column++) {
        let area = 0;
        let seconds = 0;
        for (let i = first; i < timestamps.length && timestamps[i - 1] < stop; i++) {
          const step = timestamps[i] - timestamps[i - 1];
          const from = Math.max(start, timestamps[i - 1]);
          const to = Math.min(stop, timestamps[i]);
          const before = values[(i - 1) * width + column];
          const change = values[i * width + column] - before;
          if (to <= from || step > longest || !Number.isFinite(change)) continue;
          area += (to - from) * (before + (change * ((from + to) / 2 - timestamps[i - 1])) / step);
          seconds += to - from;
        }
        if (seconds >= binSeconds / 2) binned[(run.row + bin) * width + column] = area / seconds;
      }
    }
  }
  return binned;
}
