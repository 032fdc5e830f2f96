// The numbers that sum a fit up.
import { forEachRun } from '../../data/segments.ts';
import type { Series } from '../../data/dataset.ts';

export function countActiveStates(z: Int32Array, K: number): number {
  const bins = new Int32Array(K);
  for (const state of z) bins[state]++;
  return bins.filter((count) => count >= 0.01 * z.length).length;
}

/** In bins. A stay ends at a switch, or with its trial. */
export function medianDwell(z: Int32Array, series: Series): number {
  const stays: number[] = [];
  forEachRun(z, (_, from, to) => stays.push(to - from), series.offsets);
  const sorted = Int32Array.from(stays).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
