// Where a dataset's bins lie in its session, and which of them have data. Nothing here is learned from the data.
import type { Omissions } from '../dataset.ts';
import { runsWhere } from '../segments.ts';
import { UserError } from '../../errors.ts';
import { type BinRun, offsetsOf } from '../binning/bins.ts';
import { checkTrials } from './checks.ts';
import { MAX_VALUES } from '../binning/counts.ts';
import { excludedUnits } from './filters.ts';
import { omissionsOf } from './omissions.ts';
import { heldOutRun, sharedRows } from '../splits/overlap.ts';
import type { DatasetRecipe } from './recipe.ts';
import { type ResolvedRecipe, resolveRecipe, selectTrials, type TrialSelection } from './selection.ts';
import type { Session } from '../session/session.ts';
import { splitInRuns, splitTrials, trainingMask } from '../splits/split.ts';
import { type SessionTables, tablesOf } from './tables.ts';

const MAX_BINS = 5_000_000;

export interface Layout {
  tables: SessionTables;
  recipe: ResolvedRecipe;
  selection: TrialSelection;
  offsets: Int32Array; // as in a dataset
  trainingBins: Int32Array;
  /** Each trial's bins. */
  windows: BinRun[];
  /** [bins] 1 where a bin has data. */
  observed: Uint8Array;
  /** [bins] 1 where a fit may also learn from it. */
  training: Uint8Array;
  /** As in a dataset, but empty where there are none. */
  withheld: Int32Array;
  omissions?: Omissions;
}

function checkSize(bins: number, channels: number, binSeconds: number): void {
  if (bins > MAX_BINS || bins * channels > MAX_VALUES) {
    throw new UserError(
      `This would make ${bins} bins of ${binSeconds} s, and a dataset holds at most ${MAX_BINS} bins and ${MAX_VALUES} values. The window and bin are in seconds: use longer bins, a shorter window or fewer components.`,
    );
  }
}

/** The runs of the bins that `mask` marks. */
export function runsOf({ offsets, windows, recipe }: Layout, mask: Uint8Array): BinRun[] {
  return runsWhere(offsets, (bin) => mask[bin]).map(({ trial, from, to }) => ({
    start: windows[trial].start + (from - offsets[trial]) * recipe.binSeconds,
    row: from,
    bins: to - from,
  }));
}

export function layOut(session: Session, request: DatasetRecipe): Layout {
  const tables = tablesOf(session);
  const recipe = resolveRecipe(tables, request);
  const selection = selectTrials(tables, recipe);
  checkTrials(tables, recipe, selection);

  const { origins, lengths, recorded, units } = selection;
  const rows = lengths.reduce((sum, length) => sum + length);
  const channels = session.signals ? units.length : Math.min(recipe.components ?? Infinity, units.length);
  checkSize(rows, channels, recipe.binSeconds);
  const offsets = offsetsOf(lengths);
  const windows = lengths.map((bins, trial) => ({
    start: origins[trial] + recipe.window[0],
    row: offsets[trial],
    bins,
  }));
  const observed = new Uint8Array(rows);
  recorded.forEach((runs, trial) => {
    for (const [first, end] of runs) observed.fill(1, offsets[trial] + first, offsets[trial] + end);
  });
  // A made-up clock keeps each window within its own trial.
  const timed = tables.clock === 'session' && windows.length > 1;
  const run = timed ? heldOutRun(windows, recipe.binSeconds) : 1;
  const trainingBins =
    run > 1 ? splitInRuns(offsets, recipe, origins, run) : splitTrials(offsets, recipe, observed);
  const withheld = timed ? sharedRows(windows, recipe.binSeconds, trainingBins) : new Int32Array();
  const training = trainingMask(offsets, trainingBins, observed);
  for (const row of withheld) training[row] = 0;
  if (withheld.length > 0 && !training.includes(1)) {
    throw new UserError(
      'The windows overlap so much that the held-out trials hold every moment of the others. Shorten the window, or hold out a smaller share.',
    );
  }
  const omitted = omissionsOf(recipe, {
    marks: tables.badTrials,
    bad: selection.leftOut.bad,
    excluded: excludedUnits(session.units, recipe),
    unstable: selection.unstable.map((unit) => session.units[unit]),
  });
  return {
    tables,
    recipe,
    selection,
    offsets,
    trainingBins,
    windows,
    observed,
    training,
    withheld,
    ...omitted,
  };
}
