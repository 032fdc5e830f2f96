// What the user should know of a dataset's trials and units before trusting a fit.
import { sum } from '../../numerics/dense.ts';
import { roughly, sentences } from '../values.ts';
import { listUnits, omissionWarnings } from './checks.ts';
import { wantedUnits } from './filters.ts';
import type { Layout } from './layout.ts';
import type { TrialSelection } from './selection.ts';
import { DEFAULT_BIN_SECONDS, TRIAL_STOP } from './windows.ts';

function overlapCount({ origins, lengths }: TrialSelection, binSeconds: number): number {
  const windows = origins
    .map((origin, trial) => [origin, origin + lengths[trial] * binSeconds])
    .sort(([a], [b]) => a - b);
  return windows.filter(([start], i) => i > 0 && start < windows[i - 1][1] - 1e-6).length;
}

export function selectionWarnings(layout: Layout): string[] {
  const { tables, recipe, selection, observed, withheld, omissions } = layout;
  const { units, trials, clock, timeStep } = tables;
  const { align, until } = recipe;
  const { kept, leftOut } = selection;
  const chosen = kept.length + leftOut.noEvent + leftOut.tooShort + leftOut.notRecorded;
  const present = new Set([...selection.units, ...selection.unstable]);
  const wanted = wantedUnits(units, recipe);
  const absent = units.filter((_, index) => wanted[index] && !present.has(index));
  const unstopped = [align, until].includes(TRIAL_STOP)
    ? kept.filter((row) => Number.isNaN(trials.stop[row]))
    : [];
  const missing = observed.length - sum(observed);
  const overlaps = clock === 'trials' ? 0 : overlapCount(selection, recipe.binSeconds);
  return sentences(
    ...omissionWarnings(omissions),
    leftOut.noEvent > 0 &&
      `Trials with no ${until === null ? align : `${align} or no ${until}`} were left out: ${leftOut.noEvent} of ${chosen}.`,
    leftOut.tooShort > 0 &&
      `Trials with fewer than two bins were left out: ${leftOut.tooShort} of ${chosen}.`,
    leftOut.notRecorded > 0 &&
      `Trials whose window was not recorded were left out: ${leftOut.notRecorded} of ${chosen}.`,
    unstopped.length > 0 &&
      `Trials with no stop time were taken to end as the next begins: ${unstopped.length} of ${kept.length}.`,
    absent.length > 0 &&
      `Units that were recorded in only part of the windows were left out, since their coming and going would pass for states: ${listUnits(absent)}. To keep them, choose the trials in which they were recorded.`,
    missing > 0 &&
      `Bins in which a unit was not being recorded are treated as missing, not as silence: ${missing} of ${observed.length}. The states there are the model's guesses; a window within the recorded time avoids them.`,
    overlaps > 0 &&
      `The window overlaps that of the trial before on ${overlaps} of ${kept.length} trials. Those moments count more than once; a shorter window avoids it.`,
    withheld.length > 0 &&
      `Bins of training trials that share time with a held-out trial are kept from the fit, so that the score is of new data alone: ${withheld.length}.`,
    selection.explained.length > 0 &&
      `Units that are silent for a long part of the session were kept, since other units or the source's labels change with them: ${listUnits(selection.explained.map((unit) => units[unit]))}. If they drifted, leave them out by id (--exclude-units).`,
    timeStep &&
      timeStep.seconds > DEFAULT_BIN_SECONDS &&
      `The spike times come in steps of ${roughly(timeStep.seconds, 7)} s, so nothing faster can be seen.`,
    align === null &&
      trials.start.length > 0 &&
      'The trials have no times, so the session is fitted as one continuous recording.',
  );
}
