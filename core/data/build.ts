// Session → dataset: select, bin, take square roots, project. Whatever is learned comes from training bins alone.
import { UserError } from '../errors.ts';
import { binBehaviour } from './behaviour.ts';
import { binPosition, offsetsOf } from './bins.ts';
import { checkTrials, checkUnits } from './checks.ts';
import { type BinRun, binSpikes, countSpikes, MAX_VALUES, rootCounts } from './counts.ts';
import { findCoverage } from './coverage.ts';
import type { Dataset, Population } from './dataset.ts';
import { fillGaps, sessionInputs } from './inputs.ts';
import { placeMarks } from './marks.ts';
import { fitPca, project } from './pca.ts';
import type { DatasetRecipe } from './recipe.ts';
import { type ResolvedRecipe, resolveRecipe, selectTrials, selectUnits } from './selection.ts';
import type { Session } from './session.ts';
import { splitTrials, trainingMask } from './split.ts';
import { selectionWarnings } from './warnings.ts';

const MAX_BINS = 5_000_000;
const MAX_UNITS = 10_000;

function checkSize(bins: number, units: number, { components, binSeconds }: ResolvedRecipe): void {
  if (bins > MAX_BINS || bins * Math.min(components, units) > MAX_VALUES) {
    throw new UserError(
      `This would make ${bins} bins of ${binSeconds} s, and a dataset holds at most ${MAX_BINS} bins and ${MAX_VALUES} values. The window and bin are in seconds: use longer bins, a shorter window or fewer components.`,
    );
  }
}

/** The candidates that pass, with their rates in the training bins. */
function chooseUnits(
  session: Session,
  candidates: number[],
  recipe: ResolvedRecipe,
  trainingRuns: BinRun[],
): { units: Population['units']; trains: Float64Array[] } {
  const seconds = trainingRuns.reduce((sum, run) => sum + run.bins, 0) * recipe.binSeconds;
  const rated = candidates.map((index) => ({
    ...session.units[index],
    rate: countSpikes(session.spikes[index], trainingRuns, recipe.binSeconds) / seconds,
  }));
  const kept = selectUnits(rated, recipe);
  if (kept.length === 0) {
    const fastest = rated.reduce((most, unit) => Math.max(most, unit.rate), 0);
    throw new UserError(
      `No chosen unit reaches the minimum rate of ${recipe.minRate} spikes/s in the training windows: the fastest fires ${fastest.toPrecision(3)}. Lower the minimum rate, or allow more units.`,
    );
  }
  if (kept.length > MAX_UNITS) {
    throw new UserError(
      `${kept.length} units pass, and the limit is ${MAX_UNITS}. Choose fewer areas or qualities.`,
    );
  }
  return {
    units: kept.map((index) => rated[index]),
    trains: kept.map((index) => session.spikes[candidates[index]]),
  };
}

/** @param progress takes the share that is done */
export function buildDataset(
  session: Session,
  request: DatasetRecipe,
  progress: (done: number) => void = () => {},
): Dataset {
  checkUnits(session.units, request);
  const tables = { ...session, coverage: findCoverage(session) };
  const recipe = resolveRecipe(tables, request);
  const selection = selectTrials(tables, recipe);
  checkTrials(tables, recipe, selection);

  const { kept, origins, lengths, recorded } = selection;
  const { binSeconds, window } = recipe;
  const rows = lengths.reduce((sum, length) => sum + length);
  checkSize(rows, session.units.length, recipe);
  const offsets = offsetsOf(lengths);
  const starts = Float64Array.from(origins, (origin) => origin + window[0]);
  const runOf = (trial: number, first: number, end: number): BinRun => ({
    start: starts[trial] + first * binSeconds,
    row: offsets[trial] + first,
    bins: end - first,
  });
  /** The recorded bins among so many leading bins of each trial. */
  const recordedRuns = (leading: ArrayLike<number>): BinRun[] =>
    recorded
      .flatMap((parts, trial) =>
        parts.map(([first, end]) => runOf(trial, first, Math.min(end, leading[trial]))),
      )
      .filter((run) => run.bins > 0);
  const runs = recordedRuns(lengths);
  const observed = new Uint8Array(rows);
  for (const { row, bins } of runs) observed.fill(1, row, row + bins);
  const trainingBins = splitTrials(offsets, recipe, observed);
  const training = trainingMask(offsets, trainingBins, observed);

  const warnings = selectionWarnings(tables, recipe, selection, observed);
  const windows = lengths.map((length, trial) => runOf(trial, 0, length));
  const inputs = sessionInputs(session, recipe, kept, windows, rows);
  if (inputs) warnings.push(...fillGaps(inputs, training));

  const { units, trains } = chooseUnits(session, selection.units, recipe, recordedRuns(trainingBins));
  progress(0.1);
  const spikes = binSpikes(trains, runs, binSeconds);
  progress(0.2);
  const roots = rootCounts(spikes, rows);
  const projection = fitPca(roots, training, recipe.components, (done) => progress(0.25 + 0.55 * done));
  const channels = projection.varianceExplained.length;
  if (channels === 0) {
    throw new UserError(
      'The counts are the same in every training bin. Choose more units, more trials or a longer window.',
    );
  }
  progress(0.9);
  const y = project(roots, projection);
  observed.forEach((flag, bin) => flag || y.fill(NaN, bin * channels, (bin + 1) * channels));

  if (channels < recipe.components) {
    warnings.push(
      `The units' counts have only ${channels} principal components, not the ${recipe.components} asked for.`,
    );
  }
  const { events, conditions } = recipe.align === null ? { events: [], conditions: [] } : session.trials;
  const { behaviour, notes } = binBehaviour(session.behaviour, windows, binSeconds, rows);
  return {
    name: session.name,
    simulated: session.simulated,
    recipe,
    y,
    channels,
    offsets,
    inputs,
    binSeconds,
    alignedTo: recipe.align,
    startSeconds: window[0],
    events: events.map(({ name, times }) => ({
      name,
      bins: Float64Array.from(kept, (trial, i) => binPosition(times[trial] - starts[i], binSeconds)),
    })),
    ...placeMarks(session, windows, binSeconds),
    trialNumbers: Int32Array.from(kept),
    ...(session.clock === 'session' && { sessionTimes: starts }),
    trainingBins,
    test: null,
    population: { units, projection, spikes },
    conditions: conditions.map(({ name, values }) => ({ name, values: kept.map((trial) => values[trial]) })),
    ...(behaviour.length > 0 && { behaviour }),
    notes: [...session.notes, ...notes],
    warnings,
  };
}
