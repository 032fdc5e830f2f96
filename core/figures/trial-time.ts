import type { Dataset, Timeline } from '../data/dataset.ts';
import { timeUnit } from './wording.ts';

export type Clock = Pick<Timeline, 'binSeconds' | 'startSeconds' | 'alignedTo'>;

export interface TrialTime {
  /** The time of a place in a trial, given in bins. */
  x: (bin: number) => number;
  unit: string;
  title: string;
}

export function trialTime({ binSeconds, startSeconds, alignedTo }: Clock): TrialTime {
  const { unit, time } = timeUnit(binSeconds);
  const firstBin = binSeconds === null ? 0 : startSeconds / binSeconds;
  return {
    // Plotly's paths are read as plain decimals, so rounding error near 0 must not print with an exponent.
    x: (bin) => time(Number((firstBin + bin).toFixed(6))),
    unit,
    title: `Time from ${alignedTo ?? 'the start of the trial'} (${unit})`,
  };
}

export const longestOf = (offsets: Int32Array): number =>
  offsets.reduce((most, end, i) => Math.max(most, end - (offsets[i - 1] ?? 0)), 0);

/** The trial to show unless the user chooses: the first that the fit did not learn all of, or else the first. */
export function firstHeldOut({ offsets, trainingBins }: Pick<Dataset, 'offsets' | 'trainingBins'>): number {
  return Math.max(
    0,
    trainingBins.findIndex((bins, trial) => bins < offsets[trial + 1] - offsets[trial]),
  );
}
