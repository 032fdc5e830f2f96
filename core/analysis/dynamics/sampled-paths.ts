// Trials of the data, each with a twin drawn from the model.
import { latentBounds, runsAwayAt } from '../../ssm/sampling/reach.ts';
import { type LatentPath, transitionRule, sampleLatents } from '../../ssm/sampling/sample.ts';
import { softmaxForm } from '../../ssm/transitions/transitions.ts';
import { range } from '../../numerics/matrices.ts';
import { seededRandom } from '../../numerics/random.ts';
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

/** A sample has its trial's length and inputs, and nothing else of it. It has `escaped`, and ends, where it runs away. */
export function sampledPaths(
  paths: FittedPaths,
  trials: number[],
  seed: number,
): (TrialPath & { escaped: boolean })[] {
  const { model, offsets, u } = paths;
  const { D, M, dynamics } = model;
  const bounds = latentBounds(model, paths.x);
  const transitions = softmaxForm(model.transitions);
  const random = seededRandom(seed);
  return trials.map((trial) => {
    const bins = trialPath(paths, trial).z.length;
    const inputs = { u: u.subarray(offsets[trial] * M) };
    const { z, x } = sampleLatents(dynamics, transitionRule(transitions, random), bins, random, inputs);
    const first = runsAwayAt(x, bounds);
    const kept = first ?? bins;
    return { trial, z: z.subarray(0, kept), x: x.subarray(0, kept * D), escaped: first !== null };
  });
}
