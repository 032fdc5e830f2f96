// Trials of the data, each with a twin drawn from the model.
import { type LatentPath, lawRule, sampleLatents } from '../models/sample.ts';
import { transitionsOf } from '../models/transitions.ts';
import { range } from '../numerics/matrices.ts';
import { seededRandom } from '../numerics/random.ts';
import type { FittedPaths } from './linear-dynamics.ts';

/** Of one trial, at most this many bins are drawn. */
export const MOST_PATH_BINS = 3000;

export interface TrialPath extends LatentPath {
  /** Its index in the dataset. */
  trial: number;
}

export function trialPath({ model: { D }, offsets, z, x }: FittedPaths, trial: number): TrialPath {
  const [from, to] = [offsets[trial], Math.min(offsets[trial + 1], offsets[trial] + MOST_PATH_BINS)];
  return { trial, z: z.subarray(from, to), x: x.subarray(from * D, to * D) };
}

/** Trials spread evenly `among` these: as many as fit in `MOST_PATH_BINS`, from one up to `most`. */
export function spreadTrials(offsets: Int32Array, most: number, among = range(offsets.length - 1)): number[] {
  const room = Math.floor((MOST_PATH_BINS * (offsets.length - 1)) / offsets[offsets.length - 1]);
  const count = Math.max(1, Math.min(most, among.length, room));
  return range(count).map((i) => among[Math.floor(((i + 0.5) * among.length) / count)]);
}

/** The least and the greatest value of a latent, in some stretches of x [bins, D]. */
export function latentRange(stretches: Float64Array[], D: number, latent: number): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const x of stretches) {
    for (let at = latent; at < x.length; at += D) {
      if (x[at] < low) low = x[at];
      if (x[at] > high) high = x[at];
    }
  }
  return [low, high];
}

/**
 * A sample has its trial's length and inputs, and nothing else of it. It has `escaped`, and ends, where a
 * latent leaves the data's range by more than the width of that range and of the model's own first bin.
 */
export function sampledPaths(
  paths: FittedPaths,
  trials: number[],
  seed: number,
): (TrialPath & { escaped: boolean })[] {
  const { model, offsets, u } = paths;
  const { D, M, dynamics } = model;
  const ranges = range(D).map((latent) => latentRange([paths.x], D, latent));
  const margins = ranges.map(([low, high], d) =>
    Math.max(high - low, 4 * Math.sqrt(dynamics.Sigma0[d * D + d])),
  );
  const transitions = transitionsOf(model.law);
  const random = seededRandom(seed);
  return trials.map((trial) => {
    const bins = trialPath(paths, trial).z.length;
    const inputs = { u: u.subarray(offsets[trial] * M) };
    const { z, x } = sampleLatents(dynamics, lawRule(transitions, random), bins, random, inputs);
    const first = x.findIndex(
      (value, at) =>
        !(value >= ranges[at % D][0] - margins[at % D] && value <= ranges[at % D][1] + margins[at % D]),
    );
    const kept = first < 0 ? bins : Math.floor(first / D);
    return { trial, z: z.subarray(0, kept), x: x.subarray(0, kept * D), escaped: first >= 0 };
  });
}
