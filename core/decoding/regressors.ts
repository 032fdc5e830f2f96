// What the default decoder puts in its state, and takes out of the counts. Arrays are [bins, their own width].
import { fillUnflagged } from '../data/values.ts';
import { leadingEigenpairs } from '../numerics/eigen.ts';
import { flatten, matrixAt, range, whitener } from '../numerics/matrices.ts';
import { addProduct, columnsOf, crossProduct, productOf, rowsOf } from '../numerics/product.ts';
import { trialSpans } from '../ssm/series.ts';
import type { Block } from './movement.ts';

/** The training bins. Only those whose kinematics are `known` are learned from, and arrays are 0 in the others. */
export interface Rows extends Pick<Block, 'offsets'> {
  known: Uint8Array;
}

/** The state holds at most this many later bins, evenly spaced up to `ahead`. */
const MOST_AHEAD = 4;
/** In bins: the time constant over which shared noise is averaged. */
const SHARED_MEMORY = 3;

/** A copy with `fill` in the rows that are not flagged. */
export const masked = (values: Float64Array, flags: Uint8Array, fill = 0): Float64Array =>
  fillUnflagged(values.slice(), flags, fill);

/** Each column's Σ a b. */
function columnProducts(a: Float64Array, b: Float64Array, bins: number): Float64Array {
  const sums = new Float64Array(a.length / bins);
  for (let at = 0; at < a.length; at += sums.length)
    for (let i = 0; i < sums.length; i++) sums[i] += a[at + i] * b[at + i];
  return sums;
}

/** What least squares on the states leaves. */
function residuals(values: Float64Array, states: Float64Array, bins: number): Float64Array {
  const [S, width] = [states.length / bins, values.length / bins];
  const white = whitener(matrixAt(crossProduct(states, states, bins), S, S));
  const slopes = white
    .transpose()
    .mmul(white)
    .mmul(matrixAt(crossProduct(states, values, bins), S, width));
  const left = values.slice();
  addProduct(rowsOf(left, width), rowsOf(states, S), rowsOf(flatten(slopes.neg()), width), bins, width, S);
  return left;
}

/** The exponential mean of the earlier known bins of each stretch, from 0. @param memory its time constant, in bins */
export function runningMeans(rows: Rows, values: Float64Array, memory: number): Float64Array {
  const width = values.length / rows.known.length;
  const [means, running, rate] = [new Float64Array(values.length), new Float64Array(width), 1 / memory];
  for (const { from, to } of trialSpans(rows)) {
    running.fill(0);
    for (let row = from; row < to; row++) {
      if (!rows.known[row]) continue;
      for (let i = 0, at = row * width; i < width; i++, at++) {
        means[at] = running[i];
        running[i] += rate * (values[at] - running[i]);
      }
    }
  }
  return means;
}

/** The values of each of some later bins. One that is unknown, or past the stretch's end, gives way to the nearest before it. */
export function laterValues(rows: Rows, values: Float64Array, ahead: number): Float64Array[] {
  const width = values.length / rows.known.length;
  const count = Math.min(ahead, MOST_AHEAD);
  return range(count).map((i) => {
    const lead = Math.round(((i + 1) * ahead) / count);
    const later = new Float64Array(values.length);
    for (const { from, to } of trialSpans(rows)) {
      for (let row = from; row < to; row++) {
        if (!rows.known[row]) continue;
        let source = Math.min(row + lead, to - 1);
        while (!rows.known[source]) source--;
        for (let j = 0; j < width; j++) later[row * width + j] = values[source * width + j];
      }
    }
    return later;
  });
}

/** [N] The regression of each unit on its own running mean, with the states allowed for. */
export function historyWeights(
  rows: Rows,
  z: Float64Array,
  states: Float64Array,
  memory: number,
): Float64Array {
  const bins = rows.known.length;
  const past = residuals(runningMeans(rows, z, memory), states, bins);
  const own = columnProducts(past, past, bins);
  return columnProducts(past, z, bins).map((shared, n) => Math.min(1, Math.max(0, shared / own[n] || 0)));
}

/**
 * [bins, count] The leading principal components of the units' recent noise, each of variance 1. As part of the state,
 * lasting fluctuations that the units share are tracked, and not mistaken for movement.
 * @param used [N] 0 for a unit to leave out
 */
export function sharedNoise(
  rows: Rows,
  z: Float64Array,
  states: Float64Array,
  used: Uint8Array,
  count: number,
): Float64Array {
  const [bins, N] = [rows.known.length, used.length];
  const noise = residuals(z, states, bins);
  const scale = columnProducts(noise, noise, bins).map((square, n) =>
    used[n] && square > 0 ? square ** -0.5 : 0,
  );
  const recent = runningMeans(rows, noise, SHARED_MEMORY);
  for (let at = 0; at < recent.length; at += N) for (let n = 0; n < N; n++) recent[at + n] *= scale[n];
  const pairs = leadingEigenpairs(crossProduct(recent, recent, bins), N, count).filter(
    ({ value }) => value > 1e-9,
  );
  const directions = Float64Array.from(
    pairs.flatMap(({ value, vector }) => [...vector].map((entry) => entry * Math.sqrt(bins / value))),
  );
  return productOf(recent, columnsOf(directions, N), bins, pairs.length);
}
