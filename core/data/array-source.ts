// Observations that come ready to fit.
import { UserError } from '../errors.ts';
import { arrayTables, selectArrays, unitsOfArrays } from './selection/array-selection.ts';
import { listUnits } from './selection/checks.ts';
import type { ArraySource, Dataset } from './dataset.ts';
import { lapsedColumns } from './session/drift.ts';
import { fillGaps } from './binning/inputs.ts';
import { type ArraySelection, datasetRecipe } from './selection/recipe.ts';
import { OUTLYING_DEVIATIONS, outlyingColumns } from './splits/outliers.ts';
import { type Split, splitTrials, trainingMask } from './splits/split.ts';

/** With a test set of its own, no trial is held out. */
export function datasetFromArrays(
  whole: ArraySource,
  split: Split,
  selection: Partial<ArraySelection> = {},
): Dataset & { split: Split } {
  const source = selectArrays(whole, selection);
  const { holdout } = split;
  const { y, channels, offsets, test } = source;
  const observed = new Uint8Array(y.length / channels);
  for (let i = 0; i < y.length; i++) if (!Number.isNaN(y[i])) observed[Math.floor(i / channels)] = 1;
  const trainingBins = splitTrials(offsets, test ? { holdout: 0 } : split, observed);
  const training = trainingMask(offsets, trainingBins, observed);
  for (let channel = 0; channel < channels; channel++) {
    if (training.some((flag, bin) => flag && !Number.isNaN(y[bin * channels + channel]))) continue;
    throw new UserError(
      `Column ${source.units?.[channel].id ?? channel} of "y" is NaN in every training bin, so nothing can be learned of it. Leave that column out (--exclude-units).`,
    );
  }
  const filled = fillGaps(source, training);
  const warnings = [...source.warnings, ...filled.warnings];
  const lapsed = arrayTables(source).holdsCounts ? lapsedColumns(source) : [];
  const units = unitsOfArrays(source);
  const named = (columns: number[]): string => listUnits(columns.map((column) => units[column]));
  if (lapsed.length > 0) {
    warnings.push(
      `Channels appear or vanish during the recording, which would pass for a change of state: ${named(lapsed)}. An array source is fitted as it is, so leave them out by id (--exclude-units).`,
    );
  }
  const outlying = outlyingColumns(source, training);
  if (outlying.length > 0) {
    warnings.push(
      `On some channels the held-out values are over ${OUTLYING_DEVIATIONS} training standard deviations away, so the held-out score speaks of little else: ${named(outlying)}. Leave them out by id (--exclude-units).`,
    );
  }
  if (test && holdout !== 0 && holdout !== datasetRecipe.parse({}).holdout) {
    warnings.push('The source has "y_test", which is the held-out set, so no share of "y" was held out.');
  }
  return {
    ...source,
    ...filled,
    recipe: null,
    split,
    trainingBins,
    population: null,
    conditions: source.conditions ?? [],
    notes: [],
    warnings,
  };
}
