// What the user should know of a dataset's trials and units before trusting a fit.
import { listUnits } from './checks.ts';
import { wantedUnits } from './filters.ts';
import type { Layout } from './layout.ts';
import { omissionWarnings } from './omissions.ts';
import type { TrialSelection } from './selection.ts';
import { TRIAL_STOP } from './windows.ts';

function overlapCount({ origins, lengths }: TrialSelection, binSeconds: number): number {
  const windows = origins
    .map((origin, trial) => [origin, origin + lengths[trial] * binSeconds])
    .sort(([a], [b]) => a - b);
  return windows.filter(([start], i) => i > 0 && start < windows[i - 1][1] - 1e-6).length;
}

export function selectionWarnings({ tables, recipe, selection, observed, omissions }: Layout): string[] {
  const { units, trials, clock } = tables;
  const { align, until } = recipe;
  const { kept, leftOut } = selection;
  const chosen = kept.length + leftOut.noEvent + leftOut.tooShort + leftOut.notRecorded;
  const present = new Set(selection.units);
  const wanted = wantedUnits(units, recipe);
  const absent = units.filter((_, index) => wanted[index] && !present.has(index));
  const unstopped = [align, until].includes(TRIAL_STOP)
    ? kept.filter((row) => Number.isNaN(trials.stop[row]))
    : [];
  const missing = observed.reduce((sum, flag) => sum + 1 - flag, 0);
  const overlaps = clock === 'trials' ? 0 : overlapCount(selection, recipe.binSeconds);
  const sentences: [count: number, sentence: string][] = [
    [
      leftOut.noEvent,
      `Trials with no ${until === null ? align : `${align} or no ${until}`} were left out: ${leftOut.noEvent} of ${chosen}.`,
    ],
    [leftOut.tooShort, `Trials with fewer than two bins were left out: ${leftOut.tooShort} of ${chosen}.`],
    [
      leftOut.notRecorded,
      `Trials whose window was not recorded were left out: ${leftOut.notRecorded} of ${chosen}.`,
    ],
    [
      unstopped.length,
      `Trials with no stop time were taken to end as the next begins: ${unstopped.length} of ${kept.length}.`,
    ],
    [
      absent.length,
      `Units that were recorded in only part of the windows were left out, since their coming and going would pass for states: ${listUnits(absent)}. To keep them, choose the trials in which they were recorded.`,
    ],
    [
      missing,
      `Bins in which a unit was not being recorded are treated as missing, not as silence: ${missing} of ${observed.length}. The states there are the model's guesses; a window within the recorded time avoids them.`,
    ],
    [
      overlaps,
      `The window overlaps that of the trial before on ${overlaps} of ${kept.length} trials. Those spikes count twice, which can flatter the held-out score; a shorter window avoids it.`,
    ],
    [
      align === null ? trials.start.length : 0,
      'The trials have no times, so the session is fitted as one continuous recording.',
    ],
  ];
  return [
    ...omissionWarnings(omissions),
    ...sentences.flatMap(([count, sentence]) => (count > 0 ? [sentence] : [])),
  ];
}
