// Session → dataset: select, bin, take square roots, project. Whatever is learned comes from training bins alone.
import { UserError } from '../errors.ts';
import { binCount, binPosition, recordedBins } from './bins.ts';
import { checkTrials, checkUnits, trialWarnings } from './checks.ts';
import { type BinRun, binSpikes, countSpikes, MAX_VALUES, rootCounts } from './counts.ts';
import { findCoverage } from './coverage.ts';
import type { Dataset, Population } from './dataset.ts';
import { fillGaps, sessionInputs } from './inputs.ts';
import { fitPca, project } from './pca.ts';
import type { DatasetRecipe } from './recipe.ts';
import { hasWantedLabels, recordedSpans, resolveRecipe, selectTrials, selectUnits } from './selection.ts';
import type { Session } from './session.ts';
import { splitTrials, trainingMask } from './split.ts';

const MAX_BINS = 5_000_000;
const MAX_UNITS = 10_000;

function checkSize(bins: number, units: number, { components, binSeconds }: DatasetRecipe): void {
  if (bins > MAX_BINS || bins * Math.min(components, units) > MAX_VALUES) {
    throw new UserError(
      `This would make ${bins} bins of ${binSeconds} s, and a dataset holds at most ${MAX_BINS} bins and ${MAX_VALUES} values. The window and bin are in seconds: use longer bins, a shorter window or fewer components.`,
    );
  }
}

/** The units that pass, with their rates in the training bins. */
function chooseUnits(
  session: Session,
  recipe: DatasetRecipe,
  trainingRuns: BinRun[],
): { units: Population['units']; trains: Float64Array[] } {
  const seconds = trainingRuns.reduce((sum, run) => sum + run.bins, 0) * recipe.binSeconds;
  const rated = session.units.map((unit, index) => ({
    ...unit,
    rate: countSpikes(session.spikes[index], trainingRuns, recipe.binSeconds) / seconds,
  }));
  const kept = selectUnits(rated, recipe);
  if (kept.length === 0) {
    const fastest = rated.reduce(
      (most, unit) => (hasWantedLabels(unit, recipe) ? Math.max(most, unit.rate) : most),
      0,
    );
    throw new UserError(
      `No chosen unit reaches the minimum rate of ${recipe.minRate} spikes/s in the training windows: the fastest fires ${fastest.toPrecision(3)}. Lower the minimum rate, or allow more units.`,
    );
  }
  if (kept.length > MAX_UNITS) {
    throw new UserError(
      `${kept.length} units pass, and the limit is ${MAX_UNITS}. Choose fewer areas or qualities.`,
    );
  }
  return { units: kept.map((index) => rated[index]), trains: kept.map((index) => session.spikes[index]) };
}

export function buildDataset(session: Session, request: DatasetRecipe): Dataset {
  checkUnits(session.units, request);
  const tables = { units: session.units, trials: session.trials, coverage: findCoverage(session) };
  const recipe = resolveRecipe(tables, request);
  const selection = selectTrials(tables, recipe);
  checkTrials(tables, recipe, selection);

  const { kept, origins } = selection;
  const { binSeconds, window } = recipe;
  const length = binCount(window, binSeconds);
  checkSize(kept.length * length, session.units.length, recipe);
  const offsets = Int32Array.from({ length: kept.length + 1 }, (_, trial) => trial * length);
  const spans = recordedSpans(tables, recipe);
  const runs = origins.flatMap((origin, trial) =>
    recordedBins(spans, origin + window[0], binSeconds, length).map(([first, end]) => ({
      start: origin + window[0] + first * binSeconds,
      row: offsets[trial] + first,
      bins: end - first,
    })),
  );
  const observed = new Uint8Array(kept.length * length);
  for (const { row, bins } of runs) observed.fill(1, row, row + bins);

  const trainingBins = splitTrials(offsets, recipe.holdout, observed);
  const trainingRuns = runs
    .map((run) => ({
      ...run,
      bins: Math.min(run.bins, trainingBins[Math.floor(run.row / length)] - (run.row % length)),
    }))
    .filter((run) => run.bins > 0);
  const { units, trains } = chooseUnits(session, recipe, trainingRuns);
  const spikes = binSpikes(trains, runs, binSeconds);
  const roots = rootCounts(spikes, observed.length);
  const projection = fitPca(roots, trainingMask(offsets, trainingBins, observed), recipe.components);
  const channels = projection.varianceExplained.length;
  if (channels === 0) {
    throw new UserError(
      'The counts are the same in every training bin. Choose more units, more trials or a longer window.',
    );
  }
  const y = project(roots, projection);
  observed.forEach((flag, bin) => flag || y.fill(NaN, bin * channels, (bin + 1) * channels));

  const warnings = trialWarnings(recipe, selection, observed);
  const windows = origins.map((origin, trial) => ({
    start: origin + window[0],
    row: offsets[trial],
    bins: length,
  }));
  const inputs = sessionInputs(session, recipe, windows, observed.length);
  if (inputs) warnings.push(...fillGaps(inputs, trainingMask(offsets, trainingBins, observed)));
  if (channels < recipe.components) {
    warnings.push(
      `The units' counts have only ${channels} principal components, not the ${recipe.components} asked for.`,
    );
  }
  if (recipe.align === null && session.trials.start.length > 0) {
    warnings.push('The trials have no times, so the session is fitted as one continuous recording.');
  }
  const { events, conditions } = recipe.align === null ? { events: [], conditions: [] } : session.trials;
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
      bins: Float64Array.from(kept, (trial, i) =>
        binPosition(times[trial] - origins[i] - window[0], binSeconds),
      ),
    })),
    trialNumbers: Int32Array.from(kept),
    trainingBins,
    test: null,
    population: { units, projection, spikes },
    conditions: conditions.map(({ name, values }) => ({ name, values: kept.map((trial) => values[trial]) })),
    notes: session.notes,
    warnings,
  };
}
