// A continuous recording's held-out end is scored in blocks of time, each of which stands in for a trial.
// A fit that was stored with one score for the whole end compares with others by their totals.
import { sum } from '../../numerics/dense.ts';
import type { HeldOutData } from './held-out.ts';

/** @param trials the trial of each score */
export const areBlocks = (trials: number[]): boolean =>
  trials.length > 1 && trials.every((trial) => trial === trials[0]);

/** The fits as they are if each has a score for each block, and otherwise with one score each. */
export function inSameBlocks<Fit extends { perTrial: number[]; data: HeldOutData }>(fits: Fit[]): Fit[] {
  const lengths = new Set(fits.flatMap(({ perTrial, data }) => [perTrial.length, data.trials.length]));
  if (lengths.size === 1 || fits.some(({ data }) => new Set(data.trials).size > 1)) return fits;
  return fits.map((fit) => ({
    ...fit,
    perTrial: [sum(fit.perTrial)],
    data: {
      ...fit.data,
      trials: fit.data.trials.slice(0, 1),
      bins: [sum(fit.data.bins)],
      baselines: fit.data.baselines.map(({ name, perTrial }) => ({ name, perTrial: [sum(perTrial)] })),
    },
  }));
}
