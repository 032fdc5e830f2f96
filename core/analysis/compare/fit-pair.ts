// Two fits of the same trials, set against each other.
import type { Dataset } from '../../data/dataset.ts';
import { EMISSION_FAMILIES } from '../../ssm/emissions/families.ts';
import type { FitSpec } from '../../ssm/spec.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { type Estimate, pairedInterval } from '../../numerics/paired-interval.ts';
import type { StateAnalyses } from '../results.ts';
import { matchStates, type StateMatch } from '../../numerics/state-match.ts';

export interface Side {
  name: string;
  z: Int32Array;
  analyses: StateAnalyses;
  /** What the user calls its states. */
  stateNames?: string[];
  emissions: FitSpec['emissions'];
  /** Its held-out scores; null where it has none that compare. */
  perTrial: ArrayLike<number> | null;
}

export interface FitPair {
  sides: [Side, Side];
  match: StateMatch;
  /** The first's score less the second's, in nats a trial, or a block of a lone trial's end. A sentence says why there is none. */
  difference: (Estimate & { unit: 'trial' | 'block'; trials: number[]; perTrial: number[] }) | string;
}

export const OTHER_EMISSIONS = 'A Gaussian score is a density, and any other the probability of counts.';

/** Whether two families' scores compare, as those of all families of counts do. */
export const scoreAlike = (a: Pick<FitSpec, 'emissions'>, b: Pick<FitSpec, 'emissions'>): boolean =>
  EMISSION_FAMILIES[a.emissions].counts === EMISSION_FAMILIES[b.emissions].counts;

type Split = Pick<Dataset, 'offsets' | 'trainingBins' | 'trialNumbers'> & {
  test: { offsets: Int32Array } | null;
};

/** The row in the source, or in its test set, of each trial that a fit is scored on. From 0. */
export function heldOutTrials({ offsets, trainingBins, trialNumbers, test }: Split): number[] {
  if (test) return range(test.offsets.length - 1);
  return [...trialNumbers].filter((_, trial) => trainingBins[trial] < offsets[trial + 1] - offsets[trial]);
}

/** @param trials as from `heldOutTrials` */
export function pairFits(first: Side, second: Side, trials: number[]): FitPair {
  const pair = { sides: [first, second] as [Side, Side], match: matchStates(first.z, second.z) };
  const [a, b] = [first.perTrial, second.perTrial];
  if (!a || !b)
    return {
      ...pair,
      difference: 'Scores compare only between fits that learned from these trials, and held some out.',
    };
  if (!scoreAlike(first, second))
    return { ...pair, difference: `These scores do not compare. ${OTHER_EMISSIONS}` };
  // One of them may have been stored with a single score for all the blocks.
  const perTrial = a.length === b.length ? range(a.length).map((i) => a[i] - b[i]) : [sum(a) - sum(b)];
  const unit = perTrial.length > 1 && new Set(trials).size === 1 ? 'block' : 'trial';
  const numbers = unit === 'block' ? range(perTrial.length) : trials.slice(0, perTrial.length);
  const each = perTrial.map(() => 1);
  return { ...pair, difference: { ...pairedInterval(perTrial, each), unit, trials: numbers, perTrial } };
}
