// From a bin's counts to the observations that a decoder weighs.
import { trialSpans } from '../ssm/series.ts';
import { type Block } from './movement.ts';

export interface Features {
  roots: boolean;
  /** [N] The training means, after any root. */
  mean: Float64Array;
  /** [N] The share of its own running mean that is taken off each unit. */
  history: Float64Array;
  /** The weight of the newest bin in that running mean; 0 where none is taken off. */
  rate: number;
}

/**
 * Writes one bin's features. A missing count is taken to be its unit's mean.
 * @param running [N] each unit's running mean, which is moved on; 0 at a stretch's start
 */
export function writeFeatures(
  { roots, mean, history, rate }: Features,
  counts: Float64Array,
  from: number,
  running: Float64Array,
  out: Float64Array,
  outAt: number,
): void {
  const N = mean.length;
  for (let n = 0; n < N; n++) {
    const count = counts[(from + n) | 0];
    const value = (roots ? Math.sqrt(count) : count) - mean[n];
    out[(outAt + n) | 0] = Number.isNaN(value) ? 0 : value;
  }
  if (rate === 0) return;
  for (let n = 0; n < N; n++) {
    const value = out[(outAt + n) | 0];
    const past = running[n];
    out[(outAt + n) | 0] = value - history[n] * past;
    running[n] = past + rate * (value - past);
  }
}

/** [bins, N] */
export function featuresOf(features: Features, block: Block): Float64Array {
  const { N, counts } = block;
  const out = new Float64Array(counts.length);
  const running = new Float64Array(N);
  for (const { from, to } of trialSpans(block)) {
    running.fill(0);
    for (let row = from; row < to; row++) writeFeatures(features, counts, row * N, running, out, row * N);
  }
  return out;
}
