// What the figures share that split the trials by a trial column.
import { type AddBin, type AverageStep, trialAverage } from '../analysis/trial-average.ts';
import { type TrialGroup, trialGroups } from '../analysis/trial-groups.ts';
import type { Dataset, Timeline } from '../data/dataset.ts';
import { longestOf } from './trial-time.ts';
import { counted } from './wording.ts';

export type GroupedTrials = Timeline & Pick<Dataset, 'conditions'>;

/** Longer trials have their bins pooled. */
const MOST_STEPS = 250;

export interface Grouping {
  groups: TrialGroup[];
  /** "left (n = 40)" for each group; empty where the trials are not split. */
  titles: string[];
  /** "120 trials, by choice". */
  summary: string;
}

export function groupingOf(dataset: GroupedTrials, column: string | null): Grouping {
  const groups = trialGroups(dataset, column);
  const split = groups.length > 1;
  return {
    groups,
    titles: groups.map(({ label, trials }) => (split ? `${label} (n = ${trials.length})` : '')),
    summary: `n = ${counted(dataset.trialNumbers.length, 'trial')}${split ? `, by ${column}` : ''}`,
  };
}

/** Each group's mean over time, the bins that they span, and sentences for the caption. */
export function groupAverages(
  { offsets }: Timeline,
  groups: TrialGroup[],
  columns: number,
  add: AddBin,
): { averages: AverageStep[][]; bins: number; notes: string } {
  const longest = longestOf(offsets);
  const stride = Math.ceil(longest / MOST_STEPS);
  const averages = groups.map(({ trials }) => trialAverage(offsets, trials, stride, columns, add));
  const uneven = offsets[offsets.length - 1] < longest * (offsets.length - 1);
  return {
    averages,
    bins: Math.min(longest, stride * Math.max(1, ...averages.map((steps) => steps.length))),
    notes:
      (stride > 1 ? ` Each point pools ${stride} bins.` : '') +
      (uneven
        ? ' Trials differ in length: a time is drawn while a quarter of the trials last, from those alone.'
        : ''),
  };
}
