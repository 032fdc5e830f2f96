// Tells, by content alone, which of a source's trials a saved fit has learned from.
import { firstFrom, lengthsOf } from '../data/binning/bins.ts';
import { unite } from '../data/session/spans.ts';
import type { Dataset } from '../data/dataset.ts';
import { splitTrials } from '../data/splits/split.ts';
import { trialOf } from '../ssm/series.ts';
import { range } from '../numerics/matrices.ts';
import { trialDigest } from '../store/saved-fit.ts';

/** A trial whose bins change this often, or in a short one all the time, is in no other recording by chance. */
const LEAST_CHANGES = 10;
/** As a share of a bin: windows that touch share no time. */
const TOUCHING = 1e-4;

function isTelling(dataset: Dataset, trial: number): boolean {
  const [{ y }, { channels }] = [trialOf(dataset, trial), dataset];
  const steps = y.length / channels - 1;
  let changes = 0;
  for (let at = channels; at < y.length && changes < LEAST_CHANGES; at += channels)
    if (y.subarray(at, at + channels).some((value, k) => Math.abs(value - y[at - channels + k]) > 0))
      changes++;
  return changes >= Math.min(LEAST_CHANGES, Math.max(1, steps));
}

/**
 * The trials whose digests are among a fit's. There are none unless they show the recording to be the same: silent trials
 * are alike in all recordings.
 */
export function learnedTrials(dataset: Dataset, digests: string[]): number[] {
  const learned = new Set(digests);
  const own = range(dataset.offsets.length - 1).map((trial) => trialDigest(dataset, trial));
  const trials = [...own.keys()].filter((trial) => learned.has(own[trial]));
  const holdsAll = learned.size > 1 && new Set(trials.map((trial) => own[trial])).size === learned.size;
  return holdsAll || trials.some((trial) => isTelling(dataset, trial)) ? trials : [];
}

/** [trials] How many bins of each were learned from, if any were. The end of a lone trial was held out. */
function learnedLengths({ offsets, y, channels, recipe }: Dataset): Int32Array {
  if (offsets.length > 2 || !recipe) return lengthsOf(offsets);
  const observed = new Uint8Array(offsets[1]).map((_, bin) => Number(!Number.isNaN(y[bin * channels])));
  return splitTrials(offsets, recipe, observed);
}

/**
 * [trials] Whether each of `dataset` shares time with one of the `learned` trials of `reference`, another cut of its source.
 * With no clock between trials, windows in one trial count as sharing it.
 */
export function trialsSharingTime(dataset: Dataset, reference: Dataset, learned: number[]): boolean[] {
  const [starts, fitted, bin] = [dataset.sessionTimes, reference.sessionTimes, dataset.binSeconds];
  if (!starts || !fitted || bin === null) {
    const numbers = new Set(learned.map((trial) => reference.trialNumbers[trial]));
    return Array.from(dataset.trialNumbers, (number) => numbers.has(number));
  }
  const lengths = learnedLengths(reference);
  const spans = unite(learned.map((trial) => [fitted[trial], fitted[trial] + lengths[trial] * bin]));
  const stops = spans.map(([, stop]) => stop);
  return Array.from(lengthsOf(dataset.offsets), (bins, trial) => {
    const next = spans[firstFrom(stops, starts[trial] + TOUCHING * bin)];
    return next !== undefined && next[0] < starts[trial] + (bins - TOUCHING) * bin;
  });
}
