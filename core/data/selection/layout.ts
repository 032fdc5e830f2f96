// Where a dataset's bins lie in its session, and which of them have data. Nothing here is learned from the data.
import { UserError } from '../../errors.ts';
import { sum } from '../../numerics/dense.ts';
import { range } from '../../numerics/matrices.ts';
import { type BinRun, type Bins, offsetsOf } from '../binning/bins.ts';
import { MAX_VALUES } from '../binning/counts.ts';
import type { Omissions } from '../dataset.ts';
import { runsWhere } from '../segments.ts';
import type { Session } from '../session/session.ts';
import { heldOutRun, sharedRows } from '../splits/overlap.ts';
import { splitTrials, trainingMask } from '../splits/split.ts';
import { checkedSelection, omissionsOf } from './checks.ts';
import type { DatasetRecipe } from './recipe.ts';
import type { ResolvedRecipe, TrialSelection } from './selection.ts';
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

/** The bins that `mask` marks. */
export function binsWhere({ offsets, windows, recipe: { binSeconds } }: Layout, mask: Uint8Array): Bins {
  const runs = runsWhere(offsets, (bin) => mask[bin]).map(({ trial, from, to }) => ({
    start: windows[trial].start + (from - offsets[trial]) * binSeconds,
    row: from,
    bins: to - from,
  }));
  return { runs, binSeconds, rows: mask.length };
}

export function layOut(session: Session, request: DatasetRecipe): Layout {
  const tables = tablesOf(session);
  const { recipe, selection } = checkedSelection(tables, request);

  const { origins, lengths, recorded, units } = selection;
  const rows = sum(lengths);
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
  const order = range(origins.length).sort((a, b) => origins[a] - origins[b]);
  const trainingBins = splitTrials(offsets, recipe, observed, run > 1 ? { run, order } : {});
  const withheld = timed ? sharedRows(windows, recipe.binSeconds, trainingBins) : new Int32Array();
  const training = trainingMask(offsets, trainingBins, observed);
  for (const row of withheld) training[row] = 0;
  if (withheld.length > 0 && !training.includes(1)) {
    throw new UserError(
      'The windows overlap so much that the held-out trials hold every moment of the others. Shorten the window, or hold out a smaller share.',
    );
  }
  const unstable = selection.unstable.map((unit) => session.units[unit]);
  const omissions = omissionsOf(tables, recipe, selection.leftOut.bad, unstable);
  const bins = { offsets, trainingBins, windows, observed, training, withheld };
  return { tables, recipe, selection, ...bins, omissions };
}
