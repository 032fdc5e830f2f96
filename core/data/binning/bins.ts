// The arithmetic of time bins. A bin holds its start and not its end.
import { UserError } from '../../errors.ts';
import { type Spans, spansWithin } from '../session/spans.ts';

/**
 * Times this close below an edge are on it. Far above the rounding of a day's seconds in float64, and
 * far below any sampling interval.
 */
export const EDGE_TOLERANCE_SECONDS = 1e-9;

/** A time's place in bins. On an edge it is a whole number, which 0.06 / 0.02 alone is not. */
export function binPosition(seconds: number, binSeconds: number): number {
  const position = seconds / binSeconds;
  const edge = Math.round(position);
  return Math.abs(position - edge) * binSeconds <= EDGE_TOLERANCE_SECONDS ? edge + 0 : position;
}

/** How many whole bins the window holds. */
export function binCount([start, stop]: [number, number], binSeconds: number): number {
  if (stop <= start) {
    throw new UserError(`The window runs from ${start} to ${stop} s. Make it stop after it starts.`);
  }
  const bins = Math.floor(binPosition(stop - start, binSeconds));
  if (bins < 2) {
    throw new UserError(
      `The window from ${start} to ${stop} s holds fewer than two bins of ${binSeconds} s. Both are in seconds: widen the window or shorten the bins.`,
    );
  }
  return bins;
}

/** The most of a bin that may lie outside the recording. A bin with more would have too few spikes. */
export const UNRECORDED_SHARE = 0.1;

/** Of `bins` bins from `start`, the runs [first, end) that were recorded. */
export function recordedBins(
  spans: Spans,
  start: number,
  binSeconds: number,
  bins: number,
): [number, number][] {
  const edge = (time: number): number => (time - start) / binSeconds;
  return spansWithin(spans, start, start + bins * binSeconds)
    .map(([from, to]): [number, number] => [
      Math.ceil(edge(from) - UNRECORDED_SHARE) + 0,
      Math.floor(edge(to) + UNRECORDED_SHARE),
    ])
    .filter(([first, end]) => first < end);
}

/** The index of the first of the rising `times` that is `time` or later, searching from `low` up to `high`. */
export function firstFrom(times: ArrayLike<number>, time: number, low = 0, high = times.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** [trials + 1] Where each trial starts when they are laid end to end, and where the last one ends. */
export function offsetsOf(lengths: number[] | Float64Array): Int32Array {
  const offsets = new Int32Array(lengths.length + 1);
  lengths.forEach((length, trial) => (offsets[trial + 1] = offsets[trial] + length));
  return offsets;
}

/** [trials] The bins in each. */
export const lengthsOf = (offsets: Int32Array): Int32Array =>
  offsets.slice(1).map((end, trial) => end - offsets[trial]);

/** Consecutive bins of one trial. */
export interface BinRun {
  /** When the first of them starts, on the session's clock. */
  start: number;
  /** Its row in the dataset. */
  row: number;
  bins: number;
}

/** Where a dataset's bins lie. A row that is in no run has no data. */
export interface Bins {
  runs: BinRun[]; // in the order of their rows
  binSeconds: number;
  rows: number;
}
